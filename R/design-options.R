# The arguments that every estimator shares: subset, weights, na.action and
# the kind of covariance.

# Reads them from the estimator's frame, `given`. `subset`, `weights` and
# `cluster` are looked up in the data first.
sample_options <- function(data, given = parent.frame()) {
  quoted <- lapply(c("subset", "weights", "cluster"), quoted_argument, given)
  weights <- evaluate_argument(quoted[[2L]], data, "weights")
  options <- list(
    subset = evaluate_argument(quoted[[1L]], data, "subset"),
    weights = weights_from(weights, data),
    weight_type = check_choice(
      given$weight_type, c("sampling", "frequency"), "weight_type"
    ),
    vcov = check_choice(given$vcov, c("model", "robust"), "vcov"),
    clusters = clusters_from(quoted[[3L]], data),
    small_sample = check_choice(
      given$small_sample, c("jackknife", "stata"), "small_sample"
    ),
    na_action = given$na.action
  )
  with_survey_options(options, attr(data, "selfselect_design"))
}

quoted_argument <- function(name, frame) {
  eval(call("enquo", as.name(name)), frame)
}

evaluate_argument <- function(quosure, data, name) {
  if (rlang::quo_is_missing(quosure) || rlang::quo_is_null(quosure)) {
    return(NULL)
  }
  expression <- rlang::quo_get_expr(quosure)
  if (!is.language(expression) || inherits(expression, "formula")) {
    return(expression)
  }
  tryCatch(
    {
      read <- argument_inputs(quosure, data)
      rlang::eval_tidy(read$quosure, read$inputs)
    },
    error = function(e) {
      if (inherits(e, "selfselect_error")) stop(e)
      fail("argument", "Cannot compute `%s`: %s", name, conditionMessage(e))
    }
  )
}

# The `inputs` of an argument, and the `quosure` to evaluate on them.
argument_inputs <- function(quosure, data) {
  calls <- call("list", rlang::quo_get_expr(quosure))
  read <- read_inputs(calls, data, rlang::quo_get_env(quosure))
  check_text_arithmetic(read$calls, read$inputs)
  list(
    quosure = rlang::quo_set_expr(quosure, read$calls[[2L]]),
    inputs = read$inputs
  )
}

# An argument that has a value for each row, as read_formula() would give it.
read_argument <- function(quosure, name, data) {
  expression <- rlang::quo_get_expr(quosure)
  if (!is_written(expression)) { # Its value was put in the call.
    name <- sprintf("<%s>", name)
    env <- list2env(
      setNames(list(evaluate_argument(quosure, data, name)), name)
    )
    quosure <- rlang::new_quosure(as.name(name), `parent.env<-`(env, baseenv()))
  }
  read_formula(one_term(quosure), data)
}

sum_of_names <- function(names, env) {
  terms <- Reduce(\(a, b) call("+", a, b), lapply(names, as.name))
  rlang::new_formula(NULL, terms, env)
}

one_term <- function(quosure) {
  term <- rlang::quo_get_expr(quosure)
  if (is_joined(term)) term <- call("I", term)
  rlang::new_formula(NULL, term, rlang::quo_get_env(quosure))
}

# The variables that a formula, or the name of a column, refers to.
named_variables <- function(value, data, name) {
  if (is.character(value) && length(value) == 1L) {
    value <- rlang::new_formula(NULL, as.name(value), baseenv())
  }
  if (!inherits(value, "formula")) {
    return(if (!is.null(value)) setNames(list(value), name))
  }
  read_formula(check_formula(value, name, sides = 1L), data)$variables
}

weights_from <- function(value, data) {
  variables <- named_variables(value, data, "weights")
  if (is.null(variables)) {
    return(NULL)
  }
  if (length(variables) != 1L) {
    fail("weights", "`weights` must be one variable.")
  }
  weights <- decode_import(variables[[1L]])
  as.double(as_numbers(weights, names(variables), "weight"))
}

subset_rows <- function(subset, size, row_names) {
  if (is.character(subset)) subset <- match(subset, row_names)
  if (is.logical(subset)) {
    if (length(subset) == 1L) subset <- rep(subset, size)
    return(which(check_size(subset, "subset", size)))
  }
  is_valid <- is.numeric(subset) && !anyNA(subset) &&
    all(abs(subset) <= size) && (all(subset >= 0) || all(subset <= 0))
  if (!is_valid) {
    fail("argument", "`subset` must be a condition, or rows of the data.")
  }
  seq_len(size)[subset]
}

# Marks the dropped rows as `na_action` would, or fails if it keeps them. Rows
# that the model itself excludes are marked too, but are not missing.
record_missing <- function(sample, na_action, culprits) {
  dropped <- which(is.na(sample$regime))
  class <- dropping_class(na_action)
  if (is.null(class) && length(dropped) > length(sample$excluded)) {
    fail(
      "missing", c(
        "There are missing values in %s, and `na.action` does not drop them.",
        "Use `na.omit` or `na.exclude`."
      ),
      list_names(culprits)
    )
  }
  structure(
    dropped, names = sample$row_names[dropped], class = class %||% "omit"
  )
}

# "omit" or "exclude"; NULL if `na_action` does not drop incomplete rows.
dropping_class <- function(na_action) {
  probe <- list2DF(list(x = NA))
  oldClass(quietly(attr(match.fun(na_action)(probe), "na.action")))
}
