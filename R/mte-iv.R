#' Least squares and linear IV beside the MTE
#'
#' Estimates one coefficient on the treatment, controlling for the outcome's
#' regressors: by least squares, and by two-stage least squares with each
#' instrument, with all of them, and with the propensity score. When effects
#' vary with \eqn{u}, each of these is a different mean of the MTE;
#' [mte_weights()] shows which.
#'
#' An instrument stands for every term of the selection equation that uses it.
#' With `interactions`, the treatment's effect varies with the regressors that
#' are not `restricted`, their products with the first stage's fit serve as
#' further instruments, and the estimate is the effect at their means.
#'
#' All complete rows are used, on the common support or not. Standard errors and
#' first-stage F statistics are robust, clustered or bootstrapped as the fit's
#' are. They take the score as a given instrument. If the fit's scores leave out
#' each row's own choice, so do the first stages with several instruments.
#'
#' @param fit A fit from [mte()].
#' @param instruments The instruments to try one at a time: names, or a formula
#'   in the fit's variables. `"all"` and `"P"` are the two joint ones. The
#'   default is each excluded variable, then both of those.
#' @param level The confidence level.
#' @return A data frame with the columns `estimand` (`OLS`, and `IV_` before
#'   each instrument), `interactions`, `estimate`, `std.error`, `conf.low`,
#'   `conf.high` and `first_stage_f`.
#' @inherit mte_weights references
#' @examples
#' fit <- mte(
#'   attended ~ ability + nearby + tuition + local_wage, lwage ~ ability,
#'   college
#' )
#' iv_estimates(fit)
#' iv_estimates(fit, ~ I(tuition > 2))
#' @export
iv_estimates <- function(fit, instruments = NULL, level = 0.95) {
  check_fit(fit, "selfselect_mte", "mte()")
  interval <- interval_rule(fit, level)
  labels <- instrument_labels(fit, instruments)
  stages <- c(list(NULL), lapply(labels, first_stage, fit = fit))
  varying <- take_columns(fit$sample$equations$outcome, varying_positions(fit))
  cases <- expand.grid(
    stage = seq_along(stages),
    interactions = c(FALSE, TRUE[length(varying$names) > 0L])
  )
  effects <- Map(function(k, interactions) {
    linear_effect(fit, stages[[k]], take_columns(varying, interactions))
  }, cases$stage, cases$interactions)
  effects <- lapply(
    c(value = 1L, variance = 2L), \(k) vapply(effects, `[[`, 1, k)
  )
  list2DF(c(
    list(
      estimand = c("OLS", paste0("IV_", labels))[cases$stage],
      interactions = cases$interactions
    ),
    estimate_columns(effects, NULL, interval),
    list(first_stage_f = vapply(stages, \(x) x$f %||% NA_real_, 1)[cases$stage])
  ))
}

varying_positions <- function(fit) {
  which(fit$sample$equations$outcome$assign > 0L)[fit$controls$varying]
}

# The variables of the selection equation that the outcome's lacks.
excluded_variables <- function(sample) {
  inputs <- lapply(sample$equations, function(x) regressor_inputs(x$terms))
  intersect(setdiff(inputs$selection, inputs$outcome), names(sample$columns))
}

instrument_labels <- function(fit, instruments) {
  if (inherits(instruments, "formula")) {
    return(labels(terms(check_formula(instruments, "instruments", sides = 1L))))
  }
  instruments <- instruments %||% c(excluded_variables(fit$sample), "all", "P")
  if (!is.character(instruments) || length(instruments) == 0L) {
    fail("argument", "Instruments must be given as names, or as a formula.")
  }
  instruments
}

instrument_design <- function(fit, label) {
  sample <- fit$sample
  choice <- sample$equations$selection
  if (label %in% excluded_variables(sample)) {
    uses <- vapply(term_inputs(choice$terms), \(names) label %in% names, NA)
    return(take_columns(choice, choice$assign %in% which(uses)))
  }
  switch(label,
    all = take_columns(choice, instrument_columns(sample$equations)),
    P = as_columns(fit$scores),
    other_instrument(fit, label)
  )
}

other_instrument <- function(fit, label) {
  sample <- fit$sample
  formula <- tryCatch(
    reformulate(label, env = home_of(fit, globalenv())),
    error = function(e) NULL
  )
  allowed <- regressor_inputs(sample$equations$selection$terms)
  if (is.null(formula) || !all(all.vars(formula) %in% allowed)) {
    fail(
      "argument", "The instrument `%s` must be built from %s.",
      label, list_names(allowed, last = "or")
    )
  }
  frame <- read_formula(formula, c(sample$columns, sample$constants))
  equation <- add_columns(new_equation(frame, all_regimes), sample)
  take_columns(equation, equation$assign > 0L)
}

