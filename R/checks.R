# Checks on arguments. Each returns the value that it accepts.

# An argument left at its default, the whole vector, takes the first choice.
check_choice <- function(value, choices, name = deparse(substitute(value))) {
  if (identical(value, choices)) {
    return(choices[[1L]])
  }
  if (!is.character(value) || length(value) != 1L || !value %in% choices) {
    fail(
      "argument", "`%s` must be %s.",
      name, list_values(choices, most = 20L, last = "or")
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
  if (inherits(data, c("survey.design", "svyrep.design"))) {
    return(survey_data(data, name))
  }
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

# Refuses those of the calling estimator's arguments that its method has no use
# for, unless they are at their defaults.
check_not_given <- function(names, needs) {
  given <- parent.frame()
  for (name in names) {
    if (eval(call("missing", as.name(name)), given)) next
    default <- eval(formals(sys.function(sys.parent()))[[name]])
    if (!isTRUE(all.equal(given[[name]][1L], default[1L]))) {
      fail("argument", "`%s` needs %s.", name, needs)
    }
  }
}

# For a method that has no use for its `...`. Other packages pass along whatever
# they were given, so from them it refuses only what would change a number.
check_unused <- function() {
  frame <- parent.frame()
  count <- eval(quote(...length()), frame)
  if (count == 0L) {
    return()
  }
  names <- eval(quote(...names()), frame) %||% character(count)
  depth <- 2L
  while (calling_package(parent.frame(depth)) %in% c("base", "purrr") &&
    depth < sys.nframe()) {
    depth <- depth + 1L
  }
  is_direct <- calling_package(parent.frame(depth)) %in% c("", "selfselect")
  asks <- function(k) {
    names[[k]] %in% names(instead) && !is_off(eval(call("...elt", k), frame))
  }
  names <- names[is_direct | vapply(seq_len(count), asks, NA)]
  if (length(names) > 0L) {
    name <- if (names[[1L]] %in% c("", NA)) "(unnamed)" else names[[1L]]
    fail(
      "argument", "`%s` has no effect here.%s", name,
      if (name %in% names(instead)) paste0(" ", instead[[name]]) else ""
    )
  }
}

is_off <- function(value) {
  is.null(value) || isFALSE(value)
}

# What to do in place of the arguments that other models' methods take.
instead <- c(
  rlang::rep_named(
    c("cluster", "vcov", "robust", "white.adjust", "se"),
    "Give `cluster` and `vcov` when fitting, or to update()."
  ),
  rlang::rep_named(
    c("data", "newdata", "subset", "offset"), "Use predict(), or update()."
  ),
  interval = "Use `se.fit` for the errors of predictions.",
  u = "mte_curve() gives the effect at each `u`.",
  standardize = "Write `scale(x)` in the formula.",
  bootstrap = "Use bootstrap_fit().", p_adjust = "Use p.adjust().",
  ci_method = "The intervals are those of confint()."
)

check_no_dots <- function(...) {
  if (...length() > 0L) {
    names <- rlang::names2(rlang::enexprs(...))
    names[names == ""] <- "(unnamed)"
    fail("argument", "Unknown argument: %s.", list_names(names))
  }
}

# One or more of the `choices`.
check_choices <- function(values, choices, name) {
  if (length(values) == 0L) values <- NA
  unique(vapply(as.list(values), check_choice, "", choices, name))
}
