# What Robinson's regression predicts and prints, alone or after a probit.

# The arguments of the curve on `data`, as named quantities.
curve_coordinates <- function(fit, data) {
  if (fit$controls$has_choice) {
    return(list(index = index_quantity(fit, "selection", data)))
  }
  curve <- data$equation("curve")
  setNames(curve$values, curve$names)
}

# The same as a matrix, with a row for each row of `data`.
curve_points <- function(fit, data) {
  do.call(cbind, lapply(curve_coordinates(fit, data), values_of, data$size))
}

surface_quantity <- function(fit, coordinates) {
  coordinates <- unname(on_smoothing_scale(coordinates, fit$controls$warps))
  do.call(interpolated, c(unname(fit$surface), coordinates))
}

#' @export
prediction_types.selfselect_robinson <- function(fit) {
  c(
    outcome = "conditional", outcome = "linear",
    if (fit$controls$has_choice) c(selection = "link", selection = "response")
  )
}

#' @export
effect_types.selfselect_robinson <- function(fit) {
  c(
    unconditional = "linear",
    selection = if (fit$controls$has_choice) "response"
  )
}

# The gradient of "conditional" holds the curve fixed; predict() completes it.
#' @export
predictions.selfselect_robinson <- function(fit, type, data) {
  if (type %in% c("link", "response")) {
    return(predictions.selfselect_choice(fit, type, data))
  }
  mean <- index_quantity(fit, "outcome", data)
  if (type == "conditional") {
    mean <- plus(mean, surface_quantity(fit, curve_coordinates(fit, data)))
    if (!is.null(fit$shifts)) mean <- plus(mean, shift_quantity(fit, data))
  }
  list(c(mean, regime = fit$sample$equations$outcome$regime))
}

#' @export
fitted_outcome.selfselect_robinson <- function(fit, part) {
  data <- fit_data(fit)
  data$mask(predictions(fit, "conditional", data)[[1L]])
}

#' @export
predict.selfselect_robinson <- function(object, newdata = NULL, part = NULL,
                                        type = NULL, se.fit = FALSE, ...) {
  is_curved <- prediction_type(object, type, part) == "conditional"
  if (!check_flag(se.fit) || !is_curved) {
    return(NextMethod())
  }
  check_unused()
  data <- fit_data(object, newdata)
  mean <- shown_predictions(object, "conditional", data)[[1L]]
  errors <- operate("root", mean_variance(object, mean, data))
  list(
    fit = prediction_table(list(mean), data),
    se.fit = prediction_table(list(errors), data)
  )
}

#' @export
summary_details.selfselect_robinson <- function(fit) {
  has_choice <- fit$controls$has_choice
  positions <- fit$layout$positions
  titles <- c(
    selection = "Probit selection equation:", outcome = "Outcome equation:"
  )
  list(
    heading = c(
      if (has_choice) {
        c(
          "Semiparametric sample selection model",
          describe_counts(fit, "(%s censored and %s observed)"),
          describe_choice(fit, "Selected")
        )
      } else {
        c("Partially linear regression", describe_counts(fit, NULL))
      },
      describe_curve(fit)
    ),
    sections = lapply(names(positions), function(name) {
      list(title = titles[[name]], positions = positions[[name]])
    })
  )
}

describe_curve <- function(fit) {
  controls <- fit$controls
  numbers <- function(x) listing(format(x, digits = 3L))
  c(
    phrase(
      "Curve in %s: local degree %d, %s kernel",
      listing(fit$sample$equations$curve$names %||% "the selection index"),
      controls$degree,
      c(gaussian = "Gaussian", epanechnikov = "Epanechnikov")[[controls$kernel]]
    ),
    phrase(
      "Bandwidth %s for the residuals, %s for the curve",
      numbers(fit$bw), numbers(fit$bw_curve)
    ),
    if (isTRUE(controls$is_twiced)) "Residuals smoothed twice",
    describe_warps(controls$warps),
    if (fit$trimmed > 0) phrase("%s rows trimmed", format(fit$trimmed))
  )
}

#' @export
model_tests.selfselect_robinson <- function(fit) {
  list(
    "Outcome equation (Wald)" = wald_test(fit, fit$layout$positions$outcome),
    "Excluded instruments (Wald)" = if (fit$controls$has_choice) {
      wald_test(fit, instrument_positions(fit))
    }
  )
}

#' @export
formula.selfselect_robinson <- function(x, part = NULL, ...) {
  whole <- NextMethod()
  is_evaluated <- !is.null(running("stats", "expand.model.frame"))
  if (is.null(part) && !x$controls$has_choice && !is_evaluated) {
    curve <- attr(x$sample$equations$curve$terms, "term.labels")
    whole[[3L]] <- call("|", whole[[3L]], reformulate(curve)[[2L]])
  }
  whole
}
