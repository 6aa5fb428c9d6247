# What a selection model predicts.

outcome_family <- function(fit) {
  fit$sample$equations[[2L]]$family
}

#' @export
prediction_types.selfselect_selection <- function(fit) {
  c(
    outcome = "unconditional", outcome = "conditional",
    outcome = if (outcome_family(fit) == "probit") "probability",
    selection = "link", selection = "response"
  )
}

#' @export
predictions.selfselect_selection <- function(fit, type, data) {
  if (type %in% c("link", "response")) {
    return(predictions.selfselect_choice(fit, type, data))
  }
  columns <- lapply(outcome_names(fit$sample$equations), function(name) {
    own <- outcome_predictions(fit, name, type, data)
    names(own) <- paste0("E[yo", substring(name, 8L), names(own), "]")
    lapply(own, c, list(regime = fit$sample$equations[[name]]$regime))
  })
  unlist(columns, FALSE)
}

outcome_predictions <- function(fit, name, type, data) {
  if (type != "conditional") {
    mean <- index_quantity(fit, name, data)
    return(list(if (type == "probability") probability(mean) else mean))
  }
  index <- standard_index(fit, data)
  lapply(c("|ys=0" = 0L, "|ys=1" = 1L), function(choice) {
    mean <- index_quantity(fit, name, data_given(fit, data, choice))
    if (outcome_family(fit) == "probit") {
      return(
        conditional_probability(mean, index, error_quantity(fit, "rho"), choice)
      )
    }
    plus(mean, times(lambda_quantity(fit, name), selection_term(index, choice)))
  })
}

error_quantity <- function(fit, term, name = "outcome") {
  coefficient_quantity(fit, error_position(fit$layout, term, name))
}

# rho * sigma: the covariance of an outcome's error with the choice's.
lambda_quantity <- function(fit, name) {
  times(error_quantity(fit, "rho", name), error_quantity(fit, "sigma", name))
}

# P(y = 1 | choice) for a binary outcome.
conditional_probability <- function(outcome, index, rho, choice) {
  joint <- log_joint_choice(index$value, outcome$value, rho$value, choice, 1)
  sign <- 2 * choice - 1
  alone <- normal_tails(sign * index$value)
  p <- pmin(exp(joint$value - alone$log_cdf), 1)
  derived(p, list(index, outcome, rho), list(
    p * (joint$a - sign * alone$mills_ratio), p * joint$b,
    p * joint$theta / (1 - rho$value^2)
  ))
}

# The same rows had they made this choice, which only a treatment model's
# outcome equation can depend on.
data_given <- function(fit, data, choice) {
  if (!identical(fit$tobitType, "treatment")) {
    return(data)
  }
  sample <- fit$sample
  example <- rep(match(choice, sample$regime), data$size)
  data$with(
    lapply(sample$columns[treatment_columns(sample)], take_rows, example)
  )
}

# The columns that define the treatment, and any that only code it anew.
treatment_columns <- function(sample) {
  is_constant <- function(x, rows) {
    NROW(unique(take_rows(x, utils::head(rows, 50L)))) == 1L &&
      NROW(unique(take_rows(x, rows))) == 1L
  }
  treated <- rows_in(sample, selected)
  untreated <- rows_in(sample, unselected)
  used <- intersect(
    regressor_inputs(sample$equations$outcome$terms), names(sample$columns)
  )
  tables <- used[vapply(sample$columns[used], is.list, NA)]
  if (length(tables) > 0L) {
    fail("variable", c(
      "The treatment cannot be switched inside %s. Name the columns in the",
      "formulas, and pass their table as `data`."
    ), list_names(tables))
  }
  is_code <- vapply(sample$columns[used], function(x) {
    is_constant(x, treated) && is_constant(x, untreated)
  }, NA)
  used[is_code | used %in% all.vars(sample$equations$selection$terms[[2L]])]
}

control_position <- function(fit, name) {
  fit$layout$controls[[match(name, outcome_names(fit$sample$equations))]]
}

# The regressor that the second step adds.
control_values <- function(fit, name) {
  sample <- fit$sample
  index <- index_quantity(fit, "selection", fit_data(fit))
  if (identical(fit$tobitType, 3)) {
    return(as.vector(sample$equations$selection$response) - index$value)
  }
  sign <- if (sample$equations[[name]]$regime == unselected) -1 else 1
  sign * selection_term(index, sample$regime)$value
}

#' @export
fitted_values.selfselect_selection <- function(fit, part) {
  data <- fit_data(fit)
  if (part == "selection") {
    type <- if (identical(fit$tobitType, 3)) "link" else "response"
    return(predictions(fit, type, data)[[1L]]$value)
  }
  by_regime(fit$sample, function(name) {
    mean <- index_quantity(fit, name, data)
    if (fit$method == "ml") {
      return(
        if (outcome_family(fit) == "probit") {
          probability(mean)$value
        } else {
          mean$value
        }
      )
    }
    lambda <- fit$coefficients[[control_position(fit, name)]]
    mean$value + lambda * control_values(fit, name)
  })
}
