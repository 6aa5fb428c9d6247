#' The Willis-Rosen model of schooling
#'
#' People take more schooling if that raises the present value of their
#' earnings. At each level \eqn{s} (1 with the schooling, 0 without), log
#' initial earnings are \eqn{x'\beta_s + u_s} and their growth rate is
#' \eqn{x'\gamma_s + w_s}. The discount rate depends on \eqn{z}. To first order,
#' someone chooses level 1 if
#' \deqn{\alpha_0 + \alpha_1 \mathrm{gain} + \alpha_2 \mathrm{growth}_1 +
#'   \alpha_3 \mathrm{growth}_0 + z'\delta + \epsilon > 0,}
#' where the gain is the difference in log initial earnings. The errors are
#' jointly normal, and independent of \eqn{x} and \eqn{z}.
#'
#' The estimator has three stages:
#'
#' 1. A reduced-form probit of the choice on \eqn{x} and \eqn{z}.
#' 2. Each earnings equation at each level, with the Mills ratio.
#' 3. The structural probit, on the predicted gain, the two predicted growth
#'    rates, and \eqn{z}. It needs at least three regressors in \eqn{x} that are
#'    not in \eqn{z}.
#'
#' The standard errors come from the moments of all three stages together. They
#' are robust whichever `vcov` is given. A row is dropped if it lacks any
#' variable.
#'
#' @section Coefficients:
#' `part` is `"selection"` (the reduced form), `"initial"`, `"growth"` or
#' `"later"` (or one level, as in `"growth1"`), `"outcome"` (all of those),
#' `"structural"` or `"structural_later"`. Where a method needs one outcome, as
#' `fitted()` does, the default is initial earnings.
#'
#' The error terms are all that the data identify of the errors' covariances:
#'
#' | Term | Meaning |
#' |---|---|
#' | `sigma_initial0`, ... | An equation's standard deviation |
#' | `rho_initial0`, ... | Its correlation with the choice's error |
#' | `lambda_initial0`, ... | Their product: the Mills ratio's coefficient |
#' | `covariance0`, `covariance1` | Of initial earnings with growth |
#'
#' The choice's error has variance 1 and favours level 1, so its sign is the
#' opposite of Willis and Rosen's. No one is seen at both levels, so no
#' covariance across them is identified.
#'
#' @section Tests:
#' [diagnostics()] and `summary()` give:
#'
#' * The z statistics for the theory's signs: \eqn{\alpha_1 > 0},
#'   \eqn{\alpha_2 > 0} and \eqn{\alpha_3 < 0}.
#' * **Over-identification**, given more than three excluded regressors: that
#'   \eqn{x} affects the choice only through earnings. It is a Wald test on the
#'   reduced form. The likelihood ratio of the two probits is not chi-squared,
#'   since the structural one has estimated regressors.
#' * **Later earnings**: that the second structural probit, with the
#'   coefficients \eqn{\theta}, agrees with the first:
#'   \eqn{\theta_1 = \alpha_1}, \eqn{(t - S)\theta_1 + \theta_2 = \alpha_2} and
#'   \eqn{\theta_3 - t\theta_1 = \alpha_3}. Without `horizon`, only the first
#'   can be tested. If growth was computed from the initial and later earnings,
#'   they hold by construction, and there is no test.
#'
#' @param choice A formula for the schooling indicator, on the shifters of the
#'   discount rate. The higher value means more schooling.
#' @param initial,growth Formulas for log initial earnings and their growth per
#'   year, each as observed at the level that was chosen.
#' @param later A formula for log earnings at a later date, for a second
#'   structural probit.
#' @param ... Settings of the optimiser, as in [selection()].
#' @param horizon \eqn{t}: the years to that date from when level 0 starts work.
#' @param school_years \eqn{S}: the years that the schooling takes.
#' @param vcov `"model"` or `"robust"`, which here are the same.
#' @inheritParams selection
#' @return A fit with the methods in [selfselect-methods]. `predict()` has a
#'   column for each earnings equation and, with `type = "conditional"`, for
#'   each choice, so it includes what each person would have earned.
#' @seealso [counterfactuals()] and [sorting()].
#' @references Willis, R. J. and Rosen, S. (1979). Education and self-selection.
#'   *Journal of Political Economy*, 87, S7-S36.
#' @examples
#' fit <- willis_rosen(
#'   college ~ father_educ + siblings,
#'   initial ~ math + reading + mechanical + dexterity,
#'   growth ~ math + reading + mechanical + dexterity,
#'   graduates,
#'   later = later ~ math + reading + mechanical + dexterity, horizon = 20
#' )
#' coef(fit, part = "structural")
#' diagnostics(fit)
#' @export
willis_rosen <- function(choice, initial, growth, data = NULL, later = NULL,
                         ..., horizon = NULL, school_years = 4, weights = NULL,
                         subset = NULL, na.action = getOption("na.action"),
                         weight_type = c("sampling", "frequency"),
                         vcov = c("model", "robust"), cluster = NULL,
                         small_sample = c("jackknife", "stata")) {
  data <- check_data(data)
  controls <- c(optimiser_controls(...), list(start = NULL))
  years <- check_years(horizon, school_years, later)
  options <- sample_options(data)
  options$vcov <- "robust"
  formulas <- c(
    list(initial = initial, growth = growth),
    if (!is.null(later)) list(later = later), list(choice = choice)
  )
  formulas <- Map(check_formula, formulas, names(formulas))
  sample <- schooling_sample(formulas, data, options)
  excluded <- excluded_regressors(sample, controls)
  layout <- schooling_layout(sample)
  result <- run_core(cpp_fit_schooling, sample, controls)
  check_stages(result$coefficients, layout, nrow(excluded))
  new_fit(
    annotate_truncation(result, layout), sample, new_spec(sample, "3step"),
    layout, own_call("willis_rosen"),
    c("selfselect_schooling", "selfselect_fit", "list"),
    c(list(excluded = excluded), years)
  )
}

