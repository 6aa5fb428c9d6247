#' Average marginal effects
#'
#' The effect of each variable, through every term and equation that it enters,
#' averaged over the rows with their weights.
#'
#' A factor, a logical or a 0/1 variable changes from its first value to each of
#' the others. A number whose terms have no derivative at the data, as in
#' `I(kids > 0)` or `sqrt(kids)`, rises by one. Any other number is
#' differentiated.
#'
#' A stored column such as `expersq` moves with its sources, and has no effect
#' of its own, if the data show it to be a power up to the fourth, a logarithm,
#' a square root, an inverse or an `asinh()` of another regressor, alone or
#' times a third. Any other column that only rises or falls with a regressor
#' gets a warning. Terms that are computed in the formula need no such guess. An
#' effect that rests on a coefficient that was not estimated is `NA`.
#'
#' Where an outcome is not seen, its regressors may hold codes. One value in all
#' such rows is taken to be missing, with a warning. So is a whole or repeated
#' number beyond the range that is seen, if it is far beyond, negative where no
#' other is, or like 99 or 999.8. Rows given in `newdata` are taken as they are.
#'
#' Standard errors come from the delta method and the fit's covariance, and take
#' the covariates as fixed. After [bootstrap_fit()], the intervals are
#' percentiles of the replicates' first-order effects.
#'
#' @param fit A fit.
#' @param type What is affected: the `"unconditional"` mean of the outcome; its
#'   `"conditional"` mean where it is observed (between the limits, if it has
#'   any); its `"expected"` value, with 0 where it is not observed; or the
#'   `"selection"` probability. A binary outcome's mean is its
#'   probability. A censored regression also has its `"censored"` mean, and a
#'   fit from [mte()] its `"gain"` and `"untreated"`. The names that
#'   [predict()][predict.selfselect_fit] has for the same means work too.
#' @param newdata The rows to average over. By default, all the fit's rows that
#'   have the regressors, selected or not. They are weighted as in the fit if
#'   they have the variables of its `weights`.
#' @param variables The names of the variables wanted. By default, all.
#' @param level The confidence level.
#' @param retransform Whether the effects are on the mean of \eqn{\exp(y)}; see
#'   [predict()][predict.selfselect_fit].
#' @return A data frame with `term`, `contrast`, `estimate`, `std.error`,
#'   `statistic`, `p.value`, `conf.low` and `conf.high`. If the model has
#'   several such means, `outcome` tells them apart. `type`, which prints as the
#'   heading, is the mean's name in `predict()`.
#' @examples
#' fit <- selection(
#'   inlf ~ educ + exper + I(exper^2) + age + kidslt6,
#'   lwage ~ educ + exper + I(exper^2), mroz
#' )
#' marginal_effects(fit, "conditional")
#' @export
marginal_effects <- function(fit, type = NULL, newdata = NULL, variables = NULL,
                             level = 0.95, retransform = FALSE) {
  types <- effect_types(check_fit(fit))
  types <- c(types, setNames(types, types))
  type <- check_choice(
    type %||% names(types)[[1L]], unique(names(types)), "type"
  )
  own <- in_levels(with_curve_parameters(fit), retransform, types[[type]])
  job <- effects_job(own, types[[type]], newdata)
  variables <- affecting_variables(job, variables)
  warn_suspect_ties(job$data$ties(), variables)
  effects <- variable_effects(variables, job)
  contrasts <- lapply(effects, `[[`, "contrasts")
  targets <- job$targets
  labels <- list(
    term = rep(variables, lengths(contrasts) * length(targets)),
    contrast = rep(as.character(unlist(contrasts)), each = length(targets))
  )
  if (length(targets) > 1L) {
    labels$outcome <- rep_len(names(targets), length(labels$term))
  }
  means <- Map(known_means, effects, variables, list(job))
  means <- matrix(as.double(unlist(means)), length(job$fit$coefficients) + 1L)
  structure(
    list2DF(c(
      labels, delta_table(means, job$fit, check_level(level)),
      list(type = rep(job$type, ncol(means)))
    )),
    class = c("selfselect_effects", "data.frame"),
    column = if (job$type == "conditional" && length(targets) == 1L) {
      names(targets)
    },
    ties = describe_ties(job$ties), is_in_levels = retransform,
    is_smeared = is_smeared(own),
    is_unweighted = NROW(newdata) > 1L && is.null(job$weights) &&
      !is.null(fit$sample$weights),
    regimes = if (length(targets) > 1L) describe_regimes(fit)
  )
}

