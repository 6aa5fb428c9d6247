# Checks on arguments. Each returns the value that it accepts.

# An argument left at its default, the whole vector, takes the first choice.
check_choice <- function(value, choices, name = deparse(substitute(value))) {
  if (identical(value, choices)) {
    return(choices[[1L]])
  }
  if (!is.character(value) || length(value) != 1L || !value %in% choices) {
    fail(
      "argument", "`%s` must be %s.",
      name, list_values(choices, most = 12L, last = "or")
    )
  }
  value
}

check_flag <- function(value, name = deparse(substitute(value))) {
  if (!isTRUE(value) && !isFALSE(value)) {
    fail("argument", "`%s` must be TRUE or FALSE.", name)
  }
  value
}

is_number <- function(value) {
  is.numeric(value) && length(value) == 1L && !is.na(value)
}

check_count <- function(value, name, least = 0L, most = 1e9) {
  if (!is_number(value) || value < least || value > most || value %% 1 != 0) {
    fail(
      "argument", "`%s` must be a whole number from %d to %s.",
      name, least, format(most, big.mark = ",", scientific = FALSE)
    )
  }
  as.integer(value)
}

check_level <- function(level, name = deparse(substitute(level))) {
  if (!is_number(level) || level <= 0 || level >= 1) {
    fail("argument", "`%s` must be a number between 0 and 1.", name)
  }
  level
}

check_formula <- function(formula, name, sides = 2L) {
  if (is.character(formula) && length(formula) == 1L) {
    formula <- tryCatch(as.formula(formula, globalenv()), error = identity)
  }
  if (!inherits(formula, "formula") || length(formula) != sides + 1L) {
    fail(
      "argument", "`%s` must be a formula such as `%s`.",
      name, c("~ x", "y ~ x")[[sides]]
    )
  }
  formula
}

check_data <- function(data, name = "data") {
  if (is.matrix(data)) {
    return(as.data.frame(data))
  }
  if (!is.null(data) && !is.list(data) && !is.environment(data)) {
    fail(
      "argument", "`%s` must be a data frame, not an object of class %s.",
      name, list_values(class(data)[[1L]])
    )
  }
  data
}

check_fit <- function(fit, class = "selfselect_fit", what = "this package") {
  if (!inherits(fit, class)) {
    fail("argument", "`fit` must be a model fitted by %s.", what)
  }
  fit
}

# Methods must tolerate what other packages pass in `...`, but ignoring these
# would mislead.
check_not_asked <- function(...) {
  asked <- intersect(...names(), c("cluster", "vcov", "robust", "interval"))
  if (length(asked) > 0L) {
    fail("argument", c(
      "%s has no effect here. Give `cluster` and `vcov` when fitting or to",
      "update(), and use `se.fit` for the errors of predictions."
    ), list_names(asked))
  }
}

check_no_dots <- function(...) {
  if (...length() > 0L) {
    names <- rlang::names2(rlang::enexprs(...))
    names[names == ""] <- "(unnamed)"
    fail("argument", "Unknown argument: %s.", list_names(names))
  }
}
