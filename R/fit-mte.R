#' Marginal treatment effects
#'
#' People take a treatment if their propensity score \eqn{P} exceeds an
#' unobserved resistance \eqn{U}, which is uniform. Their outcomes without and
#' with it are \eqn{x'\beta_0 + U_0} and \eqn{x'\beta_1 + U_1}, and
#' \eqn{(U_0, U_1, U)} is independent of the regressors and instruments. The
#' mean effect on those with resistance \eqn{u} is then
#' \deqn{MTE(x, u) = x'(\beta_1 - \beta_0) + k(u),}
#' which is the derivative in \eqn{P} of
#' \eqn{E(y | x, P) = x'\beta_0 + P x'(\beta_1 - \beta_0) + K(P)}.
#'
#' | `method` | \eqn{k(u)} |
#' |---|---|
#' | `"liv"` | Any smooth function, by local instrumental variables |
#' | `"normal"` | Proportional to \eqn{\Phi^{-1}(u)}: the switching model |
#' | `"polynomial"` | A polynomial of `degree` |
#' | `"spline"` | A spline of `degree`, with `knots` |
#'
#' Local IV keeps the rows on the common support, where the scores of the
#' treated and the untreated overlap. It estimates the slopes by Robinson's
#' double residual regression, then \eqn{k} as the derivative of a local
#' polynomial with a Gaussian kernel. The intercepts are part of the curve. The
#' other methods use all rows, and their \eqn{k} has mean zero.
#'
#' Standard errors are analytic, and account for the estimated propensity
#' score. Except for maximum likelihood they are robust whatever `vcov` says,
#' since the model's errors are heteroskedastic.
#'
#' @section The propensity score:
#' A wrong link distorts the whole curve. So the `"flexible"` link is a probit
#' unless the `Link` test of [diagnostics()] rejects that at 1%. A second probit
#' then adds five powers of the first's score to its index.
#'
#' With many instruments, such as dummies for judges, a row's own choice shows
#' in its score, which pulls the effects toward least squares. So with five or
#' more instruments and a first-stage F below 100, each row's score leaves its
#' own choice out, and [iv_estimates()] is jackknife IV. With clusters, it also
#' leaves out the rows of its cluster that share its instruments. In both cases
#' the second probit's coefficients are in `coef()`, with the prefix `P:`, but
#' not in tables.
#'
#' @section What identifies the curve:
#' The regressors move the score too, but that tells of the curve only if the
#' outcome is exactly linear in them. So local IV is refused if the instruments
#' take fewer than 10 values together, or if they give under a quarter of the
#' score's variation and the outcome is found to bend in the regressors. A
#' polynomial or a spline then draws a warning. So does a regressor of the
#' outcome that predicts the choice but is missing from its equation.
#'
#' @section Bandwidths:
#' By default `bw` is \eqn{0.4\,n^{-1/7}} times the width of the support, or
#' less if the curve has bends that stand clear of the noise.
#' `bw_residual` is \eqn{0.4\,\mathrm{sd}(P)\,n^{-1/4}}, which
#' undersmooths to keep bias out of the slopes. Where scores are too sparse for
#' a local fit, its window widens.
#'
#' A bandwidth that is best for the curve leaves a bias as large as its error.
#' So the intervals of everything derived from a local IV curve are those of
#' the local polynomial of the next degree (Calonico, Cattaneo and Farrell
#' 2018), stretched if need be to hold the estimate. They are wider than two
#' standard errors, and are not centred on the estimate.
#'
#' @section Predictions and tests:
#' [predict()][predict.selfselect_fit] has these types:
#'
#' | `type` | Value |
#' |---|---|
#' | `"unconditional"` | \eqn{E(y \mid x, P)}; for local IV, on the support |
#' | `"untreated"` | \eqn{x'\beta_0}; for local IV, up to a constant |
#' | `"gain"` | The mean effect at \eqn{x}; for local IV, over the support |
#' | `"link"`, `"response"` | The choice's index, and \eqn{P} |
#'
#' Local IV predicts `NA` for a factor level that no row on the support has.
#'
#' [marginal_effects()] gives the average derivatives of `"gain"`,
#' `"untreated"`, the `"unconditional"` mean and the `"selection"` probability.
#' [bootstrap_fit()] repeats every step, but holds the bandwidths and knots.
#'
#' [diagnostics()] tests that the MTE is flat in \eqn{u}, which makes
#' \eqn{E(y | x, P)} linear in \eqn{P} (for local IV, that it has no linear,
#' quadratic or cubic trend); that it is the same for all \eqn{x}; and
#' that the instruments do not matter.
#'
#' @param selection A formula for the treatment, which takes two values. It
#'   needs at least one instrument: a variable that `outcome` leaves out.
#' @param outcome A formula for the outcome, without the treatment.
#' @param method The shape of the curve; see Details.
#' @param link The model of the propensity score: `"flexible"`, `"probit"` or
#'   `"logit"`. `NULL` is a probit for the normal model, and otherwise flexible.
#' @param leave_out Whether each row's score leaves out its own choice. `NULL`
#'   decides from the instruments.
#' @param bw,bw_residual For local IV, the bandwidths for the curve and for the
#'   residuals: standard deviations of the kernel, on the scale of \eqn{P}.
#'   `NULL` chooses them from the data.
#' @param degree For local IV, the degree of the local fit of \eqn{K}, from 1
#'   to 3. For a polynomial or spline, the degree of \eqn{k}.
#' @param restricted `~ x`: the outcome's terms that have one coefficient for
#'   both states. `~ .` means all.
#' @param knots For a spline, the number of knots, which are put at quantiles of
#'   the score; or their places between 0 and 1.
#' @param estimator For the normal model: `"2step"`, the default, or `"ml"`,
#'   which is more precise but fails if the outcome is at all skewed. It needs
#'   the probit link, a continuous outcome and nothing `restricted`.
#' @param ... `iterlim`, the most iterations to run. See [selection()].
#' @inheritParams selection
#' @return A fit with the methods in [selfselect-methods]. `coef()` has the
#'   parts `"selection"`, `"outcome"` (\eqn{\beta_0}) and `"gain"`
#'   (\eqn{\beta_1 - \beta_0}). `$support` is the common support, `$propensity`
#'   each row's score, `$trimmed` the number of rows that local IV left out,
#'   and `$bw` and `$bw_residual` its bandwidths.
#' @seealso [mte_curve()], [treatment_effects()], [prte()], [mte_weights()],
#'   [iv_estimates()], [ate_bounds()], [plot()][plot.selfselect_mte], and
#'   `vignette("mte")`.
#' @references
#' Heckman, J. J. and Vytlacil, E. (2005). Structural equations, treatment
#' effects, and econometric policy evaluation. *Econometrica*, 73, 669-738.
#'
#' Carneiro, P., Heckman, J. J. and Vytlacil, E. J. (2011). Estimating marginal
#' returns to education. *American Economic Review*, 101, 2754-2781.
#'
#' Calonico, S., Cattaneo, M. D. and Farrell, M. H. (2018). On the effect of
#' bias estimation on coverage accuracy in nonparametric inference. *Journal of
#' the American Statistical Association*, 113, 767-779.
#' @examples
#' fit <- mte(
#'   attended ~ ability + mother + nearby + tuition + local_wage,
#'   lwage ~ ability + mother + exper, college
#' )
#' summary(fit)
#' mte_curve(fit, u = c(0.2, 0.5, 0.8))
#' @export
mte <- function(selection, outcome, data = NULL,
                method = c("liv", "normal", "polynomial", "spline"),
                link = NULL, bw = NULL, bw_residual = NULL,
                degree = 2, restricted = NULL, ..., knots = 2, estimator = NULL,
                subset = NULL, weights = NULL,
                na.action = getOption("na.action"),
                weight_type = c("sampling", "frequency"),
                vcov = c("model", "robust"), cluster = NULL,
                small_sample = c("jackknife", "stata"),
                maximum = c("auto", "highest"), leave_out = NULL) {
  data <- check_data(data)
  method <- check_choice(method, c("liv", "normal", "polynomial", "spline"))
  if (method != "spline") check_not_given("knots", "`method = \"spline\"`")
  if (method == "normal") {
    check_not_given("degree", "another `method`")
  } else {
    check_not_given("estimator", "`method = \"normal\"`")
  }
  controls <- c(
    mte_controls(method, bw, bw_residual, degree, knots),
    optimiser_controls(...)
  )
  options <- sample_options(data)
  sample <- mte_sample(selection, outcome, data, options, method)
  link <- check_choice(
    link %||% if (method == "normal") "probit" else "flexible",
    c("flexible"[method != "normal"], "probit", "logit"), "link"
  )
  sample$equations$selection$family <- if (link == "logit") link else "probit"
  controls$varying <- varying_slopes(sample$equations$outcome, restricted)
  controls$is_ml <- uses_ml(estimator, sample, restricted)
  if (controls$is_ml) {
    check_not_given("leave_out", "another `estimator`")
  } else {
    check_not_given("maximum", "`estimator = \"ml\"`")
    controls$score <- score_settings(sample$equations, link, leave_out)
    if (!isFALSE(leave_out)) sample$extras$companions <- companions(sample)
  }
  check_instrument_values(sample, controls)
  controls$search <- search_rule(maximum, NULL, c("atanh", "atanh"))
  with_identification_checks(fit_mte(sample, controls, own_call("mte")))
}

