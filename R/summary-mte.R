# The summary and the tests of a model of marginal treatment effects.

#' @export
model_tests.selfselect_mte <- function(fit) {
  gain <- fit$layout$positions$gain
  list(
    "No selection on gains (Wald)" = flat_curve_test(effect_model(fit)),
    "No heterogeneity in x (Wald)" = wald_test(
      fit,
      gain[fit$sample$equations$outcome$assign[fit$layout$column[gain]] > 0L]
    ),
    "Excluded instruments (Wald)" = wald_test(fit, instrument_positions(fit)),
    "Regressors missing from the choice" = missing_regressors_test(fit)
  )
}

# A flat curve has no smoothing bias, so the plain one serves.
flat_curve_test <- function(model) {
  contrasts <- if (model$is_local) {
    t <- axis_nodes(new_axis(c(-1, 1), 41L))
    # Legendre's slopes, tapered: these are K's terms of degree 2, 3 and 4.
    weights <- (1 - t^2) * cbind(t, 5 * t^2 - 1, 7 * t^3 - 3 * t)
    crossprod(
      weights - outer(1 - t^2, colSums(weights) / sum(1 - t^2)),
      model$basis(axis_nodes(new_axis(model$support, 41L)))$height
    )
  } else {
    diag(length(model$curve$value))
  }
  if (nrow(contrasts) > 0L) {
    statistic <- joint_statistic(
      c(contrasts %*% model$curve$value), contrasts %*% model$curve$jacobian,
      model$covariance
    )
    if (!is.null(model$fit$profile) && isTRUE(statistic > 0)) {
      quantity <- c(model$curve["value"], gradient = list(model$curve$jacobian))
      quantity$variance <- row_variances(quantity$gradient, model$covariance)
      statistic <- profile_reach(
        model$fit, quantity, 1, -quantity$value, TRUE
      )$statistic^2
    }
    c(statistic, nrow(contrasts))
  }
}

#' @export
summary_details.selfselect_mte <- function(fit) {
  titles <- c(
    selection = phrase("Propensity score (%s):", fit$spec$link),
    outcome = "Outcome if untreated:",
    gain = "Gain from treatment:",
    curve = "Curve in u:", error = "Error terms:"
  )
  sections <- lapply(setdiff(fit$layout$component, "score"), function(name) {
    list(
      title = titles[[name]], positions = which(fit$layout$component == name)
    )
  })
  effects <- treatment_effects(fit)
  sections[[length(sections)]]$footer <- c(
    describe_effects(effects),
    if (fit$spec$is_local_iv) {
      "Intervals allow for smoothing bias, and so are off centre."
    }
  )
  list(
    heading = c(
      paste("Marginal treatment effects:", describe_method(fit)),
      if (has_likelihood(fit)) describe_maximisation(fit),
      describe_counts(fit, "(%s untreated and %s treated)"),
      describe_choice(fit, "Treated"),
      if (fit$spec$is_local_iv) {
        phrase(
          "Bandwidth %.3g for the curve, %.3g for the residuals", fit$bw,
          fit$bw_residual
        )
      }
    ),
    sections = sections, effects = effects
  )
}

describe_method <- function(fit) {
  controls <- fit$controls
  switch(fit$spec$method,
    liv = phrase("local IV of degree %d", controls$degree),
    normal = paste0("normal model", if (!controls$is_ml) " in two steps"),
    polynomial = phrase("polynomial of degree %d", controls$degree),
    spline = phrase(
      "spline of degree %d, knots at %s", controls$degree,
      listing(signif(controls$knots, 3L), most = 20L)
    )
  )
}

describe_effects <- function(effects) {
  table <- as.matrix(
    effects[c("estimate", "std.error", "conf.low", "conf.high")]
  )
  dimnames(table) <- list(
    effects$estimand, c("Estimate", "Std. Error", "2.5 %", "97.5 %")
  )
  c(
    phrase(
      "Average effects, for u from %s:",
      describe_range(c(effects$u.low[[1L]], effects$u.high[[1L]]))
    ),
    utils::capture.output(print(table, digits = default_digits()))
  )
}
