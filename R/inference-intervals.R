#' Standard errors, intervals and tests
#'
#' The defaults are chosen to hold on hard designs, and `summary()` says which
#' were used. A row's p-value, stars and interval come from one reference
#' distribution, and so agree, in our tables and in those of modelsummary,
#' texreg and lmtest. The table's `statistic` is always the
#' estimate over its standard error.
#'
#' @section Weak instruments:
#' Without a strong instrument, a selection model's likelihood is far from
#' quadratic in \eqn{\rho}, and an estimate plus or minus two standard errors
#' covers too seldom. Intervals and tests then come from the profile likelihood,
#' for the coefficients and all that is derived from them. That happens if the
#' standard error of \eqn{\mathrm{atanh}\,\rho} exceeds 0.3, if another maximum
#' is nearly as high, or if the likelihood two standard errors away is not what
#' its curvature predicts. With weights or clusters, the likelihood ratio is
#' rescaled by the robust variance (Rao and Scott 1984).
#'
#' An interval spans any valley between two maxima, and a p-value is the level
#' at which it first leaves 0 out. marginaleffects and emmeans know only the
#' covariance, and warn of such a fit.
#'
#' `confint(fit, method = "wald")` gives Stata's intervals for any fit, and
#' `small_sample = "stata"` gives them in every table. They are
#' formed for \eqn{\log\sigma} and, in a likelihood, \eqn{\mathrm{atanh}\,\rho},
#' so that they stay in range.
#'
#' @section Clusters and sampling weights:
#' The covariance is the jackknife's: that of the estimates as each cluster, or
#' each weighted row, is left out (MacKinnon, Nielsen and Webb 2023). It needs
#' no refits. It equals Stata's when no cluster has much leverage, and is larger
#' otherwise. A coefficient that rests on one cluster, such as that cluster's
#' dummy, has no standard error, and nor has an effect or a prediction that
#' does.
#'
#' With \eqn{G} clusters, tests and intervals use the t distribution on
#' \eqn{G - 1} degrees of freedom, or fewer if the clusters or the weights are
#' very unequal. Joint tests use Hotelling's F. Fewer than 8 clusters draw a
#' warning, since nothing then holds; and \eqn{\sigma} needs about 50. With two
#' ways of clustering, a variance is at least that of either way alone.
#'
#' `small_sample = "stata"` gives the plain sandwich times \eqn{G / (G - 1)}, or
#' \eqn{n / (n - 1)}, and chi-squared joint tests. So does the sandwich package.
#'
#' @section Survey designs:
#' `data` may be a design from [survey::svydesign()] or
#' [survey::svrepdesign()]. The fit takes its weights, and the survey package
#' turns the rows' influence values into a covariance, with any strata, stages,
#' finite populations, calibration or replicate weights. Rows that `subset` or
#' missing values remove stay in the design, as a domain's should. The degrees
#' of freedom are [survey::degf()]'s, from which `svyglm()` would also take the
#' slopes. Replicate weights act on the influence values, with no refits. There
#' is no correction for a few dominant units, which draw a warning.
#'
#' @references
#' MacKinnon, J. G., Nielsen, M. O. and Webb, M. D. (2023). Fast and reliable
#' jackknife and bootstrap methods for cluster-robust inference. *Journal of
#' Applied Econometrics*, 38, 671-694.
#'
#' Rao, J. N. K. and Scott, A. J. (1984). On chi-squared tests for multiway
#' contingency tables with cell proportions estimated from survey data. *Annals
#' of Statistics*, 12, 46-60.
#' @examples
#' fit <- selection(inlf ~ educ + exper, lwage ~ educ + exper, mroz)
#' cbind(confint(fit, "rho"), confint(fit, "rho", method = "wald"))
#' @name selfselect-inference
NULL

# The `coefficients` and `covariance` of a further estimator on a fit's sample,
# which `run(request)` runs. A bootstrapped fit lends it the same replicates.
estimate_beside <- function(fit, run) {
  result <- run(covariance_request(with_robust_errors(sample_of(fit))))
  covariance <- result$sandwich %||% list(
    bread = diag(nrow(result$vcov)), meat = result$vcov
  )
  covariance$ways <- result$ways
  covariance$takes_largest <- isTRUE(fit$sample$is_jackknifed)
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
  alone <- covariance$alone
  covariance$alone <- if (!is.null(alone)) {
    list(
      moves = alone$moves[positions, , drop = FALSE],
      reference = alone$reference[positions, positions, drop = FALSE]
    )
  }
  covariance
}

# The `level` may have a value for each quantity.
interval_rule <- function(fit, level, are_means = TRUE) {
  if (!is.matrix(level)) check_level(level, "level")
  list(fit = fit, level = c(level), are_means = are_means)
}

