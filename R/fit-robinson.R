#' Robinson's partially linear regression
#'
#' Fits \eqn{y = x'\beta + g(z) + e} with \eqn{E(e | x, z) = 0} and \eqn{g} any
#' smooth function of one to three variables. Local polynomials take \eqn{z}
#' out of \eqn{y} and \eqn{x}, least squares on the residuals gives
#' \eqn{\beta}, and a smooth of \eqn{y - x'\beta} gives \eqn{g}. The rows are
#' binned once, so the time is linear in their number.
#'
#' \eqn{\beta} is identified only if no combination of \eqn{x} is a function of
#' \eqn{z}.
#'
#' The intercept is part of \eqn{g}. The model leaves the variance of \eqn{e}
#' free, so standard errors are robust whatever `vcov` says; they allow for
#' each row's leverage in the smoothing.
#' [predict()][predict.selfselect_fit] has the types `"conditional"`, the whole
#' mean, and `"linear"`, \eqn{x'\beta}. [marginal_effects()] covers the
#' variables outside the curve.
#'
#' @section Bandwidths:
#' A bandwidth is the standard deviation of the Gaussian kernel, or the
#' half-width of Epanechnikov's. By default, that of the residuals is a
#' multiple of \eqn{\mathrm{sd}(z)\,n^{-1/(3 + d)}} for \eqn{d} variables. This
#' undersmooths, which keeps bias out of \eqn{\beta}. That of the curve
#' minimises Mallows's \eqn{C_p}, and replaces the first if it is smaller. With
#' three variables that is not enough, so by default the residuals are smoothed
#' a second time (twicing).
#'
#' No one bandwidth suits a variable such as wealth, whose rows crowd into a
#' small part of its range. So unless a bandwidth is given, a variable whose
#' skewness exceeds 1.5, or whose kurtosis exceeds 9, is smoothed on a stretched
#' scale: its standard score plus the normal score of its rank among the
#' distinct values. The summary then says so, and its bandwidths are on that
#' scale. The curve and the predictions stay in the variable's own units.
#'
#' Where the nearby data cannot determine a polynomial of the degree asked, as
#' with ties or isolated rows, the local fit drops its higher terms.
#' Predictions are `NA` outside the range of \eqn{z} and far from any data.
#'
#' @section Sample selection:
#' `heckit(selection, outcome, data, method = "semiparametric")` fits a probit,
#' then this model to the selected rows with the probit's index as \eqn{z}. It
#' assumes nothing of the outcome's error but that its mean depends on the
#' index alone, and so needs an excluded instrument. It takes `bw`, `bw_curve`,
#' `degree` and `kernel`. Standard errors account for the probit. Its default
#' prediction, `"conditional"`, is the mean among the selected.
#'
#' @param formula `y ~ x1 + x2 | z1 + z2`: the linear terms, then the numeric
#'   variables of the curve.
#' @param bw The bandwidth for the residuals: one number, or one for each
#'   variable of the curve. `NULL` chooses it from the data.
#' @param degree The degree of the local polynomials, from 0 to 3.
#' @param kernel `"gaussian"` or `"epanechnikov"`.
#' @param bw_curve The bandwidth for the curve. `NULL` chooses it from the data.
#' @param trim The share of rows, those where \eqn{z} is sparsest, to leave out
#'   of the regression for \eqn{\beta}.
#' @param ... Unused.
#' @inheritParams selection
#' @return A fit with the methods in [selfselect-methods], and those of
#'   [robinson_curve()]. `$bw` and `$bw_curve` hold the bandwidths, and
#'   `$trimmed` the number of rows that `trim` left out.
#' @references
#' Robinson, P. M. (1988). Root-N-consistent semiparametric regression.
#' *Econometrica*, 56, 931-954.
#'
#' Ahn, H. and Powell, J. L. (1993). Semiparametric estimation of censored
#' selection models with a nonparametric selection mechanism. *Journal of
#' Econometrics*, 58, 3-29.
#'
#' Fan, J. and Marron, J. S. (1994). Fast implementations of nonparametric
#' curve estimators. *Journal of Computational and Graphical Statistics*, 3,
#' 35-56.
#' @examples
#' fit <- robinson(lwage ~ educ + city | exper, mroz)
#' summary(fit)
#' head(robinson_curve(fit))
#'
#' heckit(
#'   inlf ~ educ + exper + nwifeinc + age + kidslt6, lwage ~ educ + exper, mroz,
#'   method = "semiparametric"
#' )
#' @export
robinson <- function(formula, data = NULL, bw = NULL, degree = 1,
                     kernel = c("gaussian", "epanechnikov"), ...,
                     bw_curve = bw, trim = 0, subset = NULL, weights = NULL,
                     na.action = getOption("na.action"),
                     weight_type = c("sampling", "frequency"),
                     vcov = c("model", "robust"), cluster = NULL,
                     small_sample = c("jackknife", "stata")) {
  check_no_dots(...)
  data <- check_data(data)
  options <- sample_options(data)
  sample <- build_sample(robinson_formulas(formula, data), NULL, data, options)
  size <- check_coordinates(sample$equations)
  names <- sample$equations$curve$names
  controls <- robinson_controls(
    in_order(bw, names, "bw"), in_order(bw_curve, names, "bw_curve"), degree,
    kernel, trim, size
  )
  if (is.null(c(bw, bw_curve))) controls$warps <- choose_warps(sample)
  controls$is_twiced <- is.null(bw) && size == 3L
  fit_robinson(sample, c(controls, optimiser_controls()), own_call("robinson"))
}

# The right side of `y ~ x | z`, as list(x, z); z is NULL without a bar.
split_at_bar <- function(formula) {
  right <- formula[[length(formula)]]
  if (rlang::is_call(right, "|")) as.list(right)[-1L] else list(right, NULL)
}

