#' The curve of a partially linear regression
#'
#' `robinson_curve()` estimates \eqn{\bar x'\beta + g(z)}: the mean outcome as a
#' function of \eqn{z}, with the linear terms at their means. `plot()` draws it.
#' No linear term may use \eqn{z}. For other values of \eqn{x}, use `predict()`.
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
  interval <- interval_rule(fit, level)
  check_separate_curve(fit$sample$equations)
  sample <- observed_sample(fit$sample)
  points <- curve_points(fit, fit_data(fit, newdata))
  if (is.null(newdata)) points <- transects(points, sample)
  surface <- surface_quantity(fit, asplit(points, 2L))
  rows <- which(!is.na(values_of(surface, nrow(points))))
  shown <- match(seq_len(nrow(points)), rows)
  offset <- row_mean(sample$equations$outcome$offset %||% 0, sample)
  curves <- curve_at(
    fit, smoothing_points(fit, points)[rows, , drop = FALSE], TRUE
  )
  curves <- lapply(curves, function(curve) {
    list(value = offset + curve$value[shown], variance = curve$variance[shown])
  })
  list2DF(c(
    if (is.null(newdata)) list(along = attr(points, "along")),
    as.data.frame(points),
    estimate_columns(curves[[1L]], curves[[2L]], interval)
  ))
}

# A linear term such as `educ:age` cannot stay at its mean while `age` moves.
check_separate_curve <- function(equations) {
  if (is.null(equations$curve)) {
    return()
  }
  moving <- regressor_inputs(equations$curve$terms)
  terms <- equations$outcome$terms
  is_tangled <- vapply(term_inputs(terms), \(x) any(x %in% moving), NA)
  if (any(is_tangled)) {
    fail("unsupported", c(
      "%s moves with the curve's variables, so the curve alone is not their",
      "effect. Use predict(), with a value for each regressor."
    ), list_names(labels(terms)[is_tangled]))
  }
}

# The sample with only the rows whose outcome is seen.
observed_sample <- function(sample) {
  is_partial <- sample$equations$outcome$regime == selected
  if (is_partial) keep_rows(sample, sample$regime == selected) else sample
}

mean_regressors <- function(fit) {
  column_means(fit$sample$equations$outcome, observed_sample(fit$sample))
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

# The curve at points on the smoothing scale and at the mean regressors, then
# with `corrects_bias` that of the next degree. Each has its `value`, its
# `variance`, and `cross` covariances with the coefficients, a row for each
# point.
curve_at <- function(fit, points, corrects_bias = FALSE) {
  controls <- warm_controls(fit)
  controls$corrects_bias <- corrects_bias
  controls$regressors <- mean_regressors(fit)
  own <- seq_along(fit$coefficients)
  rows <- seq_len(nrow(points))
  # Each point costs a vector as long as the grid.
  batch <- if (ncol(points) == 1L) 128L else 32L
  table <- matrix(0, (1L + corrects_bias) * length(rows), 2L + length(own))
  for (taken in split(rows, (rows - 1L) %/% batch)) {
    controls$points <- points[taken, , drop = FALSE]
    result <- estimate_beside(fit, \(x) run_robinson(fit$sample, controls, x))
    added <- setdiff(seq_along(result$coefficients), own)
    bread <- result$covariance$bread
    spread <- multiply(bread[added, , drop = FALSE], result$covariance$meat)
    table[c(taken, if (corrects_bias) length(rows) + taken), ] <- cbind(
      result$coefficients[added],
      rowSums(spread * bread[added, , drop = FALSE]),
      tcrossprod(spread, bread[own, , drop = FALSE])
    )
  }
  lapply(0:corrects_bias, function(k) {
    part <- table[k * length(rows) + rows, , drop = FALSE]
    list(
      value = part[, 1L], variance = part[, 2L],
      cross = part[, -(1:2), drop = FALSE]
    )
  })
}

#' @rdname robinson_curve
#' @export
plot.selfselect_robinson <- function(x, type = "curve", ...) {
  check_choice(type, "curve")
  rlang::check_installed("ggplot2", "to draw plots.")
  curve <- robinson_curve(x, ...)
  curve$along <- curve$along %||% names(curve)[[1L]]
  value_in_row <- \(k) curve[[curve$along[[k]]]][[k]]
  curve$z <- vapply(seq_along(curve$along), value_in_row, 1)
  band_plot(curve, ggplot2::aes(.data$z)) +
    ggplot2::labs(x = NULL, y = x$sample$equations$outcome$label) +
    ggplot2::facet_wrap("along", scales = "free_x", strip.position = "bottom") +
    ggplot2::theme(strip.placement = "outside")
}
