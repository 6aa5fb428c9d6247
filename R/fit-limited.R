#' Truncated and censored regression
#'
#' Both fit \eqn{y = x'\beta + \sigma u}, with a standard normal \eqn{u}, by
#' maximum likelihood. \eqn{u} must be independent of \eqn{x} and the limits.
#' Unlike least squares, both are inconsistent if it is not normal or its
#' variance is not constant.
#'
#' In a truncated sample, only rows with `left < y < right` exist. Any others in
#' `data` are left out, and the fit says how many. In a censored sample (the
#' Tobit model) all rows exist, but a value at or beyond a limit says only that
#' the limit was reached. Censoring keeps more information, so prefer it if the
#' data allow.
#'
#' Without a limit, or with one that no row of a censored sample reaches, the
#' model would be least squares, and is refused.
#'
#' @param formula A formula for the outcome.
#' @param left,right The limits: a number, or one for each row. Bare column
#'   names work.
#' @param start Starting values, in the order of the coefficients.
#' @param ... Settings of the optimiser, as in [selection()].
#' @inheritParams selection
#' @return A fit with the methods in [selfselect-methods]. The last coefficient
#'   is `sigma`.
#' @references Tobin, J. (1958). Estimation of relationships for limited
#'   dependent variables. *Econometrica*, 26, 24-36.
#' @examples
#' summary(censored_reg(hours ~ educ + exper + age + kidslt6, mroz))
#' truncated_reg(hours ~ educ + exper + age + kidslt6, mroz, left = 0)
#' @export
truncated_reg <- function(formula, data = NULL, left = -Inf, right = Inf,
                          weights = NULL, subset = NULL,
                          na.action = getOption("na.action"), start = NULL, ...,
                          weight_type = c("sampling", "frequency"),
                          vcov = c("model", "robust"), cluster = NULL,
                          small_sample = c("jackknife", "stata")) {
  fit_limited(
    "truncated", environment(), own_call("truncated_reg"),
    likelihood_controls(...)
  )
}

#' @rdname truncated_reg
#' @export
censored_reg <- function(formula, data = NULL, left = 0, right = Inf,
                         weights = NULL, subset = NULL,
                         na.action = getOption("na.action"), start = NULL, ...,
                         weight_type = c("sampling", "frequency"),
                         vcov = c("model", "robust"), cluster = NULL,
                         small_sample = c("jackknife", "stata")) {
  fit_limited(
    "censored", environment(), own_call("censored_reg"),
    likelihood_controls(...)
  )
}

# A censored sample's regimes are its censored rows and the rest.
limited_sample <- function(family, formula, data, limits, options) {
  values <- Map(evaluate_limit, limits, names(limits), list(data))
  varying <- names(values)[lengths(values) != 1L]
  options$extras <- values[varying]
  frames <- Map(read_argument, limits[varying], varying, list(data))
  options$inputs <- unlist(unname(lapply(frames, `[[`, "inputs")), FALSE)
  options$restrict <- function(sample) {
    values[varying] <- sample$extras[varying]
    restrict_to_limits(sample, family, values)
  }
  formulas <- list(outcome = check_formula(formula, "formula"))
  sample <- build_sample(formulas, NULL, data, options)
  values[varying] <- sample$extras[varying]
  sample$equations$outcome[c("family", "lower", "upper")] <- c(family, values)
  sample$limits <- lapply(frames, `[[`, "terms")
  if (family == "censored") sample <- split_censored(sample, options)
  check_limits_bind(sample, family, values)
  sample
}

# A limit as the fit kept it: a number, or the expression for each row's.
own_limit <- function(sample, side) {
  terms <- sample$limits[[side]]
  if (is.null(terms)) {
    fitted_limit(sample, side)
  } else {
    rlang::new_quosure(attr(terms, "predvars")[[2L]], environment(terms))
  }
}

fitted_limit <- function(sample, side) {
  sample$equations$outcome[[c(left = "lower", right = "upper")[[side]]]]
}

