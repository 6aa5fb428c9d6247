# What a selection model predicts.

#' @export
prediction_types.selfselect_selection <- function(fit) {
  c(
    outcome = "unconditional", outcome = "conditional",
    selection = "link", selection = "response"
  )
}

#' @export
predictions.selfselect_selection <- function(fit, type, data) {
  if (type %in% c("link", "response")) {
    return(predictions.selfselect_choice(fit, type, data))
  }
  if (type == "conditional") index <- index_quantity(fit, "selection", data)
  columns <- list()
  for (name in outcome_names(fit$sample$equations)) {
    mean <- index_quantity(fit, name, data)
    regime <- list(regime = fit$sample$equations[[name]]$regime)
    label <- paste0("E[yo", substring(name, 8L))
    if (type == "unconditional") {
      columns[[paste0(label, "]")]] <- c(mean, regime)
      next
    }
    for (choice in 0:1) {
      shift <- times(lambda_quantity(fit, name), selection_term(index, choice))
      columns[[sprintf(
        "%s|ys=%d]", label, choice
      )]] <- c(plus(mean, shift), regime)
    }
  }
  columns
}

# rho * sigma: the covariance of an outcome's error with the choice's.
lambda_quantity <- function(fit, name) {
  term <- function(term) {
    coefficient_quantity(fit, error_position(fit$layout, term, name))
  }
  if (fit$method == "ml") {
    times(term("rho"), term("sigma"))
  } else {
    term("invMillsRatio")
  }
}

#' @export
fitted_values.selfselect_selection <- function(fit, part) {
  if (part == "selection") {
    return(fitted_values.selfselect_choice(fit, part))
  }
  data <- fit_data(fit)
  by_regime(fit$sample, function(name) {
    mean <- index_quantity(fit, name, data)
    if (fit$method == "ml") {
      return(mean$value)
    }
    index <- index_quantity(fit, "selection", data)
    control <- selection_term(index, fit$sample$regime)
    mean$value + lambda_quantity(fit, name)$value * control$value
  })
}
