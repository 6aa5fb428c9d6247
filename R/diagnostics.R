#' Tests and checks for a fitted model
#'
#' For a selection model:
#'
#' * **No selection (Wald)** tests \eqn{\rho = 0}: on the Mills ratio's
#'   coefficient in two steps, and on \eqn{\mathrm{atanh}\,\rho} for ML.
#' * **No selection (LR)** tests it by the likelihood ratio, if the fit has
#'   model-based errors.
#' * **Outcome equation (Wald)** tests that all the outcome's slopes are 0.
#' * **Excluded instruments (Wald)** tests the selection terms that use a
#'   variable absent from the outcome equation.
#' * **Mills ratio R-squared** is the share of the Mills ratio that the
#'   outcome's regressors explain. Near 1, little is left to identify
#'   \eqn{\rho}.
#'
#' A model with one equation has the Wald test of its slopes, and a binary
#' choice their likelihood-ratio test too. Wald tests use the fit's own
#' covariance. [mte()], [heckit_panel()] and [willis_rosen()] describe their own
#' tests.
#'
#' With \eqn{G} clusters, a test of more than \eqn{G - 2} restrictions is `NA`,
#' and so is one whose covariance is singular, as for the clusters' own dummies.
#'
#' @param fit A fit.
#' @return A data frame with the columns `test`, `statistic`, `df` and
#'   `p.value`. Tests are chi-squared unless marked `(z)`; those, and checks,
#'   have no `df` or `p.value`.
#' @examples
#' diagnostics(selection(inlf ~ educ + age + kidslt6, lwage ~ educ, mroz))
#' @export
diagnostics <- function(fit) {
  rows <- Filter(Negate(is.null), model_tests(check_fit(fit)))
  statistic <- vapply(rows, `[[`, 1, 1L, USE.NAMES = FALSE)
  df <- vapply(rows, `[[`, 1, 2L, USE.NAMES = FALSE)
  statistic[which(df > most_restrictions(fit))] <- NA
  list2DF(list(
    test = as.character(names(rows)), statistic = statistic, df = df,
    p.value = pchisq(statistic, df, lower.tail = FALSE)
  ))
}

# A named list with c(statistic, df) for each test, or NULL if it does not
# apply.
model_tests <- function(fit) {
  UseMethod("model_tests")
}

slope_positions <- function(fit, names) {
  unlist(lapply(names, function(name) {
    fit$layout$positions[[name]][fit$sample$equations[[name]]$assign > 0L]
  }))
}

# A likelihood ratio is chi-squared only if the likelihood is the right one.
allows_lr_test <- function(fit) {
  has_likelihood(fit) && fit$sample$vcov %in% c("model", "bhhh") &&
    fit$status == "converged" && is.null(fit$bootstrap)
}

#' @export
model_tests.selfselect_choice <- function(fit) {
  slopes <- slope_positions(fit, "selection")
  list(
    "Slopes (Wald)" = wald_test(fit, slopes),
    "Slopes (LR)" = if (allows_lr_test(fit) && length(slopes) > 0L) {
      unlist(slopes_test(fit))
    }
  )
}

#' @export
model_tests.selfselect_limited <- function(fit) {
  list("Slopes (Wald)" = wald_test(fit, slope_positions(fit, "outcome")))
}

#' @export
model_tests.selfselect_selection <- function(fit) {
  outcomes <- outcome_names(fit$sample$equations)
  mills <- lapply(fit$steps, function(step) c(step$control_r_squared, NA))
  regimes <- if (length(outcomes) > 1L) paste0(" ", seq_along(outcomes))
  control <- if (identical(fit$tobitType, 3)) "Residual" else "Mills ratio"
  names(mills) <- paste0(control, " R-squared", regimes)[seq_along(mills)]
  c(list(
    "No selection (Wald)" = no_selection_test(fit, outcomes),
    "No selection (LR)" = if (allows_lr_test(fit)) {
      gain <- fit$log_likelihood - fit$independent_log_likelihood
      c(max(2 * gain, 0), length(outcomes))
    },
    "Outcome equation (Wald)" = wald_test(fit, slope_positions(fit, outcomes)),
    "Excluded instruments (Wald)" = wald_test(fit, instrument_positions(fit))
  ), mills)
}

no_selection_test <- function(fit, outcomes) {
  if (fit$method != "ml") {
    return(wald_test(fit, fit$layout$controls))
  }
  correlations_test(fit, error_position(fit$layout, "rho", outcomes))
}

correlations_test <- function(fit, positions) {
  rho <- fit$coefficients[positions]
  covariance <- fit$vcov[positions, positions] / tcrossprod(1 - rho^2)
  c(wald_statistic(atanh(rho), covariance), length(rho))
}

# The selection columns that use a variable which no outcome equation has.
instrument_columns <- function(equations) {
  included <- unlist(lapply(equations[outcome_names(equations)], function(eq) {
    regressor_inputs((eq$instruments %||% eq)$terms)
  }))
  choice <- equations$selection
  is_excluded <- !vapply(
    term_inputs(choice$terms), \(x) all(x %in% included), NA
  )
  which(choice$assign %in% which(is_excluded))
}

instrument_positions <- function(fit) {
  positions <- fit$layout$positions$selection
  positions <- positions[instrument_columns(fit$sample$equations)]
  positions[!is.na(fit$coefficients[positions])]
}
