#' Predictions, fitted values and residuals
#'
#' For a selection model, `type` is one of:
#'
#' | `type` | Value |
#' |---|---|
#' | `"unconditional"` | \eqn{E(y)}, selected or not |
#' | `"conditional"` | \eqn{E(y)} if not selected, and if selected |
#' | `"expected"` | The mean of what is observed, with 0 if nothing is |
#' | `"link"` | The selection index |
#' | `"response"` | The probability of selection |
#'
#' A switching model has columns for each of its outcomes. In a treatment model,
#' the conditional columns also switch the treatment off and on.
#'
#' For a binary outcome, `"unconditional"` is its index, as in sampleSelection;
#' `"probability"` is \eqn{P(y = 1)}, and `"conditional"` that probability given
#' each choice.
#'
#' A binary choice has `"link"` (the default) and `"response"`.
#'
#' Truncated and censored regressions have `"unconditional"` (the mean without
#' limits), `"conditional"` (the mean between them) and `"probability"` (of
#' lying between them). A censored one adds `"censored"`, the mean of the
#' outcome as observed.
#'
#' [mte()], [robinson()], [heckit_panel()] and [willis_rosen()] describe their
#' own predictions.
#'
#' As in sampleSelection, predictions without `newdata` are `NA` in the rows
#' where the outcome is not observed; pass the data as `newdata` to get them.
#' `"expected"` is for every row that has the regressors.
#' `fitted()` is conditional on the row's choice for a two-step fit, and
#' unconditional for maximum likelihood.
#'
#' @section From logs to levels:
#' The exponential of a predicted log is not a mean, and is often far below it.
#' `retransform = TRUE` gives the exact mean of \eqn{\exp(y)} under the fit's
#' family and copula, for any of the means above. With `type = "expected"` the
#' unselected still count as 0, so this is mean spending or earnings. It serves
#' selection models, panels by maximum likelihood, and truncated and censored
#' regressions. Under t errors no such mean exists.
#'
#' The two-part model (`rho = 0`, with the normal family and no `sigma`) needs
#' no normality. It takes Duan's smearing factor, the mean of the exponentials
#' of the residuals. Its errors are robust, and allow for that factor; after
#' [bootstrap_fit()] they keep its clusters, but not its replicates.
#'
#' @references Duan, N. (1983). Smearing estimate: a nonparametric
#'   retransformation method. *Journal of the American Statistical Association*,
#'   78, 605-610.
#' @param object A fit.
#' @param newdata A data frame. Rows that lack a needed value, or have a level
#'   or a combination of values of which the equation had no rows, get `NA`.
#' @param part `"outcome"` or `"selection"`. In `predict()` it follows from
#'   `type`.
#' @param type The quantity to predict. For the residuals of a choice:
#'   `"deviance"`, `"pearson"` or `"response"`.
#' @param retransform Whether to give the mean of \eqn{\exp(y)}, for an outcome
#'   in logs. See "From logs to levels".
#' @param se.fit Whether to add delta-method standard errors.
#' @param ... Unused.
#' @return A vector or matrix with a row for each observation. With `se.fit`, a
#'   list of two such, `fit` and `se.fit`.
#' @examples
#' fit <- heckit(inlf ~ educ + age + kidslt6, lwage ~ educ + exper, mroz)
#' predict(fit, mroz[1:3, ], type = "conditional", se.fit = TRUE)
#' predict(fit, mroz[1:3, ], type = "expected", retransform = TRUE)
#' @export
predict.selfselect_fit <- function(object, newdata = NULL, part = NULL,
                                   type = NULL, se.fit = FALSE,
                                   retransform = FALSE, ...) {
  check_unused()
  type <- prediction_type(object, type, part)
  object <- in_levels(with_curve_parameters(object), retransform, type)
  data <- fit_data(object, newdata)
  columns <- shown_predictions(object, type, data)
  values <- prediction_table(columns, data)
  if (!check_flag(se.fit)) {
    return(values)
  }
  list(
    fit = values,
    se.fit = prediction_table(columns, data, known_covariance(object))
  )
}

