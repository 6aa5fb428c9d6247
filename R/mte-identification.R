# Whether the instruments can trace an MTE. The regressors move the score too,
# but that tells of the curve only if the outcome is exactly linear in them.

# Local IV needs the instruments to take this many values.
fewest_local_values <- 10L

# The instruments as they enter the choice, such as `I(z > 0)`. A stored square
# or product adds nothing to its sources.
entering_instruments <- function(sample) {
  choice <- sample$equations$selection
  excluded <- excluded_variables(sample)
  tied <- if (length(excluded) > 1L) names(find_ties(sample))
  unlist(lapply(names(choice$regressors), function(label) {
    inputs <- all.vars(variable_call(choice$terms, label))
    inputs <- intersect(inputs, names(sample$columns))
    own <- setdiff(intersect(inputs, excluded), tied)
    if (length(own) > 0L && setequal(own, inputs)) {
      choice$regressors[label]
    } else {
      sample$columns[own]
    }
  }), FALSE)
}

# How many values the instruments take together, counted up to `most`.
count_instrument_values <- function(sample, most) {
  columns <- if (most > 0L) entering_instruments(sample)
  count <- \(rows) max(value_numbers(lapply(columns, take_rows, rows)))
  early <- which(!is.na(sample$regime[seq_len(min(sample$size, 50L))]))
  if (length(columns) == 0L || length(early) > 0L && count(early) >= most) {
    return(most)
  }
  min(count(rows_in(sample)), most)
}

# m values identify m - 1 local effects, and so a curve with as many parameters.
check_instrument_values <- function(sample, controls) {
  needed <- switch(controls$method,
    liv = fewest_local_values, normal = 0L,
    controls$degree + controls$knot_count + 2L
  )
  count <- count_instrument_values(sample, needed)
  if (count >= needed) {
    return()
  }
  effects <- ngettext(count - 1L, "effect", "effects")
  other <- if (count > 2L) {
    phrase("; or a polynomial of `degree` %d", count - 2L)
  }
  message <- phrase(c(
    "At fixed regressors the instruments take only %d values, so this curve",
    "would rest on the outcome being exactly linear. They identify %d local",
    "average %s, which iv_estimates() gives for a fit by",
    "`method = \"normal\"`%s."
  ), count, count - 1L, effects, other %||% "")
  if (controls$method == "liv") fail("support", "%s", message)
  caution("functional_form", message)
}

with_identification_checks <- function(fit) {
  if (fit$status != "converged") {
    return(fit)
  }
  problems <- c(
    missing_regressors(fit), idle_instruments(fit), curved_outcome(fit)
  )
  for (kind in names(problems)) caution(kind, problems[[kind]])
  fit$notes <- c(fit$notes, problems)
  fit
}

# The outcome's columns that use a variable which the choice lacks.
missing_columns <- function(equations) {
  outcome <- equations$outcome
  known <- regressor_inputs(equations$selection$terms)
  is_missing <- !vapply(term_inputs(outcome$terms), \(x) all(x %in% known), NA)
  take_columns(outcome, outcome$assign %in% which(is_missing))
}

missing_regressors_test <- function(fit) {
  columns <- missing_columns(fit$sample$equations)
  if (length(columns$names) > 0L && fit$status == "converged") {
    added_columns_test(fit, columns)
  }
}

missing_regressors <- function(fit) {
  test <- missing_regressors_test(fit)
  if (!is.null(test) && isTRUE(joint_p(test[[1L]], test[[2L]], fit) < 0.001)) {
    c(missing_regressor = phrase(c(
      "The choice depends on %s, which its equation lacks, so the scores are",
      "wrong. Add what is fixed before the choice, and drop the rest from",
      "`outcome`."
    ), list_names(missing_columns(fit$sample$equations)$names, last = "or")))
  }
}

idle_instruments <- function(fit) {
  test <- wald_test(fit, instrument_positions(fit))
  p <- if (!is.null(test)) joint_p(test[[1L]], test[[2L]], fit)
  if (isTRUE(p > 0.1)) {
    c(weak_instruments = phrase(c(
      "The instruments do not predict the choice (p = %.2f), so the effects",
      "rest on the model's functional form."
    ), p))
  }
}

# The instruments' share of what the choice's equation explains.
instrument_share <- function(fit) {
  statistic <- function(positions) {
    positions <- positions[has_errors(fit)[positions]]
    if (length(positions) == 0L) {
      return(NA_real_)
    }
    wald_statistic(fit$coefficients[positions], covariance_at(fit, positions))
  }
  statistic(instrument_positions(fit)) / statistic(
    slope_positions(fit, "selection")
  )
}

# Where the regressors give the scores most of their variety, the curve takes up
# any bend of the outcome in them. This looks for one, along their own index.
curved_outcome <- function(fit) {
  share <- if (fit$spec$method != "normal") instrument_share(fit)
  if (!isTRUE(share < 0.5) || !isTRUE(curvature_p(fit) < 0.01)) {
    return(NULL)
  }
  message <- phrase(c(
    "The instruments give only %.0f%% of the score's variation, and `%s` is",
    "not linear in the regressors that give the rest, so the curve would",
    "trace that bend. Add squares or interactions to `outcome`, or see",
    "iv_estimates() of a fit by `method = \"normal\"`."
  ), 100 * share, fit$sample$equations$outcome$label)
  if (fit$spec$is_local_iv && share < 0.25) {
    fail("not_identified", "%s", message)
  }
  c(functional_form = message)
}

curvature_p <- function(fit) {
  sample <- fit$sample
  controls <- control_columns(fit)
  index <- values_of(
    index_quantity(fit, "selection", fit_data(fit)), sample$size
  )
  own <- fitted_by(linear_fit(fit, index, controls), controls, sample)
  score <- fit$scores - 0.5
  regression <- linear_fit(fit, outcome_less_offset(sample), controls, list(
    block(controls, score),
    block(as_columns(score^2, score^3, score^4, score^5)),
    block(as_columns(own^2, own^3))
  ))
  tested <- intersect(
    length(regression$coefficients) - 1:0,
    which(!is.na(regression$coefficients))
  )
  if (length(tested) > 0L) {
    statistic <- joint_statistic(
      regression$coefficients[tested], diag(length(tested)),
      part_of(regression$covariance, tested)
    )
    joint_p(statistic, length(tested), fit)
  }
}
