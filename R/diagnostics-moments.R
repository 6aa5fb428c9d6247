# The moments behind the tests of diagnostics-errors.R. The usual powers of a
# residual have such heavy tails that their tests reject far too often. These
# are two bounded functions of the standardised error e: exp(-e^2 / (2 w^2)),
# which is `even`, and e times that, which is `odd`. Each is taken less its mean
# under the model, given the row's choice.

moment_width <- 0.9

# The standard deviation of a standard normal under the even function's weight.
narrowed <- moment_width / sqrt(1 + moment_width^2)

# A group for each normal error of an outcome: its equation's `name`, its
# `regime`, and its `even` and `odd` moments. NULL if there is none.
error_moments <- function(fit, data) {
  UseMethod("error_moments")
}

#' @export
error_moments.selfselect_fit <- function(fit, data) {
  NULL
}

#' @export
error_moments.selfselect_selection <- function(fit, data) {
  if (!has_normal_errors(fit)) {
    return(NULL)
  }
  sample <- fit$sample
  z <- standard_index(fit, data)
  lapply(outcome_names(sample$equations), function(name) {
    equation <- sample$equations[[name]]
    index <- index_quantity(fit, name, data)
    rho <- error_quantity(fit, "dependence", name, data)
    sigma <- if (!fit$spec$has_binary_outcome) {
      error_quantity(fit, "scale", name, data)
    }
    y <- modelled_response(sample, name)
    moments <- if (equation$family == "normal") {
      selected_moments(over(minus(y, index), sigma), z, rho, sample$regime)
    } else {
      discrete_moments(equation, index, sigma %||% 1, z, rho, sample$size)
    }
    c(moments, name = name, regime = equation$regime)
  })
}

# An outcome, or its log if its family describes that.
modelled_response <- function(sample, name) {
  y <- sample$equations[[name]]$response
  if (family_is(errors_of(sample, name), "is_logged")) log(pmax(y, 0)) else y
}

#' @export
error_moments.selfselect_mte <- function(fit, data) {
  sample <- fit$sample
  gain <- gain_quantity(fit, data)
  residual <- minus(
    sample$equations$outcome$response, index_quantity(fit, "outcome", data)
  )
  lapply(0:1, function(regime) {
    own <- function(role) {
      coefficient_quantity(fit, positions_of(fit$layout, role)[[regime + 1L]])
    }
    e <- over(minus(residual, times(regime, gain)), own("scale"))
    z <- standard_index(fit, data)
    moments <- selected_moments(e, z, own("dependence"), regime)
    c(moments, name = "outcome", regime = regime)
  })
}

# Each row's whole error, with its person effect.
#' @export
error_moments.selfselect_panel <- function(fit, data) {
  sigma <- total_outcome_sd(fit)
  y <- fit$sample$equations$outcome$response
  moments <- selected_moments(
    over(minus(y, index_quantity(fit, "outcome", data)), sigma),
    standard_index(fit, data), over(panel_lambda(fit, data), sigma), selected
  )
  list(c(moments, name = "outcome", regime = selected))
}

# The rows between the limits, whose error is a truncated normal.
#' @export
error_moments.selfselect_limited <- function(fit, data) {
  equation <- fit$sample$equations$outcome
  mean <- index_quantity(fit, "outcome", data)
  sigma <- scalar_quantity(fit, "scale")
  within <- \(sd) between_limits(mean, sd, equation$lower, equation$upper)
  narrow <- within(times(narrowed, sigma))
  even <- times(
    narrowed, operate("exp", minus(narrow$log_mass, within(sigma)$log_mass))
  )
  moments <- centred_moments(
    over(minus(equation$response, mean), sigma), even,
    times(even, over(minus(narrow$mean, mean), sigma))
  )
  regime <- if (fit$spec$is_censored) selected else all_regimes
  list(c(moments, name = "outcome", regime = regime))
}

even_function <- function(e) {
  operate("exp", times(-0.5 / moment_width^2, times(e, e)))
}

centred_moments <- function(e, even_mean, odd_mean) {
  even <- even_function(e)
  list(even = minus(even, even_mean), odd = minus(times(e, even), odd_mean))
}

# For an error that has the correlation `rho` with that of a probit's `choice`.
selected_moments <- function(e, z, rho, choice) {
  z <- times(sign_of(choice), z)
  spread <- operate("root", plus(1, times(narrowed^2 - 1, times(rho, rho))))
  shifted <- over(z, spread)
  ratio <- minus(log_probability(shifted), log_probability(z))
  even <- times(narrowed, operate("exp", ratio))
  slope <- times(narrowed^2, over(times(sign_of(choice), rho), spread))
  centred_moments(
    e, even, times(even, times(slope, operate("mills_ratio", shifted)))
  )
}

# For an outcome that only shows which cuts it exceeds. Whether it does, less
# the probability of that, is weighted by each function's slope at the cut.
discrete_moments <- function(equation, index, sigma, z, rho, size) {
  limits <- equation$boundaries
  cuts <- if (is.null(limits)) 0 else limits[-c(1L, length(limits))]
  parts <- lapply(spread_rows(cuts, 8L), function(cut) {
    distance <- over(minus(index, cut), sigma)
    exceeds <- if (is.null(limits)) equation$response else equation$lower >= cut
    residual <- minus(
      exceeds, conditional_probability(distance, z, rho, selected)
    )
    at <- values_of(distance, size) / moment_width
    height <- exp(-at^2 / 2)
    list(times(at * height, residual), times((1 - at^2) * height, residual))
  })
  list(
    even = weighted_sum(lapply(parts, `[[`, 1L)),
    odd = weighted_sum(lapply(parts, `[[`, 2L))
  )
}
