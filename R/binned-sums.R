# Sums over a sample's rows: means, quantiles, and bins along an axis.

# An axis for the core: its two ends and its number of nodes.
new_axis <- function(ends, count) {
  if (ends[[1L]] == ends[[2L]]) ends <- ends + c(-1e-3, 1e-3)
  matrix(c(ends, count))
}

axis_nodes <- function(axis) {
  seq(axis[[1L]], axis[[2L]], length.out = axis[[3L]])
}

# Columns times a `factor`, which is NULL for 1.
block <- function(columns = as_columns(NULL), factor = NULL) {
  list(columns = columns, factor = factor)
}

# Bins the sample's rows linearly along `position`. For each named block, it
# returns the weighted sums of the columns times the factor, a row for each
# column and a column for each node.
bin_rows <- function(sample, position, axis, ...) {
  blocks <- list(...)
  sums <- cpp_bin(sample, position, axis, blocks, machine())
  widths <- vapply(blocks, function(block) length(block$columns$values), 1L)
  owners <- rep(names(blocks), widths)
  sapply(
    unique(names(blocks)), function(name) sums[owners == name, , drop = FALSE],
    simplify = FALSE
  )
}

node_mass <- function(sample, position, axis) {
  c(bin_rows(sample, position, axis, mass = block())$mass)
}

column_means <- function(columns, sample) {
  size <- length(columns$names)
  if (size == 0L) {
    return(numeric())
  }
  index <- index_of(take_columns(columns, TRUE), numeric(size), seq_len(size))
  cpp_averages(list(index), sample, size, machine())[-1L]
}

row_mean <- function(x, sample) {
  c(cpp_averages(list(x), sample, 0L, machine()))
}

# The sample with only these of its rows in use.
keep_rows <- function(sample, kept) {
  if (!isTRUE(kept)) sample$regime[!kept] <- NA_integer_
  sample
}

# For choosing where to draw, so a large sample is thinned.
weighted_quantiles <- function(x, sample, shares, regime = all_regimes) {
  rows <- spread_rows(rows_in(sample, regime), 50000L)
  rows <- rows[order(x[rows])]
  below <- cumsum(sample$weights[rows] %||% rep(1, length(rows)))
  x[rows[findInterval(shares * max(below) * (1 - 1e-9), below) + 1L]]
}

# The sample with only the rows of a regime in use.
rows_of_regime <- function(sample, regime) {
  if (regime != all_regimes) {
    sample$regime <- c(
      rep(NA_integer_, regime), as.integer(regime)
    )[sample$regime + 1L]
  }
  sample
}
