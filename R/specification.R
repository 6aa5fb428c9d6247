# What kind of model a fit is. Methods ask its `spec`, and never compare names.

# `method` is as the user named it, and `type` as sampleSelection numbers it.
new_spec <- function(sample, method = NULL, type = NULL, is_ml = NULL) {
  equations <- sample$equations
  choice <- equations$selection$family %||% "probit"
  outcomes <- outcome_names(equations)
  family <- if (length(outcomes) > 0L) equations[[outcomes[[1L]]]]$family
  list(
    method = method, type = type, family = family,
    link = if (choice == "logit") "logit" else "probit",
    is_ml = is_ml %||% identical(method, "ml"),
    # A second step adds the first step's residual to the regressors.
    has_controls = identical(method, "2step"),
    is_local_iv = identical(method, "liv"),
    is_switching = identical(type, 5),
    is_treatment = identical(type, "treatment"),
    has_tobit_choice = choice == "censored",
    has_binary_outcome = identical(family, "probit"),
    has_interval_outcome = identical(family, "interval"),
    is_censored = identical(family, "censored"),
    is_truncated = identical(family, "truncated")
  )
}

# Equations are known by keys, such as "outcome2". Those that differ only by
# regime share a stem.
equation_stem <- function(keys) {
  sub("\\d$", "", keys)
}

equation_number <- function(keys) {
  substring(keys, nchar(equation_stem(keys)) + 1L)
}

keys_of <- function(equations, stems) {
  keys <- as.character(names(equations))
  keys[equation_stem(keys) %in% stems]
}

outcome_names <- function(equations) {
  keys_of(equations, c("outcome", "initial"))
}

# The equations in which an outcome's scale or dependence varies.
error_names <- function(equations) {
  keys_of(equations, c("sigma", "rho"))
}

# All that the outcomes' distributions depend on, given the choice's error.
outcome_inputs <- function(equations) {
  own <- equations[c(outcome_names(equations), error_names(equations))]
  unique(unlist(lapply(own, \(x) regressor_inputs(x$terms))))
}
