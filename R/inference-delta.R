# The delta method. A covariance here is a list of its `meat` and, if that is
# not the covariance itself, the `bread` on either side of it.

# x %*% y, on the core's threads.
multiply <- function(x, y) {
  cpp_outer(x, t(y), machine())
}

# Gradients, a row for each quantity, in the coordinates of the meat.
through_bread <- function(gradient, covariance) {
  if (is.null(covariance$bread)) {
    gradient
  } else {
    multiply(gradient, covariance$bread)
  }
}

row_variances <- function(gradient, covariance) {
  gradient <- through_bread(gradient, covariance)
  rowSums(multiply(gradient, covariance$meat) * gradient)
}

# The weighted means of quantities over the rows that a sample uses and in which
# they are present. Each column holds a mean and then its gradient.
averages <- function(quantities, sample, fit) {
  size <- length(fit$coefficients)
  batches <- (seq_along(quantities) - 1L) %/% 16L
  means <- lapply(unique(batches), function(batch) {
    cpp_averages(quantities[batches == batch], sample, size, machine())
  })
  matrix(as.double(unlist(means, use.names = FALSE)), size + 1L)
}

# Inference for such columns.
delta_table <- function(means, fit, level) {
  estimate <- replace(means[1L, ], is.na(means[1L, ]), NA)
  gradient <- t(means[-1L, , drop = FALSE])
  error <- sqrt(pmax(row_variances(gradient, known_covariance(fit)), 0))
  error[is.na(estimate)] <- NA
  statistic <- replace(estimate / error, error == 0, NA)
  tails <- (1 + c(-1, 1) * level) / 2
  reach <- if (is.null(fit$bootstrap) || length(estimate) == 0L) {
    outer(error, qt(tails, reference_df(fit)))
  } else {
    percentile_limits(tcrossprod(replicate_moves(fit), gradient), tails)
  }
  list(
    estimate = estimate, std.error = error, statistic = statistic,
    p.value = 2 * pt(-abs(statistic), reference_df(fit)),
    conf.low = estimate + reach[, 1L], conf.high = estimate + reach[, 2L]
  )
}