mte_controls <- function(method, bw, bw_residual, degree, knots) {
  is_local <- method == "liv"
  if (!is_local && !is.null(c(bw, bw_residual))) {
    fail("argument", "`bw` and `bw_residual` need `method = \"liv\"`.")
  }
  c(
    list(
      method = method, bw = check_bandwidth(bw, "bw"),
      bw_residual = check_bandwidth(bw_residual, "bw_residual"),
      degree = check_count(
        degree, "degree", as.integer(is_local), if (is_local) 3L else 8L
      ),
      nodes = NULL, start = NULL
    ),
    check_knots(if (method == "spline") knots else 0L)
  )
}

check_knots <- function(knots) {
  are_places <- is.numeric(knots) && length(knots) %in% 1:20 &&
    isTRUE(all(knots > 0 & knots < 1))
  if (are_places) {
    return(list(knots = sort(knots), knot_count = length(knots)))
  }
  list(knots = NULL, knot_count = check_count(knots, "knots", most = 20L))
}

mte_sample <- function(selection, outcome, data, options, method) {
  formulas <- list(
    selection = check_formula(selection, "selection"),
    outcome = check_formula(outcome, "outcome")
  )
  sample <- build_sample(formulas, rep(all_regimes, 2L), data, options)
  outcome <- sample$equations$outcome
  treatment <- response_inputs(sample$equations$selection$terms)
  if (all(treatment %in% regressor_inputs(outcome$terms))) {
    fail(
      "argument", "Leave %s out of `outcome`: mte() adds the treatment itself.",
      list_names(treatment)
    )
  }
  if (!has_intercept(outcome)) fail("argument", "`outcome` needs an intercept.")
  check_instruments(sample$equations)
  if (method == "liv") sample$equations$outcome <- absorb_intercept(outcome)
  sample
}

# Which of the outcome's slopes differ by state.
varying_slopes <- function(outcome, restricted) {
  labels <- attr(outcome$terms, "term.labels")
  shared <- if (!is.null(restricted)) {
    restricted <- check_formula(restricted, "restricted", sides = 1L)
    attr(terms(update(formula(outcome$terms), restricted)), "term.labels")
  }
  if (!all(shared %in% labels)) {
    fail(
      "argument", "`restricted` names %s, which is not a term of `outcome`.",
      list_names(setdiff(shared, labels))
    )
  }
  which(!labels[outcome$assign] %in% shared)
}

uses_ml <- function(estimator, sample, restricted) {
  if (
    check_choice(estimator %||% "2step", c("ml", "2step"), "estimator") != "ml"
  ) {
    return(FALSE)
  }
  outcome <- sample$equations$outcome$response
  applies <- is.null(restricted) &&
    sample$equations$selection$family == "probit" &&
    length(cpp_distinct_values(outcome, sample$regime, all_regimes, 3L)) != 2L
  if (!applies) {
    fail("argument", c(
      "`estimator = \"ml\"` needs `method = \"normal\"`, the probit link, a",
      "continuous outcome and nothing `restricted`."
    ))
  }
  TRUE
}
