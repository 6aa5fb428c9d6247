# What truncated and censored regressions predict and report.

is_censored <- function(fit) {
  fit$sample$equations$outcome$family == "censored"
}

#' @export
prediction_types.selfselect_limited <- function(fit) {
  c(
    outcome = "unconditional", outcome = "conditional", outcome = "probability",
    outcome = if (is_censored(fit)) "censored"
  )
}

#' @export
predictions.selfselect_limited <- function(fit, type, data) {
  mean <- index_quantity(fit, "outcome", data)
  if (type == "unconditional") {
    return(list(mean))
  }
  sigma <- error_quantity(fit, "sigma")
  limits <- lapply(c("left", "right"), limit_on, fit, data)
  parts <- between_limits(mean$value, sigma$value, limits[[1L]], limits[[2L]])
  predict <- switch(type,
    conditional = mean_between,
    probability = probability_between,
    censored = censored_mean
  )
  list(predict(parts, mean, sigma))
}

limit_on <- function(side, fit, data) {
  limit <- fit$sample$limits[[side]]
  if (is.null(limit)) {
    return(
      fit$sample$equations$outcome[[c(left = "lower", right = "upper")[[side]]]]
    )
  }
  data$extras[[side]] %||% {
    absent <- setdiff(
      all.vars(limit), c(names(data$columns), names(fit$sample$constants))
    )
    if (length(absent) > 0L) {
      fail("newdata", "`newdata` lacks %s.", list_names(absent))
    }
    inputs <- c(data$columns, fit$sample$constants)
    check_size(evaluate_limit(limit, side, inputs), side, data$size)
  }
}

# With the limits at a and b standard deviations: the probability `p` between
# them, and the densities there over p. An infinite limit adds nothing.
between_limits <- function(mean, sigma, left, right) {
  log_p <- log_normal_mass(mean, sigma, left, right)
  a <- (left - mean) / sigma
  b <- (right - mean) / sigma
  finite <- function(x) replace(x, is.infinite(x), 0)
  list(
    p = exp(log_p), a = finite(a), b = finite(b),
    at_a = exp(dnorm(a, log = TRUE) - log_p),
    at_b = exp(dnorm(b, log = TRUE) - log_p),
    piled = function() {
      finite(left) * exp(log_cdf(a)) + finite(right) * exp(log_cdf(-b))
    }
  )
}

mean_between <- function(parts, mean, sigma) {
  shift <- parts$at_a - parts$at_b
  d_a <- parts$at_a * (shift - parts$a)
  d_b <- parts$at_b * (parts$b - shift)
  derived(
    mean$value + sigma$value * shift, list(mean, sigma),
    list(1 - d_a - d_b, shift - parts$a * d_a - parts$b * d_b)
  )
}

probability_between <- function(parts, mean, sigma) {
  scale <- parts$p / sigma$value
  derived(parts$p, list(mean, sigma), list(
    scale * (parts$at_a - parts$at_b),
    scale * (parts$a * parts$at_a - parts$b * parts$at_b)
  ))
}

censored_mean <- function(parts, mean, sigma) {
  densities <- parts$p * (parts$at_a - parts$at_b)
  value <- parts$piled() + parts$p * mean$value + sigma$value * densities
  derived(value, list(mean, sigma), list(parts$p, densities))
}

#' @export
fitted_values.selfselect_limited <- function(fit, part) {
  index_quantity(fit, "outcome", fit_data(fit))$value
}

#' @export
summary_details.selfselect_limited <- function(fit) {
  equation <- fit$sample$equations$outcome
  limits <- vapply(equation[c("lower", "upper")], function(limit) {
    if (length(limit) == 1L) format(limit) else "by row"
  }, "")
  censored <- is_censored(fit)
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
