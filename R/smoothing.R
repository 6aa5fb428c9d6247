# What the smoothing estimators share: their arguments and their failures.

check_bandwidth <- function(value, name, size = 1L) {
  if (is.null(value)) {
    return(NULL)
  }
  is_valid <- is.numeric(value) && length(value) %in% c(1L, size) &&
    all(is.finite(value) & value > 0)
  if (!is_valid) {
    fail(
      "argument", "`%s` must be NULL or a positive number%s.",
      name, if (size > 1L) phrase(", or %d of them", size) else ""
    )
  }
  rep_len(as.double(value), size)
}

# These models leave the error's variance free, so a sandwich is their own
# covariance.
with_robust_errors <- function(sample) {
  if (sample$vcov %in% c("model", "bhhh")) sample$vcov <- "robust"
  sample
}

# Leaves the intercept to a curve. Factors keep their contrasts.
absorb_intercept <- function(equation) {
  attr(equation$terms, "intercept") <- 1L
  attr(equation$terms, "absorbed") <- TRUE
  columns <- design_columns(
    equation$terms, equation$regressors, equation$codings
  )
  equation[names(columns)] <- columns
  equation
}

# Like run_core(), with words for the failures that smoothing adds.
# `coordinates` names what the curve is a function of.
run_smoother <- function(entry, sample, controls, coordinates,
                         request = covariance_request(sample)) {
  controls$sampling_weights <- sample$weight_type == "sampling"
  run_core(function(...) {
    result <- entry(...)
    if (!is.null(result$failure)) {
      fail_smoothing(result$failure, result$equation, sample, coordinates)
      # The core takes the outcome to be the second equation.
      if (is.null(sample$levels)) result$equation <- 0L
    }
    result
  }, sample, controls, request)
}

fail_smoothing <- function(kind, number, sample, coordinates) {
  slopes <- setdiff(sample$equations$outcome$names, "(Intercept)")
  switch(kind,
    explained = fail_explained(slopes[[number + 1L]], coordinates),
    constant_coordinate = fail(
      "constant", "There is nothing to smooth over: %s is constant.",
      coordinates[[number + 1L]]
    ),
    narrow_bandwidth = fail(
      "bandwidth", c(
        "The bandwidth is too small for the range of %s. Use a larger one, or",
        "drop or transform the extreme values."
      ), coordinates[[number + 1L]]
    ),
    no_free_rows = fail(
      "too_few_rows", c(
        "The curve in %s and the coefficients use up all the rows. Use a",
        "larger bandwidth, a lower degree or more data."
      ), listing(coordinates)
    ),
    no_support = fail("support", c(
      "The treated and the untreated have no range of propensity scores in",
      "common, so they cannot be compared."
    )),
    few_scores = fail(
      "support", c(
        "The propensity score takes only %d distinct values, too few for this",
        "curve. Use `method = \"normal\"`, a polynomial of lower `degree`, or",
        "an instrument with more values."
      ), number
    ),
    collinear_curve = fail("not_identified", c(
      "The instruments move the propensity score too little to identify this",
      "curve. Use a lower `degree` or fewer `knots`."
    )),
    collinear_gain = fail(
      "not_identified", c(
        "The effect of treatment cannot be told apart by %s, which is constant",
        "or collinear among the treated or the untreated. Drop it or its rows,",
        "or name its term in `restricted`."
      ), list_names(slopes[[number + 1L]])
    )
  )
}

fail_explained <- function(regressor, coordinates) {
  fail(
    "not_identified", c(
      "%s has no coefficient to estimate: %s and the other regressors explain",
      "it entirely, or to within the smoothing error."
    ), list_names(regressor), listing(coordinates)
  )
}
