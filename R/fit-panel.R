#' Sample selection in panel data
#'
#' Person \eqn{i}'s outcome in period \eqn{t},
#' \eqn{y_{it} = x_{it}'\beta + b_i + \sigma u_{it}}, is observed only where
#' \eqn{z_{it}'\gamma + a_i + v_{it} > 0}. Panels may be unbalanced and in any
#' order. People with one row, and people who are never selected, count too.
#'
#' @section Maximum likelihood:
#' The period errors \eqn{u} and \eqn{v} are standard normal with correlation
#' `rho`, and independent over time. The person effects \eqn{b} and \eqn{a} are
#' normal, with standard deviations `sd_outcome` and `sd_selection` and
#' correlation `cor_effects`. All four are independent of the regressors in
#' every period. This is the model of Stata's `xtheckman`.
#'
#' The effects are integrated out by Gauss-Hermite quadrature, centred and
#' scaled for each person. At the maximum, the fit tries half as many points
#' again for each effect, and keeps them if that would move an estimate or a
#' standard error by more than 1% of a standard error. It warns if 100 points
#' are not enough.
#'
#' A climb starts from each maximum that [selection()] finds for the pooled
#' rows, and its rule and warnings apply to where they end. Without an exclusion
#' restriction there may be others; try `start`.
#'
#' If a standard deviation is estimated at 0, or `cor_effects` at 1 or -1, the
#' fit warns and `$converged` is `FALSE`. That term has no standard error, and
#' the others' take it as known.
#'
#' @section Two steps:
#' With `time`, there is a probit for each period, and then least squares with
#' an intercept and a Mills ratio for each. If the outcome's formula has a term
#' that varies only over time, other than a period's dummy, it gets a warning
#' and no such intercepts. This is Wooldridge's estimator if
#' `effects = "mundlak"`. Without `time`, it is Heckman's two steps on the
#' pooled rows. Either allows any dependence over time, and needs only the
#' selection error to be normal.
#'
#' Standard errors are always clustered, by person unless `cluster` is given,
#' and account for the probits. The probits are in units of the whole error
#' \eqn{a + v}, so their coefficients are smaller than those of maximum
#' likelihood. A period in which everyone is selected, or no one, has no probit
#' and no Mills ratio.
#'
#' @section Effects that depend on the regressors:
#' `effects = "mundlak"` takes the columns of either equation that vary within
#' people, and adds their person means to both equations, as `mean(x)`. The
#' means run over all the person's rows in the fit, selected or not, so such a
#' regressor must be known in the unselected rows too. A mean that is the same
#' for everyone is left out. [diagnostics()] tests the means jointly.
#'
#' @section After fitting:
#' Predictions average over the person effects. They and [marginal_effects()]
#' hold any person means at their values in the fit, so `newdata` must then name
#' people of the fit. Robust errors cluster by person, and [bootstrap_fit()]
#' resamples people or clusters. For the sandwich package, a person's scores all
#' lie in their first row, so only clusters that contain whole people make
#' sense.
#'
#' @param outcome A formula for the outcome.
#' @param id,time The person and the period, as in `~ person` and `~ year`. Only
#'   the two-step estimator uses the period.
#' @param effects `"random"`, or `"mundlak"` to add person means.
#' @param method `"ml"` or `"2step"`.
#' @param points The quadrature points to start with for each effect, from 3 to
#'   100.
#' @param ... Settings of the optimiser, as in [selection()].
#' @param person_effects For maximum likelihood: `"correlated"`,
#'   `"independent"`, or `"outcome"` for no effect in the selection equation.
#' @param add_points Whether to check the quadrature and add points as needed.
#' @param start For maximum likelihood, starting values in the order of the
#'   coefficients.
#' @param weights,subset As in [lm()]. A weight belongs to a person, so it must
#'   be the same in all their rows. A frequency weight repeats the person.
#' @param vcov `"model"`, or `"robust"` for errors clustered by person.
#' @param cluster `~ g` or `~ g + h`. Each person must lie in one cluster.
#' @inheritParams selection
#' @return A fit with the methods in [selfselect-methods]. For maximum
#'   likelihood, `$points` holds the quadrature points used for each effect.
#' @references
#' Mundlak, Y. (1978). On the pooling of time series and cross section data.
#' *Econometrica*, 46, 69-85.
#'
#' Wooldridge, J. M. (1995). Selection corrections for panel data models under
#' conditional mean independence assumptions. *Journal of Econometrics*, 68,
#' 115-132.
#' @examples
#' works <- works ~ educ + health + children
#' wage <- lwage ~ educ + health
#' fit <- heckit_panel(works, wage, workers, id = ~ person, effects = "mundlak")
#' summary(fit)
#' coef(update(fit, time = ~ year, method = "2step"), part = "outcome")
#' @export
heckit_panel <- function(selection, outcome, data = NULL, id, time = NULL,
                         effects = c("random", "mundlak"),
                         method = c("ml", "2step"), points = 7, ...,
                         person_effects = c(
                           "correlated", "independent", "outcome"
                         ),
                         add_points = TRUE, start = NULL, weights = NULL,
                         subset = NULL, na.action = getOption("na.action"),
                         weight_type = c("sampling", "frequency"),
                         vcov = c("model", "robust"), cluster = NULL,
                         small_sample = c("jackknife", "stata"),
                         maximum = c("auto", "highest")) {
  data <- check_data(data)
  model <- list(
    method = check_choice(method, c("ml", "2step")),
    effects = check_choice(effects, c("random", "mundlak")),
    person_effects = check_choice(person_effects, person_effect_kinds),
    add_points = check_flag(add_points)
  )
  if (model$method == "2step") {
    check_not_given(
      c("points", "person_effects", "add_points", "start", "maximum"),
      "`method = \"ml\"`"
    )
  }
  controls <- c(optimiser_controls(...), list(
    points = rep(check_count(points, "points", 3L, max_points), 2L),
    refine = add_points, start = start,
    search = search_rule(maximum, start, "atanh")
  ))
  options <- sample_options(data)
  formulas <- list(
    selection = check_formula(selection, "selection"),
    outcome = check_formula(outcome, "outcome")
  )
  keys <- list(id = enquo(id), time = enquo(time))
  sample <- panel_sample(formulas, keys, data, options, model)
  spec <- new_spec(sample, model$method)
  model$method <- NULL
  fit <- if (spec$is_ml) fit_panel_ml else fit_panel_two_step
  fit(sample, spec, model, controls, own_call("heckit_panel"))
}

