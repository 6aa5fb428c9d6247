# R's other model generics, whose defaults would return NULL or nonsense.

#' @rdname selfselect-methods
#' @export
sigma.selfselect_fit <- function(object, ...) {
  check_unused()
  layout <- object$layout
  if (length(keys_of(layout$positions, "sigma")) > 0L) {
    fail(
      "unsupported",
      "This fit's sigma differs by row: see `coef(fit, \"sigma\")`."
    )
  }
  errors <- setdiff(
    positions_of(layout, "scale"), positions_of(layout, "scale", "selection")
  )
  if (length(errors) == 0L) {
    fail(
      "unsupported",
      "This model has no sigma: no outcome's error is normal with a free scale."
    )
  }
  sigmas <- object$coefficients[errors]
  if (length(sigmas) == 1L) unname(sigmas) else sigmas
}

#' @rdname selfselect-methods
#' @export
deviance.selfselect_fit <- function(object, ...) {
  check_unused()
  -2 * c(logLik(object))
}

#' @export
na.action.selfselect_fit <- function(object, ...) {
  object$sample$na_action
}

#' @export
case.names.selfselect_fit <- function(object, ...) {
  as.character(complete_part(object$sample$row_names, object$sample))
}

#' @export
variable.names.selfselect_fit <- function(object, ...) {
  coefficient_names(object, TRUE)[estimated_positions(object)]
}

#' @export
labels.selfselect_fit <- function(object, ...) {
  attr(terms(object, ...), "term.labels")
}

#' @export
family.selfselect_fit <- function(object, ...) {
  if (!inherits(object, "selfselect_choice")) not_linear(object)
  binomial(object$spec$link)
}

not_linear <- function(object, ...) {
  fail(
    "unsupported", "This function is for linear models, and this is not one."
  )
}

no_leverage <- function(model, ...) {
  fail("unsupported", c(
    "These models have no hat values. `sandwich::estfun(fit) %%*%%",
    "sandwich::bread(fit) / nobs(fit)` is each row's influence."
  ))
}

#' @export
hatvalues.selfselect_fit <- no_leverage

#' @export
influence.selfselect_fit <- no_leverage

#' @export
cooks.distance.selfselect_fit <- no_leverage

#' @export
rstandard.selfselect_fit <- no_leverage

#' @export
rstudent.selfselect_fit <- no_leverage

#' @export
dfbeta.selfselect_fit <- no_leverage

#' @export
dfbetas.selfselect_fit <- no_leverage

#' @export
alias.selfselect_fit <- not_linear

#' @export
dummy.coef.selfselect_fit <- not_linear

#' @export
effects.selfselect_fit <- not_linear

#' @export
proj.selfselect_fit <- not_linear

#' @export
profile.selfselect_fit <- function(fitted, ...) {
  fail("unsupported", "plot() draws a selection model's profile over rho.")
}
