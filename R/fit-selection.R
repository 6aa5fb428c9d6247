#' Heckman's sample selection model
#'
#' An outcome \eqn{y = x'\beta + \sigma u} is observed only where
#' \eqn{z'\gamma + v > 0}, and \eqn{u} and \eqn{v} are standard normal with
#' correlation \eqn{\rho}, and independent of \eqn{x} and \eqn{z}. `heckit()`
#' estimates this in two steps, and `selection()` by maximum likelihood.
#'
#' The two-step estimator fits a probit, then regresses the outcome on its
#' regressors and the inverse Mills ratio, whose coefficient is
#' \eqn{\lambda = \rho\sigma}. It needs only \eqn{v} to be normal and
#' \eqn{E(u | v)} to be linear. Its covariance is Heckman's, completed with the
#' blocks across equations and for \eqn{\sigma} and \eqn{\rho}. If \eqn{\rho}
#' falls outside \eqn{[-1, 1]}, it is truncated, \eqn{\sigma} becomes
#' \eqn{|\lambda|}, and the fit warns.
#'
#' Both estimators are credible only if the selection equation has a variable
#' that the outcome equation lacks. [diagnostics()] tests its strength.
#'
#' @section The family:
#' * **Switching regression** (the Roy model, type 5): `outcome` is a list of
#'   two formulas, for the unselected and then the selected. Each has its own
#'   \eqn{\sigma} and \eqn{\rho}. In two steps, `invMillsRatio1` is the
#'   coefficient on \eqn{\phi / (1 - \Phi)}, so it equals
#'   \eqn{-\rho_1\sigma_1}.
#' * **Treatment effects:** see [treatReg()].
#' * **Errors that are not normal, or that vary:** see [selection-errors].
#' * **A binary outcome** (Stata's `heckprobit`): ML takes an outcome with two
#'   values to follow a probit. The two-step treats it as a number.
#' * **An interval outcome:** with `boundaries`, the outcome says only which
#'   interval \eqn{y} lies in.
#' * **Endogenous regressors:** with `inst`, the second step is two-stage least
#'   squares. Put the instruments in the selection equation too, unless they are
#'   independent of its error.
#' * **Censored selection** (`type = 3`): the selection response is an amount,
#'   such as hours, and the outcome is seen where it is positive. The first step
#'   is a Tobit, whose scale is `sigmaS`, and its `residual` is the control.
#'   This needs no exclusion restriction.
#'
#' @section Several maxima:
#' The likelihood can have several maxima, which differ in \eqn{\rho}. The fit
#' traces the profile over \eqn{\rho} and climbs each peak; see
#' [likelihood_modes()]. The highest is not always right: when the outcome is
#' skewed, a \eqn{\rho} near 1 can fit the skewness rather than selection. So
#' `maximum = "auto"` returns the highest interior maximum whose \eqn{\lambda}
#' lies within 3 standard errors of the two-step estimate, or the nearest if
#' none does. Binary and interval outcomes have no two-step estimate, and take
#' the highest.
#'
#' The fit warns, with the class `selfselect_warning_maximum`, if it passes over
#' a higher likelihood. It also warns of a rival: a maximum less than 1.92
#' lower, which a likelihood-ratio test would not reject, where some coefficient
#' differs by more than its standard error. [update()][selfselect-methods] and
#' all else that refits a model stay on its maximum.
#'
#' If there is no interior maximum, the fit warns, `$converged` is `FALSE`, and
#' the standard errors are `NA`.
#'
#' @section Missing values:
#' A row is dropped if it lacks a variable of the selection equation, or is
#' selected and lacks one of the outcome equation. Unselected rows may hold
#' anything in the outcome equation's variables, `NA` and `log(0)` included.
#' Collinear columns get `NA` coefficients, as in [lm()]. In a formula, `.`
#' leaves out the other equation's response.
#'
#' @section Separation:
#' A regressor that predicts some choices perfectly has no finite estimate. The
#' fit warns and names it, holds it at a large value with no standard error,
#' and sets `$converged` to `FALSE`; the other estimates stay valid. If all
#' choices are predicted perfectly, the fit fails.
#'
#' @param selection A formula whose response takes two values. The higher
#'   value, the later level of a factor, or the alphabetically later text means
#'   selected. `summary()` prints which.
#' @param outcome A formula for the outcome, or a list of two.
#' @param data A data frame, or a [survey design][selfselect-inference].
#'   Variables not in it are taken from the formula's environment.
#' @param weights,subset As in [lm()]: bare column names work, and `data` is
#'   searched first.
#' @param method `"ml"`, `"2step"`, `"semiparametric"` (see [robinson()]), or
#'   `"model.frame"` to return only the data used.
#' @param type `2`, `3`, `5` or `"treatment"`; `NULL` takes 2 or 5 from
#'   `outcome`.
#' @param start `NULL` to search for every maximum. `"2step"`, or numbers in
#'   the order of the coefficients, to climb from there alone.
#' @param boundaries The ascending limits of an interval outcome, which may
#'   start at `-Inf` and end at `Inf`. The outcome is then a factor with a level
#'   for each interval, or the interval's number.
#' @param inst A one-sided formula of all the instruments, the exogenous
#'   regressors included.
#' @param ys,xs,yo,xo,mfs,mfo Accepted as in sampleSelection. The fields of
#'   these names are always available, and are built when read.
#' @param printLevel,print.level If positive, report the maxima that were found.
#' @param ... For `heckit()`, arguments of `selection()`. For `selection()`,
#'   `iterlim`: the most Newton iterations in one climb (150); and
#'   `finalHessian = "BHHH"`, for standard errors from the outer product of the
#'   scores. maxLik's other settings (`maxMethod`, `tol`, `reltol`, `gradtol`)
#'   are accepted and change nothing, since every fit runs to full precision.
#' @param na.action `na.omit`, `na.exclude` or `na.fail`, as in [lm()].
#' @param weight_type Sampling weights have no scale and imply robust standard
#'   errors. Frequency weights equal repeated rows in every figure.
#' @param vcov `"model"`, or `"robust"` for the sandwich estimator with the
#'   factor \eqn{n / (n - 1)}.
#' @param cluster `~ g` for standard errors clustered by `g`; `~ g + h` for two
#'   ways.
#' @param small_sample The covariance for clusters or sampling weights: the
#'   `"jackknife"`, or Stata's sandwich. See [selfselect-inference].
#' @param maximum Which maximum of a likelihood to return: `"auto"`,
#'   `"highest"`, or the value of each \eqn{\rho} to be nearest to. See
#'   "Several maxima" in [selection()].
#' @param family,copula The distribution of the outcome's error, and the copula
#'   that joins it to the choice's. See [selection-errors].
#' @param sigma,rho A formula that lets the scale or the dependence vary, or a
#'   number that fixes it. See [selection-errors].
#'
#' @return A fit with the methods in [selfselect-methods]. It has
#'   sampleSelection's fields; the large ones are built only when read.
#'
#'   | Field | Content |
#'   |---|---|
#'   | `converged` | `TRUE` only at an interior maximum |
#'   | `coefficients`, `estimate`, `vcov` | The estimates and their covariance |
#'   | `sigma`, `rho` | The error terms |
#'   | `param` | Positions of the coefficients, and counts |
#'   | `probit`, `lm` | The two steps; `lm`'s own errors are uncorrected |
#'   | `invMillsRatio`, `imrDelta` | The Mills ratio, and minus its derivative |
#'   | `twoStep` | For ML, the two-step fit |
#'   | `maximum` | The log likelihood |
#'   | `gradientObs`, `hessian` | Its derivatives |
#'
#' @references
#' Heckman, J. J. (1979). Sample selection bias as a specification error.
#' *Econometrica*, 47, 153-161.
#'
#' Olsen, R. J. (1982). Distributional tests for selectivity bias and a more
#' robust likelihood estimator. *International Economic Review*, 23, 223-240.
#'
#' Toomet, O. and Henningsen, A. (2008). Sample selection models in R: Package
#' sampleSelection. *Journal of Statistical Software*, 27(7), 1-23.
#'
#' Cameron, A. C., Gelbach, J. B. and Miller, D. L. (2011). Robust inference
#' with multiway clustering. *Journal of Business and Economic Statistics*, 29,
#' 238-249.
#' @examples
#' works <- inlf ~ educ + exper + expersq + nwifeinc + age + kidslt6 + kidsge6
#' wage <- lwage ~ educ + exper + expersq
#' summary(heckit(works, wage, mroz))
#' summary(selection(works, wage, mroz))
#'
#' # A binary outcome, an instrumented regressor, and selection on hours
#' selection(works, wage > 5 ~ educ + exper, mroz)
#' heckit(
#'   update(works, ~ . - educ + motheduc + fatheduc), wage, mroz,
#'   inst = ~ motheduc + fatheduc + exper + expersq
#' )
#' selection(update(works, hours ~ .), wage, mroz, type = 3)
#'
#' # Wages in and out of cities, among those who work
#' selection(city ~ educ + exper + unem + huswage, list(wage, wage), mroz)
#' @export
selection <- function(selection, outcome, data = NULL, weights = NULL,
                      subset = NULL, method = "ml", type = NULL, start = NULL,
                      boundaries = NULL, ys = FALSE, xs = FALSE, yo = FALSE,
                      xo = FALSE, mfs = FALSE, mfo = FALSE,
                      printLevel = print.level, print.level = 0, ...,
                      inst = NULL, na.action = getOption("na.action"),
                      weight_type = c("sampling", "frequency"),
                      vcov = c("model", "robust"), cluster = NULL,
                      small_sample = c("jackknife", "stata"),
                      maximum = c("auto", "highest"), family = NULL,
                      copula = NULL, sigma = NULL, rho = NULL) {
  data <- check_data(data)
  errors <- list(family = family, copula = copula, sigma = sigma, rho = rho)
  model <- selection_model(selection, outcome, type, inst, errors)
  if (missing(method) && identical(model$type, 3)) method <- "2step"
  check_choice(method, c("ml", "2step", "semiparametric", "model.frame"))
  check_method(method, model, boundaries)
  options <- sample_options(data)
  sample <- selection_sample(model, data, options, method, boundaries)
  if (method == "model.frame") {
    return(sample_frame(sample))
  }
  if (method != "ml") {
    check_not_given(c("start", "maximum"), "`method = \"ml\"`")
  }
  if (method == "semiparametric") {
    return(fit_semiparametric(sample, model, own_call("selection"), ...))
  }
  spec <- new_spec(sample, method, model$type)
  controls <- if (spec$is_ml) {
    likelihood_controls(...)
  } else {
    optimiser_controls(...)
  }
  fit <- fit_selection(
    sample, spec, controls, own_call("selection"), start, maximum
  )
  if (isTRUE(printLevel > 0) && !is.null(fit$modes)) {
    print(likelihood_modes(fit))
  }
  fit
}

