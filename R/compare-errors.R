#' Compare assumptions about the errors
#'
#' Refits a selection, switching or treatment model under each pair of a family
#' and a copula, on all threads, and shows how much one estimate depends on the
#' choice. See [selection-errors] for the models.
#'
#' The refits keep the fit's rows, weights, clusters, and any `sigma` or `rho`.
#' Each takes its own default maximum, except that the fit stands for its own
#' errors. Intervals are those of each refit, and so may come from its
#' [profile likelihood][selfselect-inference]. A bootstrap is not repeated, but
#' its clusters are kept. The best of many fits was chosen on the same data, so
#' report the range, and not only that one's interval.
#'
#' @param fit A fit by maximum likelihood from [selection()] or [treatReg()].
#' @param family The families to try. By default, those whose coefficients have
#'   the fit's scale: `"normal"`, `"t"` and `"skewed"`; or `"lognormal"`,
#'   `"gamma"` and `"weibull"`.
#' @param copula The copulas to try; by default all, with their rotations. The
#'   bivariate `"t"` is tried only for its own family.
#' @param term The estimates to follow: coefficients of the outcome, or `"ATE"`,
#'   `"ATT"` or `"ATU"`. Or a function of a fit that returns a table of them,
#'   such as `\(fit) marginal_effects(fit, "expected")`. The default is the ATE,
#'   or else the first slope.
#' @param level The confidence level.
#' @return A data frame with a row for each refit and term, the lowest AIC
#'   first: `family`, `copula`, `logLik`, `AIC`, `BIC`, Kendall's `tau`, `term`,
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
  if (fit$spec$family != "normal") {
    fail("argument", "Only a continuous outcome has other errors to compare.")
  }
  terms <- refit_terms(fit)
  term <- term %||% c(terms[!startsWith(terms, "(Intercept)")], terms)[[1L]]
  read <- term_reader(fit, term, level)
  grid <- error_grid(fit, family, copula)
  check_one_scale(grid, term)
  summarise <- function(own) {
    c(
      list(logLik = own$log_likelihood, AIC = AIC(own), BIC = BIC(own)),
      as.list(kendall_taus(own, outcome_names(own$sample$equations))),
      read(own), list(note = describe_refit(own))
    )
  }
  rows <- refit_each(fit, grid, summarise)
  is_own <- vapply(grid, is_fitted_with, NA, fit)
  if (any(is_own) && is.null(fit$bootstrap)) {
    rows[is_own] <- list(summarise(fit))
  }
  comparison_table(grid, rows, level)
}

logged_families <- function() {
  names(Filter(\(own) isTRUE(own$is_logged), families))
}

# A list with each `family` and `copula` to try.
error_grid <- function(fit, family, copula) {
  is_logged <- all_errors(fit, \(own) family_is(own, "is_logged"))
  alike <- names(families)[names(families) %in% logged_families() == is_logged]
  family <- check_choices(family %||% alike, names(families), "family")
  if (any(fit$layout$role[fixed_positions(fit$layout)] == "dependence")) {
    return(lapply(family, with_own_copulas, fit, copula))
  }
  known <- copula_names()$name
  grid <- expand.grid(
    copula = check_choices(copula %||% known, known, "copula"), family = family,
    stringsAsFactors = FALSE
  )
  grid <- grid[grid$copula != "t" | grid$family == "t", ]
  if (nrow(grid) == 0L) {
    fail("argument", "`copula = \"t\"` is for `family = \"t\"`.")
  }
  .mapply(list, grid[c("family", "copula")], NULL)
}

# A fixed `rho` would mean something else under another copula.
with_own_copulas <- function(family, fit, wanted) {
  outcomes <- outcome_names(fit$sample$equations)
  own <- unique(vapply(outcomes, \(name) errors_of(fit$sample, name)$name, ""))
  if (!all(wanted == own[[1L]] & length(own) == 1L)) {
    fail("argument", "With a fixed `rho`, only `family` can be compared.")
  }
  list(
    family = family, copula = replace(own, own == "t" & family != "t", "normal")
  )
}

check_one_scale <- function(grid, term) {
  is_logged <- vapply(grid, \(own) own$family %in% logged_families(), NA)
  if (any(is_logged) && !all(is_logged) && is.character(term) &&
    !all(term %in% average_effect_names)) {
    fail("argument", c(
      "Some of these families have coefficients in logs, and others in levels.",
      "Give `term` a function for effects on the mean: `marginal_effects`, say."
    ))
  }
}

is_fitted_with <- function(choice, fit) {
  all_errors(
    fit, \(own) own$family == choice$family && own$name %in% choice$copula
  )
}

comparison_table <- function(grid, rows, level) {
  has_failed <- vapply(rows, inherits, NA, "error")
  if (all(has_failed)) stop(rows[[1L]])
  rows[has_failed] <- lapply(rows[has_failed], function(error) {
    list(note = conditionMessage(error))
  })
  grid <- lapply(grid, lapply, toString)
  table <- stack_columns(Map(c, grid, rows)[order(has_failed)])
  is_unfit <- is.na(table$AIC) |
    table$note %in% c("no interior maximum", "did not converge")
  table <- table[order(is_unfit, round(table$AIC, 6L)), ]
  rownames(table) <- NULL
  new_result(table, "selfselect_comparison", level = level)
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
  for (name in c("family", "term")) {
    table[[name]] <- factor(table[[name]], unique(table[[name]]))
  }
  table$copula <- factor(table$copula, rev(unique(table$copula)))
  table$fit <- cut(
    table$gap, c(-Inf, 2, 10, Inf), c("0 to 2", "2 to 10", "Over 10")
  )
  is_single <- nlevels(table$term) == 1L
  paper_plot(table, ggplot2::aes(.data$estimate, .data$copula)) +
    ggplot2::geom_vline(
      xintercept = 0, colour = "grey50", linetype = "dotted"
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
    ggplot2::facet_grid(
      if (is_single) . ~ family else family ~ term,
      scales = if (is_single) "fixed" else "free"
    ) +
    ggplot2::labs(
      x = paste0(
        if (is_single) table$term[[1L]] else "Estimate",
        describe_level(attr(x, "level"))
      ),
      y = "Copula", caption = describe_omitted(x)
    )
}

describe_omitted <- function(table) {
  omitted <- unique(
    as.data.frame(table)[is.na(table$std.error), c("family", "copula")]
  )
  if (nrow(omitted) > 0L) {
    phrase(
      "Not shown, with no estimate: %d of the fits, from the family %s.",
      nrow(omitted), listing(unique(omitted$family), last = "or")
    )
  }
}

describe_level <- function(level) {
  paste(sprintf(", with its %g%% interval", 100 * level), collapse = "")
}
