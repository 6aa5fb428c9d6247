#' Tests and checks for a fitted model
#'
#' For a selection model:
#'
#' * **No selection (Wald)** tests \eqn{\rho = 0}: on the Mills ratio's
#'   coefficient in two steps, and on \eqn{\mathrm{atanh}\,\rho} for ML. It is
#'   left out where the likelihood is far from quadratic.
#' * **No selection (LR)** tests it by the likelihood ratio, if the fit has
#'   model-based errors. With others, a **rescaled** ratio takes the place of
#'   any missing Wald test; see [selfselect-inference].
#' * Both are marked **one-sided**, and have the p-value for that, if
#'   independence is at the end of the copula's range. They are left out if
#'   `rho` is fixed, or is a formula under such a copula.
#' * **Constant sigma** and **Constant dependence** test the slopes of those
#'   formulas; see [selection-errors].
#' * **Outcome equation (Wald)** tests that all the outcome's slopes are 0.
#' * **Excluded instruments (Wald)** tests the selection terms that use a
#'   variable absent from the outcome equation.
#' * **Mills ratio R-squared** is the share of the Mills ratio that the
#'   outcome's regressors explain. Near 1, little is left to identify
#'   \eqn{\rho}.
#' * **Link** is a score test of the choice equation's form, against skewness
#'   and heavy tails in its error. An omitted square also rejects it.
#' * **Normality** and **Constant variance** are for the outcome's error in any
#'   normal likelihood. See "The errors" below.
#'
#' A model with one equation has the Wald test of its slopes, and a binary
#' choice their likelihood-ratio test too. Wald tests use the fit's own
#' covariance. [mte()], [heckit_panel()] and [willis_rosen()] describe their own
#' tests.
#'
#' With \eqn{G} clusters, a test of more than \eqn{G - 2} restrictions is `NA`,
#' and so is one whose covariance is singular, as for the clusters' own dummies.
#'
#' @section The errors:
#' Maximum likelihood is biased if the errors are not normal, or their variance
#' is not constant. Both tests allow for the estimated coefficients, and for
#' weights, clusters and survey designs. `summary()` says what to fit if one
#' rejects. Either fault can make the other's test reject.
#'
#' **Normality** is about each outcome's skewness and tails. For a continuous
#' outcome in [selection()], it is the likelihood ratio against
#' `family = "skewed"`, rescaled if the errors are robust. Other models use
#' conditional moments (Newey 1985): bounded functions of the residual, less
#' their means under the model.
#'
#' **Constant variance** has such a moment for each of the outcome's slopes or,
#' if there are more than ten, for each equation's fitted index. It needs the
#' normal copula, and is left out if `sigma` is a formula.
#'
#' @references Newey, W. K. (1985). Maximum likelihood specification testing and
#'   conditional moment tests. *Econometrica*, 53, 1047-1070.
#' @param fit A fit.
#' @return A data frame with the columns `test`, `statistic`, `df` and
#'   `p.value`. Statistics are chi-squared unless marked `(z)`; those, and
#'   checks, have no `df` or `p.value`. With clusters or weights, p-values allow
#'   for their degrees of freedom.
#' @examples
#' diagnostics(selection(inlf ~ educ + age + kidslt6, lwage ~ educ, mroz))
#' @export
diagnostics <- function(fit) {
  errors <- error_tests(check_fit(fit))
  rows <- Filter(Negate(is.null), c(
    model_tests(fit), list(Link = link_test(fit)),
    errors[names(errors) %in% c("Normality", "Constant variance")]
  ))
  statistic <- vapply(rows, `[[`, 1, 1L, USE.NAMES = FALSE)
  df <- vapply(rows, `[[`, 1, 2L, USE.NAMES = FALSE)
  statistic[which(df > most_restrictions(fit))] <- NA
  one_sided <- vapply(rows, \(row) c(row, 0)[[3L]], 1, USE.NAMES = FALSE)
  table <- list2DF(list(
    test = paste0(names(rows), ifelse(one_sided > 0, ", one-sided", "")),
    statistic = statistic, df = df,
    p.value = as.double(Map(chi_bar_tail, statistic, df, one_sided, list(fit)))
  ))
  structure(
    table, reference = describe_reference(fit),
    advice = error_advice(fit, table, errors$suspect)
  )
}

# Of `df` parameters, `one_sided` lie at an end of their range under the null,
# and each of those stays there in half of all samples (Self and Liang 1987).
chi_bar_tail <- function(statistic, df, one_sided, fit) {
  free <- 0:one_sided
  counts <- df - one_sided + free
  tails <- (counts > 0) * joint_p(statistic, pmax(counts, 1), fit)
  if (isTRUE(statistic == 0)) 1 else sum(dbinom(free, one_sided, 0.5) * tails)
}

# A named list with c(statistic, df) for each test, or NULL if it does not
# apply. A third number is chi_bar_tail()'s `one_sided`.
model_tests <- function(fit) {
  UseMethod("model_tests")
}

slope_positions <- function(fit, names) {
  unlist(lapply(names, function(name) {
    fit$layout$positions[[name]][fit$sample$equations[[name]]$assign > 0L]
  }))
}

# A likelihood ratio is chi-squared only if the likelihood is the right one.
allows_lr_test <- function(fit) {
  has_likelihood(fit) && fit$sample$vcov %in% c("model", "bhhh") &&
    fit$status == "converged" && is.null(fit$bootstrap)
}

#' @export
model_tests.selfselect_choice <- function(fit) {
  slopes <- slope_positions(fit, "selection")
  list(
    "Slopes (Wald)" = wald_test(fit, slopes),
    "Slopes (LR)" = if (allows_lr_test(fit) && length(slopes) > 0L) {
      unlist(slopes_test(fit))
    }
  )
}

