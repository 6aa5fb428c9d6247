# Robinson's curve as parameters, for a package that differentiates predictions
# numerically. They shift it at nodes a fraction of a bandwidth apart, between
# which its errors are smooth. Only a curve in one variable has them.

shift_nodes <- function(fit) {
  axes <- fit$surface$axes
  if (ncol(axes) > 1L) {
    return(NULL)
  }
  parts <- if (fit$controls$kernel == "gaussian") 2 else 8
  cells <- ceiling(parts * diff(axes[1:2]) / fit$bw_curve)
  nodes <- axis_nodes(new_axis(axes[1:2], min(max(cells, 16), 400) + 1))
  heights <- values_of(
    do.call(interpolated, c(unname(fit$surface), list(nodes))), length(nodes)
  )
  nodes[!is.na(heights)]
}

# Steps are taken in proportion to a parameter, so a shift of 0 is stored as a
# number that is large beside the outcome.
resting_shift <- function(fit) {
  1e3 * index_scale(fit, "outcome")
}

# What the fit's `shifts` add to its mean on `data`.
shift_quantity <- function(fit, data) {
  points <- smoothing_points(fit, curve_points(fit, data))
  splinefun(shift_nodes(fit), fit$shifts)(c(points))
}

# The covariance of the coefficients and the shifts. The core gives the curve at
# the mean regressors, so the slopes' share is taken off.
covariance_with_shifts <- function(fit) {
  controls <- warm_controls(fit)
  controls$regressors <- mean_regressors(fit)
  controls$points <- cbind(shift_nodes(fit))
  parts <- estimate_beside(
    fit, \(x) run_robinson(fit$sample, controls, x)
  )$covariance
  slopes <- fit$layout$positions$outcome
  centre <- controls$regressors %*% parts$bread[slopes, , drop = FALSE]
  shifts <- -seq_along(fit$coefficients)
  parts$bread[shifts, ] <- sweep(
    parts$bread[shifts, , drop = FALSE], 2L, c(centre)
  )
  parts$bread %*% tcrossprod(parts$meat, parts$bread)
}
