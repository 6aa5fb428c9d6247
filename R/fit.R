# What every estimator does with the core's result: check it, name it, and
# wrap it as a fit.

# Calls an entry point of the core, and raises any failure that it reports.
run_core <- function(entry, sample, controls,
                     request = covariance_request(sample)) {
  result <- entry(sample, controls, request, machine())
  if (!is.null(result$failure)) {
    fail_estimate(result$failure, result$equation, sample)
  }
  if (request$wanted == "cluster") result <- with_clusters(result, request)
  result
}

# `layout` has, for each coefficient, its `name`, `component` and `prefix`;
# `positions`, each equation's coefficients; and `parts`, for `part =`.
new_fit <- function(result, sample, layout, call, class, fields = NULL) {
  coefficients <- result$coefficients
  coefficients[is.nan(coefficients)] <- NA
  names(coefficients) <- layout$name
  vcov <- result$vcov
  unknown <- c(which(is.na(coefficients)), result$separated, result$unknown)
  if (length(unknown) > 0L) vcov[unknown, ] <- vcov[, unknown] <- NA
  if (anyNA(vcov)) vcov[is.nan(vcov)] <- NA
  dimnames(vcov) <- list(layout$name, layout$name)
  problems <- c(fit_problems(result, layout), result$problems)
  for (k in seq_along(problems)) caution(names(problems)[[k]], problems[[k]])
  fit <- list(
    coefficients = coefficients, vcov = vcov,
    converged = result$status == "converged" && length(result$separated) == 0L,
    status = result$status, iterations = result$iterations,
    log_likelihood = result$log_likelihood,
    notes = c(
      problems, result$notes, design_notes(coefficients, sample, layout)
    ),
    cluster_counts = result$cluster_counts, separated = result$separated,
    stored_sample = cpp_pool_vectors(kept_sample(sample)),
    layout = layout, format_version = format_version
  )
  is_separated <- length(result$separated) > 0L
  if (is_separated || is_fragile(fields$curve$vcov %||% vcov, layout)) {
    fit$sandwich <- result$sandwich
  }
  structure(c(call_fields(call, sample), fit, fields), class = class)
}

# The layout of a run of coefficients.
layout_of <- function(name, component, prefix = "") {
  size <- length(name)
  list(
    name = name, component = rep(component, size), prefix = rep(prefix, size)
  )
}

join_layouts <- function(...) {
  .mapply(c, list(...), NULL) |> setNames(names(..1))
}

# Adds the positions of each equation's coefficients, and of the error terms.
index_layout <- function(layout, equations) {
  positions <- function(name) which(layout$component == name)
  layout$positions <- layout$parts <- sapply(
    equations, positions, simplify = FALSE
  )
  layout$errors <- setNames(positions("error"), layout$name[positions("error")])
  layout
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
  if ("sigmaSq" %in% names(layout$errors) && length(start) == size - 3L) {
    start <- c(start, 1, 1, 0) # The last three follow from the two before.
  }
  if (!is.numeric(start) || length(start) != size || any(is.infinite(start))) {
    fail(
      "argument", "`start` must hold %d numbers, for %s.",
      size, list_names(paste0(layout$prefix, layout$name))
    )
  }
  is_error <- layout$component == "error"
  sigmas <- start[is_error & grepl("^sigma\\d?$", layout$name)]
  rhos <- start[is_error & grepl("^rho\\d?$", layout$name)]
  if (!isTRUE(all(sigmas > 0, abs(rhos) < 1))) {
    fail("argument", "`start` must have sigma > 0 and -1 < rho < 1.")
  }
  as.double(start)
}
