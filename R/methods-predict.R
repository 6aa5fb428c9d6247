#' Predictions, fitted values and residuals
#'
#' For a selection model, `type` is one of:
#'
#' | `type` | Value |
#' |---|---|
#' | `"unconditional"` | \eqn{E(y)}, selected or not |
#' | `"conditional"` | \eqn{E(y)} if not selected, and if selected |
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
#' As in sampleSelection, predictions without `newdata` are `NA` in the rows
#' where the outcome is not observed; pass the data as `newdata` to get them.
#' `fitted()` is conditional on the row's choice for a two-step fit, and
#' unconditional for maximum likelihood.
#'
#' @param object A fit.
#' @param newdata A data frame. Rows that lack a needed value, or have a level
#'   that the equation dropped, get `NA`.
#' @param part `"outcome"` or `"selection"`. In `predict()` it follows from
#'   `type`.
#' @param type The quantity to predict. For the residuals of a choice:
#'   `"deviance"`, `"pearson"` or `"response"`.
#' @param se.fit Whether to add delta-method standard errors. They keep about
#'   four digits if a regressor's mean is 1e6 times its spread, and lose two
#'   more with each further factor of 10; centre such a regressor.
#' @param ... Unused.
#' @return A vector or matrix with a row for each observation. With `se.fit`, a
#'   list of two such, `fit` and `se.fit`.
#' @examples
#' fit <- heckit(inlf ~ educ + age + kidslt6, lwage ~ educ + exper, mroz)
#' predict(fit, mroz[1:3, ], type = "conditional", se.fit = TRUE)
#' @export
predict.selfselect_fit <- function(object, newdata = NULL, part = NULL,
                                   type = NULL, se.fit = FALSE, ...) {
  check_not_asked(...)
  type <- prediction_type(object, type, part)
  data <- fit_data(object, newdata)
  columns <- predictions(object, type, data)
  arrange <- function(get) {
    values <- lapply(columns, function(x) data$mask(get(x), x$regime))
    data$label(
      if (length(values) > 1L) do.call(cbind, values) else values[[1L]]
    )
  }
  values <- arrange(function(x) x$value)
  if (!check_flag(se.fit)) {
    return(values)
  }
  list(fit = values, se.fit = arrange(function(x) row_errors(x, object)))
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

# The rows to predict for. `equation(name)` gives an equation's columns on
# them, and `with(changes)` the same rows with some variables replaced.
fit_data <- function(fit, newdata = NULL) {
  sample <- fit$sample
  if (is.null(newdata)) {
    return(own_data(sample))
  }
  newdata <- check_data(newdata, "newdata")
  if (!is.data.frame(newdata)) {
    newdata <- as.list(newdata)
    size <- max(0L, vapply(newdata, NROW, 1L))
    newdata <- structure(
      newdata, class = "data.frame", row.names = seq_len(size)
    )
  }
  columns <- find_inputs(names(sample$columns), newdata, emptyenv())
  row_names <- attr(newdata, "row.names")
  c(other_data(sample, columns, nrow(newdata)), list(
    mask = function(values, regime) values,
    label = function(values) on_used_rows(values, list(row_names = row_names))
  ))
}

own_data <- function(sample) {
  data <- other_data(sample, sample$columns, sample$size, sample$extras)
  data$equation <- function(name) sample$equations[[name]]
  data$mask <- function(values, regime) {
    if (is.null(regime)) values else replace(values, !is_in(sample, regime), NA)
  }
  data$label <- function(values) on_used_rows(values, sample)
  data
}

other_data <- function(sample, columns, size, extras = NULL) {
  built <- new.env()
  build <- function(equation) equation_on(equation, columns, sample, size)
  list(
    size = size, columns = columns, extras = extras,
    equation = function(name) {
      rlang::env_cache(built, name, build(sample$equations[[name]]))
    },
    with = function(changes) {
      columns[names(changes)] <- changes
      other_data(sample, columns, size, extras)
    }
  )
}

#' @rdname predict.selfselect_fit
#' @export
fitted.selfselect_fit <- function(object, part = NULL, ...) {
  part <- check_part(object, part)
  on_used_rows(fitted_values(object, part), object$sample)
}

#' @rdname predict.selfselect_fit
#' @export
residuals.selfselect_fit <- function(object, part = NULL, type = "deviance",
                                     ...) {
  type <- check_choice(type, c("deviance", "pearson", "response"))
  values <- residual_values(object, check_part(object, part), type)
  on_used_rows(values, object$sample)
}

check_part <- function(fit, part) {
  parts <- unique(names(prediction_types(fit)))
  check_choice(part %||% parts[[1L]], parts, "part")
}

# One value for each of the sample's rows, dropped ones included.
fitted_values <- function(fit, part) {
  UseMethod("fitted_values")
}

residual_values <- function(fit, part, type) {
  sample <- fit$sample
  equation <- sample$equations[[part_equations(fit, part)[[1L]]]]
  family <- equation$family %||% if (part == "outcome") "normal" else "probit"
  if (family %in% c("probit", "logit")) {
    index <- if (part == "selection") {
      standard_index(fit, fit_data(fit))$value
    } else {
      index_quantity(fit, part, fit_data(fit))$value
    }
    residuals <- choice_residuals(
      index, equation$response %||% sample$regime, type, family
    )
    return(replace(residuals, !is_in(sample, equation$regime), NA))
  }
  if (family == "interval") {
    fail("argument", "An interval outcome has no residuals: it is never seen.")
  }
  observed <- if (part == "outcome") {
    observed_outcome(sample)
  } else {
    equation$response
  }
  as.vector(observed) - fitted_values(fit, part)
}

# Each row's response, from the outcome equation that is observed in it.
observed_outcome <- function(sample) {
  by_regime(sample, function(name) sample$equations[[name]]$response)
}

by_regime <- function(sample, value_of,
                      names = outcome_names(sample$equations)) {
  values <- rep(NA_real_, sample$size)
  for (name in names) {
    rows <- which(is_in(sample, sample$equations[[name]]$regime))
    values[rows] <- .subset(value_of(name), rows)
  }
  values
}
