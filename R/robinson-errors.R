# The errors of Robinson's predictions, from the curve's and the slopes'.

# The variance of the whole `mean` on `data`, as a quantity: the curve's, that
# of the indexes about the mean regressors, and twice their covariance.
mean_variance <- function(fit, mean, data) {
  shown <- !is.na(values_of(mean, data$size))
  if (!any(shown)) {
    return(NA_real_)
  }
  nodes <- variance_nodes(
    fit, smoothing_points(fit, curve_points(fit, data)), shown
  )
  curve <- curve_at(fit, nodes$points)[[1L]]
  axis <- new_axis(c(0, nrow(nodes$points)), nrow(nodes$points) + 1L)
  at_rows <- function(values) interpolated(axis, c(0, values), nodes$place)
  means <- mean_regressors(fit)
  errors <- index_errors(fit, mean, means, data, min(curve$variance))
  cross <- curve_covariance(fit, data, curve$cross, means, at_rows)
  terms <- list(times(errors, errors), at_rows(curve$variance), cross)
  weighted_sum(terms, c(1, 1, 2))
}

# The errors of the `mean` less that at the `means` of the regressors, were the
# curve known. They need be exact only beside the variance `least`.
index_errors <- function(fit, mean, means, data, least) {
  positions <- fit$layout$positions$outcome
  centre <- index_of(do.call(as_columns, as.list(means)), 0 * means, positions)
  covariance <- known_covariance(fit)
  reach <- max(0, abs(means) * standard_errors(fit)[positions], na.rm = TRUE)
  if (is.null(covariance$bread) && reach^2 > 1e6 * least) {
    # A distant centre must cancel in the gradient, not in its square.
    covariance$bread <- diag(nrow(covariance$meat))
  }
  centred <- list(minus(mean, centre))
  cpp_row_errors(centred, data$size, NULL, covariance, machine())
}

# The covariance of that with the curve, from the curve's `cross` covariances
# with the coefficients, which `at_rows()` interpolates.
curve_covariance <- function(fit, data, cross, means, at_rows) {
  positions <- fit$layout$positions
  through <- function(name) {
    columns <- data$equation(name)
    terms <- Map(function(j, position) {
      times(index_of(take_columns(columns, j), 1), at_rows(cross[, position]))
    }, seq_along(positions[[name]]), positions[[name]])
    weighted_sum(terms)
  }
  centre <- at_rows(c(cross[, positions$outcome, drop = FALSE] %*% means))
  covariance <- minus(through("outcome"), centre)
  if (!fit$controls$has_choice) {
    return(covariance)
  }
  surface <- surface_quantity(fit, curve_coordinates(fit, data))
  slope <- c(with_slopes(surface, data$size)[, -1L])
  plus(covariance, times(slope, through("selection")))
}

# The `points` at which to find the curve's covariances, and each row's `place`
# among them. Along one variable, points a fraction of a bandwidth apart serve.
variance_nodes <- function(fit, points, shown) {
  if (ncol(points) > 1L) {
    place <- replace(cumsum(shown), !shown, NA)
    return(list(points = points[shown, , drop = FALSE], place = place))
  }
  x <- replace(c(points), !shown, NA)
  distinct <- cpp_distinct_values(x, NULL, all_regimes, 129L)
  if (length(distinct) <= 128L) {
    return(list(points = cbind(distinct), place = match(x, distinct)))
  }
  ends <- fit$surface$axes[1:2]
  parts <- if (fit$controls$kernel == "gaussian") 3 else 12
  cells <- max(ceiling(parts * diff(ends) / fit$bw_curve), 32)
  place <- pmax((x - ends[[1L]]) * (cells / diff(ends)), 0) + 1
  cell <- pmin(as.integer(place), cells)
  is_used <- tabulate(cell, cells) > 0L
  is_node <- c(is_used, FALSE) | c(FALSE, is_used)
  list(
    points = cbind(axis_nodes(new_axis(ends, cells + 1))[is_node]),
    place = cumsum(is_node)[cell] + (place - cell)
  )
}
