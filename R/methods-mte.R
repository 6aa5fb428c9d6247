# What a model of marginal treatment effects predicts.

#' @export
derived_field.selfselect_mte <- function(fit, name) {
  if (name != "propensity") {
    return(NextMethod())
  }
  scores <- fit$scores
  if (!is.null(fit$sample$weights)) { # Rows of zero weight have none yet.
    scores <- values_of(fitted_choice(fit), length(scores))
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
predictions.selfselect_mte <- function(fit, type, data) {
  if (type %in% c("link", "response")) {
    return(predictions.selfselect_choice(fit, type, data))
  }
  model <- effect_model(fit)
  untreated <- index_quantity(fit, "outcome", data)
  gain <- gain_quantity(fit, data)
  list(switch(type,
    untreated = untreated,
    gain = plus(gain, mean_height(model)),
    unconditional = {
      index <- standard_index(fit, data)
      score <- probability(index, model$link)
      plus(untreated, times(score, gain), area_quantity(model, index, score))
    }
  ))
}

# The part of the gain that the regressors explain.
gain_quantity <- function(fit, data) {
  outcome <- data$equation("outcome")
  positions <- fit$layout$positions$gain
  gain <- index_of(
    gain_columns(outcome, fit$controls), fit$coefficients[positions], positions
  )
  c(gain, list(name = "outcome", basis = outcome))
}

# Some linear functions of a curve, a row of `table` for each: their values, and
# then their derivatives in the `positions` on which the curve depends.
curve_table <- function(curve, table) {
  positions <- which(colSums(curve$jacobian != 0) > 0L)
  both <- cbind(curve$value, curve$jacobian[, positions, drop = FALSE])
  list(positions = positions, table = t(multiply(table, both)))
}

# The mean of k over the default support, which only local IV leaves in k.
mean_height <- function(model) {
  range <- score_range(model)
  mean <- curve_table(model$curve, diff(model$basis(range)$area) / diff(range))
  gradient <- do.call(as_columns, as.list(mean$table[-1L]))
  index <- index_of(gradient, 0 * mean$positions, mean$positions)
  plus(index, mean$table[[1L]])
}

# K(P), through a fine table. The normal model's K is steep at both ends, so its
# table runs along the index.
area_quantity <- function(model, index, score) {
  curve <- model$corrected %||% model$curve
  if (identical(model$basis, normal_basis)) {
    link <- link_functions(model$link)
    axis <- new_axis(c(-1, 1) * link$limit, 2049L)
    nodes <- link$cdf(axis_nodes(axis))
    stretch <- link$density(axis_nodes(axis))
    table <- c(operate("cubic", index), list(limits = c(-Inf, Inf)))
  } else {
    range <- score_range(model)
    axis <- new_axis(
      range, if (model$is_local) 24L * length(curve$value) else 4097L
    )
    nodes <- axis_nodes(axis)
    stretch <- 1
    table <- c(operate("cubic", score), list(limits = range + c(-1e-9, 1e-9)))
  }
  basis <- model$basis(nodes)
  areas <- curve_table(curve, basis$area)
  c(table, list(
    axes = axis, positions = areas$positions, heights = areas$table,
    slopes = curve_table(curve, stretch * basis$height)$table
  ))
}

#' @export
fitted_outcome.selfselect_mte <- function(fit, part) {
  predictions(fit, "unconditional", fit_data(fit))[[1L]]
}

# E[y | x, P = p] at the mean regressors, and its variance.
mean_outcome <- function(model, p, curve = model$corrected %||% model$curve) {
  fit <- model$fit
  outcome <- fit$sample$equations$outcome
  base <- linear_part(
    fit, fit$layout$positions$outcome,
    rbind(column_means(outcome, model$sample))
  )
  x <- rbind(column_means(model$columns(fit_data(fit)), model$sample))
  area <- model$basis(p)$area
  gradient <- base$jacobian[rep(1L, length(p)), , drop = FALSE] +
    p %*% x %*% model$gain$jacobian + area %*% curve$jacobian
  list(
    value = base$value + row_mean(outcome$offset %||% 0, model$sample) +
      p * c(x %*% model$gain$value) + c(area %*% curve$value),
    variance = row_variances(gradient, model$covariance)
  )
}
