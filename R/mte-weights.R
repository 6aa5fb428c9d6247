#' The weights that each estimand puts on the MTE
#'
#' Every treatment effect, and every linear IV estimate, is a weighted mean of
#' the marginal treatment effect. The weights show whose effect it is.
#'
#' The range of \eqn{u} is cut into 500 equal cells. The weights integrate to
#' one, and `weight * mte` integrates to the estimand. The column `mte` is the
#' MTE at the mean regressors of the people who are weighted at that margin,
#' which differs from [mte_curve()] if effects vary with the regressors.
#'
#' IV weights can be negative, when the instrument does not rise with the
#' propensity score. The estimate may then lie outside the range of the MTE, and
#' the function warns if they hold more than 1% of the total.
#'
#' OLS is not a mean of treatment effects. Its weight is the sum of `OLS_ATT`,
#' which integrates to one and gives an effect on the treated, and of
#' `OLS_selection_bias`: the bias at each margin, divided by the MTE there. The
#' bias depends on \eqn{E(U_0 | u)}, which is estimated by the fit's own method
#' from the outcomes of the untreated alone. Like [iv_estimates()], IV and OLS
#' use all rows, and their weights run from 0 to 1. Both integrate to what the
#' fitted model implies. That matches [iv_estimates()] up to sampling error if
#' the model holds, so a wide gap is a sign that it does not.
#'
#' @inheritParams treatment_effects
#' @param estimand Any of the names in [treatment_effects()], `"PRTE"`, `"IV"`
#'   and `"OLS"`, or a name such as `"IV_all"` from [iv_estimates()]. The
#'   default is `"IV"` if `instrument` is given, `"PRTE"` if `newdata` is, and
#'   otherwise ATE, ATT and ATU. IV and OLS need a fit from [mte()].
#' @param instrument For `"IV"`, as in [iv_estimates()]. The default is `"P"`.
#' @param newdata For `"PRTE"`, as in [prte()].
#' @return A data frame with the columns `estimand`, `u` (the middle of each
#'   cell), `weight`, `mte` and `negative`.
#' @references
#' Heckman, J. J., Urzua, S. and Vytlacil, E. (2006). Understanding instrumental
#' variables in models with essential heterogeneity. *Review of Economics and
#' Statistics*, 88, 389-432.
#' @examples
#' fit <- mte(
#'   attended ~ ability + nearby + tuition + local_wage, lwage ~ ability,
#'   college
#' )
#' att <- mte_weights(fit, "ATT")
#' weighted.mean(att$mte, att$weight)
#' head(mte_weights(fit, instrument = "tuition"))
#' @export
mte_weights <- function(fit, estimand = NULL, instrument = NULL, newdata = NULL,
                        support = NULL) {
  check_fit(fit)
  fit$bootstrap <- NULL # Weights have no errors to resample.
  model <- effect_model(fit)
  range <- effect_range(model, support)
  wanted <- weighted_estimands(fit, estimand, instrument, newdata)
  gains <- margin_gains(model)
  tables <- lapply(wanted, function(name) {
    switch(sub("_.*", "", name),
      AMTE = amte_weights(model, gains, name),
      IV = iv_weights(model, gains, name),
      OLS = ols_weights(model, gains),
      average_weights(model, gains, name, range, newdata)
    )
  })
  table <- do.call(rbind, tables)
  table$negative <- table$weight < -1e-8
  table
}

weighted_estimands <- function(fit, estimand, instrument, newdata) {
  averages <- c("ATE", "ATT", "ATU")
  estimand <- estimand %||%
    c(if (!is.null(instrument)) "IV", if (!is.null(newdata)) "PRTE") %||%
      averages
  known <- c(estimands, "PRTE", "IV", "OLS")
  if (!is.character(estimand) || length(estimand) == 0L) {
    check_choice(estimand, known)
  }
  for (name in estimand[!grepl("^IV_", estimand)]) {
    check_choice(name, known, "estimand")
  }
  if (any(grepl("^(IV|OLS)", estimand))) {
    check_fit(fit, "selfselect_mte", "mte()")
  }
  unlist(lapply(estimand, function(name) {
    if (name == "IV") {
      paste0("IV_", instrument_labels(fit, instrument %||% "P"))
    } else {
      name
    }
  }))
}

weight_cells <- 500L

# How the MTE differs between rows: some `deviations`, and a function `mte` of
# their means in each cell of a range. If the curve's shape differs too, they
# are the MTEs at some nodes, and a spline in qnorm(u) joins those.
margin_gains <- function(model) {
  gains <- observed_gains(model)
  if (!is.null(model$curve)) {
    return(list(
      deviations = as_columns(gains$deviation),
      mte = \(means, range) gains$mean + c(means) + cell_heights(model, range)
    ))
  }
  nodes <- seq(-3.3, 3.3, 0.3)
  mtes <- row_mtes(model$fit, fit_data(model$fit), pnorm(nodes))
  mtes <- lapply(mtes, values_of, model$sample$size)
  centres <- vapply(mtes, row_mean, 1, model$sample)
  list(
    deviations = do.call(as_columns, Map(`-`, mtes, centres)),
    mte = function(means, range) {
      places <- qnorm(cell_middles(range))
      shares <- apply(diag(length(nodes)), 2L, \(y) splinefun(nodes, y)(places))
      rowSums(shares * sweep(means, 2L, centres, "+"))
    }
  )
}

