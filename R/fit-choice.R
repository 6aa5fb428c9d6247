#' Probit regression
#'
#' Fits \eqn{P(y = 1) = \Phi(x'\beta)} by maximum likelihood. Standard errors
#' come from the Hessian, as in Stata; `glm()` uses its expectation.
#'
#' @param formula A formula whose response takes two values. The higher value,
#'   the later level of a factor, or the alphabetically later text counts as 1.
#' @param start Starting values, in the order of the coefficients.
#' @param method `"ML"`, or `"model.frame"` to return only the data used.
#' @param x,y,model Accepted as in sampleSelection. The fields of these names
#'   are always available, and are built when read.
#' @param ... `iterlim`, the most iterations to run. See [selection()].
#' @inheritParams selection
#' @return A fit with the methods in [selfselect-methods], and those of
#'   [linearPredictors()] and [invMillsRatio()]. `$LRT` holds the
#'   likelihood-ratio test of the slopes.
#' @inheritSection selection Separation
#' @examples
#' fit <- probit(inlf ~ educ + age + kidslt6, mroz)
#' summary(fit)
#' head(predict(fit, type = "response"))
#' @export
probit <- function(formula, data = NULL, weights = NULL, subset = NULL,
                   na.action = getOption("na.action"), start = NULL,
                   method = c("ML", "model.frame"), x = FALSE, y = FALSE,
                   model = FALSE, ...,
                   weight_type = c("sampling", "frequency"),
                   vcov = c("model", "robust"), cluster = NULL) {
  data <- check_data(data)
  options <- sample_options(
    data, enquo(subset), enquo(weights), weight_type, vcov, enquo(cluster),
    na.action
  )
  formulas <- list(selection = check_formula(formula, "formula"))
  sample <- build_sample(formulas, both_regimes, data, options)
  if (check_choice(method, c("ML", "model.frame")) == "model.frame") {
    return(sample_frame(sample))
  }
  fit_choice(sample, match.call(), start, optimiser_controls(...))
}

fit_choice <- function(sample, call, start = NULL,
                       controls = optimiser_controls()) {
  names <- sample$equations[[1L]]$names
  layout <- layout_of(names, "selection")
  layout$positions <- layout$parts <- list(selection = seq_along(names))
  controls["start"] <- list(if (!is.null(start)) check_start(start, layout))
  result <- run_core(cpp_fit_choice, sample, controls)
  new_fit(result, sample, layout, call, c(
    "selfselect_choice", "selfselect_fit", "probit", "binaryChoice", "list"
  ))
}

#' @export
rerun.selfselect_choice <- function(fit, request) {
  controls <- c(optimiser_controls(), list(start = coef(fit)))
  run_core(cpp_fit_choice, fit$sample, controls, request)
}
