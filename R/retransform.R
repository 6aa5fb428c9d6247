# Means in levels, from a model of the outcome's log. A fit that is in_levels()
# predicts them. It is never returned to the user.

in_levels <- function(fit, retransform, type) {
  if (!check_flag(retransform)) {
    return(fit)
  }
  check_retransformable(fit, type)
  for (name in outcome_names(fit$sample$equations)) {
    check_natural_log(fit$sample$equations[[name]], fit$sample)
  }
  fit$in_levels <- TRUE
  if (is_two_part(fit)) with_smearing(fit) else fit
}

is_in_levels <- function(fit) {
  isTRUE(.subset2(fit, "in_levels"))
}

check_retransformable <- function(fit, type) {
  if (!type %in% c("unconditional", "conditional", "expected", "censored")) {
    fail("argument", "`retransform` is for a mean of the outcome.")
  }
  if (has_logged_outcome(fit)) {
    fail(
      "argument", "This family already predicts in levels: drop `retransform`."
    )
  }
  has_distribution <- "scale" %in% fit$layout$role && inherits(
    fit, c("selfselect_selection", "selfselect_limited", "selfselect_panel")
  )
  if (!has_distribution || !is.null(fit$sample$equations$outcome$instruments)) {
    fail("unsupported", c(
      "`retransform` needs the distribution of a continuous outcome's error,",
      "given its regressors, which this model does not describe."
    ))
  }
  layout <- fit$layout
  tails <- fit$coefficients[layout$role == "shape" & layout$link == "log"]
  degrees <- fit$coefficients[degrees_positions(layout)]
  if (any(tails >= 2, is.finite(degrees))) {
    fail("no_mean", c(
      "With tails so heavy, the exponential of the outcome has no mean. Model",
      "its level with `family = \"gamma\"`, or fit `rho = 0` for smearing."
    ))
  }
}

check_natural_log <- function(equation, sample) {
  call <- equation$terms[[2L]]
  if (rlang::is_call(call, "log", 1L)) {
    return()
  }
  y <- equation$response[spread_rows(rows_in(sample, equation$regime), 10000L)]
  has_other_scale <- rlang::is_call(
    call, c("log", "log2", "log10", "asinh", "sqrt")
  )
  if (has_other_scale || max(y) > 50) {
    fail(
      "argument", "`retransform` needs a natural log, and `%s` is not one.",
      equation$label
    )
  }
  share <- 1 / sum(exp(y - max(y)))
  if (length(y) >= 100L && share > 0.3) {
    caution("retransform", phrase(
      "One row has %.0f%% of the sum of exp(`%s`). Is it a natural log?",
      100 * share, equation$label
    ))
  }
}

# With independent errors and no other assumption on them, least squares needs
# no normality, and nor does Duan's (1983) smearing.
is_two_part <- function(fit) {
  is_independent <- function(errors) {
    errors$family == "normal" && is.null(errors$scale) &&
      is.double(errors$dependence) && tau_at(errors$dependence, errors) == 0
  }
  all_errors(fit, is_independent) && !fit$spec$has_interval_outcome
}

# The fit with the mean of each outcome's exp(residual) as a further
# coefficient.
with_smearing <- function(fit) {
  sample <- sample_of(fit)
  data <- fit_data(fit)
  outcomes <- outcome_names(sample$equations)
  result <- fit_with_means(fit, lapply(outcomes, function(name) {
    equation <- sample$equations[[name]]
    residual <- minus(equation$response, index_quantity(fit, name, data))
    list(
      regime = equation$regime, factors = list(operate("exp", residual)),
      columns = list(as_columns(NULL))
    )
  }))
  factors <- length(fit$coefficients) + seq_along(outcomes)
  fit$coefficients <- c(fit$coefficients, result$coefficients[factors])
  fit$covariance <- result$covariance
  fit$smearing <- setNames(factors, outcomes)
  fit$bootstrap <- NULL
  fit
}

is_smeared <- function(fit) {
  !is.null(.subset2(fit, "smearing"))
}

smearing_factor <- function(fit, name) {
  coefficient_quantity(fit, fit$smearing[[name]])
}