#' @export
print.selfselect_effects <- function(x, ...) {
  table <- as.data.frame(x)
  if (length(unique(table[["type"]])) == 1L) {
    writeLines(phrase(
      "Average marginal effects on predict(type = \"%s\"%s)%s",
      table$type[[1L]],
      if (isTRUE(attr(x, "is_in_levels"))) ", retransform = TRUE" else "",
      paste(sprintf("[, \"%s\"]", attr(x, "column")), collapse = "")
    ))
    table$type <- NULL
  }
  print(table, ...)
  ties <- attr(x, "ties")
  print_notes(c(
    if (length(ties) > 0L) paste0(listing(ties), "."), attr(x, "regimes"),
    if (isTRUE(attr(x, "is_smeared"))) "Levels are by Duan's smearing.",
    if (isTRUE(attr(x, "is_unweighted"))) {
      "`newdata` lacks the fit's weights, so its rows count equally."
    }
  ))
  invisible(x)
}

# The `job` of marginal-averages.R. Its `rows` are found only if they matter.
effects_job <- function(fit, type, newdata) {
  if (type == "response") fit <- without_shrinkage(fit)
  data <- fit_data(fit, newdata)
  if (data$size == 0L) fail("no_rows", "`newdata` has no rows.")
  equations <- used_equations(fit, type)
  inputs <- unlist(lapply(equations, moving_inputs))
  ties <- data$ties()
  needed <- c(
    inputs, unlist(lapply(ties[names(ties) %in% inputs], tie_sources, ties))
  )
  job <- list2env(list(
    fit = fit, type = type, data = data, equations = equations,
    ties = ties[names(ties) %in% needed], inputs = unique(needed),
    targets = effect_targets(fit, type, data),
    weights = weights_in(newdata, fit)
  ))
  delayedAssign(
    "rows", rows_to_average(job, is.null(newdata)), assign.env = job
  )
  job
}

# The fit's weights on new rows; NULL if those lack their variables.
weights_in <- function(newdata, fit) {
  weights <- fit$call$weights
  if (is.null(newdata) || is.null(fit$sample$weights)) {
    return(NULL)
  }
  if (rlang::is_call(weights, c("~", "$", "[["))) {
    weights <- weights[[length(weights)]]
  }
  if (is.character(weights)) weights <- as.name(weights)
  newdata <- check_data(newdata, "newdata")
  if (length(intersect(all.vars(weights), names(newdata))) == 0L) {
    return(NULL)
  }
  quosure <- rlang::new_quosure(weights, home_of(fit, globalenv()))
  values <- weights_from(
    evaluate_argument(quosure, newdata, "weights"), newdata
  )
  if (!isTRUE(all(is.finite(values) & values >= 0) && sum(values) > 0)) {
    fail("weights", "The weights in `newdata` must be known, and not negative.")
  }
  values
}

moving_inputs <- function(equation) {
  all.vars(attr(equation$terms, "variables")[c(1L, right_side(equation) + 1L)])
}

rows_to_average <- function(job, is_own) {
  size <- job$data$size
  rows <- if (is_own) {
    job$fit$sample
  } else {
    list(size = size, regime = integer(size), weights = job$weights)
  }
  if (is_own) rows <- keep_rows(rows, !coded_rows(rows, names(job$equations)))
  if (anyNA(job$fit$coefficients)) {
    plain <- do.call(plus, unname(job$targets))
    masked <- where_estimable(list(plain), job$fit, size)[[1L]]
    rows <- keep_rows(
      rows, is.na(values_of(plain, size)) | !is.na(values_of(masked, size))
    )
  }
  if (is_own && job$type == "expected") check_all_expected(job, rows)
  rows
}