cell_middles <- function(range) {
  range[[1L]] + diff(range) * (seq_len(weight_cells) - 0.5) / weight_cells
}

# The sums of `factor`, and of `factor` times each deviation, at the edges of
# the cells in `range`: a column for each.
edge_sums <- function(sample, scores, range, gains, factor = NULL) {
  bins <- bin_rows(
    sample, scores, new_axis(range, weight_cells + 1L),
    all = block(join_columns(as_columns(NULL), gains$deviations), factor)
  )
  t(bins$all)
}

# Linear binning makes these the exact means, over each cell, of the sums over
# the rows with P >= u.
sums_above <- function(edges) {
  apply(edges[-1L, ], 2L, function(x) rev(cumsum(rev(x))))
}

# The mean of k over each cell.
cell_heights <- function(model, range) {
  edges <- axis_nodes(new_axis(range, weight_cells + 1L))
  diff(c(model$basis(edges)$area %*% model$curve$value)) / diff(edges)
}

weight_table <- function(gains, name, range, sums) {
  means <- sums[, -1L, drop = FALSE] / sums[, 1L]
  means[abs(sums[, 1L]) < 1e-9 * max(abs(sums[, 1L])), ] <- 0
  data.frame(
    estimand = name, u = cell_middles(range),
    weight = sums[, 1L] / (mean(sums[, 1L]) * diff(range)),
    mte = gains$mte(means, range)
  )
}

average_weights <- function(model, gains, name, range, newdata) {
  edges <- edge_sums(model$sample, model$scores, range, gains)
  treated <- sums_above(edges)
  all <- matrix(colSums(edges), weight_cells, ncol(edges), byrow = TRUE)
  sums <- switch(name, ATE = all, ATT = treated, ATU = all - treated, PRTE = {
    index <- choice_index(model, policy_data(model, newdata))
    scores <- values_of(probability(index, model$link), length(index))
    moved <- sums_above(edge_sums(model$sample, scores, range, gains)) - treated
    check_moved(mean(moved[, 1L]) / all[[1L]], range)
    moved
  })
  weight_table(gains, name, range, sums)
}

amte_weights <- function(model, gains, name) {
  range <- score_range(model)
  fit <- model$fit
  data <- fit_data(fit)
  factor <- marginal_weights(choice_index(model, data), model$link)[[name]]
  if (name == "AMTE_index" && length(choice_degrees(fit)) > 0L) {
    factor <- values_of(choice_density(score_index(fit, data), fit), data$size)
  }
  edges <- edge_sums(model$sample, model$scores, range, gains, factor)
  ends <- c(1L, weight_cells + 1L)
  # An end serves one cell, where the other edges serve two.
  edges[ends, ] <- 2 * edges[ends, ]
  weight_table(gains, name, range, edges[-1L, ] + edges[-nrow(edges), ])
}

# What the outcome's regressors predict of the treatment, linearly.
linear_score <- function(fit) {
  controls <- control_columns(fit)
  fitted_by(linear_fit(fit, fit$sample$regime, controls), controls, fit$sample)
}

iv_weights <- function(model, gains, name) {
  fit <- model$fit
  instrument <- first_stage(fit, substring(name, 4L))$fitted - linear_score(fit)
  sums <- sums_above(edge_sums(fit$sample, fit$scores, 0:1, gains, instrument))
  table <- weight_table(gains, name, 0:1, sums)
  negative <- -mean(pmin(table$weight, 0))
  if (negative > 0.01) {
    caution("negative_weights", phrase(
      "The negative weights of %s sum to %.2f, so it is not a mean of effects.",
      name, -negative
    ))
  }
  table
}

# With L the linear score, OLS is E[(D - L) y] / E[(D - L) D], and the numerator
# is E[(1 - L) D (Y1 - Y0)] + Cov(D, U0).
ols_weights <- function(model, gains) {
  fit <- model$fit
  edges <- function(factor) {
    edge_sums(fit$sample, fit$scores, 0:1, gains, factor)
  }
  sums <- sums_above(edges(1 - linear_score(fit)))
  effect <- bias <- whole <- weight_table(gains, "OLS_ATT", 0:1, sums)
  treated <- sums_above(edges(NULL))[, 1L]
  # The untreated outcome's own curve is -E[U0 | u], up to a constant.
  untreated <- -cell_heights(effect_model(state_fit(fit, unselected)), 0:1)
  bias$weight <- (untreated - mean(untreated)) * (treated - mean(treated)) /
    mean(sums[, 1L]) / effect$mte
  whole$weight <- effect$weight + bias$weight
  bias$estimand <- "OLS_selection_bias"
  whole$estimand <- "OLS"
  rbind(whole, effect, bias)
}

# The fit's model for the outcome in one state, less its overall mean, and 0 in
# the other. By default it has no standard errors.
state_fit <- function(fit, regime, request = list(wanted = "model")) {
  sample <- resampled_as(fit)
  outcome <- sample$equations$outcome
  outcome$response <- (sample$regime == regime) *
    (outcome_less_offset(sample) - outcome_centre(sample))
  outcome["offset"] <- list(NULL)
  sample$equations$outcome <- outcome
  controls <- warm_controls(fit)
  controls$is_ml <- FALSE
  controls$varying <- seq_len(sum(outcome$assign > 0L))
  suppressWarnings(
    fit_mte(sample, controls, NULL, request),
    "selfselect_warning"
  )
}

outcome_centre <- function(sample) {
  row_mean(outcome_less_offset(sample), sample)
}