# Both as the core has them.
person_effect_kinds <- c("correlated", "independent", "outcome")
max_points <- 100L

panel_class <- c("selfselect_panel", "selfselect_fit", "list")

panel_layout <- function(sample, spec, person_effects) {
  controls <- list(points = 1:2, refine = FALSE)
  table <- run_panel(
    sample, spec, person_effects, controls, list(wanted = "parameters")
  )
  terms <- table$term
  mills <- positions_of(table, "control")
  suffixes <- sample$panel$periods$names
  terms[mills] <- paste0(
    "invMillsRatio", if (any(nzchar(suffixes))) ":", suffixes
  )
  layout <- new_layout(table, sample$equations, terms = terms)
  if (spec$has_controls) {
    layout$positions$mills <- mills
    layout$parts$outcome <- c(layout$positions$outcome, mills)
  }
  layout
}

fit_panel_ml <- function(sample, spec, model, controls, call) {
  effects <- model$person_effects
  check_panel_variation(sample, effects)
  layout <- panel_layout(sample, spec, effects)
  if (!is.null(controls$start)) {
    controls$start <- check_panel_start(controls$start, layout)
  }
  if (effects == "outcome") controls$points[[1L]] <- 1L
  result <- run_panel(
    sample, spec, effects, controls, covariance_request(sample, traces = NA)
  )
  result <- annotate_panel(result, layout)
  is_inside <- is.null(result$problems)
  result <- annotate_modes(result, layout, controls$search)
  if (result$status == "stalled" && !model$add_points) {
    result$notes <- "Too few `points` can stall the climb."
  }
  model$points <- setNames(result$points, names(sample$equations))
  model$modes <- result$modes
  fit <- new_fit(result, sample, spec, layout, call, panel_class, model)
  fit$converged <- fit$converged && is_inside
  fit
}

fit_panel_two_step <- function(sample, spec, model, controls, call) {
  result <- run_panel(sample, spec, NULL, controls)
  result$notes <- certain_periods_note(sample$panel)
  result$problems <- c(result$problems, trend = own_trend_note(sample))
  layout <- panel_layout(sample, spec, NULL)
  new_fit(result, sample, spec, layout, call, panel_class, model)
}

run_panel <- function(sample, spec, person_effects, controls,
                      request = covariance_request(sample)) {
  panel <- sample$panel
  if (spec$is_ml) {
    controls$ids <- key_groups(sample, "id")
    controls$person_effects <- match(person_effects, person_effect_kinds) - 1L
    return(run_core(cpp_fit_panel_ml, sample, controls, request))
  }
  controls$probit <- panel$probit
  controls$periods <- list(
    of_row = probit_numbers(panel, sample$extras$time, sample$size),
    count = length(panel$periods$names)
  )
  run_core(cpp_fit_panel_two_step, sample, controls, request)
}

#' @export
rerun.selfselect_panel <- function(fit, request) {
  controls <- c(optimiser_controls(), list(
    start = if (is.null(request$search)) coef(fit), search = request$search,
    points = fit$points,
    refine = fit$add_points && request$wanted == "bootstrap"
  ))
  run_panel(fit$sample, fit$spec, fit$person_effects, controls, request)
}

#' @export
resampled_clusters.selfselect_panel <- function(fit, quosure) {
  sample <- fit$sample
  check_nested(NextMethod() %||% person_clusters(sample), sample)
}
