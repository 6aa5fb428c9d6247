#' Plots of marginal treatment effects
#'
#' Draws the curve of an [mte()] fit, or the evidence behind it.
#'
#' | `type` | Shows |
#' |---|---|
#' | `"mte"` | The MTE with its band |
#' | `"propensity"` | The scores by treatment status, and the common support |
#' | `"support"` | The scores that each instrument reaches on its own |
#' | `"outcome"` | \eqn{E(y \mid P)} at the mean regressors, beside a line |
#' | `"surface"` | The MTE over \eqn{u} and the gain that \eqn{x} explains |
#' | `"weights"` | The weights of some estimands |
#'
#' For `"support"`, every other variable of the selection equation is held at
#' its mean, or at its commonest value if it is not numeric.
#'
#' @param x A fit from [mte()].
#' @param type The plot to draw.
#' @param ... For `"mte"`, arguments of [mte_curve()]. For `"weights"`,
#'   arguments of [mte_weights()]. For `"outcome"`, `level`. For `"support"`,
#'   `newdata`: one row, with values at which to hold some variables.
#' @return A ggplot.
#' @references Carneiro, P., Heckman, J. J. and Vytlacil, E. J. (2011).
#'   Estimating marginal returns to education. *American Economic Review*, 101,
#'   2754-2781.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' fit <- mte(
#'   attended ~ ability + nearby + tuition + local_wage, lwage ~ ability,
#'   college
#' )
#' plot(fit, band = "uniform")
#' plot(fit, "support", newdata = data.frame(ability = 1))
#' plot(fit, "weights", estimand = c("ATT", "IV_tuition"))
#' @export
plot.selfselect_mte <- function(x, type = "mte", ...) {
  plots <- list(
    mte = plot_mte_curve, propensity = plot_propensity, support = plot_support,
    outcome = plot_mean_outcome, surface = plot_surface, weights = plot_weights
  )
  draw <- plots[[check_choice(type, names(plots))]]
  rlang::check_installed("ggplot2", "to draw plots.")
  draw(x, ...)
}

resistance_label <- "Unobserved resistance to treatment, u"

plot_mte_curve <- function(fit, ..., band = "pointwise", level = 0.95) {
  curve <- mte_curve(fit, ..., band = band, level = level)
  panels <- if (!is.null(curve$row)) {
    ggplot2::facet_wrap("row", labeller = "label_both")
  }
  caption <- phrase(
    "%s%% %s band. Common support: %s.",
    format(100 * level), band, describe_range(fit$support)
  )
  band_plot(curve, ggplot2::aes(.data$u)) +
    zero_line() +
    panels +
    ggplot2::labs(
      x = resistance_label, y = "Marginal treatment effect", caption = caption
    )
}

# The share of the sample's weight in each of `count` bins of the score.
score_shares <- function(scores, sample, group, count = 40L) {
  bins <- pmin(floor(scores * count), count - 1L)
  mass <- node_mass(sample, bins, new_axis(c(0, count - 1), count))
  data.frame(
    group, score = (seq_len(count) - 0.5) / count, share = mass / sum(mass)
  )
}

share_plot <- function(tables, ends) {
  table <- do.call(rbind, tables)
  table$group <- factor(table$group, unique(table$group))
  width <- 0.9 * diff(table$score[1:2])
  caption <- phrase(
    "Dashed lines: the common support, %s.", describe_range(ends)
  )
  mapping <- ggplot2::aes(.data$score, .data$share, fill = .data$group)
  paper_plot(table, mapping) +
    ggplot2::geom_col(position = "identity", width = width, alpha = 0.6) +
    ggplot2::geom_vline(
      xintercept = ends, linetype = "dashed", colour = "grey30"
    ) +
    group_scales(length(tables)) +
    ggplot2::labs(
      x = "Propensity score", y = "Share of rows", caption = caption
    )
}

plot_propensity <- function(fit) {
  sample <- fit$sample
  shares_in <- function(regime, name) {
    score_shares(fit$scores, rows_of_regime(sample, regime), name)
  }
  tables <- Map(shares_in, c(selected, unselected), c("Treated", "Untreated"))
  share_plot(tables, fit$support)
}

