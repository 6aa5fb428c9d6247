# What Robinson's regression predicts and prints, alone or after a probit.

# The arguments of the curve: a row for each row of `data`.
curve_points <- function(fit, data) {
  if (fit$controls$has_choice) {
    return(cbind(index = index_quantity(fit, "selection", data)$value))
  }
  design_matrix(data$equation("curve"), data$size)
}

surface_at <- function(fit, points) {
  cpp_interpolate(fit$surface$axes, fit$surface$surface, points)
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
    mean$value <- mean$value + surface_at(fit, curve_points(fit, data))
  }
  list(c(mean, regime = fit$sample$equations$outcome$regime))
}

#' @export
fitted_values.selfselect_robinson <- function(fit, part) {
  if (part == "selection") {
    return(fitted_values.selfselect_choice(fit, part))
  }
  data <- fit_data(fit)
  mean <- predictions(fit, "conditional", data)[[1L]]
  data$mask(mean$value, mean$regime)
}

#' @export
predict.selfselect_robinson <- function(object, newdata = NULL, part = NULL,
                                        type = NULL, se.fit = FALSE, ...) {
  is_curved <- prediction_type(object, type, part) == "conditional"
  if (!check_flag(se.fit) || !is_curved) {
    return(NextMethod())
  }
  data <- fit_data(object, newdata)
  mean <- predictions(object, "conditional", data)[[1L]]
  rows <- which(!is.na(data$mask(mean$value, mean$regime)))
  points <- curve_points(object, data)[rows, , drop = FALSE]
  gradient <- design_matrix(data$equation("outcome"), data$size)
  gradient <- gradient[rows, , drop = FALSE]
  if (object$controls$has_choice) {
    z <- design_matrix(data$equation("selection"), data$size)
    slope <- surface_slope(object, points)
    gradient <- cbind(slope * z[rows, , drop = FALSE], gradient)
  }
  errors <- rep(NA_real_, data$size)
  if (length(rows) > 0L) {
    curve <- interpolated_curve(object, points)
    errors[rows] <- sqrt(pmax(mean_variances(curve, gradient), 0))
  }
  list(fit = predict(object, newdata), se.fit = data$label(errors))
}

surface_slope <- function(fit, points) {
  slopes <- diff(fit$surface$surface) / diff(axis_nodes(fit$surface$axes))
  cells <- findInterval(points, axis_nodes(fit$surface$axes), all.inside = TRUE)
  slopes[cells]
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
  if (is.null(part) && !x$controls$has_choice) {
    curve <- attr(x$sample$equations$curve$terms, "term.labels")
    whole[[3L]] <- call("|", whole[[3L]], reformulate(curve)[[2L]])
  }
  whole
}

# Updates each side of the bar; a formula without one changes the linear terms.
#' @export
update.selfselect_robinson <- function(object, formula., ..., evaluate = TRUE) {
  if (missing(formula.) || object$controls$has_choice) {
    return(NextMethod())
  }
  change <- as.formula(formula.)
  sides <- split_at_bar(change)
  change[[length(change)]] <- sides[[1L]]
  whole <- update(formula(object, part = "outcome"), change)
  curve <- update(
    rlang::new_formula(NULL, split_at_bar(formula(object))[[2L]]),
    rlang::new_formula(NULL, sides[[2L]] %||% quote(.))
  )
  whole[[3L]] <- call("|", whole[[3L]], curve[[2L]])
  call <- object$call
  call$formula <- whole
  changes <- as.list(match.call(expand.dots = FALSE)$...)
  for (name in names(changes)) call[[name]] <- changes[[name]]
  if (evaluate) eval(call, parent.frame()) else call
}
