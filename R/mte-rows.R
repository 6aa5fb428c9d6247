# Treatment effects under any family and copula, or with errors that differ by
# row. Each is the ratio of two means over the rows, of a `total` gain and of
# the `share` of people that it falls on. People are treated if V > -z, so their
# resistance u is below the probability of that.

# A function that gives the mean gain in the rows of `data`, among those who
# would make a choice at the index z or, for NULL, are indifferent there.
gain_given <- function(fit, data) {
  names <- rep_len(outcome_names(fit$sample$equations), 2L)
  states <- lapply(0:1, data_given, fit = fit, data = data)
  function(z, choice) {
    means <- Map(
      \(name, state) conditional_mean(fit, name, state, z, choice), names,
      states
    )
    minus(means[[2L]], means[[1L]])
  }
}

# 0 in the rows of `data` whose errors the fit can describe, and NA elsewhere.
error_mask <- function(fit, data) {
  indexes <- lapply(0:1, function(choice) {
    lapply(
      error_names(fit$sample$equations), index_quantity, fit = fit,
      data = data_given(fit, data, choice)
    )
  })
  total <- weighted_sum(c(unlist(indexes, FALSE), 0))
  0 * values_of(where_estimable(list(total), fit, data$size)[[1L]], data$size)
}

# The index, kept within the `range` of u.
index_within <- function(model, data, range) {
  index <- index_quantity(model$fit, "selection", data)
  values <- choice_index(model, data)
  side <- findInterval(values, qnorm(range))
  if (all(side == 1L, na.rm = TRUE)) {
    return(index)
  }
  ends <- lapply(range, index_at, model$fit)
  operate("choose", side, ends[[1L]], index, ends[[2L]])
}

effect_ratios <- function(model, data, range) {
  fit <- model$fit
  gain <- gain_given(fit, data)
  below <- function(z) {
    share <- probability(standardised(z, fit))
    list(total = times(share, gain(z, selected)), share = share)
  }
  ends <- lapply(range, function(u) {
    if (u %in% 0:1) {
      list(total = times(u, mean_gain(fit, data)), share = u)
    } else {
      below(index_at(u, fit))
    }
  })
  own <- below(index_within(model, data, range))
  z <- index_quantity(fit, "selection", data)
  marginal <- gain(z, NULL)
  weights <- list(choice_density(z, fit), 1, probability(standardised(z, fit)))
  setNames(c(
    Map(
      \(to, from) Map(minus, to, from), list(ends[[2L]], own, ends[[2L]]),
      list(ends[[1L]], ends[[1L]], own)
    ),
    lapply(
      weights, \(share) list(total = times(share, marginal), share = share)
    )
  ), estimands)
}

mean_gain <- function(fit, data) {
  names <- rep_len(outcome_names(fit$sample$equations), 2L)
  means <- Map(
    \(name, choice) outcome_mean(fit, name, data_given(fit, data, choice)),
    names, 0:1
  )
  minus(means[[2L]], means[[1L]])
}

# The ATT or the ATU from that group's own rows.
group_ratio <- function(model, range, estimand) {
  data <- fit_data(model$fit)
  z <- standard_index(model$fit, data)
  share <- probability(times(if (estimand == "ATT") 1 else -1, z))
  lapply(effect_ratios(model, data, range)[[estimand]], over, share)
}

policy_by_row <- function(model, policy, range) {
  treated <- lapply(
    list(policy, fit_data(model$fit)),
    \(data) effect_ratios(model, data, range)$ATT
  )
  effect <- average_ratios(
    model, list(Map(minus, treated[[1L]], treated[[2L]]))
  )
  list(plain = effect, share = effect$share)
}

# Their values, and their variances from the parameters and from the rows.
average_ratios <- function(model, ratios) {
  sample <- model$sample
  means_of <- \(part) averages(lapply(ratios, `[[`, part), sample, model$fit)
  totals <- means_of("total")
  shares <- means_of("share")
  share <- shares[1L, ]
  value <- totals[1L, ] / share
  gradient <- (t(totals) - value * t(shares))[, -1L, drop = FALSE] / share
  surpluses <- Map(
    \(ratio, own) weighted_sum(unname(ratio), c(1, -own)), ratios, value
  )
  list(
    value = value, share = share, gradient = gradient,
    variance = row_variances(gradient, model$covariance) +
      variances_of_means(surpluses, sample) / share^2
  )
}

# Each row's MTE at each of the values of `u`.
row_mtes <- function(fit, data, u) {
  gain <- gain_given(fit, data)
  lapply(u, \(margin) gain(index_at(margin, fit), NULL))
}

# As curve_moments(): the mean over the fit's rows, or each row of `newdata`.
curve_by_row <- function(model, u, newdata, is_off) {
  u[is_off] <- 0.5
  curves <- if (is.null(newdata)) {
    observed_gains(model) # Which must be known.
    mtes <- row_mtes(model$fit, fit_data(model$fit), u)
    list(average_ratios(model, lapply(mtes, \(x) list(total = x, share = 1))))
  } else {
    people_curves(model, u, fit_data(model$fit, newdata))
  }
  field <- function(name) {
    values <- matrix(vapply(curves, `[[`, u, name), length(u))
    values[is_off | is.na(values)] <- NA
    values
  }
  list(
    value = field("value"), variance = field("variance"),
    gradient = do.call(rbind, lapply(curves, `[[`, "gradient")),
    covariance = function(i, j) {
      do.call(cbind, lapply(curves, covariance_along, i, j, model$covariance))
    }
  )
}

people_curves <- function(model, u, data) {
  fit <- model$fit
  mask <- rep_len(gain_mask(model, data) + error_mask(fit, data), data$size)
  lapply(seq_len(data$size), function(row) {
    person <- other_data(
      fit$sample, lapply(data$columns, take_rows, row), 1L, ties = data$ties
    )
    means <- averages(row_mtes(fit, person, u), list(size = 1L), fit) +
      mask[[row]]
    gradient <- t(means[-1L, , drop = FALSE])
    list(
      value = means[1L, ], gradient = gradient,
      variance = row_variances(gradient, model$covariance)
    )
  })
}

# The covariances between two sets of a curve's points. Sampling the rows moves
# all points alike.
covariance_along <- function(curve, i, j, covariance) {
  through <- through_bread(curve$gradient, covariance)
  spread <- multiply(through, covariance$meat)
  rest <- sqrt(pmax(curve$variance - rowSums(spread * through), 0))
  rowSums(spread[i, , drop = FALSE] * through[j, , drop = FALSE]) +
    rest[i] * rest[j]
}