# A quantity has a `value` and a `variance` and, unless it is to have a plain
# interval, a `gradient` in the fit's parameters. This gives how far its
# `limits` lie from that value, and the `p` of a true value of `null`.
reach_of <- function(quantity, rule, null = 0) {
  fit <- rule$fit
  error <- sqrt(pmax(c(quantity$variance), 0))
  gap <- null - c(quantity$value)
  tail <- rep_len((1 - rule$level) / 2, length(error))
  has_gradient <- length(quantity$gradient) > 0L
  degrees <- reference_df(fit)
  reach <- list(
    limits = outer(qt(tail, degrees) * error, c(1, -1)), statistic = gap / error
  )
  if (has_gradient && !is.null(fit$profile)) {
    reach <- profile_reach(
      fit, quantity, -qt(tail, degrees), gap, rule$are_means
    )
  }
  reach$p <- 2 * pt(-abs(reach$statistic), degrees)
  if (has_gradient && !is.null(fit$bootstrap)) {
    moves <- tcrossprod(replicate_moves(fit), quantity$gradient)
    # Stretched to any variance that the parameters do not account for.
    spread <- pmax(apply(moves, 2L, sd), .Machine$double.xmin)
    moves <- sweep(moves, 2L, error / spread, "*")
    reach$limits <- percentile_limits(moves, c(tail[[1L]], 1 - tail[[1L]]))
    reach$p <- percentile_p(moves, gap, reach$p)
  }
  reach$p[error == 0 | is.na(error)] <- NA
  reach
}

# The columns of every table of estimates. If `corrected` gives an estimate with
# less smoothing bias, the interval is built on that, and stretched if need be
# to hold the estimate itself.
estimate_columns <- function(plain, corrected, rule, with_p = FALSE) {
  corrected <- corrected %||% plain
  reach <- reach_of(corrected, rule)
  columns <- list(
    estimate = plain$value, std.error = sqrt(pmax(plain$variance, 0)),
    conf.low = pmin(corrected$value + reach$limits[, 1L], plain$value),
    conf.high = pmax(corrected$value + reach$limits[, 2L], plain$value)
  )
  if (with_p) {
    # The stretched interval then holds 0 at any usual level.
    columns$p.value <- pmax(reach$p, (plain$value * corrected$value < 0) / 2)
  }
  lapply(columns, as.vector)
}

# The `limits` of the coefficients, and the `p` of each having its null value.
coefficient_reach <- function(fit, level = 0.95) {
  layout <- fit$layout
  estimate <- unname(fit$coefficients)
  null <- coefficient_nulls(layout)
  quantity <- list(value = estimate, variance = unname(variances(fit)))
  is_plain <- is.null(fit$profile) && is.null(fit$bootstrap)
  if (!is_plain) {
    count <- length(with_curve_parameters(fit)$coefficients)
    quantity$gradient <- diag(1, length(estimate), count)
  }
  rule <- interval_rule(with_curve_parameters(fit), level, are_means = FALSE)
  reach <- reach_of(quantity, rule, replace(null, is.na(null), 0))
  linked <- which(layout$link != "identity" & is.na(layout$column))
  # In two steps a correlation is a multiple of a slope, and is treated as one.
  unlinked <- c(
    floor_positions(layout),
    if (!has_likelihood(fit)) which(layout$link == "atanh")
  )
  if (is_plain) {
    gaps <- linked_gaps(fit, seq_along(null), null)
    reach$p <- plain_p(fit, unname(gaps) / sqrt(quantity$variance))
  }
  limits <- estimate + reach$limits
  for (k in linked) {
    link <- links[[layout$link[[k]]]]
    if (is_plain && !k %in% unlinked || is.na(null[[k]])) {
      may_be_zero <- null[[k]] == 0 && reach$p[[k]] > 1 - level
      limits[k, ] <- on_link(
        link, estimate[[k]], reach$limits[k, ], may_be_zero
      )
    }
    limits[k, ] <- pmin(pmax(limits[k, ], link$range[[1L]]), link$range[[2L]])
  }
  list(limits = limits, p = replace(reach$p, is.na(null), NA))
}

# What each coefficient is tested against: 0, a copula's independence, or a
# shape's normality. For degrees of freedom there is no such test.
coefficient_nulls <- function(layout) {
  floors <- floor_positions(layout)
  nulls <- as.double(layout$role == "shape" & layout$link == "log")
  nulls[floors] <- independence(layout$link[floors])
  replace(nulls, degrees_positions(layout), NA)
}

# An interval that is symmetric on the link's scale. A scale that a test cannot
# tell from 0 reaches down to it.
on_link <- function(link, estimate, reach, may_be_zero) {
  limits <- link$value(link$index(estimate) + reach / link$slope(estimate))
  if (isTRUE(may_be_zero) && link$range[[1L]] == 0) limits[[1L]] <- 0
  limits
}

# Without clusters, p-values are from t on the residual degrees of freedom, as
# in sampleSelection, and intervals are normal, as in Stata. Where the two would
# disagree about a star, the interval decides.
plain_p <- function(fit, statistic) {
  p <- 2 * pt(-abs(statistic), reference_df(fit, max(df.residual(fit), 1)))
  own <- 2 * pt(-abs(statistic), reference_df(fit))
  stars <- \(p) findInterval(p, c(0.001, 0.01, 0.05, 0.1))
  ifelse(stars(p) == stars(own), p, own)
}
