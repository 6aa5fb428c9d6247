#' Probit and logit regression
#'
#' Fits \eqn{P(y = 1) = F(x'\beta)} by maximum likelihood, for the normal or
#' the logistic \eqn{F}. Standard errors come from the Hessian, as in Stata;
#' `glm()` uses its expectation, which differs for a probit.
#'
#' The choice is 1 where \eqn{x'\beta + v > 0}, and \eqn{v} has the distribution
#' \eqn{F} and is independent of \eqn{x}.
#'
#' @param formula A formula whose response takes two values. The higher value,
#'   the later level of a factor, or the alphabetically later text counts as 1.
#' @param start Starting values, in the order of the coefficients.
#' @param method `"ML"`, or `"model.frame"` to return only the data used.
#' @param x,y,model Accepted as in sampleSelection. The fields of these names
#'   are always available, and are built when read.
#' @param link `"probit"` or `"logit"`.
#' @param cdfLower sampleSelection's way to give the link: `pnorm`, `plogis`, or
#'   a function equal to one of them.
#' @param cdfUpper,logCdfLower,logCdfUpper,pdf,logPdf,gradPdf Accepted as in
#'   sampleSelection; they follow from `cdfLower`.
#' @param ... For `probit()`, arguments of `binaryChoice()`. For
#'   `binaryChoice()`, settings of the optimiser, as in [selection()].
#' @inheritParams selection
#' @return A fit with the methods in [selfselect-methods], and those of
#'   [linearPredictors()] and [invMillsRatio()]. `$LRT` holds the
#'   likelihood-ratio test of the slopes.
#' @inheritSection selection Separation
#' @references Wooldridge, J. M. (2010). *Econometric Analysis of Cross Section
#'   and Panel Data*, 2nd edition, chapter 15. MIT Press.
#' @examples
#' fit <- probit(inlf ~ educ + age + kidslt6, mroz)
#' summary(fit)
#' head(predict(fit, type = "response"))
#' binaryChoice(inlf ~ educ + age + kidslt6, mroz, link = "logit")
#' @export
binaryChoice <- function(formula, data = NULL, weights = NULL, subset = NULL,
                         na.action = getOption("na.action"), start = NULL,
                         link = c("probit", "logit"),
                         method = c("ML", "model.frame"), x = FALSE, y = FALSE,
                         model = FALSE, ...,
                         weight_type = c("sampling", "frequency"),
                         vcov = c("model", "robust"), cluster = NULL,
                         small_sample = c("jackknife", "stata"),
                         cdfLower = NULL, cdfUpper = NULL, logCdfLower = NULL,
                         logCdfUpper = NULL, pdf = NULL, logPdf = NULL,
                         gradPdf = NULL) {
  data <- check_data(data)
  if (!is.null(cdfLower) && !missing(link) &&
    !identical(link, link_of(cdfLower))) {
    fail("argument", "`link` and `cdfLower` disagree.")
  }
  if (is.null(cdfLower)) {
    check_not_given(
      c("cdfUpper", "logCdfLower", "logCdfUpper", "pdf", "logPdf", "gradPdf"),
      "`cdfLower`"
    )
  }
  link <- check_choice(
    link_of(cdfLower) %||% link, c("probit", "logit"), "link"
  )
  options <- sample_options(data)
  formulas <- list(selection = check_formula(formula, "formula"))
  sample <- build_sample(formulas, all_regimes, data, options)
  sample$equations$selection$family <- link
  if (check_choice(method, c("ML", "model.frame")) == "model.frame") {
    return(sample_frame(sample))
  }
  fit_choice(sample, own_call("binaryChoice"), start, likelihood_controls(...))
}

#' @rdname binaryChoice
#' @export
probit <- function(formula, data = NULL, ...) {
  fit <- binaryChoice(formula, data, link = "probit", ...)
  as_wrapped(fit, "probit", link = "probit")
}

link_of <- function(cdf) {
  if (is.null(cdf)) {
    return(NULL)
  }
  at <- c(-2, 0.3, 1)
  values <- if (is.function(cdf)) cdf(at)
  known <- list(probit = pnorm(at), logit = plogis(at))
  link <- names(Filter(\(p) isTRUE(all.equal(p, values)), known))
  if (length(link) == 0L) {
    fail(
      "argument", "`cdfLower` must be pnorm or plogis; glm() has other links."
    )
  }
  link
}

fit_choice <- function(sample, call, start = NULL,
                       controls = optimiser_controls()) {
  equation <- sample$equations$selection
  is_probit <- !identical(equation$family, "logit")
  class <- c(
    "selfselect_choice", "selfselect_fit", "probit"[is_probit], "binaryChoice",
    "list"
  )
  fit_margin(sample, call, class, start, controls)
}

# Fits a model that has one equation.
fit_margin <- function(sample, call, class, start, controls) {
  if (!is.null(sample$levels) && any(sample$counts == 0)) {
    fail_estimate("one_regime", 0L, sample)
  }
  sample <- with_final_hessian(sample, controls)
  layout <- margin_layout(sample)
  controls["start"] <- list(if (!is.null(start)) check_start(start, layout))
  new_fit(
    run_core(cpp_fit_margin, sample, controls), sample,
    new_spec(sample, is_ml = TRUE), layout, call, class
  )
}

margin_layout <- function(sample) {
  new_layout(parameter_table(cpp_fit_margin, sample, list()), sample$equations)
}

#' @export
rerun.selfselect_choice <- function(fit, request) {
  controls <- c(optimiser_controls(), list(start = coef(fit)))
  run_core(cpp_fit_margin, fit$sample, controls, request)
}
