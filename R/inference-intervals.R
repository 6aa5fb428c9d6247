# Intervals for what is derived from a smooth curve.

# The `coefficients` and `covariance` of a further estimator on a fit's sample,
# which `run(request)` runs. A bootstrapped fit lends it the same replicates.
estimate_beside <- function(fit, run) {
  result <- run(covariance_request(with_robust_errors(sample_of(fit))))
  covariance <- result$sandwich %||% list(
    bread = diag(nrow(result$vcov)), meat = result$vcov
  )
  if (!is.null(fit$bootstrap)) {
    request <- bootstrap_request(fit, fit$bootstrap$groups, fit$bootstrap$seed)
    request$reweights <- isTRUE(fit$bootstrap$reweights)
    draws <- run(c(request, list(replicates = seq_len(fit$bootstrap$reps))))
    known <- !is.na(result$coefficients)
    is_whole <- draws$outcomes == "converged" &
      !is.na(rowSums(draws$replicates[, known, drop = FALSE]))
    covariance <- replicates_sandwich(
      draws$replicates[is_whole, , drop = FALSE]
    )
  }
  list(coefficients = result$coefficients, covariance = covariance)
}

# The covariance of some of the coefficients.
part_of <- function(covariance, positions) {
  covariance$bread <- covariance$bread[positions, , drop = FALSE]
  covariance
}

# The columns of every table of estimates. If `corrected` gives an estimate
# with less smoothing bias, and its variance, the interval is built on that,
# and stretched if need be to hold the estimate itself. Where there are `moves`,
# the bootstrap's deviations from the estimate, it takes their percentiles.
estimate_columns <- function(plain, corrected, critical) {
  corrected <- corrected %||% plain
  reach <- if (is.null(corrected$moves)) {
    cbind(-critical, critical)
  } else {
    spread <- pmax(apply(corrected$moves, 2L, sd), .Machine$double.xmin)
    percentile_limits(corrected$moves, pnorm(c(-1, 1) * critical)) / spread
  }
  error <- sqrt(pmax(corrected$variance, 0))
  lapply(list(
    estimate = plain$value, std.error = sqrt(pmax(plain$variance, 0)),
    conf.low = pmin(corrected$value + reach[, 1L] * error, plain$value),
    conf.high = pmax(corrected$value + reach[, 2L] * error, plain$value)
  ), as.vector)
}

normal_critical <- function(level) {
  qnorm((1 + check_level(level, "level")) / 2)
}

# The t quantile of a clustered fit, in place of a normal one. The bootstrap's
# percentiles need no such change.
for_clusters <- function(critical, fit) {
  if (!is.null(fit$bootstrap) || is.null(fit$cluster_counts)) {
    return(critical)
  }
  qt(pnorm(critical), reference_df(fit))
}