# Either model is least squares if its limits touch nothing.
check_limits_bind <- function(sample, family, limits) {
  equation <- sample$equations$outcome
  is_finite <- vapply(limits, \(limit) any(is.finite(limit)), NA)
  for (side in names(limits)[is_finite]) {
    check_rounded_limit(equation, limits[[side]], side, sample)
  }
  if (family == "truncated" && !any(is_finite)) {
    fail(
      "limits", "Give `left` or `right`. Without a limit, the model is lm()'s."
    )
  }
  if (family == "censored" && sample$counts[[1L]] == 0) {
    fail("limits", c(
      "No value of `%s` reaches `left` or `right`: it runs from %s. Give the",
      "limit at which it is censored, or use lm()."
    ), equation$label, describe_range(cpp_range(equation$response, sample), 8L))
  }
}

# Stata stores single precision, in which the rows at a limit such as log(5) can
# lie just inside it.
check_rounded_limit <- function(equation, limit, side, sample) {
  if (identical(limit, 0)) {
    return()
  }
  ends <- list(
    limit, limit + c(left = 1, right = -1)[[side]] * 2^-23 * abs(limit)
  )
  if (side == "right") ends <- rev(ends)
  is_near <- cpp_is_between(
    equation$response, ends[[1L]], ends[[2L]], machine()
  )
  rows <- intersect(which(is_near == 1L), which(!is.na(sample$regime)))
  heaped <- equation$response[rows][duplicated(equation$response[rows])]
  if (length(heaped) > 0L) {
    fail("limits", c(
      "`%s` is %s in several rows, which misses `%s` only by rounding. Give",
      "that number as the limit."
    ), equation$label, format(heaped[[1L]], digits = 17L), side)
  }
}

evaluate_limit <- function(limit, name, data) {
  value <- evaluate_argument(limit, data, name)
  if (length(value) == 0L || length(value) == 1L && is.na(value)) {
    fail("argument", "`%s` must be a number, or one for each row.", name)
  }
  as.double(as_numbers(value, name, "limit"))
}

restrict_to_limits <- function(sample, family, limits) {
  if (any(limits$left >= limits$right, na.rm = TRUE)) {
    fail("argument", "`left` must be below `right` in every row.")
  }
  if (family == "censored") {
    return(sample)
  }
  variables <- sample$frames[[1L]]$variables
  y <- as_numbers(variables[[1L]], names(variables)[[1L]], "outcome")
  inside <- cpp_is_between(y, limits$left, limits$right, machine())
  if (sum(inside, na.rm = TRUE) == 0L) fail_limits(names(variables)[[1L]])
  sample$excluded <- if (min(inside, na.rm = TRUE) == 0L) which(inside == 0L)
  sample
}

split_censored <- function(sample, options) {
  equation <- sample$equations$outcome
  inside <- cpp_is_between(
    equation$response, equation$lower, equation$upper, machine()
  )
  inside[sample$na_action] <- NA
  sample$regime <- inside
  between <- sum(sample$regime, na.rm = TRUE)
  used <- sample$size - length(sample$na_action)
  sample <- add_weights(sample, c(used - between, between), options)
  if (sample$counts[[2L]] == 0) fail_limits(equation$label)
  sample
}

fail_limits <- function(label) {
  fail("no_rows", "No value of `%s` lies between `left` and `right`.", label)
}

# `given` is the estimator's frame, which holds its arguments.
fit_limited <- function(family, given, call, controls) {
  data <- check_data(given$data)
  limits <- lapply(c(left = "left", right = "right"), quoted_argument, given)
  sample <- limited_sample(
    family, given$formula, data, limits, sample_options(data, given)
  )
  class <- c("selfselect_limited", "selfselect_fit", "list")
  fit <- fit_margin(sample, call, class, given$start, controls)
  if (length(sample$excluded) > 0L) {
    note <- "Left out, as not between the limits: %d of the rows."
    fit$notes <- c(fit$notes, phrase(note, length(sample$excluded)))
  }
  fit
}

#' @export
rerun.selfselect_limited <- function(fit, request) {
  rerun.selfselect_choice(fit, request)
}
