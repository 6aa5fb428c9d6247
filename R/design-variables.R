# Evaluates a formula's variables, on the data of a fit.

# Reads one formula. `others` names the columns that `.` must not stand for,
# and `rows` (evaluated only if needed) marks where the equation is observed.
read_formula <- function(formula, data, others = NULL, rows = TRUE) {
  names <- all.vars(formula)
  if ("." %in% names) {
    formula <- expand_dot(formula, data, setdiff(others, names))
  }
  terms <- checked_terms(formula)
  labels <- variable_labels(terms)
  read <- read_inputs(
    with_recipes(terms, labels, data), data, environment(formula)
  )
  inputs <- read$inputs
  if (!identical(read$calls, attr(terms, "variables"))) {
    attributes(terms)[c("variables", "labels")] <- list(read$calls, labels)
  }
  check_text_arithmetic(read$calls, inputs)
  variables <- tryCatch(
    eval(attr(terms, "variables"), inputs, environment(formula)),
    error = function(e) NULL
  )
  calls <- as.list(attr(terms, "variables"))[-1L]
  variables <- variables %||% vector("list", length(calls))
  for (k in seq_along(calls)) {
    if (!is_usable(variables[[k]])) {
      repaired <- evaluate_apart(calls[[k]], inputs, terms, rows)
      variables[k] <- list(repaired$value)
      calls[[k]] <- repaired$call
    } else if (is.object(variables[[k]]) || is.matrix(variables[[k]])) {
      check_factor_digits(calls[[k]], inputs)
      calls[[k]] <- makepredictcall(variables[[k]], calls[[k]])
    }
  }
  attr(terms, "predvars") <- as.call(c(quote(list), calls))
  names(variables) <- labels
  list(terms = terms, variables = variables, inputs = inputs)
}

# The calls that give the variables. The data that a fit has kept come with the
# calls by which it read them.
with_recipes <- function(terms, labels, data) {
  calls <- attr(terms, "variables")
  recipes <- attr(data, "selfselect_recipes")
  known <- which(labels %in% names(recipes))
  calls[known + 1L] <- recipes[labels[known]]
  calls
}

check_factor_digits <- function(call, inputs) {
  if (rlang::is_call(call, c("factor", "as.factor", "interaction"))) {
    for (name in as.character(Filter(is.name, as.list(call)[-1L]))) {
      check_not_long(inputs[[name]], name)
    }
  }
}

expand_dot <- function(formula, data, hidden) {
  if (!is.list(data)) {
    fail("argument", "A formula with `.` needs a data frame in `data`.")
  }
  check_term_syntax(formula[[length(formula)]])
  visible <- setdiff(names(data), hidden)
  columns <- rlang::rep_named(visible, list(logical()))
  formula(terms.formula(formula, data = list2DF(columns), simplify = TRUE))
}

variable_labels <- function(terms) {
  rownames(attr(terms, "factors")) %||% attr(terms, "labels") %||%
    vapply(
      as.list(attr(terms, "variables"))[-1L], deparse1, "", backtick = TRUE
    )
}

is_usable <- function(value) {
  is.atomic(value) && length(value) > 0L &&
    !(is.na(.subset2(value, 1L)) && all(is.na(value)))
}

# poly() refuses missing values, and one log(0) spoils all of scale(). Such a
# variable is built from the complete rows or, failing that, the observed ones.
evaluate_apart <- function(call, inputs, terms, rows) {
  attempt <- function(inputs) {
    tryCatch(eval(call, inputs, environment(terms)), error = identity)
  }
  whole <- attempt(inputs)
  if (is_usable(whole)) {
    return(list(value = whole, call = makepredictcall(whole, call)))
  }
  own <- Filter(is.atomic, inputs[intersect(all.vars(call), names(inputs))])
  size <- max(0L, vapply(own, NROW, 1L))
  own <- own[vapply(own, NROW, 1L) == size]
  complete <- if (size > 0L) complete.cases(list2DF(own, size))
  for (kept in list(which(complete & TRUE), which(complete & rows))) {
    inputs[names(own)] <- lapply(own, take_rows, kept)
    part <- attempt(inputs)
    if (is_usable(part) && NROW(part) == length(kept)) {
      value <- take_rows(part, match(seq_len(size), kept))
      return(list(value = value, call = makepredictcall(part, call)))
    }
  }
  fail_variable(call, whole, names(inputs))
}

fail_variable <- function(call, value, found) {
  absent <- setdiff(all.vars(call), found)
  label <- deparse1(call)
  if (length(absent) > 0L && (is.function(value) || inherits(value, "error"))) {
    fail(
      "not_found", "Cannot find %s in `data` or in the formula's environment.",
      list_names(absent)
    )
  }
  if (inherits(value, "error")) {
    fail("variable", "Cannot compute `%s`: %s", label, conditionMessage(value))
  }
  if (!is.atomic(value)) {
    fail(
      "variable", "`%s` is of class %s; it must be a plain column.",
      label, list_values(class(value)[[1L]])
    )
  }
  fail("no_rows", "`%s` has no values, or only missing ones.", label)
}

take_rows <- function(x, rows) {
  if (length(dim(x)) == 2L) x[rows, , drop = FALSE] else x[rows]
}