#' @export
rerun.selfselect_schooling <- function(fit, request) {
  controls <- c(optimiser_controls(), list(start = coef(fit)))
  run_core(cpp_fit_schooling, fit$sample, controls, request)
}

check_years <- function(horizon, school_years, later) {
  is_years <- function(x, least) is_number(x) && is.finite(x) && x >= least
  if (!is_years(school_years, 0)) {
    fail("argument", "`school_years` must be a number of at least 0.")
  }
  if (!is.null(horizon) && is.null(later)) {
    fail("argument", "`horizon` is the date of `later`, which is not given.")
  }
  if (!is.null(horizon) && !is_years(horizon, school_years)) {
    fail("argument", "`horizon` must be a number of at least `school_years`.")
  }
  list(horizon = horizon, school_years = school_years)
}

# The coordinates of the regressors, in what the shifters leave unexplained.
excluded_regressors <- function(sample, controls) {
  request <- list(wanted = "excluded")
  excluded <- run_core(cpp_fit_schooling, sample, controls, request)$excluded
  if (nrow(excluded) < 3L) {
    fail("not_identified", c(
      "The structural probit needs at least 3 regressors of `initial` or",
      "`growth` that are not in `choice`, nor collinear with it. This model",
      "has %d: exclude %d more."
    ), nrow(excluded), 3L - nrow(excluded))
  }
  excluded
}

# Collinearity that would change what the structural coefficients mean.
check_stages <- function(coefficients, layout, excluded) {
  aliased <- function(name) is.na(coefficients[layout$positions[[name]]])
  for (stem in unique(equation_stem(earnings_names(layout$positions)))) {
    lopsided <- aliased(paste0(stem, 0L)) != aliased(paste0(stem, 1L))
    if (any(lopsided)) {
      names <- layout$name[layout$positions[[paste0(stem, 0L)]]]
      fail("not_identified", c(
        "In `%s`, %s is constant or collinear at one level of schooling, so",
        "earnings at that level cannot be predicted for everyone."
      ), stem, list_names(names[lopsided]))
    }
  }
  for (name in names(layout$returns)) {
    if (sum(!aliased(name)) < sum(!aliased("selection")) - excluded + 3L) {
      fail("not_identified", c(
        "The predicted gain and growth rates are collinear, given `choice`.",
        "`growth` needs at least 2 regressors that are not in `choice`, and",
        "each level of earnings at least 1."
      ))
    }
  }
}

annotate_truncation <- function(result, layout) {
  rhos <- positions_of(layout, "dependence")
  result$unknown <- rhos[abs(result$coefficients[rhos]) == 1]
  if (length(result$unknown) > 0L) {
    result$problems <- c(truncated_rho = phrase(c(
      "The estimate of %s lies outside [-1, 1]. It is truncated, and its sigma",
      "is set to the size of its lambda."
    ), list_names(layout$name[result$unknown])))
  }
  result
}
