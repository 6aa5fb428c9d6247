#' The curve of a partially linear regression
#'
#' `robinson_curve()` estimates \eqn{\bar x'\beta + g(z)}: the mean outcome as a
#' function of \eqn{z}, with the linear terms at their means. `plot()` draws it.
#'
#' Standard errors account for \eqn{\beta} and any first step. The intervals
#' are pointwise and corrected for smoothing bias: they are those of the local
#' polynomial of the next degree, and so are not centred on the estimate.
#'
#' @param fit,x A fit from [robinson()], or from [heckit()] with
#'   `method = "semiparametric"`.
#' @param newdata A data frame with the variables of the curve. By default,
#'   each of them in turn runs over its central 98%, with the others at their
#'   medians.
#' @param level The confidence level.
#' @param type `"curve"`.
#' @param ... Passed to `robinson_curve()`.
#' @return A data frame with the variables of the curve (`index` for a selection
#'   model), `estimate`, `std.error`, `conf.low` and `conf.high`. Without
#'   `newdata`, `along` names the variable that varies. `plot()` returns a
#'   ggplot.
#' @references
#' Calonico, S., Cattaneo, M. D. and Farrell, M. H. (2018). On the effect of
#' bias estimation on coverage accuracy in nonparametric inference. *Journal of
#' the American Statistical Association*, 113, 767-779.
#' @examples
#' fit <- robinson(lwage ~ educ + city | exper, mroz)
#' robinson_curve(fit, data.frame(exper = c(5, 10, 20)))
#' if (requireNamespace("ggplot2", quietly = TRUE)) plot(fit)
#' @export
robinson_curve <- function(fit, newdata = NULL, level = 0.95) {
  check_fit(fit, "selfselect_robinson", "robinson()")
  critical <- normal_critical(level)
  outcome <- fit$sample$equations$outcome
  sample <- keep_rows(fit$sample, is_in(fit$sample, outcome$regime))
  points <- curve_points(fit, fit_data(fit, newdata))
  if (is.null(newdata)) points <- transects(points, sample)
  rows <- which(!is.na(surface_at(fit, points)))
  means <- c(
    numeric(length(fit$layout$positions$selection)),
    column_means(outcome, sample)
  )
  linear <- sum(means * fit$coefficients, na.rm = TRUE) +
    row_mean(outcome$offset %||% 0, sample)
  at_means <- function(curve) {
    gradient <- matrix(means, length(rows), length(means), byrow = TRUE)
    shown <- match(seq_len(nrow(points)), rows)
    list(
      value = (linear + curve$value)[shown],
      variance = mean_variances(curve, gradient)[shown]
    )
  }
  curves <- lapply(curve_at(fit, points[rows, , drop = FALSE], TRUE), at_means)
  list2DF(c(
    if (is.null(newdata)) list(along = attr(points, "along")),
    as.data.frame(points),
    estimate_columns(curves[[1L]], curves[[2L]], critical)
  ))
}

transects <- function(points, sample, count = 64L) {
  marks <- apply(points, 2L, weighted_quantiles, sample, c(0.01, 0.5, 0.99))
  along <- rep(colnames(points), each = count)
  lines <- marks[rep(2L, length(along)), , drop = FALSE]
  for (name in colnames(points)) {
    lines[along == name, name] <- seq(
      marks[1L, name], marks[3L, name], length.out = count
    )
  }
  structure(lines, along = along)
}

# The curve at these points, then with `corrects_bias` that of the next degree.
# Each has its `value`, `variance`, `cross` covariances with the coefficients (a
# row for each point), and the coefficients' own `covariance`.
curve_at <- function(fit, points, corrects_bias = FALSE) {
  controls <- warm_controls(fit)
  controls$corrects_bias <- corrects_bias
  own <- seq_along(fit$coefficients)
  rows <- seq_len(nrow(points))
  # Each point costs a vector as long as the grid.
  batch <- if (ncol(points) == 1L) 128L else 32L
  table <- matrix(0, (1L + corrects_bias) * length(rows), 2L + length(own))
  covariance <- known_covariance(fit)
  for (taken in split(rows, (rows - 1L) %/% batch)) {
    controls$points <- points[taken, , drop = FALSE]
    result <- estimate_beside(fit, \(x) run_robinson(fit$sample, controls, x))
    joint <- result$vcov
    added <- setdiff(seq_len(nrow(joint)), own)
    covariance <- joint[own, own, drop = FALSE]
    table[c(taken, if (corrects_bias) length(rows) + taken), ] <- cbind(
      result$coefficients[added], diag(joint)[added],
      joint[added, own, drop = FALSE]
    )
  }
  lapply(0:corrects_bias, function(k) {
    part <- table[k * length(rows) + rows, , drop = FALSE]
    list(
      value = part[, 1L], variance = part[, 2L],
      cross = part[, -(1:2), drop = FALSE], covariance = covariance
    )
  })
}

# The curve's covariances at many points. Along one variable they are
# interpolated, since they change slowly.
interpolated_curve <- function(fit, points, count = 64L) {
  distinct <- if (ncol(points) == 1L) sort(unique(points[, 1L]))
  if (is.null(distinct) || length(distinct) == 1L) {
    return(curve_at(fit, points)[[1L]])
  }
  shares <- seq(0, 1, length.out = count)
  nodes <- if (length(distinct) > 2L * count) {
    evenly <- distinct[[1L]] + shares * diff(range(distinct))
    distinct[sort(unique(c(
      round(1 + shares * (length(distinct) - 1)), findInterval(evenly, distinct)
    )))]
  } else {
    distinct
  }
  curve <- curve_at(fit, cbind(nodes))[[1L]]
  below <- findInterval(points, nodes, all.inside = TRUE)
  share <- (points[, 1L] - nodes[below]) / diff(nodes)[below]
  for (name in c("variance", "cross")) {
    values <- as.matrix(curve[[name]])
    curve[[name]] <- (1 - share) * values[below, , drop = FALSE] +
      share * values[below + 1L, , drop = FALSE]
  }
  curve
}

# The variance of the curve plus a function of the coefficients.
mean_variances <- function(curve, gradient) {
  c(curve$variance) + 2 * rowSums(gradient * curve$cross) +
    row_variances(gradient, curve$covariance)
}
