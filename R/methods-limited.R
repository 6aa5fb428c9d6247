# What truncated and censored regressions predict and report.

#' @export
prediction_types.selfselect_limited <- function(fit) {
  c(
    outcome = "unconditional", outcome = "conditional", outcome = "probability",
    outcome = if (fit$spec$is_censored) "censored"
  )
}

#' @export
predictions.selfselect_limited <- function(fit, type, data) {
  mean <- index_quantity(fit, "outcome", data)
  if (type == "unconditional") {
    return(list(mean))
  }
  sigma <- scalar_quantity(fit, "scale")
  limits <- lapply(c("left", "right"), limit_on, fit, data)
  parts <- between_limits(mean, sigma, limits[[1L]], limits[[2L]])
  list(switch(type,
    conditional = parts$mean,
    probability = parts$probability,
    censored = plus(times(parts$probability, parts$mean), parts$piled)
  ))
}

limit_on <- function(side, fit, data) {
  sample <- fit$sample
  terms <- sample$limits[[side]]
  if (is.null(terms)) {
    return(own_limit(sample, side))
  }
  inputs <- intersect(all.vars(terms), names(sample$columns))
  if (!is.null(data$extras) &&
      identical(data$columns[inputs], sample$columns[inputs])) {
    return(data$extras[[side]])
  }
  values <- extra_on(terms, sample$extras[[side]], data, sample)
  as.double(as_numbers(values, side, "limit"))
}

# The `probability` between the limits, the `mean` there, and what is `piled` on
# the limits. An infinite limit is put out of reach, and adds nothing.
between_limits <- function(mean, sigma, left, right) {
  log_mass <- operate("log_normal_mass", mean, sigma, left, right)
  reach <- 1e20 * sigma$coefficients
  sides <- Map(function(limit, sign) {
    if (identical(limit, -sign * Inf)) {
      return(list(density = 0, piled = 0))
    }
    limit <- pmin(pmax(limit, -reach), reach)
    distance <- over(weighted_sum(list(limit, mean), c(sign, -sign)), sigma)
    log_density <- weighted_sum(
      list(times(distance, distance), log(2 * pi), log_mass), c(-0.5, -0.5, -1)
    )
    list(
      density = operate("exp", log_density),
      piled = times(limit, probability(distance))
    )
  }, list(left, right), c(1, -1))
  shift <- minus(sides[[1L]]$density, sides[[2L]]$density)
  list(
    probability = operate("exp", log_mass),
    mean = plus(mean, times(sigma, shift)),
    piled = plus(sides[[1L]]$piled, sides[[2L]]$piled)
  )
}

#' @export
fitted_outcome.selfselect_limited <- function(fit, part) {
  index_quantity(fit, "outcome", fit_data(fit))
}

#' @export
summary_details.selfselect_limited <- function(fit) {
  equation <- fit$sample$equations$outcome
  limits <- vapply(equation[c("lower", "upper")], function(limit) {
    if (length(limit) == 1L) format(limit) else "by row"
  }, "")
  censored <- fit$spec$is_censored
  list(
    heading = c(
      paste(if (censored) "Censored" else "Truncated", "normal regression"),
      describe_maximisation(fit),
      describe_counts(fit, if (censored) "(%s censored and %s observed)"),
      phrase("Limits: left %s, right %s", limits[[1L]], limits[[2L]])
    ),
    sections = list(
      list(title = "Estimates:", positions = seq_along(fit$coefficients))
    )
  )
}