#' @rdname selection
#' @export
heckit <- function(selection, outcome, data = NULL, method = "2step", ...) {
  fit <- selfselect::selection(selection, outcome, data, method = method, ...)
  as_wrapped(fit, "heckit", method = "2step")
}

fit_selection <- function(sample, spec, controls, call, start = NULL,
                          maximum = NULL) {
  layout <- selection_layout(sample, spec)
  controls[c("is_ml", "start")] <- list(spec$is_ml, NULL)
  if (spec$is_ml) {
    levels <- layout$link[level_positions(layout)]
    controls$search <- search_rule(maximum, start, levels)
  }
  if (!is.null(start) && !identical(start, "2step")) {
    controls$start <- check_start(start, layout)
  }
  sample <- with_final_hessian(sample, controls)
  result <- run_core(
    cpp_fit_selection, sample, controls, covariance_request(sample, traces = NA)
  )
  new_selection_fit(result, sample, spec, layout, call, controls$search)
}

new_selection_fit <- function(result, sample, spec, layout, call, search) {
  result <- if (spec$is_ml) {
    annotate_modes(result, layout, search)
  } else {
    annotate_two_step(result, layout)
  }
  new_fit(
    result, sample, spec, layout, call,
    c("selfselect_selection", "selfselect_fit", "selection", "list"),
    list(
      steps = result$steps, modes = result[["modes"]],
      independent_log_likelihood = result$independent_log_likelihood
    )
  )
}

#' @export
rerun.selfselect_selection <- function(fit, request) {
  controls <- list(
    is_ml = fit$spec$is_ml, search = request$search, start = coef(fit),
    is_rerun = is.null(request$search)
  )
  controls <- c(optimiser_controls(), controls)
  run_core(cpp_fit_selection, fit$sample, controls, request)
}
