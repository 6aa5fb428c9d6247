#' Bounds on the average treatment effect under limited support
#'
#' If scores run only from \eqn{a} to \eqn{b}, people with \eqn{u > b} are never
#' seen treated, and those with \eqn{u < a} never untreated. The bounds of
#' Heckman and Vytlacil (2001) give those unseen outcomes their most extreme
#' values, and take all the others from the fit's model of each state. They are
#' \eqn{(1 - b + a)} times the outcome's range apart.
#'
#' The bounds rest on each state's curve at an end of the support, where few
#' people are. With local IV they are therefore noisy. The confidence limits are
#' analytic, for any clusters of the fit or of its bootstrap.
#'
#' @param fit A fit from [mte()].
#' @param outcome_range The least and greatest values that the outcome can take.
#'   The default is the range observed.
#' @param level The confidence level.
#' @return A data frame with one row: the estimated bounds `lower` and `upper`;
#'   the common support in `u.low` and `u.high`; and `conf.low` and `conf.high`,
#'   which hold the true effect with at least that probability, wherever it lies
#'   between the bounds (Imbens and Manski 2004).
#' @references
#' Heckman, J. J. and Vytlacil, E. J. (2001). Instrumental variables, selection
#' models, and tight bounds on the average treatment effect. In *Econometric
#' Evaluation of Labour Market Policies*, 1-15. Physica.
#'
#' Imbens, G. W. and Manski, C. F. (2004). Confidence intervals for partially
#' identified parameters. *Econometrica*, 72, 1845-1857.
#' @examples
#' fit <- mte(
#'   attended ~ ability + nearby + tuition + local_wage, lwage ~ ability,
#'   college
#' )
#' ate_bounds(fit, outcome_range = c(0, 6))
#' @export
ate_bounds <- function(fit, outcome_range = NULL, level = 0.95) {
  check_level(level)
  sample <- sample_of(check_fit(fit, "selfselect_mte", "mte()"))
  outcome <- sample$equations$outcome
  limits <- check_outcome_range(
    outcome_range, as.double(range(outcome$response[rows_in(sample)])),
    outcome$label
  )
  ends <- fit$support
  centre <- row_mean(outcome$response, sample)
  # E[Y1; U <= b] - E[Y0; U > a], with outcomes measured from their mean.
  seen_at <- function(regime, p) {
    model <- effect_model(state_fit(fit, regime, request = NULL))
    curves <- list(model$curve, model$corrected %||% model$curve)
    each <- lapply(curves, mean_outcome, model = model, p = p)
    list(
      values = c(each[[1L]]$value, each[[2L]]$value),
      variance = each[[2L]]$variance, deviation = outcome_deviation(model, p)
    )
  }
  treated <- seen_at(selected, ends[[2L]])
  untreated <- seen_at(unselected, ends[[1L]])
  seen <- treated$values - untreated$values
  unseen <- (1 - ends[[2L]]) * (limits - centre) - ends[[1L]] * (
    rev(limits) - centre
  )
  bounds <- seen[[1L]] + unseen
  # The two means come from opposite ends of the support.
  variance <- treated$variance + untreated$variance + variances_of_means(
    list(treated$deviation - untreated$deviation), effect_model(fit)$sample
  )
  errors <- rep(sqrt(variance), 2L)
  interval <- bounds_interval(
    seen[[2L]] + unseen, errors, level, reference_df(fit)
  )
  data.frame(
    lower = bounds[[1L]], upper = bounds[[2L]], u.low = ends[[1L]],
    u.high = ends[[2L]], conf.low = min(interval[[1L]], bounds[[1L]]),
    conf.high = max(interval[[2L]], bounds[[2L]])
  )
}

# How far each row's regressors move E[y | x, P = p] from its mean.
outcome_deviation <- function(model, p) {
  data <- fit_data(model$fit)
  means <- values_of(index_quantity(model$fit, "outcome", data), data$size) +
    p * row_gains(model)$values
  means - row_mean(means, model$sample)
}

# An interval that holds the true value, wherever it lies between the `bounds`
# (Imbens and Manski 2004).
bounds_interval <- function(bounds, errors, level, degrees = Inf) {
  if (anyNA(errors)) {
    return(c(NA_real_, NA_real_))
  }
  width <- max(diff(bounds), 0) / max(errors, .Machine$double.xmin)
  excess <- function(critical) {
    pt(critical + width, degrees) - pt(-critical, degrees) - level
  }
  widest <- qt((1 + level) / 2, degrees)
  critical <- uniroot(excess, c(-10, widest + 1e-6), tol = 1e-9)$root
  bounds + c(-1, 1) * critical * errors
}

check_outcome_range <- function(limits, observed, label) {
  limits <- limits %||% observed
  is_range <- is.numeric(limits) && length(limits) == 2L &&
    all(is.finite(limits)) && diff(limits) > 0
  if (!is_range) {
    fail("argument", "`outcome_range` must be two finite numbers, ascending.")
  }
  if (limits[[1L]] > observed[[1L]] || limits[[2L]] < observed[[2L]]) {
    caution("outcome_range", phrase(
      "`%s` runs from %s, beyond `outcome_range`.", label,
      describe_range(observed)
    ))
  }
  limits
}
