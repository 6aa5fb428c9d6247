# What a panel selection model predicts and reports.

#' @export
prediction_types.selfselect_panel <- function(fit) {
  c(
    outcome = "unconditional", outcome = "conditional", outcome = "expected",
    selection = "link", selection = "response"
  )
}

#' @export
predictions.selfselect_panel <- function(fit, type, data) {
  data <- panel_data(fit$sample, data)
  if (type %in% c("link", "response")) {
    return(predictions.selfselect_choice(fit, type, data))
  }
  if (type == "expected") {
    return(list(expected_outcome(fit, data)))
  }
  mean <- index_quantity(fit, "outcome", data)
  if (is_in_levels(fit)) {
    mean <- times(operate("exp", mean), lognormal_factor(total_outcome_sd(fit)))
  }
  columns <- list("E[yo]" = mean)
  if (type == "conditional") {
    index <- standard_index(fit, data)
    lambda <- panel_lambda(fit, data)
    choices <- c("E[yo|ys=0]" = 0L, "E[yo|ys=1]" = 1L)
    columns <- lapply(choices, function(choice) {
      given <- if (is_in_levels(fit)) {
        times(mean, tilt(lambda, index, choice))
      } else {
        plus(mean, times(lambda, selection_term(index, choice)))
      }
      c(given, given = choice, is_counterfactual = choice == unselected)
    })
  }
  lapply(columns, c, list(regime = selected))
}

# The standard deviation of the outcome's error with its person effect.
total_outcome_sd <- function(fit) {
  parts <- lapply(
    positions_of(fit$layout, c("scale", "effect_scale"), "outcome"),
    coefficient_quantity, fit = fit
  )
  operate("root", weighted_sum(lapply(parts, \(sd) times(sd, sd))))
}

has_selection_effect <- function(fit) {
  length(positions_of(fit$layout, "effect_scale", "selection")) > 0L
}

# The standard deviation of a + v.
total_selection_sd <- function(fit) {
  effect <- scalar_quantity(fit, "effect_scale", "selection")
  operate("root", plus(1, times(effect, effect)))
}

# The covariance of the outcome's whole error with the choice's, standardised.
panel_lambda <- function(fit, data) {
  if (fit$spec$has_controls) {
    return(index_quantity(fit, "mills", data))
  }
  product_of <- function(positions) {
    Reduce(times, lapply(positions, coefficient_quantity, fit = fit))
  }
  lambda <- product_of(positions_of(fit$layout, c("scale", "dependence")))
  effects <- positions_of(fit$layout, c("effect_scale", "effect_dependence"))
  if ("effect_dependence" %in% fit$layout$role) {
    lambda <- plus(lambda, product_of(effects))
  }
  if (!has_selection_effect(fit)) {
    return(lambda)
  }
  over(lambda, total_selection_sd(fit))
}

#' @export
fitted_outcome.selfselect_panel <- function(fit, part) {
  type <- if (fit$spec$is_ml) "unconditional" else "conditional"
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
  list(
    "No selection (Wald)" = no_selection_test(fit),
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
  if (fit$spec$has_controls) {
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
