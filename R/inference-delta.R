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

# The variances of some quantities.
row_variances <- function(gradient, covariance) {
  through <- through_bread(gradient, covariance)
  variances <- over_ways(covariance, \(own) quadratic_forms(through, own$meat))
  alone <- covariance$alone
  if (!is.null(alone)) {
    largest <- apply(multiply(gradient, alone$moves)^2, 1L, max)
    is_lost <- largest > lost_share * quadratic_forms(gradient, alone$reference)
    variances[which(is_lost)] <- NA
  }
  variances
}

# A quantity has no error if this share of its variance rests on one cluster.
lost_share <- 0.1

quadratic_forms <- function(x, middle) {
  rowSums(multiply(x, middle) * x)
}

# The variances or errors that `compute(covariance)` gives, raised for two-way
# clustering as new_covariance() explains.
over_ways <- function(covariance, compute) {
  values <- compute(covariance)
  if (is.null(covariance$ways)) {
    return(values)
  }
  each <- lapply(
    covariance$ways, \(meat) compute(replace(covariance, "meat", list(meat)))
  )
  largest <- do.call(pmax, each)
  is_low <- is.na(values) | values <= if (covariance$takes_largest) {
    largest
  } else {
    0
  }
  is_low <- is_low | is.na(is_low)
  replace(values, is_low, largest[is_low])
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
  value <- replace(means[1L, ], is.na(means[1L, ]), NA)
  gradient <- t(means[-1L, , drop = FALSE])
  variance <- replace(
    row_variances(gradient, known_covariance(fit)), is.na(value), NA
  )
  columns <- estimate_columns(
    list(value = value, variance = variance, gradient = gradient), NULL,
    interval_rule(fit, level), with_p = TRUE
  )
  error <- columns$std.error
  columns$statistic <- replace(value / error, error == 0, NA)
  columns[
    c("estimate", "std.error", "statistic", "p.value", "conf.low", "conf.high")
  ]
}
