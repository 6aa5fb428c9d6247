#' Plots of a selection model
#'
#' Shows how well the data determine the correction for selection.
#'
#' * `"profile"`: the log likelihood over \eqn{\rho}, with the other parameters
#'   at their best, and its interior peaks. The axis is
#'   \eqn{\mathrm{atanh}\,\rho}, so that peaks near 1 show. A switching model
#'   has a panel for each \eqn{\rho}, with the other held at its estimate.
#'   Beyond about 16,000 rows in a regime, the curve comes from a subsample,
#'   matched to all the rows in height and slope at the estimate.
#' * `"mills"`: the inverse Mills ratio over the selection index of the rows
#'   whose outcome is seen, against the best straight line. Without an exclusion
#'   restriction, only the gap between them identifies the model.
#'
#' A type 3 model has neither, and [shows its
#' coefficients][plot.selfselect_fit].
#'
#' @param x A fit from [selection()], [heckit()] or [treatReg()].
#' @param type `"profile"` (the default for maximum likelihood) or `"mills"`.
#' @param ... Unused.
#' @return A ggplot.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' fit <- selection(inlf ~ educ + age + kidslt6, wage ~ educ + exper, mroz)
#' plot(fit)
#' plot(fit, "mills")
#' @export
plot.selfselect_selection <- function(x, type = NULL, ...) {
  check_unused()
  rlang::check_installed("ggplot2", "to plot a fit.")
  if (x$spec$has_tobit_choice) {
    return(plot.selfselect_fit(x, type %||% "coefficients"))
  }
  types <- c("profile"[!is.null(x$modes)], "mills")
  type <- check_choice(type %||% types[[1L]], types, "type")
  if (type == "profile") plot_profile(x) else plot_mills(x)
}

profile_curves <- function(fit) {
  profiles <- rerun(fit, list(wanted = "profile"))$profiles
  interpolate <- function(points, name) {
    peaks <- pmin(pmax(fit$modes$gauge[, name], -4.5), 4.5)
    reach <- range(-3, 3, 1.2 * peaks)
    from <- max(reach[[1L]], points[1L, 1L])
    to <- min(reach[[2L]], max(points[, 1L]))
    theta <- seq(from, to, length.out = 301L)
    curve <- splinefunH(points[, 1L], points[, 2L], points[, 3L])
    data.frame(name, theta, logLik = curve(theta))
  }
  do.call(rbind, Map(interpolate, profiles, colnames(fit$modes$rho)))
}

# Correlations are drawn by their atanh. Other copulas are drawn by Kendall's
# tau, on which they compare. `place` takes a table of gauges to that axis.
dependence_axis <- function(fit) {
  layout <- fit$layout
  levels <- setNames(level_positions(layout), colnames(fit$modes$rho))
  if (all(layout$link[levels] == "atanh")) {
    rhos <- c(-0.999, -0.99, -0.9, -0.5, 0, 0.5, 0.9, 0.99, 0.999)
    scale <- ggplot2::scale_x_continuous(
      name = expression(rho), breaks = atanh(rhos), labels = rhos
    )
    return(list(scale = scale, place = \(table) table$theta))
  }
  sample <- fit$sample
  tau <- function(level, gauge) {
    value <- cpp_gauge_values(layout$link[[level]], gauge)
    tau_at(value, errors_of(sample, layout$owner[[level]]))
  }
  list(
    scale = ggplot2::scale_x_continuous(name = expression("Kendall's" ~ tau)),
    place = \(table) as.double(Map(tau, levels[table$name], table$theta))
  )
}

plot_profile <- function(fit) {
  curves <- profile_curves(fit)
  modes <- likelihood_modes(fit)
  names <- unique(curves$name)
  is_slice <- sum(
    fit$layout$role == "dependence" & fit$layout$standing == "free"
  ) > 1L
  is_shown <- !modes$boundary & (modes$chosen | !is_slice)
  modes <- modes[is_shown, ]
  peaks <- data.frame(
    name = rep(names, each = nrow(modes)),
    theta = c(fit$modes$gauge[is_shown, ]),
    logLik = rep(modes$logLik, length(names)),
    kind = rep(c("Other maximum", "Estimate")[modes$chosen + 1L], length(names))
  )
  top <- max(curves$logLik)
  depth <- max(2 * (top - peaks$logLik), 0.02 * nobs(fit), 10)
  floor <- max(min(curves$logLik), top - depth)
  axis <- dependence_axis(fit)
  curves$theta <- axis$place(curves)
  peaks$theta <- axis$place(peaks)
  paper_plot(curves, ggplot2::aes(.data$theta, .data$logLik)) +
    ggplot2::geom_line() +
    ggplot2::geom_point(
      ggplot2::aes(fill = .data$kind), peaks, shape = 21L, size = 3
    ) +
    ggplot2::scale_fill_manual(
      name = NULL, values = c(Estimate = "black", "Other maximum" = "white")
    ) +
    axis$scale +
    ggplot2::coord_cartesian(ylim = c(floor, top)) +
    ggplot2::labs(
      y = "Profile log likelihood",
      caption = if (is_slice) "Any other term of the dependence is held."
    ) +
    if (fit$spec$is_switching) {
      labels <- setNames(
        coefficient_regimes(fit)[level_positions(fit$layout)], names
      )
      ggplot2::facet_wrap("name", labeller = ggplot2::as_labeller(labels))
    }
}

# Evenly spaced quantiles stand for the rows, however many there are.
mills_points <- function(fit, choice) {
  sample <- fit$sample
  index <- index_quantity(fit, "selection", fit_data(fit))
  shares <- ppoints(min(sample$counts[[choice + 1L]], 500L))
  seen <- weighted_quantiles(
    values_of(index, sample$size), sample, shares, choice
  )
  mills <- normal_tails((2 * choice - 1) * seen)$mills_ratio
  line <- lm.fit(cbind(1, seen), mills)$fitted.values
  group <- regime_names(sample)[[choice + 1L]]
  data.frame(group, index = seen, mills, line)
}

plot_mills <- function(fit) {
  choices <- c(
    if (fit$spec$is_switching || fit$spec$is_treatment) unselected, selected
  )
  points <- do.call(rbind, lapply(choices, mills_points, fit = fit))
  curve <- ggplot2::aes(y = .data$mills, linetype = "Inverse Mills ratio")
  line <- ggplot2::aes(y = .data$line, linetype = "Straight line")
  paper_plot(points, ggplot2::aes(.data$index)) +
    ggplot2::geom_line(curve) +
    ggplot2::geom_line(line) +
    ggplot2::geom_rug(alpha = 0.2) +
    ggplot2::labs(
      x = "Selection index", y = "Inverse Mills ratio", linetype = NULL
    ) +
    if (length(choices) > 1L) ggplot2::facet_wrap("group")
}
