# sampleSelection's fields, built when they are read so that no fit pays for
# them. A stored field of the same name comes first.

#' @export
`$.selfselect_fit` <- function(x, name) {
  if (.subset2(x, "format_version") != format_version) x <- migrated(x)
  switch(name,
    sample = return(restored_sample(x)),
    call = ,
    param = if (calling_package(parent.frame()) == "stargazer") {
      return(
        if (name == "call") call_for_stargazer(x) else param_for_stargazer(x)
      )
    },
    # These are often read and seldom there.
    bootstrap = , profile = , degrees = , cluster_degrees = , cluster_counts = ,
    floored = , curve = return(.subset2(x, name))
  )
  .subset2(x, name) %||% derived_field(x, name)
}

#' @export
`[[.selfselect_fit` <- function(x, i, ...) {
  if (is.character(i)) `$.selfselect_fit`(x, i) else .subset2(x, i)
}

# Partners change `$estimate` to differentiate predictions.
#' @export
`[[<-.selfselect_fit` <- function(x, i, value) {
  if (.subset2(x, "format_version") != format_version) x <- migrated(x)
  fields <- unclass(x)
  if (identical(i, "vcov")) {
    i <- "covariance"
    value <- new_covariance(value, x$layout)
  }
  if (identical(i, "sample")) {
    i <- "stored_sample"
    value <- cpp_pool_vectors(value)
  }
  fields[[if (identical(i, "estimate")) "coefficients" else i]] <- value
  structure(fields, class = class(x))
}

#' @export
`$<-.selfselect_fit` <- function(x, name, value) {
  `[[<-`(x, name, value)
}

derived_field <- function(fit, name) {
  UseMethod("derived_field")
}

#' @export
derived_field.selfselect_fit <- function(fit, name) {
  position <- fit$layout$errors[name]
  if (!is.na(position) && fit$layout$role[[position]] != "control") {
    return(fit$coefficients[[position]])
  }
  switch(name,
    vcov = covariance_at(fit),
    method = fit$spec$method,
    estimate = fit$coefficients,
    na.action = fit$sample$na_action,
    weights = weights(fit),
    df.residual = df.residual(fit),
    terms = terms(fit),
    if (has_likelihood(fit)) likelihood_field(fit, name)
  )
}

likelihood_field <- function(fit, name) {
  switch(name,
    maximum = fit$log_likelihood,
    hessian = -information(fit),
    gradientObs = row_scores(fit),
    gradient = colSums(row_scores(fit)),
    code = switch(fit$status, converged = 1L, iteration_limit = 4L, 3L),
    message = describe_status(fit),
    type = "Newton-Raphson maximisation"
  )
}

describe_status <- function(fit) {
  switch(fit$status,
    converged = "gradient close to zero",
    boundary = "no interior maximum",
    iteration_limit = "iteration limit exceeded",
    stalled = "no higher value found"
  )
}

# Minus the Hessian, in the reported coefficients; 0 for those not estimated.
information <- function(fit) {
  parts <- rerun(fit, list(wanted = "model"))$sandwich
  known <- which(has_errors(fit) & fit$layout$standing == "free")
  names <- fit$layout$name
  result <- matrix(
    0, length(names), length(names), dimnames = list(names, names)
  )
  if (length(known) > 0L) {
    # The covariance itself may be too ill-conditioned to invert.
    root <- tcrossprod(chol(parts$meat), parts$bread[known, , drop = FALSE])
    result[known, known] <- chol2inv(qr.R(qr(root, tol = 0)))
  }
  result
}

row_scores <- function(fit) {
  influence_values(fit) %*% information(fit)
}

#' @export
derived_field.selfselect_choice <- function(fit, name) {
  counts <- fit$sample$counts
  switch(name,
    param = list(
      nParam = free_parameters(fit), nObs = sum(counts), N1 = counts[[2L]],
      N0 = counts[[1L]], levels = fit$sample$levels
    ),
    LRT = slopes_test(fit),
    family = binomial(fit$spec$link),
    x = model.matrix(fit),
    y = on_used_rows(fit$sample$regime, fit$sample, pad = FALSE),
    model = model.frame(fit),
    NextMethod()
  )
}
