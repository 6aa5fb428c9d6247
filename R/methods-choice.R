# What a binary choice predicts, and its tests.

#' @export
prediction_types.selfselect_choice <- function(fit) {
  c(selection = "link", selection = "response")
}

#' @export
predictions.selfselect_choice <- function(fit, type, data) {
  if (type == "link") {
    return(list(index_quantity(fit, "selection", data)))
  }
  list(probability(standard_index(fit, data), choice_link(fit)))
}

choice_link <- function(fit) {
  if (identical(fit$sample$equations$selection$family, "logit")) {
    "logit"
  } else {
    "probit"
  }
}

# The selection index in units of its error, which is not 1 in a Tobit or
# with a person effect.
standard_index <- function(fit, data) {
  index <- index_quantity(fit, "selection", data)
  if ("sd_selection" %in% names(fit$layout$errors)) {
    return(over(index, total_selection_sd(fit)))
  }
  if (!identical(fit$sample$equations$selection$family, "censored")) {
    return(index)
  }
  over(index, coefficient_quantity(fit, fit$layout$errors[["sigmaS"]]))
}

#' @export
fitted_values.selfselect_choice <- function(fit, part) {
  predictions(fit, "response", fit_data(fit))[[1L]]$value
}

choice_residuals <- function(index, choice, type, link) {
  sign <- 2 * choice - 1
  log_own <- log_cdf(sign * index, link)
  sign * switch(type,
    deviance = sqrt(-2 * log_own),
    pearson = sqrt(expm1(-log_own)),
    response = -expm1(log_own)
  )
}

# The likelihood-ratio test against the model without slopes.
slopes_test <- function(fit) {
  sample <- fit$sample
  equation <- sample$equations$selection
  sample$equations$selection <- keep_columns(equation, equation$assign == 0L)
  sample$vcov <- "model"
  null <- fit_choice(sample, NULL)
  list(
    LRT = 2 * (fit$log_likelihood - null$log_likelihood),
    df = free_parameters(fit) - free_parameters(null)
  )
}