shown_predictions <- function(fit, type, data) {
  columns <- where_estimable(predictions(fit, type, data), fit, data$size)
  lapply(columns, data$mask)
}

# The quantities' values on the data or, with a `covariance`, their standard
# errors: a vector for one quantity, and a matrix for several.
prediction_table <- function(columns, data, covariance = NULL) {
  values <- if (is.null(covariance)) {
    cpp_row_values(columns, data$size, data$complete, machine())
  } else {
    row_errors(columns, data, covariance)
  }
  if (length(columns) > 1L) {
    dim(values) <- c(length(values) / length(columns), length(columns))
    dimnames(values) <- list(NULL, names(columns))
  }
  data$label(values)
}

row_errors <- function(columns, data, covariance) {
  under <- \(x) cpp_row_errors(columns, data$size, data$complete, x, machine())
  errors <- over_ways(covariance, under)
  alone <- covariance$alone
  if (!is.null(alone)) {
    own <- under(list(meat = tcrossprod(alone$moves)))
    whole <- under(list(meat = alone$reference))
    errors[which(own^2 > lost_share * whole^2)] <- NA
  }
  errors
}

# The types that a fit can predict, each named by its part; the default first.
prediction_types <- function(fit) {
  UseMethod("prediction_types")
}

# A list of quantities, one for each column. One with a `regime` is shown only
# in those rows of the fit's own data.
predictions <- function(fit, type, data) {
  UseMethod("predictions")
}

prediction_type <- function(fit, type, part) {
  types <- prediction_types(fit)
  if (!is.null(part)) {
    types <- types[names(types) == check_choice(part, unique(names(types)))]
  }
  check_choice(type %||% types[[1L]], unname(types), "type")
}

#' @rdname predict.selfselect_fit
#' @export
fitted.selfselect_fit <- function(object, part = NULL, ...) {
  check_unused()
  part <- check_part(object, part)
  prediction_table(list(fitted_quantity(object, part)), fit_data(object))
}

#' @rdname predict.selfselect_fit
#' @export
residuals.selfselect_fit <- function(object, part = NULL, type = "deviance",
                                     ...) {
  check_unused()
  type <- check_choice(type, c("deviance", "pearson", "response"))
  residual <- residual_quantity(object, check_part(object, part), type)
  prediction_table(list(residual), fit_data(object))
}

check_part <- function(fit, part) {
  parts <- unique(names(prediction_types(fit)))
  check_choice(part %||% parts[[1L]], parts, "part")
}

fitted_quantity <- function(fit, part) {
  if (part == "selection") fitted_choice(fit) else fitted_outcome(fit, part)
}

fitted_outcome <- function(fit, part) {
  UseMethod("fitted_outcome")
}

residual_quantity <- function(fit, part, type) {
  sample <- fit$sample
  equation <- sample$equations[[part_equations(fit, part)[[1L]]]]
  family <- equation$family %||% if (part == "outcome") "normal" else "probit"
  if (family %in% c("probit", "logit")) {
    index <- if (part == "selection") {
      standard_index(fit, fit_data(fit))
    } else {
      index_quantity(fit, part, fit_data(fit))
    }
    choice <- equation$response %||% sample$regime
    residual <- choice_residual(index, choice, type, family)
    return(in_regime(residual, sample, equation$regime))
  }
  if (family == "interval") {
    fail("argument", "An interval outcome has no residuals: it is never seen.")
  }
  seen <- if (part == "outcome") observed_outcome(sample) else equation$response
  minus(seen, fitted_quantity(fit, part))
}

# Each row's response, from the outcome equation that is observed in it.
observed_outcome <- function(sample) {
  where_observed(sample, \(name) sample$equations[[name]]$response)
}

# In each row, `quantity_of(name)` for the equation that is observed there.
where_observed <- function(sample, quantity_of,
                           names = outcome_names(sample$equations)) {
  regimes <- vapply(sample$equations[names], `[[`, 1L, "regime")
  by_regime(sample, lapply(names, quantity_of), regimes)
}
