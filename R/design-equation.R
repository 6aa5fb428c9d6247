# One equation: its terms, the variables behind them, and its columns.

# The rows in which an equation is observed, as the C++ core codes them.
unselected <- 0L
selected <- 1L
all_regimes <- -1L

regressor_labels <- function(terms) {
  pattern <- attr(terms, "factors")
  if (length(pattern) == 0L) {
    return(character())
  }
  rownames(pattern)[.rowSums(pattern, nrow(pattern), ncol(pattern)) > 0]
}

# The names of the data's columns on which the regressors depend.
regressor_inputs <- function(terms) {
  used <- variable_labels(terms) %in% regressor_labels(terms)
  all.vars(attr(terms, "variables")[c(TRUE, used)])
}

# For each term, the names on which it depends.
term_inputs <- function(terms) {
  pattern <- attr(terms, "factors")
  calls <- attr(terms, "variables")
  lapply(
    seq_along(attr(terms, "term.labels")),
    \(k) all.vars(calls[c(TRUE, pattern[, k] > 0L)])
  )
}

response_inputs <- function(terms) {
  if (attr(terms, "response") == 1L) all.vars(attr(terms, "variables")[[2L]])
}

# The call that gives the variable with this label.
variable_call <- function(terms, label) {
  attr(terms, "variables")[[match(label, variable_labels(terms)) + 1L]]
}

total_offset <- function(terms, variables) {
  offset <- NULL
  for (k in attr(terms, "offset")) {
    value <- as_numbers(variables[[k]], names(variables)[[k]], "offset")
    offset <- if (is.null(offset)) value else offset + as.double(value)
  }
  offset
}

# Sorts a formula's variables by role, in types that the core can read.
new_equation <- function(frame, regime) {
  terms <- frame$terms
  variables <- frame$variables
  regressors <- variables[regressor_labels(terms)]
  for (label in names(regressors)) {
    regressors[[label]] <- as_regressor(
      regressors[[label]], label, is.name(variable_call(terms, label))
    )
  }
  has_response <- attr(terms, "response") == 1L
  list(
    terms = terms,
    regime = regime,
    label = if (has_response) names(variables)[[1L]],
    response = if (has_response) variables[[1L]],
    observed = if (has_response) variables[[1L]],
    offset = total_offset(terms, variables),
    shifts = variables[attr(terms, "offset")],
    regressors = regressors
  )
}

# The vectors that must be present wherever the equation is observed.
required_columns <- function(equation) {
  columns <- equation$regressors
  is_matrix <- vapply(columns, is.matrix, NA)
  parts <- Map(function(x, label) {
    block <- numeric_block(x, label)
    setNames(block$values, block$names)
  }, unname(columns[is_matrix]), names(columns)[is_matrix])
  c(
    columns[!is_matrix], unlist(parts, FALSE),
    if (!is.null(equation$response)) {
      setNames(list(equation$response), equation$label)
    },
    if (!is.null(equation$offset)) list("offset()" = equation$offset)
  )
}

add_columns <- function(equation, sample) {
  codings <- list()
  for (label in names(Filter(Negate(is.numeric), equation$regressors))) {
    x <- equation$regressors[[label]]
    is_column <- is.name(variable_call(equation$terms, label))
    coded <- code_factor(x, label, sample, equation$regime)
    if (is_column) check_spelling(coded$coding$used, label)
    equation$regressors[[label]] <- coded$x
    codings[[label]] <- coded$coding
  }
  columns <- design_columns(equation$terms, equation$regressors, codings)
  check_width(length(columns$names), deparse1(formula(equation$terms)))
  c(equation, list(codings = codings), columns)
}

# The positions, among the formula's variables, of its regressors and offsets.
right_side <- function(equation) {
  labels <- variable_labels(equation$terms)
  c(match(names(equation$regressors), labels), attr(equation$terms, "offset"))
}

check_size <- function(value, label, size) {
  if (NROW(value) != size) {
    fail(
      "length", "`%s` has %d values, but the data have %d rows.",
      label, NROW(value), size
    )
  }
  value
}

has_intercept <- function(equation) {
  attr(equation$terms, "intercept") == 1L
}
