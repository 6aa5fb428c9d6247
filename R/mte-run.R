# Runs mte()'s estimators in the core, and arranges their results.

# The outcome's columns that enter the gain from treatment.
gain_columns <- function(outcome, controls) {
  intercepts <- as.integer(controls$method != "liv")
  outcome["offset"] <- list(NULL)
  keep_columns(outcome, c(seq_len(intercepts), controls$varying + intercepts))
}

mte_layout <- function(sample, controls) {
  new_layout(
    parameter_table(cpp_fit_mte, sample, c(controls, sampling_weights = FALSE)),
    sample$equations,
    c(
      "selection", "score"[isTRUE(any(unlist(controls$score[1:2])))], "outcome",
      "gain"
    )
  )
}

fit_mte <- function(sample, controls, call, request = NULL) {
  spec <- new_spec(sample, controls$method, is_ml = controls$is_ml)
  if (!spec$is_ml) sample <- with_robust_errors(sample)
  result <- run_mte(
    sample, controls, request %||% covariance_request(sample, traces = NA)
  )
  if (!is.null(controls$score)) {
    controls$score[c("bends", "leaves_out", "projection")] <- list(
      result$bends, !is.null(result$left_out), result$projection
    )
    sample$extras$left_out <- result$left_out
  }
  layout <- mte_layout(sample, controls)
  if (all(is.na(result$coefficients[instrument_columns(sample$equations)]))) {
    fail("not_identified", "The instruments are collinear with the regressors.")
  }
  if (spec$is_ml) {
    result <- annotate_modes(result, layout, controls$search)
    slopes <- result$coefficients[layout$positions$selection]
    index <- index_of(sample$equations$selection, slopes)
    fields <- c(propensity_of(sample, index), result["modes"])
  } else {
    fields <- result[c("scores", "support")]
    chosen <- c("bw", "bw_residual", "nodes", "knots")
    controls[chosen] <- result[chosen]
  }
  fields$trimmed <- 0
  if (spec$is_local_iv) {
    fields[c("bw", "bw_residual")] <- result[c("bw", "bw_residual")]
    fields$trimmed <- count_rows(sample, !on_support(fields))
  }
  result$notes <- c(
    result$notes, describe_support(fields, spec), describe_score(controls$score)
  )
  new_fit(
    result, sample, spec, layout, call,
    c("selfselect_mte", "selfselect_fit", "list"),
    c(fields, list(controls = controls))
  )
}

run_mte <- function(sample, controls, request) {
  controls$score$companions <- sample$extras$companions
  run_smoother(cpp_fit_mte, sample, controls, "the propensity score", request)
}

#' @export
rerun.selfselect_mte <- function(fit, request) {
  controls <- warm_controls(fit)
  if (fit$spec$is_ml) {
    controls[c("start", "search")] <- list(coef(fit), request$search)
  }
  result <- run_mte(fit$sample, controls, request)
  if (request$wanted == "bootstrap" || !is.null(request$means)) {
    result
  } else {
    without_curve(result, fit$layout)
  }
}

without_curve <- function(result, layout) {
  own <- seq_along(layout$name)
  result$vcov <- result$vcov[own, own, drop = FALSE]
  if (!is.null(result$sandwich)) {
    result$sandwich <- part_of(result$sandwich, own)
  }
  result
}
