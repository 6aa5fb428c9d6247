# marginaleffects. It differentiates predictions in the parameters that
# get_coef() gives, so those must hold all that a prediction was estimated from.

# marginaleffects accepts other packages' classes through this option.
announce_to_marginaleffects <- function() {
  classes <- union(getOption("marginaleffects_model_classes"), "selfselect_fit")
  options(marginaleffects_model_classes = classes)
}

withdraw_from_marginaleffects <- function() {
  classes <- getOption("marginaleffects_model_classes")
  others <- setdiff(classes, "selfselect_fit")
  options(marginaleffects_model_classes = if (length(others) > 0L) others)
}

# hypotheses() is about the coefficients alone.
is_predicting <- function() {
  entries <- c("predictions", "comparisons", "inferences", "hypotheses")
  !isTRUE(
    (running("marginaleffects", entries)$name %||% "hypotheses") == "hypotheses"
  )
}

# The positions of the coefficients that have errors or, when predicting, that
# are part of a sum that has one.
moving_positions <- function(fit) {
  if (is_predicting()) {
    return(which(has_errors(fit) | diag(whole_covariance(fit)) > 0))
  }
  which(has_errors(fit))
}

# The values that stand for a fit's smooth curve.
curve_parameters <- function(fit) {
  if (!is_predicting()) {
    return(NULL)
  }
  values <- if (inherits(fit, "selfselect_robinson")) {
    rep(resting_shift(fit), length(shift_nodes(fit)))
  } else {
    fit$curve$values
  }
  setNames(as.double(values), sprintf("curve%d", seq_along(values)))
}

#' @exportS3Method marginaleffects::get_coef
get_coef.selfselect_fit <- function(model, ...) {
  c(
    coef(model, prefix = TRUE)[moving_positions(model)], curve_parameters(model)
  )
}

#' @exportS3Method marginaleffects::set_coef
set_coef.selfselect_fit <- function(model, coefs, ...) {
  positions <- moving_positions(model)
  model$coefficients[positions] <- coefs[seq_along(positions)]
  curve <- unname(coefs[seq_along(coefs) > length(positions)])
  if (length(curve) == 0L) {
    return(model)
  }
  if (inherits(model, "selfselect_robinson")) {
    model$shifts <- curve - resting_shift(model)
  } else {
    model$curve$values <- curve
  }
  model
}

#' @exportS3Method marginaleffects::get_vcov
get_vcov.selfselect_fit <- function(model, vcov = NULL, type = NULL, ...) {
  if (isFALSE(vcov)) {
    return(NULL)
  }
  names <- names(get_coef.selfselect_fit(model))
  positions <- moving_positions(model)
  curve <- seq_len(length(names) - length(positions))
  model <- with_requested_covariance(model, vcov)
  warn_covariance_only(model, "marginaleffects")
  check_joint_test(model, setNames(positions, names[seq_along(positions)]))
  if (length(curve) > 0L && isTRUE(model$has_given_covariance)) {
    fail("argument", c(
      "That covariance leaves out the fit's curve. Give `vcov` a formula of",
      "clusters, or use bootstrap_fit()."
    ))
  }
  covariance <- if (length(curve) == 0L) {
    whole_covariance(model)
  } else if (inherits(model, "selfselect_robinson")) {
    covariance_with_shifts(model)
  } else {
    whole_covariance(with_curve_parameters(model))
  }
  kept <- c(positions, length(model$coefficients) + curve)
  structure(covariance[kept, kept, drop = FALSE], dimnames = list(names, names))
}

# hypotheses(joint = ) inverts the covariance unchecked.
check_joint_test <- function(fit, positions) {
  tested <- running("marginaleffects", "joint_test")$frame$joint_index
  tested <- positions[tested]
  if (length(tested) > 0L && !anyNA(tested) && anyNA(wald_test(fit, tested))) {
    fail_restrictions(fit, length(tested))
  }
}

#' @exportS3Method marginaleffects::get_predict
get_predict.selfselect_fit <- function(model, newdata = NULL, type = NULL,
                                       retransform = FALSE, ...) {
  # It asks for "response" when the user names no type.
  if (identical(type, "response") && !type %in% prediction_types(model)) {
    type <- NULL
  }
  values <- as.matrix(
    predict(model, newdata, type = type, retransform = retransform)
  )
  rows <- rep(newdata[["rowid"]] %||% seq_len(nrow(values)), ncol(values))
  result <- data.frame(rowid = rows, estimate = c(values))
  if (ncol(values) > 1L) {
    result$group <- rep(colnames(values), each = nrow(values))
  }
  result
}

# Its last word on a model, before it computes anything.
#' @exportS3Method marginaleffects::sanitize_model_specific
sanitize_model_specific.selfselect_fit <- function(model, ...) {
  sample <- model$sample
  has_units <- length(sample$clusters) > 0L || !is.null(sample$panel) ||
    sample$weight_type == "frequency" || !is.null(sample$design)
  if (has_units && is_resampled_by_marginaleffects()) {
    fail("cluster", c(
      "inferences() resamples rows, which ignores designs, clusters, people",
      "and frequency weights. Use bootstrap_fit(), or `method =",
      "\"simulation\"`."
    ))
  }
  check_not_choice(model)
  dots <- list(...)
  is_uncertain <- !isFALSE(dots$vcov) &&
    !identical(dots$calling_function, "hypotheses")
  if (is_uncertain && isTRUE(dots$retransform) && is_two_part(model)) {
    fail("unsupported", c(
      "marginaleffects cannot allow for the smearing factor. Use predict(),",
      "marginal_effects(), or `vcov = FALSE`."
    ))
  }
  if (is_uncertain && length(sample$equations$curve$names) > 1L) {
    fail("unsupported", c(
      "marginaleffects cannot allow for a curve in several variables. Use",
      "predict(), marginal_effects(), or `vcov = FALSE`."
    ))
  }
  model
}

# Only a treatment model's predictions read the choice. In any other, to change
# it would show an effect of 0.
check_not_choice <- function(fit) {
  equations <- fit$sample$equations
  choice <- setdiff(
    response_inputs(equations[[1L]]$terms),
    find_predictors.selfselect_fit(fit, TRUE)
  )
  asked <- running("marginaleffects", "comparisons")$frame$variables
  asked <- intersect(if (is.list(asked)) names(asked) else asked, choice)
  if (length(asked) > 0L) {
    fail("argument", c(
      "No prediction of this model reads %s. For its effect, see",
      "treatment_effects()."
    ), list_names(asked))
  }
}

is_resampled_by_marginaleffects <- function() {
  inferences <- running("marginaleffects", "inferences")
  !is.null(inferences) && is.null(inferences$frame$estimator) &&
    inferences$frame$method %in% c("boot", "rsample", "fwb")
}

# inferences() passes update() some of the fit's own rows and columns.
as_resample <- function(changes, fit) {
  if (is_resampled_by_marginaleffects()) {
    data <- rlang::eval_tidy(changes$data)
    attr(data, "selfselect_recipes") <- recipes_of(fit$sample)
    changes[c("data", "subset")] <- list(rlang::quo(!!data), rlang::quo(NULL))
  }
  changes
}
