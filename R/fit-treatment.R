#' Regression with an endogenous binary treatment
#'
#' The outcome \eqn{y = x'\beta + \sigma u} is seen for everyone, and \eqn{x}
#' includes a treatment that is taken where \eqn{z'\gamma + v > 0}. The errors
#' \eqn{u} and \eqn{v} are standard normal with correlation \eqn{\rho}, and
#' independent of \eqn{z} and the other regressors. This is Stata's `etregress`.
#'
#' The treatment may be interacted with other regressors. The model has one
#' \eqn{\sigma} and \eqn{\rho} for both groups, so it rules out selection on
#' gains; the switching model of [selection()] allows it.
#' `sigma = ~ d` and `rho = ~ d` let them differ too; see [selection-errors].
#'
#' Rows whose outcome is `log(0)` are dropped, with a warning.
#'
#' @param selection A formula whose response, the treatment, takes two values.
#' @param outcome A formula for the outcome, with the treatment among its terms.
#' @param mfs,mfo Accepted as in sampleSelection; see [selection()].
#' @param ... Arguments of [selection()], such as `method = "2step"`.
#' @inheritParams selection
#' @inherit selection return
#' @references Maddala, G. S. (1983). *Limited-Dependent and Qualitative
#'   Variables in Econometrics*. Cambridge University Press.
#' @examples
#' fit <- treatReg(city ~ educ + unem + huswage, lwage ~ city + educ, mroz)
#' summary(fit)
#' head(predict(fit, type = "conditional"))
#' @export
treatReg <- function(selection, outcome, data = NULL, mfs = TRUE, mfo = TRUE,
                     ...) {
  fit <- selfselect::selection(
    selection, outcome, data, type = "treatment", ...
  )
  as_wrapped(fit, "treatReg", type = "treatment")
}

#' sampleSelection's two-step fitters
#'
#' These call [heckit()] for the selection, switching and treatment models.
#'
#' @param outcome,outcome1,outcome2 Formulas for the outcomes.
#' @param weights Sampling weights, as in [selection()].
#' @param ... Arguments of [selection()].
#' @inheritParams selection
#' @return A two-step fit; see [selection()].
#' @examples
#' heckit2fit(inlf ~ educ + age + kidslt6, lwage ~ educ, mroz)
#' heckit5fit(city ~ educ + unem + huswage, lwage ~ educ, lwage ~ educ, mroz)
#' heckitTfit(city ~ educ + unem + huswage, lwage ~ city + educ, mroz)
#' @export
heckit2fit <- function(selection, outcome, data = NULL, weights = NULL,
                       inst = NULL, ...) {
  fit <- heckit(
    selection, outcome, data, weights = !!enquo(weights), inst = inst, ...
  )
  as_wrapped(fit, "heckit")
}

#' @rdname heckit2fit
#' @export
heckit5fit <- function(selection, outcome1, outcome2, data = NULL, ...) {
  as_wrapped(heckit(selection, list(outcome1, outcome2), data, ...), "heckit")
}

#' @rdname heckit2fit
#' @export
heckitTfit <- function(selection, outcome, data = NULL, ...) {
  fit <- heckit(selection, outcome, data, type = "treatment", ...)
  as_wrapped(fit, "heckit")
}
