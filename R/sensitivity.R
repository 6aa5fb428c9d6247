#' Sensitivity to the strength of selection
#'
#' Refits a model with \eqn{\rho} fixed at each of many values. That shows how
#' strong selection would have to be to change a conclusion, and needs no
#' instrument (Altonji, Elder and Taber 2005).
#'
#' Each interval takes its \eqn{\rho} as known. The refits keep the fit's rows,
#' weights, clusters, family and `sigma`. A bootstrap is not repeated, but its
#' clusters are kept.
#'
#' For a copula with a `theta`, \eqn{\rho} is the normal correlation that has
#' the same Kendall's tau. One with a single sign of dependence has only that
#' half of the range.
#'
#' In the plot, a dashed line marks each \eqn{\rho} at which an interval reaches
#' 0, so that the conclusion changes. A solid line marks the estimate of
#' \eqn{\rho}. Shading covers the values that a likelihood-ratio test against
#' the fit rejects, if the fit has model-based errors.
#'
#' @inheritParams compare_errors
#' @param rho Values between -1 and 1; by default, steps of 0.05 out to 0.99. A
#'   switching model gives them to both regimes. To move only one, give a list
#'   of two, with a number for the other, or `NULL` to estimate it.
#' @param term The estimates to follow, as in [compare_errors()]. By default,
#'   the outcome's coefficients and any ATE, ATT and ATU; of which `plot()`
#'   shows the effects, or else up to nine slopes.
#' @return A data frame with a row for each `rho` and `term`. It has `logLik`,
#'   `estimate`, `std.error`, `conf.low` and `conf.high`. `summary()` returns
#'   the values of `rho` at which a conclusion changes, and `plot()` a ggplot.
#' @references
#' Altonji, J. G., Elder, T. E. and Taber, C. R. (2005). Selection on observed
#' and unobserved variables: assessing the effectiveness of Catholic schools.
#' *Journal of Political Economy*, 113, 151-184.
#' @examples
#' fit <- treatReg(city ~ educ + unem + huswage, lwage ~ city + educ, mroz)
#' path <- sensitivity(fit)
#' summary(path)
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' plot(path, c("ATE", "educ"))
#' @export
sensitivity <- function(fit, rho = NULL, term = NULL, level = 0.95) {
  check_refittable(fit)
  check_level(level)
  path <- rho_path(fit, rho)
  read <- term_reader(fit, term %||% refit_terms(fit), level)
  summarise <- function(own) {
    if (own$status == "converged") {
      c(list(logLik = own$log_likelihood), read(own))
    }
  }
  changes <- lapply(path$rho, \(value) list(rho = path$at(value)))
  table <- sensitivity_table(path$rho, refit_each(fit, changes, summarise))
  is_free <- length(level_positions(fit$layout)) == path$count
  new_result(
    table, "selfselect_sensitivity", level = level,
    fitted_rho = if (is_free) path$fitted,
    ratio = if (is_free && allows_lr_test(fit)) {
      list(
        top = max(fit$log_likelihood, table$logLik),
        df = sum(
          fit$layout$owner[
            positions_of(fit$layout, "dependence")
          ] %in% path$fixed
        )
      )
    }
  )
}

# The values of `rho`; each outcome's parameter `at` one of them; the `count` of
# outcomes, and those that are `fixed`; and the `fitted` rho, if only one moves.
rho_path <- function(fit, rho) {
  outcomes <- outcome_names(fit$sample$equations)
  errors <- lapply(outcomes, errors_of, sample = fit$sample)
  parts <- if (is.list(rho)) rho else rep(list(rho), length(outcomes))
  moves <- if (is.list(rho)) lengths(parts) > 1L else rep(TRUE, length(parts))
  if (length(parts) != length(outcomes) || is.list(rho) && sum(moves) != 1L) {
    fail("argument", c(
      "As a list, `rho` needs a part for each outcome, and several values in",
      "just one."
    ))
  }
  values <- check_rhos(parts[moves][[1L]], errors[moves])
  held <- Map(
    function(part, own) {
      if (!is.null(part)) parameter_at(check_rhos(part, list(own)), own)
    },
    parts[!moves], errors[!moves]
  )
  list(
    rho = values, count = length(outcomes),
    fixed = outcomes[moves | lengths(parts) > 0L],
    at = function(value) {
      parts[moves] <- lapply(errors[moves], parameter_at, rho = value)
      replace(parts, !moves, held)
    },
    fitted = if (sum(moves) == 1L) {
      sin(pi / 2 * unname(kendall_taus(fit, outcomes[moves])))
    }
  )
}

check_rhos <- function(rho, errors) {
  values <- rho %||% c(-0.99, -19:19 / 20, 0.99)
  if (!is.numeric(values) || length(values) == 0L ||
      !isTRUE(all(abs(values) < 1))) {
    fail("argument", "`rho` must hold numbers between -1 and 1.")
  }
  for (own in Filter(\(own) isTRUE(copulas[[own$copula]]$rotates), errors)) {
    is_reached <- values * tau_at(2, own) >= 0
    if (!is.null(rho) && !all(is_reached)) {
      fail(
        "argument", "The copula \"%s\" has no %s dependence.", own$name,
        if (tau_at(2, own) > 0) "negative" else "positive"
      )
    }
    values <- values[is_reached]
  }
  sort(unique(as.double(values)))
}

