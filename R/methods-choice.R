# What a binary choice predicts, and its tests.

#' @export
prediction_types.selfselect_choice <- function(fit) {
  c(selection = "link", selection = "response")
}

#' @export
predictions.selfselect_choice <- function(fit, type, data) {
  index <- index_quantity(fit, "selection", data)
  list(if (type == "link") index else probability(index))
}

#' @export
fitted_values.selfselect_choice <- function(fit, part) {
  predictions(fit, "response", fit_data(fit))[[1L]]$value
}

choice_residuals <- function(index, choice, type) {
  sign <- 2 * choice - 1
  log_own <- normal_tails(sign * index)$log_cdf
  sign * switch(type,
    deviance = sqrt(-2 * log_own),
    pearson = sqrt(expm1(-log_own)),
    response = -expm1(log_own)
  )
}

# The likelihood-ratio test against the model without slopes.
slopes_test <- function(fit) {
  sample <- fit$sample
  equation <- sample$equations$selection
  fields <- c("names", "values", "cells", "lookups")
  equation[fields] <- lapply(equation[fields], `[`, equation$assign == 0L)
  sample$equations$selection <- equation
  sample$vcov <- "model"
  null <- fit_choice(sample, NULL)
  list(
    LRT = 2 * (fit$log_likelihood - null$log_likelihood),
    df = free_parameters(fit) - free_parameters(null)
  )
}

#' Linear predictors and inverse Mills ratios of a probit
#'
#' `linearPredictors()` returns the index \eqn{a = z'\gamma}.
#' `invMillsRatio()` returns \eqn{\phi(a) / \Phi(a)} and
#' \eqn{\phi(a) / \Phi(-a)}, accurate however extreme the index.
#'
#' @param x A fit from [probit()], or from [glm()] with the probit link.
#' @param all Accepted as in sampleSelection, where it affects only bivariate
#'   probits.
#' @param ... Unused.
#' @return `linearPredictors()` returns a vector. `invMillsRatio()` returns a
#'   data frame: `IMR1` and `IMR0` are the ratios for the choices 1 and 0, and
#'   `delta1` and `delta0` are one minus the variance of the error given that
#'   choice.
#' @examples
#' first <- probit(inlf ~ educ + age + kidslt6, mroz)
#' head(linearPredictors(first))
#' head(invMillsRatio(first))
#' @export
invMillsRatio <- function(x, all = FALSE) {
  check_flag(all)
  if (!inherits(x, c("glm", "probit")) || x$family$link != "probit") {
    fail("argument", "`x` must be a probit, fitted by probit() or glm().")
  }
  index <- linearPredictors(x)
  one <- normal_tails(index)
  zero <- normal_tails(-index)
  data.frame(
    IMR1 = one$mills_ratio, delta1 = one$delta,
    IMR0 = zero$mills_ratio, delta0 = zero$delta,
    row.names = names(index)
  )
}

#' @rdname invMillsRatio
#' @export
linearPredictors <- function(x, ...) {
  if (!inherits(x, c("glm", "binaryChoice", "selection"))) {
    fail("argument", "`x` must be a fitted binary choice or selection model.")
  }
  predict(x, type = "link")
}