# The outcome's regressors, with an intercept.
control_columns <- function(fit) {
  outcome <- fit$sample$equations$outcome
  join_columns(as_columns(NULL), take_columns(outcome, outcome$assign > 0L))
}

# Least squares, or with `endogenous` columns two-stage least squares. The last
# two arguments are lists of blocks.
linear_fit <- function(fit, response, exogenous, endogenous = list(),
                       instruments = list()) {
  controls <- list(
    response = response, exogenous = list(block(exogenous)),
    endogenous = endogenous, instruments = as.list(instruments)
  )
  estimate_beside(fit, function(request) {
    run_core(cpp_fit_instrumental, fit$sample, controls, request)
  })
}

fitted_by <- function(regression, columns, sample) {
  values_of(index_of(columns, regression$coefficients), sample$size)
}

# An instrument's `columns`, the treatment's `fitted` values, and the F
# statistic.
first_stage <- function(fit, label) {
  sample <- fit$sample
  controls <- control_columns(fit)
  columns <- instrument_design(fit, label)
  both <- join_columns(controls, columns)
  regression <- linear_fit(fit, sample$regime, both)
  own <- setdiff(
    which(!is.na(regression$coefficients)), seq_along(controls$names)
  )
  if (length(own) == 0L) {
    fail("not_identified", "The regressors explain the instrument `%s`.", label)
  }
  wald <- joint_statistic(
    regression$coefficients[own], diag(length(own)),
    part_of(regression$covariance, own)
  )
  fitted <- fitted_by(regression, both, sample)
  leaves_out <- fit$controls$score$leaves_out
  is_jackknifed <- length(own) > 1L && isTRUE(leaves_out)
  if (is_jackknifed) {
    fitted <- left_out_instrument(fit, both, fitted)
    columns <- as_columns(fitted)
  }
  list(
    columns = columns, fitted = fitted,
    f = if (length(own) > most_restrictions(fit)) {
      NA_real_
    } else {
      wald / length(own)
    }
  )
}

# The first stage's fit in each row from the other rows, with the controls taken
# out first: the improved jackknife IV of Ackerberg and Devereux (2009).
left_out_instrument <- function(fit, both, fitted) {
  sample <- fit$sample
  groups <- sample$extras$companions
  is_whole <- sample$weight_type == "sampling" || !is.null(groups)
  copies <- (if (is_whole) sample$weights) %||% rep(1, sample$size)
  left_out <- function(x) {
    if (is.null(groups)) {
      return(copies * x)
    }
    groups <- replace(groups, is.na(groups), 0L)
    c(rowsum(copies * x, groups, FALSE))[match(groups, unique(groups))]
  }
  leverage <- cpp_leverages(both, sample, machine()) -
    cpp_leverages(control_columns(fit), sample, machine())
  explained <- linear_score(fit)
  own <- fitted - explained - leverage * left_out(sample$regime - explained)
  explained + own / pmax(1 - leverage * left_out(1), 0.05)
}

outcome_less_offset <- function(sample) {
  outcome <- sample$equations$outcome
  as.double(outcome$response) - (outcome$offset %||% 0)
}

# The treatment's effect at the mean of `varying`, and its variance. A NULL
# `stage` means least squares.
linear_effect <- function(fit, stage, varying) {
  sample <- resampled_as(fit)
  controls <- control_columns(fit)
  treatment <- list(
    block(factor = sample$regime), block(varying, sample$regime)
  )
  instruments <- if (!is.null(stage)) {
    list(block(stage$columns), block(varying, stage$fitted))
  }
  regression <- linear_fit(
    fit, outcome_less_offset(sample), controls, treatment, instruments
  )
  own <- seq_along(regression$coefficients)[-seq_along(controls$names)]
  means <- c(1, column_means(varying, sample))
  gains <- regression$coefficients[own]
  variance <- row_variances(rbind(means), part_of(regression$covariance, own))
  slopes <- replace(gains[-1L], is.na(gains[-1L]), 0)
  explained <- sum(means[-1L] * slopes)
  sampling <- if (length(slopes) > 0L) {
    variances_of_means(
      list(minus(index_of(varying, slopes), explained)), sample
    )
  }
  c(gains[[1L]] + explained, sum(variance, sampling))
}
