# insight, on which marginaleffects and modelsummary rely. By default it would
# evaluate the fit's call again to find its formulas and data.

# The fit with the covariance that these packages ask for: TRUE or NULL for its
# own, clusters, a function or the name of one in sandwich, or the matrix.
with_requested_covariance <- function(fit, vcov, vcov_args = NULL, ...) {
  if (inherits(vcov, "formula")) {
    return(with_clusters_of(fit, vcov))
  }
  if (is.character(vcov)) vcov <- named_estimator(fit, vcov)
  if (is.function(vcov)) vcov <- do.call(vcov, c(list(fit), vcov_args))
  with_covariance(fit, if (!isTRUE(vcov)) vcov)
}

with_clusters_of <- function(fit, formula) {
  cluster <- rlang::new_quosure(bare(formula), environment(formula))
  clusters_after_fit(fit, cluster) # No row may drop out.
  suppressWarnings(
    refit(fit, list(cluster = cluster), environment(formula)),
    "selfselect_warning"
  )
}

named_estimator <- function(fit, name) {
  hc <- \(default) \(x, type = default, ...) sandwich::vcovHC(x, type = type)
  estimators <- list(
    HC = hc("HC0"), HC0 = hc("HC0"), HC1 = hc("HC1"), stata = hc("HC1"),
    CL = sandwich::vcovCL, PL = sandwich::vcovPL, HAC = sandwich::vcovHAC,
    NeweyWest = sandwich::NeweyWest, kernHAC = sandwich::kernHAC
  )
  # The outer product estimates the information only if these are scores.
  if (has_plain_scores(fit)) estimators$OPG <- sandwich::vcovOPG
  found <- match(tolower(sub("^vcov", "", name)), tolower(names(estimators)))
  if (length(found) != 1L || is.na(found)) {
    fail("argument", c(
      "This fit has no covariance %s. Use %s; a formula of clusters; or",
      "bootstrap_fit()."
    ), list_values(name), list_values(names(estimators), 12L, "or"))
  }
  estimators[[found]]
}

# marginaleffects::hypotheses() joins these columns, as in `outcome_educ`, and
# takes the rows to be those of get_coef().
#' @exportS3Method insight::get_parameters
get_parameters.selfselect_fit <- function(x, component = "all", ...) {
  components <- sub("^error$", "auxiliary", x$layout$component)
  table <- data.frame(Parameter = x$layout$name, Estimate = unname(coef(x)))
  if (length(setdiff(components, "auxiliary")) > 1L) {
    table$Component <- components
  }
  if (!any(components %in% component)) component <- components
  table[!is.na(standard_errors(x)) & components %in% component, ]
}

#' @exportS3Method insight::get_varcov
get_varcov.selfselect_fit <- function(x, vcov = NULL, ...) {
  names <- table_names(x)
  covariance <- with_requested_covariance(x, vcov, ...)$vcov
  dimnames(covariance) <- list(names, names)
  covariance[estimated_positions(x), estimated_positions(x), drop = FALSE]
}

#' @exportS3Method insight::get_df
get_df.selfselect_fit <- function(x, type = "residual", ...) {
  if (identical(type, "model")) {
    free_parameters(x)
  } else {
    if (identical(type, "normal")) Inf else test_df(x)
  }
}

#' @exportS3Method insight::get_data
get_data.selfselect_fit <- function(x, ...) {
  sample <- x$sample
  columns <- as.list(.subset(find_data(x, globalenv())$data, TRUE))
  columns <- Filter(\(x) NROW(x) == sample$data_size, columns)
  if (!is.null(sample$data_rows)) {
    columns <- lapply(columns, take_rows, sample$data_rows)
  }
  columns[names(sample$columns)] <- sample$columns
  used_rows_frame(columns, sample)
}

#' @exportS3Method insight::find_predictors
find_predictors.selfselect_fit <- function(x, flatten = FALSE, ...) {
  inputs <- lapply(x$sample$equations, \(eq) regressor_inputs(eq$terms))
  names <- intersect(unlist(inputs), names(x$sample$columns))
  if (flatten) names else list(conditional = names)
}

# A treatment is a regressor too, so only the outcomes count.
#' @exportS3Method insight::find_response
find_response.selfselect_fit <- function(x, ...) {
  equations <- x$sample$equations[part_equations(x, NULL)]
  unique(unlist(lapply(equations, \(equation) response_inputs(equation$terms))))
}

# marginaleffects keeps, and resamples, only the columns that these name.
#' @exportS3Method insight::find_formula
find_formula.selfselect_fit <- function(x, ...) {
  sample <- x$sample
  main <- part_equations(x, NULL)[[1L]]
  formulas <- lapply(sample$equations, \(equation) formula(equation$terms))
  others <- setdiff(names(sample$columns), unlist(lapply(formulas, all.vars)))
  structure(
    c(
      list(conditional = formulas[[main]]), formulas[names(formulas) != main],
      if (length(others) > 0L) {
        list(instruments = sum_of_names(others, baseenv()))
      }
    ),
    class = c("insight_formula", "list")
  )
}

#' @exportS3Method insight::get_call
get_call.selfselect_fit <- function(x) {
  if (!is_resampled_by_marginaleffects()) {
    return(x$call)
  }
  changes <- list(subset = rlang::quo(NULL))
  qualified(printed_call(x, changes, NULL))
}
