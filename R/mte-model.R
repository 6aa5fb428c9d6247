# One description of the MTE for every fit that has one. All estimands are
# computed from it.
#
# The MTE is the `columns` of x times `gain`, plus the `basis` at u times
# `curve`. Those two each have a `value`, and a `jacobian` in the fit's
# parameters. Local IV also has a `corrected` curve, for intervals. The `sample`
# of estimation rows is found only if it is read. A model whose curve differs
# from row to row, or is not normal, has none: see mte-rows.R.

effect_model <- function(fit, retransform = FALSE) {
  check_fit(fit)
  is_mte <- inherits(fit, "selfselect_mte")
  if (!is_mte && !fit$spec$is_switching && !fit$spec$is_treatment) {
    fail(
      "argument", "`fit` must be from mte(), treatReg() or a switching model."
    )
  }
  fit <- in_levels(with_curve_parameters(fit), retransform, "conditional")
  model <- c(
    if (is_mte) mte_parts(fit) else selection_parts(fit),
    if (is_mte) {
      fit[c("scores", "support")]
    } else {
      propensity_of(fit$sample, standard_index(fit, fit_data(fit)))
    },
    list(
      fit = fit, covariance = known_covariance(fit), link = fit$spec$link,
      is_local = fit$spec$is_local_iv
    )
  )
  model <- list2env(model)
  delayedAssign("sample", estimation_sample(model), assign.env = model)
  model
}

estimation_sample <- function(model) {
  sample <- resampled_as(model$fit)
  if (model$is_local) keep_rows(sample, on_support(model)) else sample
}

# The fit with local IV's curve among its coefficients.
with_curve_parameters <- function(fit) {
  curve <- .subset2(fit, "curve")
  if (!is.null(curve) && length(fit$coefficients) == length(fit$layout$name)) {
    fit$coefficients <- c(fit$coefficients, curve$values)
  }
  fit
}

# The sample, with the clusters that its covariance allows for.
resampled_as <- function(fit) {
  sample <- with_robust_errors(fit$sample)
  if (!is.null(fit$bootstrap$groups)) {
    sample[c("vcov", "clusters")] <- list("cluster", fit$bootstrap$groups)
  }
  sample
}

# 0 in the rows of `data` whose gain the fit can estimate, and NA in the others.
gain_mask <- function(model, data) {
  fit <- model$fit
  if (!anyNA(fit$coefficients)) {
    return(0)
  }
  names <- rep_len(outcome_names(fit$sample$equations), 2L)
  masks <- Map(function(name, choice) {
    equation <- data_given(fit, data, choice)$equation(name)
    estimable_mask(fit, name, equation, data$size)
  }, names, 0:1)
  masks[[1L]] + masks[[2L]]
}

# Each row's gain, as far as its regressors explain it; NA where it is unknown.
row_gains <- function(model) {
  data <- fit_data(model$fit)
  sample <- model$fit$sample
  columns <- model$columns(data)
  gains <- values_of(index_of(columns, model$gain$value), data$size)
  mask <- gain_mask(model, data)
  if (is.null(model$curve)) mask <- mask + error_mask(model$fit, data)
  if (anyNA(mask)) gains <- gains + mask
  names <- c(outcome_names(sample$equations), error_names(sample$equations))
  gains[coded_rows(sample, names)] <- NA
  list(columns = columns, values = gains)
}

is_known <- function(gains, sample) {
  !anyNA(gains$values) || !anyNA(gains$values[rows_in(sample)])
}

describe_unknown_gains <- function(gains, sample) {
  unknown <- is.na(gains$values)
  counts <- vapply(0:1, \(regime) sum(unknown[rows_in(sample, regime)]), 1L)
  phrase(c(
    "The gain is unknown for %d untreated and %d treated rows: an outcome's",
    "regressor is missing in them, or has a value that only their state has."
  ), counts[[1L]], counts[[2L]])
}

# The part of each row's effect that its regressors explain: the `columns`, the
# `mean`, and each row's `deviation` from it.
observed_gains <- function(model, rows = row_gains(model)) {
  sample <- model$sample
  if (!is_known(rows, sample)) {
    fail("missing", "%s Drop those rows.", describe_unknown_gains(rows, sample))
  }
  columns <- rows$columns
  gains <- rows$values
  mean <- row_mean(gains, sample)
  list(columns = columns, mean = mean, deviation = gains - mean)
}

# The variance that sampling the rows adds to the sums of some quantities. They
# depend only on regressors and instruments, so they are uncorrelated with the
# errors in the parameters.
sampling_variances <- function(sample, quantities) {
  sample$is_jackknifed <- FALSE
  batches <- split(unname(quantities), (seq_along(quantities) - 1L) %/% 8L)
  unlist(lapply(unname(batches), function(batch) {
    columns <- do.call(as_columns, lapply(batch, values_of, sample$size))
    pmax(diag(run_core(cpp_sum_covariance, sample, columns)$vcov), 0)
  }))
}

variances_of_means <- function(deviations, sample) {
  sampling_variances(sample, deviations) / total_weight(sample)^2
}

# Applies `f` to the curve and to any corrected one.
for_curves <- function(model, f) {
  list(
    plain = f(model$curve), corrected = if (model$is_local) f(model$corrected)
  )
}
