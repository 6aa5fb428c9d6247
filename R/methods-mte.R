# What a model of marginal treatment effects predicts, prints and tests.

#' @export
derived_field.selfselect_mte <- function(fit, name) {
  if (name != "propensity") {
    return(NextMethod())
  }
  scores <- fit$scores
  if (!is.null(fit$sample$weights)) { # Rows of zero weight have none yet.
    scores[is.na(scores)] <- fitted_values(fit, "selection")[is.na(scores)]
  }
  on_used_rows(scores, fit$sample)
}

#' @export
prediction_types.selfselect_mte <- function(fit) {
  c(
    outcome = "unconditional", outcome = "untreated", outcome = "gain",
    selection = "link", selection = "response"
  )
}

#' @export
effect_types.selfselect_mte <- function(fit) {
  c(NextMethod(), gain = "gain", untreated = "untreated")
}

#' @export
predict.selfselect_mte <- function(object, ...) {
  predict.selfselect_fit(with_curve_parameters(object), ...)
}

#' @export
predictions.selfselect_mte <- function(fit, type, data) {
  if (type %in% c("link", "response")) {
    return(predictions.selfselect_choice(fit, type, data))
  }
  untreated <- index_quantity(fit, "outcome", data)
  if (type == "untreated") {
    return(list(untreated))
  }
  model <- effect_model(fit)
  columns <- model$columns(data)
  gain <- quantity(
    column_index(columns, model$gain$value, data$size),
    fit$layout$positions$gain, columns
  )
  if (type == "gain") {
    return(list(plus(gain, mean_height(model, data$size))))
  }
  score <- predictions.selfselect_choice(fit, "response", data)[[1L]]
  list(plus(plus(untreated, times(score, gain)), area_quantity(model, score)))
}

# A linear function of the curve: for each row of data, its `factor` times the
# row of `table` that `cells` names.
curve_quantity <- function(value, curve, table, cells, factor = NULL) {
  positions <- which(colSums(curve$jacobian != 0) > 0L)
  gradient <- table %*% curve$jacobian[, positions, drop = FALSE]
  quantity(value, positions, list(
    values = rep(list(factor), length(positions)),
    cells = rep(list(cells), length(positions)),
    lookups = lapply(seq_along(positions), function(j) gradient[, j])
  ))
}

# The mean of k over the default support, which only local IV leaves in k.
mean_height <- function(model, size) {
  range <- score_range(model)
  table <- diff(model$basis(range)$area) / diff(range)
  curve_quantity(
    c(table %*% model$curve$value), model$curve, table, rep(1L, size)
  )
}

# K(P), through a fine table that is densest where K bends most, at the ends.
area_quantity <- function(model, score, count = 4097L) {
  curve <- model$corrected %||% model$curve
  range <- score_range(model)
  nodes <- range[[1L]] + diff(range) * sinpi(seq(0, 0.5, length.out = count))^2
  basis <- model$basis(nodes)
  area <- splinefun(nodes, basis$area %*% curve$value)
  p <- score$value
  p[which(p < range[[1L]] - 1e-9 | p > range[[2L]] + 1e-9)] <- NA
  cells <- findInterval(replace(p, is.na(p), 0), nodes, all.inside = TRUE)
  value <- area(p)
  inputs <- list(
    curve_quantity(value, curve, basis$area, cells),
    curve_quantity(
      value, curve, diff(basis$area) / diff(nodes), cells, p - nodes[cells]
    ),
    score
  )
  derived(value, inputs, list(1, 1, area(p, deriv = 1L)))
}

#' @export
fitted_values.selfselect_mte <- function(fit, part) {
  type <- if (part == "selection") "response" else "unconditional"
  predictions(fit, type, fit_data(fit))[[1L]]$value
}

# E[y | x, P = p] at the mean regressors, and its variance.
mean_outcome <- function(model, p) {
  fit <- model$fit
  outcome <- fit$sample$equations$outcome
  base <- linear_part(
    fit, fit$layout$positions$outcome,
    rbind(column_means(outcome, model$sample))
  )
  x <- rbind(column_means(model$columns(fit_data(fit)), model$sample))
  curve <- model$corrected %||% model$curve
  area <- model$basis(p)$area
  gradient <- base$jacobian[rep(1L, length(p)), , drop = FALSE] +
    p %*% x %*% model$gain$jacobian + area %*% curve$jacobian
  list(
    value = base$value + row_mean(outcome$offset %||% 0, model$sample) +
      p * c(x %*% model$gain$value) + c(area %*% curve$value),
    variance = row_variances(gradient, model$covariance)
  )
}

#' @export
model_tests.selfselect_mte <- function(fit) {
  gain <- fit$layout$positions$gain
  list(
    "No selection on gains (Wald)" = flat_curve_test(effect_model(fit)),
    "No heterogeneity in x (Wald)" = wald_test(
      fit, gain[fit$layout$name[gain] != "(Intercept)"]
    ),
    "Excluded instruments (Wald)" = wald_test(fit, instrument_positions(fit))
  )
}

# A flat curve has no smoothing bias, so the plain one serves.
flat_curve_test <- function(model) {
  contrasts <- if (model$is_local) {
    quarters <- axis_nodes(new_axis(model$support, 5L))
    diff(model$basis(quarters)$area, differences = 2L)
  } else {
    diag(length(model$curve$value))
  }
  if (nrow(contrasts) > 0L) {
    gradient <- contrasts %*% model$curve$jacobian
    covariance <- gradient %*% tcrossprod(model$covariance, gradient)
    c(
      wald_statistic(c(contrasts %*% model$curve$value), covariance),
      nrow(contrasts)
    )
  }
}

#' @export
summary_details.selfselect_mte <- function(fit) {
  titles <- c(
    selection = phrase("Propensity score (%s):", choice_link(fit)),
    outcome = "Outcome if untreated:", gain = "Gain from treatment:",
    curve = "Curve in u:", error = "Error terms:"
  )
  sections <- lapply(unique(fit$layout$component), function(name) {
    list(
      title = titles[[name]], positions = which(fit$layout$component == name)
    )
  })
  effects <- treatment_effects(fit)
  sections[[length(sections)]]$footer <- describe_effects(effects)
  list(
    heading = c(
      paste("Marginal treatment effects:", describe_method(fit)),
      if (has_likelihood(fit)) describe_maximisation(fit),
      describe_counts(fit, "(%s untreated and %s treated)"),
      describe_choice(fit, "Treated"),
      if (fit$method == "liv") {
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
  switch(fit$method,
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
