# What a binary choice predicts, and its tests.

#' @export
prediction_types.selfselect_choice <- function(fit) {
  c(selection = "link", selection = "response")
}

#' @export
predictions.selfselect_choice <- function(fit, type, data) {
  if (type == "link") {
    return(list(score_index(fit, data)))
  }
  list(probability(standard_index(fit, data), fit$spec$link))
}

# The selection index in units of its error, which is not 1 in a Tobit or
# with a person effect.
error_index <- function(fit, data) {
  index <- score_index(fit, data)
  if (has_selection_effect(fit)) {
    return(over(index, total_selection_sd(fit)))
  }
  if (!fit$spec$has_tobit_choice) {
    return(index)
  }
  over(index, scalar_quantity(fit, "scale", "selection"))
}

# The index that gives the choice's probability through the fit's link.
standard_index <- function(fit, data) {
  standardised(error_index(fit, data), fit)
}

# Under a bivariate t, that is the index's normal score.
standardised <- function(index, fit) {
  degrees <- choice_degrees(fit)
  if (length(degrees) == 0L) {
    return(index)
  }
  operate("t_score", index, coefficient_quantity(fit, degrees))
}

# The probit's or the bivariate t's index at which the probability is `u`. It is
# linear in the degrees of freedom, and exact in value and slope.
index_at <- function(u, fit) {
  degrees <- choice_degrees(fit)
  df <- c(fit$coefficients[degrees], Inf)[[1L]]
  z <- pmin(pmax(qt(u, df), -1e3), 1e3)
  if (is.infinite(df) || u %in% 0:1) {
    return(z)
  }
  slopes <- with_slopes(operate("t_score", z, df), 1L)[-1L]
  change <- minus(coefficient_quantity(fit, degrees), df)
  weighted_sum(list(z, change), c(1, -slopes[[2L]] / slopes[[1L]]))
}

# The density of that choice's error at the index.
choice_density <- function(index, fit) {
  degrees <- choice_degrees(fit)
  ratio <- if (length(degrees) == 0L) {
    operate("mills_ratio", index)
  } else {
    operate("t_mills_ratio", index, coefficient_quantity(fit, degrees))
  }
  times(probability(standardised(index, fit)), ratio)
}

# A Tobit's fitted value is its index.
fitted_choice <- function(fit) {
  type <- if (fit$spec$has_tobit_choice) "link" else "response"
  predictions(fit, type, fit_data(fit))[[1L]]
}

choice_residual <- function(index, choice, type, link) {
  sign <- sign_of(choice)
  own <- times(sign, index)
  other <- times(-1, own)
  log_odds <- minus(log_probability(other, link), log_probability(own, link))
  times(sign, switch(type,
    deviance = operate("root", times(-2, log_probability(own, link))),
    pearson = operate("exp", times(0.5, log_odds)),
    response = probability(other, link)
  ))
}

# The likelihood-ratio test against the model without slopes.
slopes_test <- function(fit) {
  sample <- sample_of(fit)
  equation <- sample$equations$selection
  sample$equations$selection <- keep_columns(equation, equation$assign == 0L)
  list(
    LRT = 2 * (fit$log_likelihood - null_log_likelihood(sample)),
    df = free_parameters(fit) - has_intercept(equation)
  )
}

null_log_likelihood <- function(sample) {
  equation <- sample$equations$selection
  if (!is.null(equation$offset) || !has_intercept(equation)) {
    sample$vcov <- "model"
    return(fit_choice(sample, NULL)$log_likelihood)
  }
  share <- row_mean(sample$regime, sample)
  sum(sample$counts) * (share * log(share) + (1 - share) * log1p(-share))
}
