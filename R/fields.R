# sampleSelection's fields, built when they are read so that no fit pays for
# them. A stored field of the same name comes first.

#' @export
`$.selfselect_fit` <- function(x, name) {
  if (name == "sample") {
    return(restored_sample(x))
  }
  if (name %in% c("call", "param") &&
    calling_package(parent.frame()) == "stargazer") {
    return(
      if (name == "call") call_for_stargazer(x) else param_for_stargazer(x)
    )
  }
  .subset2(x, name) %||% derived_field(x, name)
}

#' @export
`[[.selfselect_fit` <- function(x, i, ...) {
  if (is.character(i)) `$.selfselect_fit`(x, i) else .subset2(x, i)
}

# Partners change `$estimate` to differentiate predictions.
#' @export
`[[<-.selfselect_fit` <- function(x, i, value) {
  fields <- unclass(x)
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
  is_error_term <- grepl("^(sigma|rho|sd_|cor_)", name)
  if (is_error_term && name %in% names(fit$layout$errors)) {
    return(fit$coefficients[[fit$layout$errors[[name]]]])
  }
  switch(name,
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
  covariance <- rerun(fit, list(wanted = "model"))$vcov
  # An interval outcome's last three terms only restate the two before.
  free <- seq_len(nrow(covariance) - sum(fit$layout$redundant))
  known <- intersect(which(!is.na(diag(fit$vcov))), free)
  result <- array(0, dim(fit$vcov), dimnames(fit$vcov))
  if (length(known) > 0L) {
    result[known, known] <- chol2inv(chol(covariance[known, known]))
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
    family = binomial(choice_link(fit)),
    x = model.matrix(fit),
    y = on_used_rows(fit$sample$regime, fit$sample, pad = FALSE),
    model = model.frame(fit),
    NextMethod()
  )
}
