#' Average and policy-relevant treatment effects
#'
#' Each effect is a weighted mean of the MTE, over the estimation rows and over
#' \eqn{u} in the range that `support` gives. With \eqn{P} the propensity score:
#'
#' | `estimand` | Weight on \eqn{MTE(x, u)} | Whose effect |
#' |---|---|---|
#' | `ATE` | 1 | Everyone |
#' | `ATT` | \eqn{1[u \le P]} | The treated |
#' | `ATU` | \eqn{1[u > P]} | The untreated |
#' | `PRTE` | \eqn{1[u \le P^*] - 1[u \le P]} | Those whom a policy moves |
#'
#' The three average marginal treatment effects, also called marginal
#' policy-relevant effects, are means of \eqn{MTE(x, P)} over the estimation
#' rows, whatever `support` is. They are the effects of a small policy that adds
#' the same to everyone's index (`AMTE_index`), adds the same to every \eqn{P}
#' (`AMTE_additive`), or raises every \eqn{P} in proportion
#' (`AMTE_proportional`).
#'
#' A switching model cannot tell the gain of a row whose regressors are missing,
#' or have a value that occurs in one state alone. If all such rows are
#' untreated, the `ATT` is still given, from the treated rows, and likewise the
#' `ATU`. The other effects are then `NA`, with a warning.
#'
#' Standard errors account for the outcome equations, the propensity score and
#' the sampled regressors and instruments. They take the range as given. For
#' local IV the intervals are corrected for smoothing bias; see [mte()]. After
#' [bootstrap_fit()], the intervals are percentiles of the first-order effects
#' in the replicates, widened for the sampled rows.
#'
#' @inheritParams mte_curve
#' @param newdata The data of the fit, row for row, with the instruments changed
#'   as the policy would change them.
#' @return A data frame with the columns `estimand`, `estimate`, `std.error`,
#'   `conf.low` and `conf.high`, and the range of \eqn{u} in `u.low` and
#'   `u.high`, and the `p.value` of no effect. `prte()` adds `moved`: the net
#'   share of the rows that the policy moves into treatment within that range.
#' @references
#' Carneiro, P., Heckman, J. J. and Vytlacil, E. (2010). Evaluating marginal
#' policy changes and the average effect of treatment for individuals at the
#' margin. *Econometrica*, 78, 377-394.
#' @examples
#' fit <- mte(
#'   attended ~ ability + nearby + tuition + local_wage, lwage ~ ability,
#'   college
#' )
#' treatment_effects(fit)
#' treatment_effects(fit, support = c(0.2, 0.8))
#' prte(fit, transform(college, nearby = 1))
#' @export
treatment_effects <- function(fit, support = NULL, level = 0.95,
                              retransform = FALSE) {
  model <- effect_model(fit, retransform)
  range <- effect_range(model, support)
  interval <- interval_rule(model$fit, level)
  gains <- row_gains(model)
  effects <- if (is_known(gains, model$sample)) {
    effects_on_all(model, range, observed_gains(model, gains), interval)
  } else {
    effects_on_groups(model, range, gains, interval)
  }
  is_marginal <- startsWith(estimands, "AMTE")
  ends <- unname(rbind(range, score_range(model)))[1L + is_marginal, ]
  list2DF(c(
    list(estimand = estimands), effects[names(effects) != "p.value"],
    list(u.low = ends[, 1L], u.high = ends[, 2L]), effects["p.value"]
  ))
}

estimands <- c(
  "ATE", "ATT", "ATU", "AMTE_index", "AMTE_additive", "AMTE_proportional"
)

effects_on_all <- function(model, range, gains, interval) {
  if (is.null(model$curve)) {
    ratios <- effect_ratios(model, fit_data(model$fit), range)
    return(
      estimate_columns(average_ratios(model, ratios), NULL, interval, TRUE)
    )
  }
  state <- score_state(model, fit_data(model$fit), gains)
  rules <- c(average_rules(model, state, range), marginal_rules(model, state))
  effects <- average_effects(model, list(with_rules(state, rules)), gains)
  estimate_columns(effects$plain, effects$corrected, interval, TRUE)
}

