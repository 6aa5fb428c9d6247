# Quantities with a value in each row, written as formulas that the core then
# computes in one pass, with their derivatives in the coefficients. Wherever a
# quantity is an input, a number or a column of data may stand.

# `positions` places the coefficients among the fit's; without it they count as
# known. Those that are NA count as 0.
index_of <- function(columns, coefficients, positions = NULL) {
  list(
    operation = "index", equation = columns, coefficients = coefficients,
    positions = positions
  )
}

# An equation's linear index on `data`, offset included.
index_quantity <- function(fit, name, data) {
  positions <- fit$layout$positions[[name]]
  index <- index_of(data$equation(name), fit$coefficients[positions], positions)
  c(index, name = name)
}

coefficient_quantity <- function(fit, position) {
  index_of(as_columns(NULL), fit$coefficients[[position]], position)
}

# The one coefficient that has this role in the equation `owner`.
scalar_quantity <- function(fit, role, owner = "outcome") {
  coefficient_quantity(fit, positions_of(fit$layout, role, owner))
}

operate <- function(operation, ...) {
  list(operation = operation, inputs = list(...))
}

weighted_sum <- function(inputs, weights = rep(1, length(inputs))) {
  list(operation = "sum", inputs = inputs, weights = weights)
}

plus <- function(...) weighted_sum(list(...))
minus <- function(a, b) weighted_sum(list(a, b), c(1, -1))
times <- function(a, b) operate("product", a, b)
over <- function(a, b) operate("ratio", a, b)

probability <- function(index, link = "probit") operate(link, index)

log_probability <- function(index, link = "probit") {
  operate(paste0("log_", link), index)
}

# The parameter that has this index.
from_index <- function(index, link) {
  switch(link,
    identity = index, log = operate("exp", index),
    c(operate("link_value", index), link = link)
  )
}

# 1 for the choice 1, and -1 for the choice 0.
sign_of <- function(choice) weighted_sum(list(choice, 1), c(2, -1))

# E[v | choice] for a standard normal v, where the choice is 1 if index + v > 0.
selection_term <- function(index, choice) {
  sign <- sign_of(choice)
  times(sign, operate("mills_ratio", times(sign, index)))
}

# The log probability of two choices with the indexes `a` and `b`, whose errors
# have the correlation `rho`. The first choice is the same in all rows.
joint_choice <- function(a, b, rho, first, second) {
  c(operate("log_joint_choice", a, b, rho, second), sign = 2 * first - 1)
}

# Linear interpolation, at the coordinates in `...`, of values on a grid.
interpolated <- function(axes, values, ...) {
  c(operate("surface", ...), list(axes = axes, surface = values))
}

# In each of the sample's rows, the first of the `quantities` whose regime
# covers it; NA if none does.
by_regime <- function(sample, quantities, regimes) {
  pick <- function(regime) {
    c(quantities[regimes %in% c(regime, all_regimes)], NA_real_)[[1L]]
  }
  list(
    operation = "choose",
    inputs = c(list(sample$regime), lapply(seq_along(sample$counts) - 1L, pick))
  )
}

in_regime <- function(x, sample, regime) {
  if (is.null(regime)) x else by_regime(sample, list(x), regime)
}

# The quantity's value in each of `size` rows.
values_of <- function(x, size) {
  cpp_row_values(list(x), size, NULL, machine())
}

# The quantities, with `change(index)` in place of each equation's index. Parts
# that they shared, or that do not change, stay shared.
replace_indexes <- function(quantities, change) {
  known <- new.env()
  replace <- function(x) {
    if (!is.list(x) || x$operation == "index" && !is_index(x)) {
      return(x)
    }
    address <- rlang::obj_address(x)
    assign(address, known[[address]] %||% rebuild(x), known)
  }
  rebuild <- function(x) {
    if (is_index(x)) {
      return(change(x))
    }
    inputs <- lapply(x$inputs, replace)
    if (!identical(inputs, x$inputs)) x$inputs <- inputs
    x
  }
  lapply(quantities, replace)
}

is_index <- function(x) {
  !is.null(x[["name"]])
}

# For an operation whose inputs are the same in all rows: a sum of them with the
# same value and slopes, which is quicker to compute in each.
tangent <- function(x) {
  own <- with_slopes(x, 1L)
  moves <- vapply(x$inputs, is.list, NA) & !own[-1L] %in% 0
  changes <- lapply(
    x$inputs[moves], \(input) minus(input, values_of(input, 1L))
  )
  weighted_sum(c(changes, own[[1L]]), c(own[-1L][moves], 1))
}
