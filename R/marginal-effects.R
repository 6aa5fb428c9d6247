#' Average marginal effects
#'
#' The effect of each variable, through every term and equation that it enters,
#' averaged over the rows with their weights.
#'
#' A factor, a logical or a 0/1 variable changes from its first value to each of
#' the others. A number that enters through a threshold, as in `I(kids > 0)`,
#' rises by one. Any other number is differentiated. Write `I(exper^2)` rather
#' than use a column of squares, which would count as another variable.
#'
#' Standard errors come from the delta method and the fit's covariance, and take
#' the covariates as fixed. After [bootstrap_fit()], the intervals are
#' percentiles of the replicates' first-order effects.
#'
#' @param fit A fit.
#' @param type What is affected: the `"unconditional"` mean of the outcome; its
#'   `"conditional"` mean where it is observed (between the limits, if it has
#'   any); or the `"selection"` probability. A binary outcome's mean is its
#'   probability. A censored regression also has its `"censored"` mean.
#' @param newdata The rows to average over. By default, all the fit's rows that
#'   have the regressors, selected or not.
#' @param variables The names of the variables wanted. By default, all.
#' @param level The confidence level.
#' @return A data frame with `term`, `contrast`, `estimate`, `std.error`,
#'   `statistic`, `p.value`, `conf.low` and `conf.high`. If the model has
#'   several such means, `outcome` tells them apart.
#' @examples
#' fit <- selection(
#'   inlf ~ educ + exper + I(exper^2) + age + kidslt6,
#'   lwage ~ educ + exper + I(exper^2), mroz
#' )
#' marginal_effects(fit, "conditional")
#' @export
marginal_effects <- function(fit, type = NULL, newdata = NULL, variables = NULL,
                             level = 0.95) {
  types <- effect_types(check_fit(fit))
  type <- types[[check_choice(
    type %||% names(types)[[1L]], names(types), "type"
  )]]
  fit <- with_curve_parameters(fit)
  data <- fit_data(fit, newdata)
  equations <- used_equations(fit, type, data)
  weights <- if (is.null(newdata)) {
    row_weights(fit$sample)
  } else {
    rep(1, data$size)
  }
  rows <- list()
  for (name in affecting_variables(fit, equations, variables)) {
    changes <- variable_changes(name, fit, equations, data)
    for (contrast in names(changes)) {
      effects <- row_effects(fit, type, data, name, changes[[contrast]])
      rows <- c(rows, Map(function(effect, outcome) {
        c(
          average(effect, weights, fit), term = name, contrast = contrast,
          outcome = outcome
        )
      }, effects, rlang::names2(effects)))
    }
  }
  field <- function(name) vapply(rows, `[[`, "", name, USE.NAMES = FALSE)
  labels <- sapply(c("term", "contrast", "outcome"), field, simplify = FALSE)
  if (length(unique(labels$outcome)) < 2L) labels$outcome <- NULL
  list2DF(c(labels, delta_table(rows, fit, check_level(level))))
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
    selection = if (has_choice) "response" else "probability"
  )
  types <- types[types %in% own]
  if (length(types) > 0L) types else c(unconditional = own[[1L]])
}

# Of the conditional means, those that the data show.
effect_targets <- function(fit, type, data) {
  columns <- predictions(fit, type, data)
  if (identical(fit$tobitType, "treatment")) {
    return(columns)
  }
  columns[!grepl("yo2?[|]ys=0|yo1[|]ys=1", rlang::names2(columns))]
}

used_equations <- function(fit, type, data) {
  equations <- fit$sample$equations
  is_choice <- names(equations) == "selection"
  is_mte_mean <- type == "unconditional" && inherits(fit, "selfselect_mte")
  if (type == "conditional" || is_mte_mean || all(is_choice)) {
    return(equations)
  }
  if (type == "response") equations[is_choice] else equations[!is_choice]
}

affecting_variables <- function(fit, equations, wanted) {
  names <- unique(unlist(lapply(equations, \(eq) regressor_inputs(eq$terms))))
  names <- intersect(names, names(fit$sample$columns))
  names <- setdiff(
    names, all.vars(equations$curve$terms)
  ) # See robinson_curve().
  unknown <- setdiff(wanted, names)
  if (length(unknown) > 0L) {
    fail(
      "argument", "This prediction does not depend on %s.", list_names(unknown)
    )
  }
  wanted %||% names
}

row_weights <- function(sample) {
  replace(sample$weights %||% rep(1, sample$size), is.na(sample$regime), NA)
}

# The changes to make in a variable, each as list(from, to, step).
variable_changes <- function(name, fit, equations, data) {
  sample <- fit$sample
  old <- sample$columns[[name]]
  if (NCOL(old) > 1L) {
    fail("variable", "`%s` has several columns. Give each as a variable.", name)
  }
  discrete <- discrete_uses(name, equations)
  numbers <- as_model_variable(old, name)
  is_binary <- !is.factor(numbers) &&
    all(cpp_distinct_values(numbers, sample$regime, both_regimes, 3L) %in% 0:1)
  is_factor <- is.factor(numbers) || any(grepl("factor|ordered", discrete))
  if (is_factor || is_binary) {
    return(level_changes(old, numbers, sample, data$size, equations, name))
  }
  x <- as.vector(as_model_variable(data$columns[[name]], name))
  if (length(discrete) > 0L) {
    return(list("+1" = list(from = x, to = x + 1, step = 1)))
  }
  step <- 1e-4 * sd(utils::head(numbers[is.finite(numbers)], 1e4))
  if (!isTRUE(step > 0)) step <- 1e-4
  # Steps stay clear of 0 where a logarithm or a root may be taken.
  if (isTRUE(min(x, na.rm = TRUE) > 0)) step <- pmin(step, 1e-4 * x)
  list("dy/dx" = list(from = x - step, to = x + step, step = 2 * step))
}

# The labels of the factors and logicals that are made from a variable.
discrete_uses <- function(name, equations) {
  labels <- unlist(
    lapply(equations, function(equation) names(equation$codings))
  )
  Filter(function(label) name %in% all.vars(str2lang(label)), labels)
}

# Only levels that every equation has seen can be compared.
level_changes <- function(x, numbers, sample, size, equations, name) {
  codes <- as.vector(unclass(numbers))
  seen <- sort(unique(codes[rows_in(sample)]))
  for (equation in equations) {
    if (length(discrete_uses(name, list(equation))) == 0L) next
    seen <- intersect(seen, codes[rows_in(sample, equation$regime)])
  }
  examples <- match(seen, codes)
  labels <- as.character(numbers[examples])
  from <- x[rep(examples[1L], size)]
  changes <- lapply(examples[-1L], function(row) {
    list(from = from, to = x[rep(row, size)], step = 1)
  })
  setNames(changes, paste(labels[-1L], "-", labels[1L], recycle0 = TRUE))
}

row_effects <- function(fit, type, data, name, change) {
  at <- function(values) {
    effect_targets(fit, type, data$with(setNames(list(values), name)))
  }
  Map(function(to, from) {
    value <- (to$value - from$value) / change$step
    derived(value, list(to, from), list(1 / change$step, -1 / change$step))
  }, at(change$to), at(change$from))
}
