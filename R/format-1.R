# Fits that 1.0.0 and earlier saved, brought to the present format whenever a
# field is read.

last_migration <- new.env()

migrated <- function(fit) {
  if (.subset2(fit, "format_version") > format_version) {
    fail("format", "This fit was saved by a newer version of selfselect.")
  }
  if (!identical(fit, last_migration$old)) {
    new <- from_format_1(fit)
    list2env(list(old = fit, new = new), last_migration)
  }
  last_migration$new
}

from_format_1 <- function(fit) {
  old <- unclass(fit)
  sample <- sample_from_format_1(restored_sample(fit))
  new <- old[setdiff(names(old), c("vcov", "sandwich", "method", "tobitType"))]
  new$stored_sample <- cpp_pool_vectors(sample)
  new$spec <- new_spec(
    sample, old[["method"]], old[["tobitType"]], !is.na(old$log_likelihood)
  )
  new$layout <- layout_from_format_1(old, class(fit)[[1L]], sample, new$spec)
  new$covariance <- covariance_from_format_1(old, new$layout)
  new$degrees <- new$cluster_degrees <- if (!is.null(old[["cluster_counts"]])) {
    min(old$cluster_counts) - 1
  }
  new[["curve"]] <- old[["curve"]]["values"]
  if (!is.null(old[["modes"]])) {
    new$modes[c("gauge", "label", "is_exhaustive")] <- list(
      atanh(old$modes$rho), "rho",
      !inherits(fit, "selfselect_panel") && is.null(old$call$start)
    )
  }
  new[c("format_version", "is_migrated")] <- list(format_version, TRUE)
  structure(new, class = class(fit))
}

# The coefficients are in the same order as they were.
layout_from_format_1 <- function(old, class, sample, spec) {
  switch(class,
    selfselect_selection = selection_layout(sample, spec),
    selfselect_mte = mte_layout(sample, old$controls),
    selfselect_panel = panel_layout(sample, spec, old[["person_effects"]]),
    selfselect_schooling = schooling_layout(sample),
    selfselect_choice = ,
    selfselect_limited = margin_layout(sample),
    robinson_layout(sample)
  )
}

# A curve had a covariance of its own, which a bootstrap left as it was.
covariance_from_format_1 <- function(old, layout) {
  matrix <- old[["curve"]]$vcov %||% old$vcov
  if (!is.null(old[["bootstrap"]])) matrix <- cov(old$bootstrap$replicates)
  parts <- old[["sandwich"]]
  if (length(old$separated) > 0L && !is.null(parts)) {
    matrix <- parts$bread %*% tcrossprod(parts$meat, parts$bread)
  }
  held <- setdiff(which(is.na(diag(old$vcov))), old$separated)
  if (all(is.na(old$vcov))) matrix[] <- NA
  new_covariance(matrix, layout, parts, held, old$separated)
}

sample_from_format_1 <- function(sample) {
  # Terms were frozen when predicting, on columns kept from before any subset.
  whole <- list(
    columns = sample$whole_columns %||% sample$columns,
    constants = sample$constants, size = sample$data_size
  )
  for (path in equation_paths(sample)) {
    sample[[path]]$terms <- freeze_terms(sample[[path]]$terms, whole)
    # 2 stood for both regimes.
    if (sample[[path]]$regime == 2L) sample[[path]]$regime <- all_regimes
  }
  sample$limits <- lapply(sample$limits, function(quosure) {
    terms <- terms.formula(one_term(quosure))
    `attr<-`(terms, "predvars", attr(terms, "variables"))
  })
  sample$clusters[] <- lapply(sample$clusters, as.integer)
  # All the data were kept, so they can stand in for the user's.
  sample$saved_data <- sample[["data"]]
  sample[c("data", "whole_columns")] <- NULL
  sample
}

# The estimator that made a fit, whatever name its call has.
estimator_of_format_1 <- function(fit) {
  exported <- getNamespaceExports("selfselect")
  head <- fit$call[[1L]]
  if (is.function(head)) {
    is_it <- \(name) identical(formals(get(name)), formals(head))
    name <- Find(is_it, setdiff(exported, "heckitTfit"))
  } else {
    name <- called_name(fit$call)
  }
  if (!isTRUE(name %in% exported)) {
    fail("format", c(
      "This fit was saved by selfselect 1.0.0 through another function, so its",
      "call cannot be repeated. Fit again."
    ))
  }
  as.name(name)
}
