# sampleSelection's fields, built when they are read so that no fit pays for
# them. A stored field of the same name comes first.

#' @export
`$.selfselect_fit` <- function(x, name) {
  .subset2(x, name) %||% derived_field(x, name)
}

#' @export
`[[.selfselect_fit` <- function(x, i, ...) {
  .subset2(x, i) %||% if (is.character(i)) derived_field(x, i)
}

# Partners change `$estimate` to differentiate predictions.
#' @export
`[[<-.selfselect_fit` <- function(x, i, value) {
  fields <- unclass(x)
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
  known <- !is.na(diag(fit$vcov))
  result <- 0 * known_covariance(fit)
  if (any(known)) {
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
    family = binomial("probit"),
    x = model.matrix(fit),
    y = on_used_rows(fit$sample$regime, fit$sample, pad = FALSE),
    model = model.frame(fit),
    NextMethod()
  )
}

#' @export
derived_field.selfselect_selection <- function(fit, name) {
  sample <- fit$sample
  if (name %in% names(fit$layout$errors) && !startsWith(name, "invMills")) {
    return(fit$coefficients[[fit$layout$errors[[name]]]])
  }
  switch(name,
    param = selection_param(fit),
    probit = first_step(fit),
    invMillsRatio = invMillsRatio(first_step(fit))$IMR1,
    imrDelta = invMillsRatio(first_step(fit))$delta1,
    lm = second_step(fit, "outcome"),
    twoStep = two_step_of(fit),
    start = if (fit$method == "ml") coef(two_step_of(fit))[-1L * mills_at(fit)],
    termsS = terms(fit, part = "selection"),
    termsO = terms(fit, part = "outcome"),
    outcomeVar = "continuous",
    ys = on_used_rows(sample$regime, sample, pad = FALSE),
    yo = on_used_rows(observed_outcome(sample), sample, pad = FALSE),
    xs = model.matrix(fit, part = "selection"),
    xo = model.matrix(fit, part = "outcome"),
    mfs = sample_frame(sample, "selection"),
    mfo = sample_frame(sample, "outcome"),
    NextMethod()
  )
}

mills_at <- function(fit) {
  errors <- selection_layout(fit$sample$equations, "2step")$errors
  errors[startsWith(names(errors), "invMills")]
}

first_step <- function(fit) {
  sample <- fit$sample
  sample$equations <- sample$equations["selection"]
  call <- call("probit", formula = formula(fit, part = "selection"))
  call$data <- fit$call$data
  suppressWarnings(fit_choice(sample, call), "selfselect_warning")
}

two_step_of <- function(fit) {
  if (fit$method == "ml") {
    controls <- c(optimiser_controls(), method = "2step")
    call <- fit$call
    call$method <- "2step"
    fit_selection(fit$sample, fit$tobitType, controls, call)
  }
}

# The second step as lm() would fit it, with uncorrected standard errors.
second_step <- function(fit, name) {
  sample <- fit$sample
  equation <- sample$equations[[name]]
  if (is.null(equation) || fit$method != "2step") {
    return(NULL)
  }
  rows <- which(is_in(sample, equation$regime))
  x <- second_step_matrix(fit, name)[rows, , drop = FALSE]
  has_intercept <- attr(equation$terms, "intercept") == 1L
  frame <- data.frame(
    y = equation$response[rows], row.names = sample$row_names[rows]
  )
  frame$x <- if (has_intercept) x[, -1L, drop = FALSE] else x
  frame$w <- sample$weights[rows]
  frame$o <- equation$offset[rows]
  model <- eval(bquote(lm(
    .(if (has_intercept) quote(y ~ x) else quote(y ~ 0 + x)), frame,
    weights = frame$w, offset = frame$o
  )))
  names(model$coefficients) <- colnames(x)
  model
}
