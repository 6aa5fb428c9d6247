# What the data cannot tell. A coefficient that is NA counts as 0, which is
# harmless only in rows whose columns are collinear as they were in the fit. It
# is not so for a dummy that is 0 wherever the outcome is seen, say.

# The rows from which an equation's coefficients come.
informing_sample <- function(fit, name) {
  sample <- fit$sample
  if (fit$spec$is_local_iv && name != "selection") {
    return(keep_rows(sample, on_support(fit)))
  }
  rows_of_regime(sample, sample$equations[[name]]$regime)
}

# The combinations of an equation's columns, with a leading column of ones if a
# curve has absorbed its intercept, that are 0 in those rows. Each is scaled to
# terms of size 1, and cleared of rounding. NULL if there are none.
null_combinations <- function(fit, name) {
  equation <- fit$sample$equations[[name]]
  if (is.null(equation) ||
    !anyNA(fit$coefficients[fit$layout$positions[[name]]])) {
    return(NULL)
  }
  sample <- informing_sample(fit, name)
  columns <- with_ones(equation)
  nulls <- cpp_null_space(columns, sample, machine())
  rows <- spread_rows(rows_in(sample), 200L)
  sizes <- colMeans(abs(design_matrix(columns, length(rows), rows)))
  sizes[sizes == 0] <- 1
  terms <- abs(nulls) * sizes
  totals <- rep(colSums(terms), each = nrow(nulls))
  if (ncol(nulls) > 0L) (terms > 1e-9 * totals) * nulls / totals
}

with_ones <- function(equation) {
  is_absorbed <- !is.null(attr(equation$terms, "absorbed"))
  if (is_absorbed) {
    join_columns(as_columns(NULL), equation)
  } else {
    take_columns(equation, TRUE)
  }
}

spread_rows <- function(rows, most) {
  if (length(rows) <= most) {
    rows
  } else {
    rows[ceiling(seq_len(most) * (length(rows) / most - 1e-9))]
  }
}

# For each row of `equation`, the fit's equation `name` on some data: 0 if the
# fit can estimate its index, and NA if not. One 0 if it can in any row.
estimable_mask <- function(fit, name, equation, size) {
  nulls <- null_combinations(fit, name)
  if (is.null(nulls)) {
    return(0)
  }
  # One combination with unrelated weights is off wherever any of them is.
  blend <- c(nulls %*% (2 + sin(seq_len(ncol(nulls))^2)))
  gaps <- function(columns, size) {
    abs(values_of(index_of(with_ones(columns), blend), size))
  }
  sample <- informing_sample(fit, name)
  own <- gaps(sample$equations[[name]], sample$size)[rows_in(sample)]
  ifelse(gaps(equation, size) > max(1e-8, 100 * own), NA, 0)
}

# The quantities, NA in the rows where one of their indexes is not estimable. An
# index with only some of its equation's columns has them all as its `basis`.
where_estimable <- function(quantities, fit, size) {
  if (!anyNA(fit$coefficients)) {
    return(quantities)
  }
  replace_indexes(quantities, function(index) {
    equation <- index$basis %||% index$equation
    mask <- estimable_mask(fit, index$name, equation, size)
    if (anyNA(mask)) {
      index$equation$offset <- (index$equation$offset %||% 0) + mask
    }
    index
  })
}

# Which of a variable's effects, with a column of `gradients` each, rest on a
# column of its own terms that was dropped, such as an empty cell's.
rests_on_dropped <- function(gradients, variable, fit, names) {
  is_unknown <- logical(ncol(gradients))
  for (name in names) {
    nulls <- null_combinations(fit, name)
    if (is.null(nulls)) next
    equation <- fit$sample$equations[[name]]
    nulls <- utils::tail(nulls, length(equation$names))
    dropped <- max.col(t(nulls != 0), "last")
    terms <- which(
      vapply(term_inputs(equation$terms), \(x) variable %in% x, NA)
    )
    nulls <- nulls[, equation$assign[dropped] %in% terms, drop = FALSE]
    own <- gradients[fit$layout$positions[[name]], , drop = FALSE]
    is_off <- abs(crossprod(own, nulls)) > 1e-5 *
      crossprod(abs(own), abs(nulls))
    is_unknown <- is_unknown | rowSums(is_off, na.rm = TRUE) > 0L
  }
  is_unknown
}