robinson_formulas <- function(formula, data) {
  formula <- check_formula(formula, "formula")
  sides <- split_at_bar(formula)
  if (is.null(sides[[2L]]) || rlang::is_call(sides[[1L]], "|")) {
    fail("argument", "`formula` must have one bar, as in `y ~ x | z`.")
  }
  env <- environment(formula)
  outcome <- rlang::new_formula(formula[[2L]], sides[[1L]], env)
  if ("." %in% all.vars(outcome)) {
    outcome <- expand_dot(outcome, data, all.vars(sides[[2L]]))
  }
  list(
    outcome = outcome,
    curve = rlang::new_formula(NULL, call("-", sides[[2L]], 1), env)
  )
}

# Returns the number of variables in the curve.
check_coordinates <- function(equations) {
  curve <- equations$curve
  is_factor <- vapply(curve$regressors, \(x) is.factor(x) || is.logical(x), NA)
  if (any(is_factor)) {
    fail(
      "variable", "%s is not numeric, so it belongs before the bar.",
      list_names(names(which(is_factor)))
    )
  }
  if (!length(curve$names) %in% 1:3 || !is.null(curve$offset)) {
    fail("argument", "`formula` needs one to three variables after the bar.")
  }
  plain <- Filter(is.name, as.list(attr(curve$terms, "variables"))[-1L])
  terms <- equations$outcome$terms
  is_inside <- \(names) all(names %in% as.character(plain))
  for (label in labels(terms)[vapply(term_inputs(terms), is_inside, NA)]) {
    fail_explained(label, paste0("`", curve$names, "`"))
  }
  length(curve$names)
}

# Bandwidths that have names, in the order of the curve's variables.
in_order <- function(bandwidths, names, argument) {
  if (is.null(names(bandwidths)) || length(names) == 1L) {
    return(bandwidths)
  }
  if (!setequal(names(bandwidths), names) ||
      length(bandwidths) != length(names)) {
    fail(
      "argument", "The names of `%s` must be %s.", argument, list_names(names)
    )
  }
  bandwidths[names]
}

robinson_controls <- function(bw, bw_curve, degree, kernel, trim, size) {
  if (!is_number(trim) || trim < 0 || trim > 0.5) {
    fail("argument", "`trim` must be a number from 0 to 0.5.")
  }
  list(
    bw = check_bandwidth(bw, "bw", size),
    bw_curve = check_bandwidth(bw_curve, "bw_curve", size),
    degree = check_count(degree, "degree", most = 3L),
    kernel = check_choice(kernel, c("gaussian", "epanechnikov")), trim = trim,
    points = matrix(0, 0L, size), corrects_bias = FALSE, start = NULL
  )
}

# `heckit(method = "semiparametric")`.
fit_semiparametric <- function(sample, model, call, bw = NULL,
                               bw_curve = bw, degree = 1, kernel = "gaussian",
                               ...) {
  if (!identical(model$type, 2) || length(model$formulas) != 2L ||
    sample$equations$outcome$family != "normal") {
    fail("argument", c(
      "The semiparametric method needs type 2, with no `inst` or `boundaries`."
    ))
  }
  controls <- c(
    robinson_controls(bw, bw_curve, degree, kernel, 0, 1L),
    optimiser_controls(...)
  )
  check_instruments(sample$equations)
  fit_robinson(sample, controls, call)
}

check_instruments <- function(equations) {
  if (length(instrument_columns(equations)) == 0L) {
    fail("not_identified", c(
      "There is no excluded instrument. The selection equation needs a",
      "variable that the outcome equation leaves out."
    ))
  }
}

fit_robinson <- function(sample, controls, call) {
  sample <- with_robust_errors(sample)
  sample$equations$outcome <- absorb_intercept(sample$equations$outcome)
  has_choice <- controls$has_choice <- !is.null(sample$levels)
  result <- run_robinson(sample, controls)
  controls[c("bw", "bw_curve")] <- result[c("bw", "bw_curve")]
  is_counted <- sample$weight_type == "frequency"
  used <- if (is_counted) result$regression_weight else result$regression_rows
  class <- c("selfselect_semiparametric"[has_choice], "selfselect_robinson")
  new_fit(
    result, sample,
    new_spec(sample, if (has_choice) "semiparametric" else "robinson"),
    robinson_layout(sample), call, c(class, "selfselect_fit", "list"),
    list(
      bw = result$bw, bw_curve = result$bw_curve, controls = controls,
      trimmed = if (controls$trim > 0) sum(sample$counts) - used else 0,
      surface = result[c("axes", "surface")]
    )
  )
}

robinson_layout <- function(sample) {
  controls <- list(has_choice = !is.null(sample$levels))
  new_layout(
    parameter_table(cpp_fit_robinson, sample, controls), sample$equations,
    setdiff(names(sample$equations), "curve")
  )
}

run_robinson <- function(sample, controls,
                         request = covariance_request(sample)) {
  coordinates <- if (controls$has_choice) {
    "the selection index"
  } else {
    paste0("`", sample$equations$curve$names, "`")
  }
  if (!is.null(controls$warps)) {
    curve <- sample$equations$curve
    columns <- setNames(curve$values, curve$names)
    sample$equations$curve$values <- on_smoothing_scale(columns, controls$warps)
  }
  run_smoother(cpp_fit_robinson, sample, controls, coordinates, request)
}

# The controls that estimate a fit's parameters again, from its first step.
warm_controls <- function(fit) {
  controls <- fit$controls
  controls["start"] <- list(fit$coefficients[fit$layout$positions$selection])
  controls
}

#' @export
rerun.selfselect_robinson <- function(fit, request) {
  run_robinson(fit$sample, warm_controls(fit), request)
}
