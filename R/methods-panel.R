# What a panel selection model predicts and reports.

#' @export
prediction_types.selfselect_panel <- function(fit) {
  c(
    outcome = "unconditional", outcome = "conditional", selection = "link",
    selection = "response"
  )
}

#' @export
predictions.selfselect_panel <- function(fit, type, data) {
  data <- panel_data(fit$sample, data)
  if (type %in% c("link", "response")) {
    return(predictions.selfselect_choice(fit, type, data))
  }
  mean <- index_quantity(fit, "outcome", data)
  columns <- list("E[yo]" = mean)
  if (type == "conditional") {
    index <- standard_index(fit, data)
    lambda <- panel_lambda(fit, data)
    choices <- c("E[yo|ys=0]" = 0L, "E[yo|ys=1]" = 1L)
    columns <- lapply(choices, function(choice) {
      plus(mean, times(lambda, selection_term(index, choice)))
    })
  }
  lapply(columns, c, list(regime = selected))
}

# The standard deviation of a + v.
total_selection_sd <- function(fit) {
  effect <- error_quantity(fit, "sd_selection")
  operate("root", plus(1, times(effect, effect)))
}

# The covariance of the outcome's whole error with the choice's, standardised.
panel_lambda <- function(fit, data) {
  if (fit$method == "2step") {
    return(index_quantity(fit, "mills", data))
  }
  lambda <- lambda_quantity(fit, "outcome")
  if (fit$person_effects == "correlated") {
    terms <- c("cor_effects", "sd_outcome", "sd_selection")
    effects <- Reduce(times, lapply(terms, error_quantity, fit = fit))
    lambda <- plus(lambda, effects)
  }
  if (fit$person_effects == "outcome") {
    return(lambda)
  }
  over(lambda, total_selection_sd(fit))
}

#' @export
fitted_outcome.selfselect_panel <- function(fit, part) {
  type <- if (fit$method == "ml") "unconditional" else "conditional"
  columns <- predictions(fit, type, fit_data(fit))
  in_regime(columns[[length(columns)]], fit$sample, selected)
}

#' @export
second_step_matrix.selfselect_panel <- function(fit, name) {
  sample <- fit$sample
  data <- panel_data(sample, fit_data(fit))
  ratio <- selection_term(standard_index(fit, data), selected)
  mills <- design_matrix(data$equation("mills"), sample$size) *
    values_of(ratio, sample$size)
  colnames(mills) <- names(fit$layout$errors)
  cbind(design_matrix(sample$equations[[name]], sample$size), mills)
}

mean_positions <- function(fit, names) {
  unlist(lapply(names, function(name) {
    equation <- fit$sample$equations[[name]]
    fit$layout$positions[[name]][equation$assign == means_term(equation)]
  }))
}

#' @export
model_tests.selfselect_panel <- function(fit) {
  errors <- fit$layout$errors
  list(
    "No selection (Wald)" = if (fit$method == "ml") {
      correlations_test(fit, errors[names(errors) %in% c("rho", "cor_effects")])
    } else {
      wald_test(fit, errors)
    },
    "Outcome equation (Wald)" = wald_test(fit, slope_positions(fit, "outcome")),
    "Excluded instruments (Wald)" = wald_test(fit, instrument_positions(fit)),
    "Person means (Wald)" = wald_test(
      fit, mean_positions(fit, c("selection", "outcome"))
    ),
    "Person means, outcome (Wald)" = wald_test(
      fit, mean_positions(fit, "outcome")
    )
  )
}

#' @export
summary_details.selfselect_panel <- function(fit) {
  panel <- fit$sample$panel
  section <- function(title, positions) {
    list(title = title, positions = unname(positions))
  }
  list(
    heading = c(
      paste0(
        "Panel selection model",
        if (fit$effects == "mundlak") " with person means"
      ),
      describe_panel_method(fit),
      describe_counts(fit, "(%s censored and %s observed)"),
      phrase("%.0f people (%s)", panel$repeated_people, panel$id$label),
      describe_choice(fit, "Selected")
    ),
    sections = list(
      section("Probit selection equation:", fit$layout$positions$selection),
      section("Outcome equation:", fit$layout$positions$outcome),
      section("   Error terms:", fit$layout$errors)
    ),
    notes = c(fit$notes, exclusion_note(fit)), method = fit$method
  )
}

describe_panel_method <- function(fit) {
  if (fit$method == "2step") {
    return(if (is.null(fit$sample$panel$time)) {
      "2-step estimation, pooled over periods"
    } else if (fit$effects == "mundlak") {
      "2-step Wooldridge estimation, with a probit for each period"
    } else {
      "2-step estimation, with a probit for each period"
    })
  }
  points <- paste(fit$points[fit$points > 1L], collapse = " by ")
  c(
    describe_maximisation(fit),
    phrase("Random effects, by adaptive quadrature on %s points", points)
  )
}