typical_value <- function(x, is_category, sample) {
  if (is.numeric(x) && is.null(dim(x)) && !is_category) {
    return(row_mean(x, sample))
  }
  rows <- rows_in(sample)
  groups <- group_numbers(as.vector(x)[rows])
  totals <- rowsum(row_weights(sample)[rows], groups)
  take_rows(x, rows[[match(which.max(totals), groups)]])
}

plot_support <- function(fit, newdata = NULL) {
  sample <- fit$sample
  choice <- sample$equations$selection
  inputs <- intersect(regressor_inputs(choice$terms), names(sample$columns))
  # A number that the formula reads as a category has no useful mean.
  categories <- unlist(
    lapply(coded_variables(list(choice)), \(x) all.vars(x$call))
  )
  held <- sapply(inputs, simplify = FALSE, function(name) {
    x <- sample$columns[[name]]
    value <- newdata[[name]] %||% typical_value(x, name %in% categories, sample)
    take_rows(value, rep(1L, sample$size))
  })
  instruments <- excluded_variables(sample)
  free <- as.list(setNames(nm = instruments))
  if (length(free) > 1L) free[["All instruments"]] <- instruments
  tables <- Map(names = free, label = names(free), function(names, label) {
    data <- fit_data(fit)$with(held[setdiff(inputs, names)])
    scores <- values_of(predictions(fit, "response", data)[[1L]], sample$size)
    score_shares(scores, sample, label)
  })
  share_plot(tables, fit$support) +
    ggplot2::guides(fill = "none") +
    ggplot2::facet_wrap("group", ncol = 1L, scales = "free_y")
}

plot_mean_outcome <- function(fit, level = 0.95) {
  model <- effect_model(fit)
  p <- percentiles(fit$support)
  curve <- mean_outcome(model, p)
  table <- data.frame(
    p, estimate_columns(curve, NULL, interval_rule(fit, level))
  )
  mass <- node_mass(model$sample, fit$scores, new_axis(range(p), length(p)))
  table$line <- lm.wfit(cbind(1, p), curve$value, mass)$fitted.values
  band_plot(table, ggplot2::aes(.data$p)) +
    ggplot2::geom_line(
      ggplot2::aes(y = .data$line),
      colour = plot_colours[[2L]], linetype = "dashed"
    ) +
    ggplot2::labs(
      x = "Propensity score",
      y = paste("Mean of", fit$sample$equations$outcome$label),
      caption = "Dashed: the nearest line. A flat MTE would imply one."
    )
}

plot_surface <- function(fit) {
  model <- effect_model(fit)
  gains <- observed_gains(model)
  u <- percentiles(fit$support)
  shares <- 1:49 / 50
  table <- expand.grid(u = u, share = 100 * shares)
  curve <- gains$mean + c(model$basis(u)$height %*% model$curve$value)
  shifts <- weighted_quantiles(gains$deviation, model$sample, shares)
  table$mte <- c(outer(curve, shifts, "+"))
  paper_plot(table, ggplot2::aes(.data$u, .data$share, fill = .data$mte)) +
    ggplot2::geom_raster() +
    ggplot2::theme(legend.key.width = ggplot2::unit(2.4, "lines")) +
    ggplot2::scale_fill_gradient2(
      name = "MTE", low = plot_colours[[2L]], high = plot_colours[[1L]]
    ) +
    ggplot2::labs(
      x = resistance_label, y = "Gain that x explains\n(percentile)"
    )
}

plot_weights <- function(fit, ...) {
  table <- mte_weights(fit, ...)
  table$estimand <- factor(table$estimand, unique(table$estimand))
  # The weight of a bias has a pole wherever the MTE is 0.
  is_ratio <- table$estimand %in% c("OLS", "OLS_selection_bias")
  central <- quantile(table$weight[is_ratio], c(0.05, 0.95), na.rm = TRUE)
  limits <- range(0, table$weight[!is_ratio], central, na.rm = TRUE)
  mapping <- ggplot2::aes(.data$u, .data$weight, colour = .data$estimand)
  paper_plot(table, mapping) +
    zero_line() +
    ggplot2::geom_line() +
    group_scales(nlevels(table$estimand)) +
    ggplot2::coord_cartesian(ylim = limits) +
    ggplot2::labs(x = resistance_label, y = "Weight")
}