# The copula's parameter that has the Kendall's tau of this normal correlation.
parameter_at <- function(rho, errors) {
  if (errors$copula %in% c("normal", "t") || rho == 0) {
    return(rho)
  }
  copula <- copulas[[errors$copula]]
  gap <- \(log_theta) copula$tau(exp(log_theta)) - abs(normal_tau(rho))
  theta <- exp(uniroot(gap, c(-1, 3), extendInt = "upX", tol = 1e-12)$root)
  if (isTRUE(copula$rotates)) theta else sign(rho) * theta
}

sensitivity_table <- function(rhos, rows) {
  is_error <- vapply(rows, inherits, NA, "error")
  if (all(is_error)) stop(rows[[1L]])
  has_failed <- is_error | lengths(rows) == 0L
  if (all(has_failed)) fail("convergence", "No refit reached a maximum.")
  if (any(has_failed)) {
    caution("convergence", phrase(
      "There is no estimate at rho = %s, which is left out.",
      listing(format(rhos[has_failed], trim = TRUE))
    ))
  }
  stack_columns(
    Map(\(rho, row) c(list(rho = rho), row), rhos, rows)[!has_failed]
  )
}

#' @rdname sensitivity
#' @param object,x The result of `sensitivity()`.
#' @param ... Unused.
#' @export
summary.selfselect_sensitivity <- function(object, ...) {
  check_unused()
  table <- as.data.frame(object)
  paths <- split(table, factor(table$term, unique(table$term)))
  changes <- lapply(unname(paths), function(path) {
    rbind(
      crossings(path, path$conf.low, "positive"),
      crossings(path, -path$conf.high, "negative")
    )
  })
  changes <- do.call(rbind, changes)
  changes <- changes[order(match(changes$term, table$term), changes$rho), ]
  `rownames<-`(changes, NULL)
}

# Where the `margin` by which an estimate has this `sign` passes through 0.
crossings <- function(path, margin, sign) {
  k <- which(diff(margin > 0) != 0)
  share <- margin[k] / (margin[k] - margin[k + 1L])
  conclusion <- \(holds) c("not significant", sign)[holds + 1L]
  data.frame(
    term = path$term[k], rho = path$rho[k] + share * diff(path$rho)[k],
    below = conclusion(margin[k] > 0), above = conclusion(margin[k] <= 0)
  )
}

#' @rdname sensitivity
#' @export
plot.selfselect_sensitivity <- function(x, term = NULL, ...) {
  check_unused()
  rlang::check_installed("ggplot2", "to plot a sensitivity analysis.")
  term <- check_choices(
    term %||% main_terms(unique(x$term)), unique(x$term), "term"
  )
  shown <- function(table) {
    table <- as.data.frame(table)[table$term %in% term, ]
    table$term <- factor(table$term, term)
    table
  }
  changes <- shown(summary(x))
  plot <- band_plot(shown(x), ggplot2::aes(.data$rho))
  rejected <- rejected_layer(x)
  plot$layers <- c(rejected, plot$layers)
  plot + zero_line() +
    ggplot2::geom_vline(xintercept = attr(x, "fitted_rho") %||% numeric()) +
    ggplot2::geom_vline(
      ggplot2::aes(xintercept = .data$rho), changes, linetype = "dashed",
      colour = plot_colours[[2L]]
    ) +
    ggplot2::facet_wrap("term", scales = "free_y") +
    ggplot2::labs(
      x = expression("Fixed" ~ rho),
      y = paste0("Estimate", describe_level(attr(x, "level"))),
      caption = paste(c(
        if (nrow(changes) > 0L) "Dashed: the interval reaches 0.",
        if (!is.null(attr(x, "fitted_rho"))) "Solid: the estimate of rho.",
        if (!is.null(rejected)) "Grey: the data reject this rho."
      ), collapse = " ")
    )
}

main_terms <- function(terms) {
  effects <- intersect(average_effect_names, terms)
  slopes <- terms[!startsWith(terms, "(Intercept)")]
  Find(length, list(effects, utils::head(slopes, 9L), terms))
}

# Shades the values of rho whose likelihood is significantly below the fit's.
rejected_layer <- function(x) {
  path <- x[!duplicated(x$rho), ]
  ratio <- attr(x, "ratio")
  if (is.null(ratio) || nrow(path) < 10L) {
    return(NULL)
  }
  fine <- spline(path$rho, path$logLik, n = 801L)
  runs <- rle(2 * (ratio$top - fine$y) > qchisq(attr(x, "level"), ratio$df))
  ends <- cumsum(runs$lengths)[runs$values]
  if (length(ends) > 0L) {
    starts <- ends - runs$lengths[runs$values] + 1L
    ggplot2::annotate(
      "rect", xmin = fine$x[starts], xmax = fine$x[ends], ymin = -Inf,
      ymax = Inf, alpha = 0.12
    )
  }
}
