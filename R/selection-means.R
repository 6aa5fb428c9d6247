# The means of a continuous outcome, under any family and copula. They are of
# its exponential if the family describes its log, or the fit is in_levels().

# An outcome's scale or dependence on `data`.
error_quantity <- function(fit, role, name, data) {
  first <- positions_of(fit$layout, role, name)[[1L]]
  if (is.na(fit$layout$column[[first]])) {
    return(coefficient_quantity(fit, first))
  }
  index <- index_quantity(fit, fit$layout$index[[first]], data)
  from_index(index, fit$layout$link[[first]])
}

# An outcome's errors, with their parameters as quantities on `data`.
error_state <- function(fit, name, data) {
  errors <- errors_of(fit$sample, name)
  shapes <- c(positions_of(fit$layout, "shape", name), choice_degrees(fit))
  c(errors, list(
    is_exponential = takes_exponential(fit, name), size = data$size,
    sigma = error_quantity(fit, "scale", name, data),
    parameter = error_quantity(fit, "dependence", name, data),
    shapes = lapply(shapes, coefficient_quantity, fit = fit)
  ))
}

takes_exponential <- function(fit, name) {
  is_in_levels(fit) || family_is(errors_of(fit$sample, name), "is_logged")
}

# An outcome's mean, whatever the choice.
outcome_mean <- function(fit, name, data) {
  index <- index_quantity(fit, name, data)
  if (!takes_exponential(fit, name)) {
    return(index)
  }
  errors <- error_state(fit, name, data)
  factor <- if (is_smeared(fit)) {
    smearing_factor(fit, name)
  } else if (family_is(errors, "has_log_link")) {
    1
  } else if (family_is(errors, "is_normal")) {
    lognormal_factor(errors$sigma)
  } else {
    errors[c("copula", "rotation", "dependence")] <- list("normal", 0L, 0)
    errors$parameter <- 0
    integrated_mean(errors, 0, selected)
  }
  times(operate("exp", index), factor)
}

# An outcome's mean among those who make a choice at the index `z` or, if
# `choice` is NULL, who are indifferent there. Its own `index` may be given.
conditional_mean <- function(fit, name, data, z, choice, index = NULL) {
  index <- index %||% index_quantity(fit, name, data)
  errors <- error_state(fit, name, data)
  if (!errors$is_exponential) {
    return(plus(index, times(errors$sigma, standard_mean(errors, z, choice))))
  }
  factor <- if (is_smeared(fit)) {
    smearing_factor(fit, name)
  } else if (errors$copula == "normal" && family_is(errors, "is_normal")) {
    lambda <- times(errors$sigma, errors$parameter)
    times(lognormal_factor(errors$sigma), tilt(lambda, z, choice))
  } else {
    integrated_mean(errors, z, choice)
  }
  times(operate("exp", index), factor)
}

# The error's mean in units of sigma.
standard_mean <- function(errors, z, choice) {
  if (errors$family == "t" && errors$shapes[[1L]]$coefficients <= 1) {
    fail("no_mean", "A t error with `df` of 1 or less has no mean.")
  }
  is_linear <- errors$copula == "t" ||
    errors$copula == "normal" && errors$family == "normal"
  if (!is_linear) {
    errors[c("sigma", "scale")] <- list(1, 1)
    return(integrated_mean(errors, z, choice))
  }
  times(errors$parameter, if (is.null(choice)) {
    times(-1, z)
  } else if (errors$copula == "t") {
    student_term(z, choice, errors$shapes[[1L]])
  } else {
    selection_term(z, choice)
  })
}

# selection_term() for Student's t.
student_term <- function(z, choice, df) {
  sign <- 2 * choice - 1
  inverse <- over(1, df)
  stretch <- over(plus(1, times(times(z, z), inverse)), minus(1, inverse))
  times(times(sign, stretch), operate("t_mills_ratio", times(sign, z), df))
}

# E exp(e) for a normal e.
lognormal_factor <- function(sigma) {
  operate("exp", times(0.5, times(sigma, sigma)))
}

# The ratio of E[exp(e) | choice] to that, if e's covariance with v is `lambda`.
tilt <- function(lambda, z, choice) {
  if (is.null(choice)) {
    return(
      operate("exp", times(lambda, weighted_sum(list(z, lambda), c(-1, -0.5))))
    )
  }
  share <- \(index) log_probability(times(2 * choice - 1, index))
  operate("exp", minus(share(plus(z, lambda)), share(z)))
}

# The core's integral for the mean of the error, or of its exponential. It is
# taken once if no input differs by row, and tabulated if only `z` does.
integrated_mean <- function(errors, z, choice) {
  mean_at <- function(z) {
    inputs <- c(list(z), errors[c("parameter", "sigma")], errors$shapes)
    c(
      list(operation = "error_mean", inputs = unname(inputs)), choice = choice,
      errors[c("family", "copula", "rotation", "is_exponential")]
    )
  }
  axes <- new_axis(c(-7.5, 7.5), 121L)
  varies <- is.character(errors$dependence) || is.character(errors$scale)
  if (!varies && !is.list(z) && length(z) == 1L) {
    return(tangent(mean_at(z)))
  }
  if (varies || errors$size <= axes[[3L]]) {
    return(mean_at(z))
  }
  table <- with_slopes(mean_at(axis_nodes(axes)), axes[[3L]])
  c(mean_at(z), list(axes = axes, table = table))
}
