#' The marginal treatment effect along u
#'
#' Estimates \eqn{MTE(x, u)}: the mean effect of treatment on people with the
#' regressors \eqn{x} who are indifferent to it when their propensity score is
#' \eqn{u}. Those with a low \eqn{u} are the most eager.
#'
#' A uniform band covers the whole curve, over the values of `u` asked for, with
#' at least the given probability. Its critical value comes from the tube
#' formula, and needs no simulation. For local IV both kinds of band are
#' corrected for smoothing bias; see [mte()].
#'
#' @param fit A fit from [mte()] or [treatReg()], or a switching model from
#'   [selection()], with any family and copula.
#' @param u Values from 0 to 1. The default is each percentile on the support.
#' @param newdata A data frame with the outcome's regressors. By default they
#'   are at their means or, if the curve's shape depends on them, it is averaged
#'   over the rows. Standard errors allow for sampling those.
#' @param band `"pointwise"` or `"uniform"`.
#' @param level The confidence level.
#' @param support The range of \eqn{u}: `"common"`, where the scores of the
#'   treated and the untreated overlap (the default for local IV); `"full"`,
#'   from 0 to 1 (the default otherwise); or two numbers. Beyond the common
#'   support, a local IV curve is extrapolated at its end values, and the
#'   standard errors do not reflect that assumption.
#' @param retransform Whether the effects are on \eqn{\exp(y)}, for a switching
#'   or treatment model of a log; see [predict()][predict.selfselect_fit].
#' @return A data frame with the columns `u`, `estimate`, `std.error`,
#'   `conf.low` and `conf.high`, which are `NA` off the support. With `newdata`,
#'   `row` numbers its rows.
#' @references
#' Knafl, G., Sacks, J. and Ylvisaker, D. (1985). Confidence bands for
#' regression functions. *Journal of the American Statistical Association*, 80,
#' 683-691.
#' @examples
#' fit <- mte(
#'   attended ~ ability + nearby + tuition + local_wage, lwage ~ ability,
#'   college
#' )
#' mte_curve(fit, u = 1:9 / 10, band = "uniform")
#' mte_curve(fit, u = 0.5, newdata = data.frame(ability = c(-1, 1)))
#' @export
mte_curve <- function(fit, u = NULL, newdata = NULL,
                      band = c("pointwise", "uniform"), level = 0.95,
                      support = NULL, retransform = FALSE) {
  model <- effect_model(fit, retransform)
  is_uniform <- check_choice(band, c("pointwise", "uniform")) == "uniform"
  check_level(level)
  range <- effect_range(model, support)
  u <- check_margins(u %||% percentiles(range))
  check_curve_size(u, newdata)
  is_unbounded <- is.null(model$curve) || identical(model$basis, normal_basis)
  is_off <- u < range[[1L]] | u > range[[2L]] | is_unbounded & u %in% 0:1
  curves <- if (is.null(model$curve)) {
    list(plain = curve_by_row(model, u, newdata, is_off))
  } else {
    separable_curves(model, u, newdata, is_off)
  }
  if (is_uniform) {
    model$fit$bootstrap <- NULL # A band needs only the replicates' covariance.
    path <- which(!is_off)[order(u[!is_off])]
    critical <- uniform_critical(
      curves$corrected %||% curves$plain, path, level
    )
    level <- matrix(1 - 2 * pnorm(-rep(critical, each = length(u))))
  }
  count <- ncol(curves$plain$value)
  list2DF(c(
    if (!is.null(newdata)) list(row = rep(seq_len(count), each = length(u))),
    list(u = rep(u, count)),
    estimate_columns(
      curves$plain, curves$corrected, interval_rule(model$fit, level)
    )
  ))
}

# The moments of a curve that has the same shape for everyone.
separable_curves <- function(model, u, newdata, is_off) {
  height <- model$basis(u)$height
  people <- people_at(model, newdata)
  for_curves(model, function(curve) {
    moments_with <- function(own) {
      curve_moments(model, own, people, height, curve, is_off)
    }
    moments <- moments_with(model$covariance)
    if (!is.null(model$covariance$ways)) {
      moments$variance <- over_ways(
        model$covariance, \(x) moments_with(x)$variance
      )
    }
    if (!is.null(c(model$fit$profile, model$fit$bootstrap))) {
      moments$gradient <- curve_gradient(model, people, height, curve)
    }
    moments
  })
}

