#' Plot a fit's coefficients
#'
#' Draws each estimate but the intercepts, with its 95% interval from
#' [confint()][selfselect-methods], in a panel for each equation.
#' [Selection models][plot.selfselect_selection] and
#' [marginal treatment effects][plot.selfselect_mte] have plots of their own.
#'
#' @param x A fit.
#' @param type `"coefficients"`.
#' @param ... Unused.
#' @return A ggplot.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' plot(probit(inlf ~ educ + age + kidslt6, mroz))
#' @export
plot.selfselect_fit <- function(x, type = "coefficients", ...) {
  rlang::check_installed("ggplot2", "to plot a fit.")
  check_unused()
  check_choice(type, "coefficients")
  terms <- tidy(x, conf.int = TRUE)
  terms$component <- equation_labels(x)
  terms <- terms[terms$term != "(Intercept)" & !is.na(terms$std.error), ]
  terms$term <- factor(terms$term, rev(unique(terms$term)))
  terms$component <- factor(terms$component, unique(terms$component))
  paper_plot(terms, ggplot2::aes(.data$estimate, .data$term)) +
    ggplot2::geom_vline(xintercept = 0, colour = "grey60") +
    ggplot2::geom_pointrange(
      ggplot2::aes(xmin = .data$conf.low, xmax = .data$conf.high)
    ) +
    ggplot2::facet_wrap("component", scales = "free") +
    ggplot2::labs(x = "Estimate and 95% interval", y = NULL)
}

# Every plot starts here, and may then adjust the theme.
paper_plot <- function(table, mapping) {
  ggplot2::ggplot(table, mapping) +
    ggplot2::theme_bw() +
    ggplot2::theme(
      legend.position = "bottom", panel.grid.minor = ggplot2::element_blank(),
      strip.background = ggplot2::element_blank(),
      strip.text = ggplot2::element_text(size = 11),
      panel.spacing.x = ggplot2::unit(1.5, "lines"),
      plot.margin = ggplot2::margin(6, 12, 6, 6)
    )
}