# If some gains are unknown, the treated or the untreated may still have all of
# theirs. Their own rows then give their effect, each over its range of u.
effects_on_groups <- function(model, range, gains, interval) {
  whole <- model$sample
  groups <- lapply(
    c(ATT = selected, ATU = unselected),
    \(regime) rows_of_regime(whole, regime)
  )
  groups <- Filter(\(group) is_known(gains, group), groups)
  problem <- describe_unknown_gains(gains, whole)
  if (length(groups) == 0L) fail("missing", "%s Drop those rows.", problem)
  caution(
    "not_identified",
    phrase("%s Only the %s is identified.", problem, names(groups))
  )
  model$sample <- groups[[1L]]
  effect <- if (is.null(model$curve)) {
    average_ratios(model, list(group_ratio(model, range, names(groups))))
  } else {
    group_effect(model, range, observed_gains(model, gains), names(groups))
  }
  columns <- estimate_columns(effect, NULL, interval, TRUE)
  lapply(columns, \(value) ifelse(estimands == names(groups), value, NA))
}

group_effect <- function(model, range, gains, estimand) {
  state <- score_state(model, fit_data(model$fit), gains)
  share <- if (estimand == "ATT") state$score else 1 - state$score
  rule <- average_rules(model, state, range)[[estimand]]
  rule <- lapply(rule, `/`, pmax(share, 1e-15))
  average_effects(model, list(with_rules(state, list(rule))), gains)$plain
}

#' @rdname treatment_effects
#' @export
prte <- function(fit, newdata, support = NULL, level = 0.95,
                 retransform = FALSE) {
  model <- effect_model(fit, retransform)
  range <- effect_range(model, support)
  interval <- interval_rule(model$fit, level)
  gains <- observed_gains(model)
  policy <- policy_data(model, if (!missing(newdata)) newdata)
  effects <- if (is.null(model$curve)) {
    policy_by_row(model, policy, range)
  } else {
    policy_effects(model, policy, range, gains)
  }
  check_moved(effects$share, range)
  columns <- estimate_columns(effects$plain, effects$corrected, interval, TRUE)
  list2DF(c(
    list(estimand = "PRTE"), columns[names(columns) != "p.value"],
    list(
      u.low = range[[1L]], u.high = range[[2L]], moved = unname(effects$share)
    ),
    columns["p.value"]
  ))
}

policy_effects <- function(model, policy, range, gains) {
  states <- lapply(list(policy, fit_data(model$fit)), function(data) {
    state <- score_state(model, data, gains)
    with_rules(state, average_rules(model, state, range)["ATT"])
  })
  states[[2L]]$sign <- -1
  average_effects(model, states, gains)
}

check_moved <- function(share, range) {
  if (abs(share) < 1e-9) {
    fail(
      "policy", "The policy moves nobody, on net, with u from %s.",
      describe_range(range)
    )
  }
}

# The fit's rows with their instruments taken from `newdata`.
policy_data <- function(model, newdata) {
  fit <- model$fit
  sample <- fit$sample
  if (!is.data.frame(newdata)) {
    fail("argument", "`newdata` must be the data with changed instruments.")
  }
  rows <- if (nrow(newdata) == sample$data_size) {
    sample$data_rows
  } else {
    match(sample$row_names, rownames(newdata))
  }
  if (anyNA(rows)) {
    fail(
      "newdata", "`newdata` must have the rows of the data that were fitted."
    )
  }
  changes <- columns_in(newdata, sample)
  if (!is.null(rows)) changes <- lapply(changes, take_rows, rows)
  check_only_instruments(changes, sample)
  data <- fit_data(fit)
  check_ties_kept(data$ties(), data$with(changes)$columns, sample)
  data$with(changes)
}

check_only_instruments <- function(changes, sample) {
  for (name in intersect(outcome_inputs(sample$equations), names(changes))) {
    if (!has_fitted_values(changes[name], sample)) {
      fail(
        "policy", c(
          "`%s` differs in `newdata`, but it is in the outcome equation. A",
          "policy may change only instruments, and the rows must keep their",
          "order."
        ), name
      )
    }
  }
}

check_ties_kept <- function(ties, columns, sample) {
  for (name in names(ties)) {
    if (!holds_in_sample(
      list(name = name, call = ties[[name]]), sample, columns
    )) {
      fail(
        "policy", "In the fit, %s. Compute it again in `newdata`, or drop it.",
        describe_ties(ties[name])
      )
    }
  }
}