percentiles <- function(range) {
  u <- 1:99 / 100
  u <- u[u >= range[[1L]] & u <= range[[2L]]]
  if (length(u) >= 20L) u else range[[1L]] + diff(range) * 1:49 / 50
}

check_curve_size <- function(u, newdata) {
  if (length(u) > 1e4 || as.double(length(u)) * NROW(newdata) > 1e7) {
    fail("limit", c(
      "`u` may have 10,000 values, and its length times the rows of `newdata`",
      "may be 1e7."
    ))
  }
}

check_margins <- function(u) {
  if (!is.numeric(u) || length(u) == 0L || !isTRUE(all(u >= 0 & u <= 1))) {
    fail("argument", "`u` must hold numbers from 0 to 1.")
  }
  as.double(u)
}

# The gain's columns `x`, a row for each person, and any `variance` from
# sampling them.
people_at <- function(model, newdata) {
  if (!is.null(newdata)) {
    data <- fit_data(model$fit, newdata)
    x <- design_matrix(model$columns(data), data$size)
    return(list(x = x + gain_mask(model, data), variance = 0))
  }
  gains <- observed_gains(model)
  list(
    x = rbind(column_means(gains$columns, model$sample)),
    variance = variances_of_means(list(gains$deviation), model$sample)
  )
}

# The `value` and `variance`, a row for each u and a column for each person; and
# the `covariance` between two sets of rows.
curve_moments <- function(model, covariance, people, height, curve, is_off) {
  by_u <- height %*% curve$jacobian
  by_x <- people$x %*% model$gain$jacobian
  # The two parts may be huge and cancel, so the first person's joins the curve.
  first <- replace(by_x[1L, ], is.na(by_x[1L, ]), 0)
  shared_u <- through_bread(sweep(by_u, 2L, first, "+"), covariance)
  own_x <- sweep(by_x, 2L, first)
  spread <- multiply(shared_u, covariance$meat)
  cross <- tcrossprod(spread, through_bread(own_x, covariance))
  own <- row_variances(own_x, covariance) + people$variance
  between <- function(i, j) {
    shared <- rowSums(spread[i, , drop = FALSE] * shared_u[j, , drop = FALSE])
    outer(shared, own, "+") + cross[i, , drop = FALSE] +
      cross[j, , drop = FALSE]
  }
  value <- outer(
    c(height %*% curve$value), c(people$x %*% model$gain$value), "+"
  )
  variance <- between(TRUE, TRUE)
  value[is_off, ] <- variance[is_off, ] <- NA
  list(value = value, variance = variance, covariance = between)
}

# A row for each u and person.
curve_gradient <- function(model, people, height, curve) {
  places <- expand.grid(
    u = seq_len(nrow(height)), person = seq_len(nrow(people$x))
  )
  (height %*% curve$jacobian)[places$u, , drop = FALSE] +
    (people$x %*% model$gain$jacobian)[places$person, , drop = FALSE]
}

# For each person, the c with P(max |t| > c) <= 1 - level along the `path` of
# rows. The tube formula bounds that by the length which the standardised
# estimate traces on the unit sphere; Bonferroni's bound serves a few points.
uniform_critical <- function(moments, path, level) {
  from <- utils::head(path, -1L)
  to <- path[-1L]
  variance <- pmax(moments$variance, 0)
  correlation <- moments$covariance(from, to) /
    sqrt(variance[from, , drop = FALSE] * variance[to, , drop = FALSE])
  lengths <- colSums(acos(pmin(abs(correlation), 1)))
  bonferroni <- qnorm(1 - (1 - level) / (2 * max(length(path), 1L)))
  vapply(lengths, function(length) {
    excess <- \(c) 2 * pnorm(-c) + length / pi * exp(-c^2 / 2) - (1 - level)
    root <- if (!is.na(length)) uniroot(excess, c(0, 10), tol = 1e-9)$root
    min(root %||% NA, bonferroni)
  }, 1)
}