#' @export
model_tests.selfselect_limited <- function(fit) {
  list("Slopes (Wald)" = wald_test(fit, slope_positions(fit, "outcome")))
}

#' @export
model_tests.selfselect_selection <- function(fit) {
  outcomes <- outcome_names(fit$sample$equations)
  mills <- lapply(fit$steps, function(step) c(step$control_r_squared, NA))
  regimes <- if (length(outcomes) > 1L) paste0(" ", seq_along(outcomes))
  control <- if (fit$spec$has_tobit_choice) "Residual" else "Mills ratio"
  names(mills) <- paste0(control, " R-squared", regimes)[seq_along(mills)]
  c(list(
    "No selection (Wald)" = if (is.null(fit$profile)) no_selection_test(fit),
    "No selection (LR)" = if (allows_lr_test(fit)) independence_test(fit),
    "No selection (LR, rescaled)" = rescaled_independence_test(fit),
    "Constant sigma (Wald)" = error_slopes_test(fit, "sigma"),
    "Constant dependence (Wald)" = error_slopes_test(fit, "rho"),
    "Outcome equation (Wald)" = wald_test(fit, slope_positions(fit, outcomes)),
    "Excluded instruments (Wald)" = wald_test(fit, instrument_positions(fit))
  ), mills)
}

error_slopes_test <- function(fit, stem) {
  wald_test(fit, slope_positions(fit, keys_of(fit$layout$positions, stem)))
}

# The coefficients that are 0, or on their floor, if the choice says nothing of
# the outcomes' errors. NULL if no test of that is chi-squared: a dependence is
# fixed elsewhere, or has slopes that mean nothing on its floor.
dependence_positions <- function(fit) {
  layout <- fit$layout
  all <- positions_of(layout, c("dependence", "effect_dependence"))
  all <- all[!is.na(fit$coefficients[all])]
  is_fixed <- layout$standing[all] == "fixed"
  is_off <- is_fixed & fit$coefficients[all] != independence(layout$link[all])
  if (!any(is_off, has_floor(layout$link[all]) & !is.na(layout$column[all]))) {
    all[!is_fixed]
  }
}

independence_test <- function(fit) {
  positions <- dependence_positions(fit)
  if (length(positions) > 0L) {
    gain <- fit$log_likelihood - fit$independent_log_likelihood
    is_null <- all(positions %in% fit$floored)
    c(
      if (is_null) 0 else max(2 * gain, 0), length(positions),
      sum(has_floor(fit$layout$link[positions]))
    )
  }
}

# For robust errors and a likelihood that is far from quadratic.
rescaled_independence_test <- function(fit) {
  if (is.null(fit$profile) || allows_lr_test(fit)) {
    return(NULL)
  }
  test <- independence_test(fit)
  own <- setdiff(dependence_positions(fit), fit$floored)
  if (length(own) > 0L) {
    gradient <- linear_part(fit, own)$jacobian
    ratios <- row_variances(gradient, known_covariance(fit)) /
      row_variances(gradient, fit$profile$covariance)
    test[[1L]] <- test[[1L]] / mean(ratios)
  }
  test
}

no_selection_test <- function(fit) {
  layout <- fit$layout
  if (!fit$spec$is_ml) {
    return(wald_test(fit, positions_of(layout, "control")))
  }
  positions <- dependence_positions(fit)
  if (length(positions) == 0L) {
    return(NULL)
  }
  if (!is.null(fit$profile)) {
    return(wald_test(fit, positions))
  }
  own <- setdiff(positions, fit$floored)
  gap <- linked_gaps(fit, own, independence(layout$link[own]))
  c(
    if (length(own) > 0L) wald_statistic(gap, covariance_at(fit, own)) else 0,
    length(positions), sum(has_floor(layout$link[positions]))
  )
}

# The score test of more `columns` in the choice equation or, for NULL, of two
# that bend its link (Pregibon 1980).
added_columns_test <- function(fit, columns = NULL) {
  sample <- if (is.null(fit$bootstrap$groups)) {
    sample_of(fit)
  } else {
    resampled_as(fit)
  }
  if (sample$vcov == "bhhh") {
    sample$vcov <- "model"
  }
  index <- values_of(
    index_quantity(fit, "selection", fit_data(fit)), sample$size
  )
  result <- run_core(
    cpp_add_columns, sample, list(index = index, columns = columns)
  )
  known <- which(!is.na(result$coefficients))
  if (length(known) == 0L || result$status != "converged") {
    return(NULL)
  }
  covariance <- sandwich_for_tests(result)
  statistic <- joint_statistic(
    result$coefficients[known], diag(length(known)), part_of(covariance, known)
  )
  c(statistic, length(known))
}

link_test <- function(fit) {
  has_index <- length(fit$layout$positions$selection) > 1L &&
    !fit$spec$has_tobit_choice && !"effect_scale" %in% fit$layout$role &&
    length(choice_degrees(fit)) == 0L
  if (has_index && fit$status == "converged") added_columns_test(fit)
}

# The selection columns that use a variable which no outcome equation has.
instrument_columns <- function(equations) {
  own <- equations[c(outcome_names(equations), error_names(equations))]
  included <- unlist(lapply(own, function(eq) {
    regressor_inputs((eq$instruments %||% eq)$terms)
  }))
  choice <- equations$selection
  is_excluded <- !vapply(
    term_inputs(choice$terms), \(x) all(x %in% included), NA
  )
  which(choice$assign %in% which(is_excluded))
}

instrument_positions <- function(fit) {
  positions <- fit$layout$positions$selection
  positions <- positions[instrument_columns(fit$sample$equations)]
  positions[!is.na(fit$coefficients[positions])]
}
