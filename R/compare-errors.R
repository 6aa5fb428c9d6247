#' Compare assumptions about the errors
#'
#' Refits a selection, switching or treatment model under each pair of a family
#' and a copula, on all threads, and shows how much one estimate depends on the
#' choice. See [selection-errors] for the models.
#'
#' The refits keep the fit's rows, weights, clusters, and any `sigma` or `rho`.
#' Each takes its own default maximum, except that the fit stands for its own
#' errors. A bootstrap is not repeated, but its clusters are kept. The best of
#' many fits was chosen on the same data, so report the range, and not only that
#' one's interval.
#'
#' @param fit A fit by maximum likelihood from [selection()] or [treatReg()].
#' @param family The families to try. By default, those whose coefficients have
#'   the fit's scale: `"normal"`, `"t"` and `"skewed"`; or `"lognormal"`,
#'   `"gamma"` and `"weibull"`.
#' @param copula The copulas to try; by default all, with their rotations. The
#'   bivariate `"t"` is tried only for its own family.
#' @param term The estimate to follow: a coefficient of the outcome, or `"ATE"`,
#'   `"ATT"` or `"ATU"`. In a switching model a coefficient has its regime, as
#'   in `"educ (city = 1)"`. The default is the ATE, or else the first slope.
#' @param level The confidence level.
#' @return A data frame with a row for each refit, the lowest AIC first:
#'   `family`, `copula`, `logLik`, `AIC`, `BIC`, Kendall's `tau`, `term`,
#'   `estimate`, `std.error`, `conf.low` and `conf.high`. `note` says if a fit
#'   is a limiting model, has several maxima, or failed. Those without an
#'   interior maximum come last. `plot()` returns a ggplot.
#' @examples
#' fit <- selection(inlf ~ educ + age + kidslt6, lwage ~ educ + exper, mroz)
#' comparison <- compare_errors(fit, copula = c("normal", "t", "frank", "joe"))
#' comparison
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' plot(comparison)
#' @export
compare_errors <- function(fit, family = NULL, copula = NULL, term = NULL,
                           level = 0.95) {
  check_refittable(fit)
  check_level(level)
  terms <- refit_terms(fit)
  term <- check_choice(
    term %||% c(terms[!startsWith(terms, "(Intercept)")], terms)[[1L]], terms,
    "term"
  )
  grid <- error_grid(fit, family, copula)
  summarise <- function(own) {
    c(
      list(logLik = own$log_likelihood, AIC = AIC(own), BIC = BIC(own)),
      as.list(kendall_taus(own, outcome_names(own$sample$equations))),
      list(term = term), term_estimates(own, term, level),
      list(note = describe_refit(own))
    )
  }
  samples <- lapply(grid, with_changed_errors, fit = fit)
  rows <- refit_each(fit, samples, summarise, "Refitting")
  is_own <- vapply(grid, is_fitted_with, NA, fit)
  if (any(is_own) && is.null(fit$bootstrap)) {
    rows[is_own] <- list(summarise(fit))
  }
  comparison_table(grid, rows, term, level)
}

# A list with each `family` and `copula` to try.
error_grid <- function(fit, family, copula) {
  is_logged <- vapply(families, \(own) isTRUE(own$is_logged), NA)
  family <- family %||% names(families)[is_logged == has_logged_outcome(fit)]
  if (has_only_fixed_dependence(fit$layout)) copula <- fixed_copula(fit, copula)
  known <- copula_names()$name
  grid <- expand.grid(
    copula = check_choices(copula %||% known, known, "copula"),
    family = check_choices(family, names(families), "family"),
    stringsAsFactors = FALSE
  )
  grid <- grid[grid$copula != "t" | grid$family == "t", ]
  if (nrow(grid) == 0L) {
    fail("argument", "`copula = \"t\"` is for `family = \"t\"`.")
  }
  .mapply(list, grid[c("family", "copula")], NULL)
}

fixed_copula <- function(fit, copula) {
  sample <- fit$sample
  own <- errors_of(sample, outcome_names(sample$equations)[[1L]])$name
  if (!all(copula == own)) {
    fail("argument", "With a fixed `rho`, only `family` can be compared.")
  }
  own
}

is_fitted_with <- function(choice, fit) {
  all_errors(
    fit, \(own) own$family == choice$family && own$name == choice$copula
  )
}

comparison_table <- function(grid, rows, term, level) {
  has_failed <- vapply(rows, inherits, NA, "error")
  if (all(has_failed)) stop(rows[[1L]])
  rows[has_failed] <- lapply(rows[has_failed], function(error) {
    list(term = term, note = conditionMessage(error))
  })
  table <- stack_columns(Map(c, grid, rows)[order(has_failed)])
  is_unfit <- is.na(table$AIC) |
    table$note %in% c("no interior maximum", "did not converge")
  table <- table[order(is_unfit, round(table$AIC, 6L)), ]
  rownames(table) <- NULL
  structure(
    table, class = c("selfselect_comparison", "data.frame"), level = level
  )
}

#' @rdname compare_errors
#' @param x The result of `compare_errors()`.
#' @param ... Unused.
#' @export
plot.selfselect_comparison <- function(x, ...) {
  check_unused()
  rlang::check_installed("ggplot2", "to plot a comparison.")
  table <- as.data.frame(x)[!is.na(x$std.error), ]
  if (nrow(table) == 0L) fail("no_rows", "No refit has an estimate to plot.")
  table$gap <- table$AIC - min(table$AIC)
  table$copula <- factor(table$copula, rev(unique(table$copula)))
  table$family <- factor(table$family, unique(table$family))
  table$fit <- cut(
    table$gap, c(-Inf, 2, 10, Inf), c("0 to 2", "2 to 10", "Over 10")
  )
  paper_plot(table, ggplot2::aes(.data$estimate, .data$copula)) +
    ggplot2::geom_vline(
      xintercept = table$estimate[[which.min(table$gap)]], colour = "grey70"
    ) +
    ggplot2::geom_pointrange(
      ggplot2::aes(
        xmin = .data$conf.low, xmax = .data$conf.high, fill = .data$fit
      ),
      shape = 21L, size = 0.5
    ) +
    ggplot2::scale_fill_manual(
      name = "AIC above the best", values = c("black", "grey60", "white"),
      drop = FALSE
    ) +
    ggplot2::facet_wrap("family", nrow = 1L) +
    ggplot2::labs(
      x = paste0(table$term[[1L]], describe_level(attr(x, "level"))),
      y = "Copula"
    )
}

describe_level <- function(level) {
  paste(sprintf(", with its %g%% interval", 100 * level), collapse = "")
}
