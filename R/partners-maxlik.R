# The accessors of maxLik and miscTools, which sampleSelection attaches.

maximiser_field <- function(name) {
  function(x, ...) {
    logLik(x)
    x[[name]]
  }
}

#' @exportS3Method maxLik::returnCode
returnCode.selfselect_fit <- maximiser_field("code")

#' @exportS3Method maxLik::returnMessage
returnMessage.selfselect_fit <- maximiser_field("message")

#' @exportS3Method maxLik::maxValue
maxValue.selfselect_fit <- maximiser_field("maximum")

#' @exportS3Method maxLik::nIter
nIter.selfselect_fit <- maximiser_field("iterations")

#' @exportS3Method maxLik::gradient
gradient.selfselect_fit <- maximiser_field("gradient")

#' @exportS3Method maxLik::hessian
hessian.selfselect_fit <- maximiser_field("hessian")

#' @exportS3Method maxLik::maximType
maximType.selfselect_fit <- function(x) {
  maximiser_field("type")(x)
}

#' @exportS3Method maxLik::activePar
activePar.selfselect_fit <- function(x, ...) {
  !is.na(coef(x)) & x$layout$standing != "fixed"
}

#' @exportS3Method maxLik::condiNumber
condiNumber.selfselect_fit <- function(x, ...) {
  hessian <- maximiser_field("hessian")(x)
  active <- diag(hessian) != 0
  maxLik::condiNumber(hessian[active, active, drop = FALSE], ...)
}

#' @exportS3Method miscTools::nParam
nParam.selfselect_fit <- function(x, free = FALSE, ...) {
  if (check_flag(free)) free_parameters(x) else listed_parameters(x)
}

#' @exportS3Method miscTools::nObs
nObs.selfselect_fit <- function(x, ...) {
  nobs(x, ...)
}

#' @exportS3Method miscTools::stdEr
stdEr.selfselect_fit <- function(x, ...) {
  sqrt(diag(vcov(x, ...)))
}
