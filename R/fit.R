# What every estimator does with the core's result: check it, name it, and
# wrap it as a fit.

# Calls an entry point of the core, and raises any failure that it reports.
run_core <- function(entry, sample, controls,
                     request = covariance_request(sample)) {
  checked_result(entry(sample, controls, request, machine()), sample, request)
}

checked_result <- function(result, sample, request) {
  if (!is.null(result$failure)) {
    fail_estimate(result$failure, result$equation, sample)
  }
  if (isTRUE(request$is_survey)) {
    return(with_survey_covariance(result, sample))
  }
  if (request$wanted == "cluster") result <- with_clusters(result, request)
  result
}

# Any coefficients beyond the layout's are a curve, which coef() leaves out.
new_fit <- function(result, sample, spec, layout, call, class, fields = NULL) {
  values <- replace(result$coefficients, is.nan(result$coefficients), NA)
  coefficients <- setNames(values[seq_along(layout$name)], layout$name)
  problems <- c(
    fit_problems(result, layout), result$problems, few_clusters(result, sample)
  )
  lost <- setdiff(
    intersect(result$lost, which(!is.na(coefficients))), result$separated
  )
  for (k in seq_along(problems)) caution(names(problems)[[k]], problems[[k]])
  fit <- list(
    coefficients = coefficients,
    covariance = new_covariance(
      result$vcov, layout, result$sandwich,
      held = c(which(is.na(coefficients)), result$unknown),
      unbounded = c(result$separated, result$floored, lost),
      ways = result$ways, takes_largest = sample$is_jackknifed
    ),
    converged = result$status == "converged" && length(result$separated) == 0L,
    status = result$status, iterations = result$iterations,
    log_likelihood = result$log_likelihood,
    notes = c(
      problems, result$notes, design_notes(coefficients, sample, layout),
      describe_lost(lost, layout, sample)
    ),
    cluster_counts = result$cluster_counts, separated = result$separated,
    floored = result$floored, lost = lost,
    degrees = degrees_of(result, sample), cluster_degrees = result$degrees,
    stored_sample = cpp_pool_vectors(kept_sample(sample)),
    spec = spec, layout = layout, format_version = format_version
  )
  if (length(lost) > 0L) fit$covariance$alone <- result$alone
  if (length(values) > length(coefficients)) {
    fit$curve <- list(values = values[seq_along(values) > length(coefficients)])
  }
  fit <- structure(c(call_fields(call, sample), fit, fields), class = class)
  with_profile(fit, result[["traces"]], is_model_based = sample$vcov == "model")
}

# Further arguments for the optimiser. Those that name maxLik's algorithms and
# tolerances change nothing: every fit is Newton's method at full precision.
optimiser_controls <- function(iterlim = control$iterlim %||% 150L, ...,
                               control = NULL, finalHessian = TRUE) {
  if (!isTRUE(finalHessian)) {
    fail("argument", c(
      "`finalHessian` must be TRUE, or \"BHHH\" for a likelihood from",
      "selection() or with one equation."
    ))
  }
  given <- c(...names() %||% character(...length()), rlang::names2(control))
  unknown <- setdiff(given, c(
    "iterlim", "maxMethod", "tol", "reltol", "gradtol", "steptol", "lambdatol",
    "qrtol", "qac", "print.level", "printLevel", "parscale",
    "drop.unused.levels" # sampleSelection's methods pass this to selection().
  ))
  if (length(unknown) > 0L) {
    fail("argument", "Unknown argument: %s.", list_names(unknown))
  }
  list(iterlim = check_count(iterlim, "iterlim"))
}

# The same, where the scores' outer product may stand in for the Hessian.
likelihood_controls <- function(..., finalHessian = TRUE) {
  is_bhhh <- rlang::is_string(finalHessian) && tolower(finalHessian) == "bhhh"
  c(
    optimiser_controls(..., finalHessian = if (is_bhhh) TRUE else finalHessian),
    is_bhhh = is_bhhh
  )
}

with_final_hessian <- function(sample, controls) {
  if (isTRUE(controls$is_bhhh)) {
    if (sample$vcov != "model") {
      fail("argument", c(
        "`finalHessian = \"BHHH\"` excludes robust errors, clusters and",
        "sampling weights."
      ))
    }
    sample$vcov <- "bhhh"
  }
  sample
}

check_start <- function(start, layout) {
  size <- length(layout$name)
  if ("restated" %in% layout$role && length(start) == size - 3L) {
    start <- c(start, 1, 1, 0) # The last three follow from the two before.
  }
  if (!is.numeric(start) || length(start) != size ||
    any(is.infinite(start[layout$link != "inverse_square"]))) {
    fail(
      "argument", "`start` must hold %d numbers, for %s.",
      size, list_names(paste0(layout$prefix, layout$name))
    )
  }
  for (k in scalars_of(layout, c("scale", "shape", "dependence"))) {
    if (!is_in_range(start[[k]], layout$link[[k]], layout$role[[k]])) {
      fail(
        "argument", "In `start`, `%s` must be %s.",
        layout$name[[k]], describe_bounds(layout$link[[k]], layout$role[[k]])
      )
    }
  }
  as.double(start)
}
