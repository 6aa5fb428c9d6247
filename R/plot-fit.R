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

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
plot_colours <- c(
  "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"
)

group_scales <- function(count) {
  colours <- rep_len(plot_colours, count)
  list(
    ggplot2::scale_colour_manual(name = NULL, values = colours),
    ggplot2::scale_fill_manual(name = NULL, values = colours)
  )
}

zero_line <- function() {
  ggplot2::geom_hline(yintercept = 0, colour = "grey50", linetype = "dotted")
}

band_plot <- function(table, mapping) {
  colour <- plot_colours[[1L]]
  paper_plot(table[!is.na(table$estimate), ], mapping) +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$conf.low, ymax = .data$conf.high),
      fill = colour, alpha = 0.2, na.rm = TRUE
    ) +
    ggplot2::geom_line(ggplot2::aes(y = .data$estimate), colour = colour)
}
