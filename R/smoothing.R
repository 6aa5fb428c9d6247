# What the smoothing estimators share: their arguments, their failures, and
# sums over binned rows.

check_bandwidth <- function(value, name, size = 1L) {
  if (is.null(value)) {
    return(NULL)
  }
  is_valid <- is.numeric(value) && length(value) %in% c(1L, size) &&
    all(is.finite(value) & value > 0)
  if (!is_valid) {
    fail(
      "argument", "`%s` must be NULL or a positive number%s.",
      name, if (size > 1L) phrase(", or %d of them", size) else ""
    )
  }
  rep_len(as.double(value), size)
}

# These models leave the error's variance free, so a sandwich is their own
# covariance.
with_robust_errors <- function(sample) {
  if (sample$vcov == "model") sample$vcov <- "robust"
  sample
}

# Leaves the intercept to a curve. Factors keep their contrasts.
absorb_intercept <- function(equation) {
  attr(equation$terms, "intercept") <- 1L
  attr(equation$terms, "absorbed") <- TRUE
  columns <- design_columns(
    equation$terms, equation$regressors, equation$codings
  )
  equation[names(columns)] <- columns
  equation
}

join_columns <- function(...) {
  parts <- lapply(list(...), take_columns, TRUE)
  do.call(Map, c(list(c), parts))
}

# Vectors as columns; NULL is a column of ones.
as_columns <- function(...) {
  none <- vector("list", ...length())
  list(
    names = character(...length()), values = list(...), cells = none,
    lookups = none
  )
}

# The index of some columns, on each of `size` rows.
column_index <- function(columns, coefficients, size) {
  equation <- c(columns, list(offset = NULL, regime = both_regimes))
  linear_index(equation, coefficients, size)
}

# Like run_core(), with words for the failures that smoothing adds.
# `coordinates` names what the curve is a function of.
run_smoother <- function(entry, sample, controls, coordinates,
                         request = covariance_request(sample)) {
  controls$sampling_weights <- sample$weight_type == "sampling"
  run_core(function(...) {
    result <- entry(...)
    if (!is.null(result$failure)) {
      fail_smoothing(result$failure, result$equation, sample, coordinates)
      # The core takes the outcome to be the second equation.
      if (is.null(sample$levels)) result$equation <- 0L
    }
    result
  }, sample, controls, request)
}

fail_smoothing <- function(kind, number, sample, coordinates) {
  slopes <- setdiff(sample$equations$outcome$names, "(Intercept)")
  switch(kind,
    explained = fail_explained(slopes[[number + 1L]], coordinates),
    constant_coordinate = fail(
      "constant", "There is nothing to smooth over: %s is constant.",
      coordinates[[number + 1L]]
    ),
    narrow_bandwidth = fail(
      "bandwidth", c(
        "The bandwidth is too small for the range of %s. Use a larger one, or",
        "drop or transform the extreme values."
      ), coordinates[[number + 1L]]
    ),
    no_free_rows = fail(
      "too_few_rows", c(
        "The curve in %s and the coefficients use up all the rows. Use a",
        "larger bandwidth, a lower degree or more data."
      ), listing(coordinates)
    ),
    no_support = fail("support", c(
      "The treated and the untreated have no range of propensity scores in",
      "common, so they cannot be compared."
    )),
    few_scores = fail(
      "support", c(
        "The propensity score takes only %d distinct values, too few for this",
        "curve. Use `method = \"normal\"`, a polynomial of lower `degree`, or",
        "an instrument with more values."
      ), number
    ),
    collinear_curve = fail("not_identified", c(
      "The instruments move the propensity score too little to identify this",
      "curve. Use a lower `degree` or fewer `knots`."
    )),
    collinear_gain = fail(
      "not_identified", c(
        "The effect of treatment cannot be told apart by %s. Drop it, or name",
        "its term in `restricted`."
      ), list_names(slopes[[number + 1L]])
    )
  )
}

fail_explained <- function(regressor, coordinates) {
  fail(
    "not_identified", c(
      "%s has no coefficient to estimate: %s and the other regressors explain",
      "it entirely, or to within the smoothing error."
    ), list_names(regressor), listing(coordinates)
  )
}

# An axis for the core: its two ends and its number of nodes.
new_axis <- function(ends, count) {
  if (ends[[1L]] == ends[[2L]]) ends <- ends + c(-1e-3, 1e-3)
  matrix(c(ends, count))
}

axis_nodes <- function(axis) {
  seq(axis[[1L]], axis[[2L]], length.out = axis[[3L]])
}

block <- function(columns = as_columns(NULL), factor = 1) {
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
    names(blocks), function(name) sums[owners == name, , drop = FALSE],
    simplify = FALSE
  )
}

node_mass <- function(sample, position, axis) {
  c(bin_rows(sample, position, axis, mass = block())$mass)
}

column_means <- function(columns, sample, factor = 1) {
  bins <- bin_rows(
    sample, 0, new_axis(0:1, 2L), mass = block(), sums = block(columns, factor)
  )
  bins$sums[, 1L] / bins$mass[[1L]]
}

row_mean <- function(values, sample) {
  column_means(as_columns(NULL), sample, values)
}

# The sample with only these of its rows in use.
keep_rows <- function(sample, kept) {
  sample$regime[!kept] <- NA_integer_
  sample
}

weighted_quantiles <- function(x, sample, shares) {
  rows <- rows_in(sample)
  rows <- rows[order(x[rows])]
  below <- cumsum(row_weights(sample)[rows])
  x[rows[findInterval(shares * max(below) * (1 - 1e-9), below) + 1L]]
}

# The `coefficients` and `vcov` of a further estimator on a fit's sample, which
# `run(request)` runs. A bootstrapped fit lends it the same replicates.
estimate_beside <- function(fit, run) {
  sample <- with_robust_errors(fit$sample)
  result <- run(covariance_request(sample))
  covariance <- choose_covariance(result, sample)
  if (!is.null(fit$bootstrap)) {
    request <- bootstrap_request(fit, fit$bootstrap$groups, fit$bootstrap$seed)
    draws <- run(c(request, list(replicates = seq_len(fit$bootstrap$reps))))
    known <- !is.na(result$coefficients)
    succeeded <- draws$outcomes == "converged"
    draws <- draws$replicates[succeeded, known, drop = FALSE]
    covariance[known, known] <- cov(draws, use = "complete.obs")
  }
  list(coefficients = result$coefficients, vcov = covariance)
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

# gradient %*% covariance %*% t(gradient), on the diagonal only.
row_variances <- function(gradient, covariance) {
  rowSums(gradient %*% covariance * gradient)
}