# A mean over everyone cannot do without the unselected.
check_all_expected <- function(job, rows) {
  sample <- job$fit$sample
  is_lost <- is.na(rows$regime + values_of(job$targets[[1L]], sample$size))
  lost <- tabulate(sample$regime[is_lost] + 1L, length(sample$counts))
  problem <- phrase(
    "The expected outcome is unknown in %d rows, which lack its regressors.",
    sum(lost)
  )
  if (any(lost > 0.1 * tabulate(sample$regime + 1L, length(lost)))) {
    fail("missing", "%s Give the rows to average over as `newdata`.", problem)
  }
  if (sum(lost) > 0L) caution("missing", paste(problem, "They are left out."))
}

known_means <- function(effect, variable, job) {
  means <- matrix(as.double(effect$means), length(job$fit$coefficients) + 1L)
  if (anyNA(job$fit$coefficients)) {
    gradients <- means[-1L, , drop = FALSE]
    means[
      , rests_on_dropped(gradients, variable, job$fit, names(job$equations))
    ] <- NA
  }
  if (!is.null(job$equations$selection) &&
      is_period_variable(variable, job$fit$sample)) {
    means[] <- NA
  }
  means
}

# The prediction type behind each type of effect.
effect_types <- function(fit) {
  UseMethod("effect_types")
}

#' @export
effect_types.selfselect_fit <- function(fit) {
  own <- unname(prediction_types(fit))
  has_choice <- "response" %in% own
  mean <- if (has_choice && "probability" %in% own) {
    "probability"
  } else {
    "unconditional"
  }
  types <- c(
    unconditional = mean, conditional = "conditional", censored = "censored",
    expected = "expected",
    selection = if (has_choice) "response" else "probability"
  )
  types <- types[types %in% own]
  if (length(types) > 0L) types else c(unconditional = own[[1L]])
}

# Of the conditional means, those that the data show.
effect_targets <- function(fit, type, data) {
  Filter(\(x) !isTRUE(x[["is_counterfactual"]]), predictions(fit, type, data))
}

used_equations <- function(fit, type) {
  equations <- fit$sample$equations
  is_choice <- names(equations) == "selection"
  is_mte_mean <- type == "unconditional" && inherits(fit, "selfselect_mte")
  if (type %in% c("conditional", "expected") || is_mte_mean || all(is_choice)) {
    return(equations)
  }
  if (type == "response") {
    equations[is_choice]
  } else {
    unused <- Filter(\(key) !moves_mean(key, fit), error_names(equations))
    equations[setdiff(names(equations)[!is_choice], unused)]
  }
}

# Whether an equation of the errors moves its outcome's unconditional mean.
moves_mean <- function(key, fit) {
  outcome <- paste0("outcome", equation_number(key))
  equation_stem(key) == "sigma" && takes_exponential(fit, outcome) &&
    !family_is(errors_of(fit$sample, outcome), "has_log_link")
}

affecting_variables <- function(job, wanted) {
  sample <- job$fit$sample
  names <- intersect(job$inputs, names(sample$columns))
  if (job$type %in% c("conditional", "expected") && job$fit$spec$is_treatment) {
    # The treatment is the condition.
    names <- setdiff(names, treatment_columns(sample, job$ties))
  }
  # robinson_curve() gives the slopes of the nonparametric variables.
  names <- setdiff(
    names, if (!is.null(job$equations$curve)) moving_inputs(job$equations$curve)
  )
  tied <- job$ties[names(job$ties) %in% wanted]
  if (length(tied) > 0L) {
    fail(
      "argument", "%s, so it has no effect of its own.",
      describe_ties(tied)[[1L]]
    )
  }
  unknown <- setdiff(wanted, names)
  if (length(unknown) > 0L) {
    fail(
      "argument", "This prediction does not depend on %s.", list_names(unknown)
    )
  }
  wanted %||% setdiff(names, names(job$ties))
}
