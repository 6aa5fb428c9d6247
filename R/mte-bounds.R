#' Bounds on the average treatment effect under limited support
#'
#' If scores run only from \eqn{a} to \eqn{b}, people with \eqn{u > b} are never
#' seen treated, and those with \eqn{u < a} never untreated. The bounds of
#' Heckman and Vytlacil (2001) give those unseen outcomes their most extreme
#' values, and take all the others from the fit's model of each state. They are
#' \eqn{(1 - b + a)} times the outcome's range apart.
#'
#' The bounds rest on each state's curve at an end of the support, where few
#' people are. With local IV they are therefore noisy.
#'
#' @param fit A fit from [mte()].
#' @param outcome_range The least and greatest values that the outcome can take.
#'   The default is the range observed.
#' @return A data frame with one row: the estimated bounds `lower` and `upper`,
#'   which are not confidence limits, and the common support in `u.low` and
#'   `u.high`.
#' @references
#' Heckman, J. J. and Vytlacil, E. J. (2001). Instrumental variables, selection
#' models, and tight bounds on the average treatment effect. In *Econometric
#' Evaluation of Labour Market Policies*, 1-15. Physica.
#' @examples
#' fit <- mte(
#'   attended ~ ability + nearby + tuition + local_wage, lwage ~ ability,
#'   college
#' )
#' ate_bounds(fit, outcome_range = c(0, 6))
#' @export
ate_bounds <- function(fit, outcome_range = NULL) {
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
    model <- effect_model(state_fit(fit, regime))
    mean_outcome(model, p, model$curve)$value
  }
  seen <- seen_at(selected, ends[[2L]]) - seen_at(unselected, ends[[1L]])
  bounds <- seen + (1 - ends[[2L]]) * (limits - centre) -
    ends[[1L]] * (rev(limits) - centre)
  data.frame(
    lower = bounds[[1L]], upper = bounds[[2L]], u.low = ends[[1L]],
    u.high = ends[[2L]]
  )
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
