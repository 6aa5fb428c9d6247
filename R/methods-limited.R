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
  sigma <- scalar_quantity(fit, "scale")
  whole <- if (is_in_levels(fit)) {
    times(operate("exp", mean), lognormal_factor(sigma))
  }
  if (type == "unconditional") {
    return(list(whole %||% mean))
  }
  limits <- lapply(c("left", "right"), limit_on, fit, data)
  parts <- between_limits(
    mean, sigma, limits[[1L]], limits[[2L]],
    if (is_in_levels(fit)) exp else identity
  )
  if (is_in_levels(fit)) {
    tilted <- operate(
      "log_normal_mass", plus(mean, times(sigma, sigma)), sigma, limits[[1L]],
      limits[[2L]]
    )
    parts$mean <- times(whole, operate("exp", minus(tilted, parts$log_mass)))
  }
  mass <- operate("exp", parts$log_mass)
  list(switch(type,
    conditional = parts$mean,
    probability = mass,
    censored = plus(times(mass, parts$mean), parts$piled)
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

# The `log_mass` between the limits, the `mean` there, and what is `piled` on
# the limits, as `shown`. An infinite limit is put out of reach, and adds
# nothing.
between_limits <- function(mean, sigma, left, right, shown = identity) {
  log_mass <- operate("log_normal_mass", mean, sigma, left, right)
  reach <- 1e20 * values_of(sigma, 1L)
  sides <- Map(function(limit, sign) {
    if (identical(limit, -sign * Inf)) {
      return(list(density = 0, piled = 0))
    }
    value <- replace(shown(limit), is.infinite(limit), 0)
    limit <- pmin(pmax(limit, -reach), reach)
    distance <- over(weighted_sum(list(limit, mean), c(sign, -sign)), sigma)
    log_density <- weighted_sum(
      list(times(distance, distance), log(2 * pi), log_mass), c(-0.5, -0.5, -1)
    )
    list(
      density = operate("exp", log_density),
      piled = times(value, probability(distance))
    )
  }, list(left, right), c(1, -1))
  shift <- minus(sides[[1L]]$density, sides[[2L]]$density)
  list(
    log_mass = log_mass, mean = plus(mean, times(sigma, shift)),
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
