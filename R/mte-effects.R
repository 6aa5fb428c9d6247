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
#'   `u.high`. `prte()` adds `moved`: the net share of the rows that the policy
#'   moves into treatment within that range.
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
treatment_effects <- function(fit, support = NULL, level = 0.95) {
  model <- effect_model(fit)
  range <- effect_range(model, support)
  critical <- for_clusters(normal_critical(level), model)
  gains <- observed_gains(model)
  state <- score_state(model, fit_data(fit), gains)
  rules <- c(average_rules(model, state, range), marginal_rules(model, state))
  is_marginal <- startsWith(names(rules), "AMTE")
  effects <- average_effects(model, list(with_rules(state, rules)), gains)
  ends <- unname(rbind(range, score_range(model)))[1L + is_marginal, ]
  list2DF(c(
    list(estimand = names(rules)),
    estimate_columns(effects$plain, effects$corrected, critical),
    list(u.low = ends[, 1L], u.high = ends[, 2L])
  ))
}

#' @rdname treatment_effects
#' @export
prte <- function(fit, newdata, support = NULL, level = 0.95) {
  model <- effect_model(fit)
  range <- effect_range(model, support)
  critical <- for_clusters(normal_critical(level), model)
  gains <- observed_gains(model)
  policy <- policy_data(model, if (!missing(newdata)) newdata)
  states <- lapply(list(policy, fit_data(fit)), function(data) {
    state <- score_state(model, data, gains)
    with_rules(state, average_rules(model, state, range)["ATT"])
  })
  states[[2L]]$sign <- -1
  effects <- average_effects(model, states, gains)
  check_moved(effects$share, range)
  list2DF(c(
    list(estimand = "PRTE"),
    estimate_columns(effects$plain, effects$corrected, critical),
    list(
      u.low = range[[1L]], u.high = range[[2L]], moved = unname(effects$share)
    )
  ))
}

check_moved <- function(share, range) {
  if (abs(share) < 1e-9) {
    fail(
      "policy", "The policy moves nobody, on net, with u from %s.",
      describe_range(range)
    )
  }
}

# The range that the scores of the estimation rows can take.
score_range <- function(model) {
  if (model$is_local) model$support else c(0, 1)
}

# The fit's rows with their instruments taken from `newdata`.
policy_data <- function(model, newdata) {
  fit <- model$fit
  sample <- fit$sample
  if (!is.data.frame(newdata)) {
    fail("argument", "`newdata` must be the data with changed instruments.")
  }
  rows <- if (nrow(newdata) == sample$data_size) {
    sample$data_rows %||% TRUE
  } else {
    match(sample$row_names, rownames(newdata))
  }
  if (anyNA(rows)) {
    fail(
      "newdata", "`newdata` must have the rows of the data that were fitted."
    )
  }
  changes <- find_inputs(names(sample$columns), newdata, emptyenv())
  changes <- lapply(changes, take_rows, rows)
  check_only_instruments(changes, sample)
  fit_data(fit)$with(changes)
}

check_only_instruments <- function(changes, sample) {
  outcomes <- sample$equations[outcome_names(sample$equations)]
  regressors <- unlist(lapply(outcomes, \(x) regressor_inputs(x$terms)))
  for (name in intersect(regressors, names(changes))) {
    values <- lapply(list(changes[[name]], sample$columns[[name]]), as.vector)
    if (!isTRUE(all.equal(values[[1L]], values[[2L]]))) {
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

link_cdf <- function(index, link) {
  exp(log_cdf(index, link))
}

choice_index <- function(model, data) {
  index <- index_quantity(model$fit, "selection", data)$value
  if (anyNA(index) && anyNA(index[rows_in(model$sample)])) {
    fail("newdata", "`newdata` has missing values in the selection equation.")
  }
  index
}

# The rows, binned along the choice's index. An estimand then needs its weights
# only at the nodes.
score_state <- function(model, data, gains, nodes = 1025L) {
  index <- choice_index(model, data)
  z <- data$equation("selection")
  # Beyond these limits a score is 0 or 1 to the last digit.
  limit <- if (model$link == "logit") 37 else 8.3
  ends <- pmin(pmax(range(index[rows_in(model$sample)]), -limit), limit)
  axis <- new_axis(ends, nodes)
  bins <- bin_rows(
    model$sample, index, axis,
    mass = block(), gain = block(factor = gains$deviation),
    x = block(gains$columns), z = block(z), z_gain = block(z, gains$deviation)
  )
  score <- link_cdf(axis_nodes(axis), model$link)
  c(bins, list(
    index = index, axis = axis, score = score, basis = model$basis(score),
    sign = 1
  ))
}

# A rule gives, for a row at each node, its total `weight` over u and that
# weight's integral against each function of the `basis`.
average_rules <- function(model, state, range) {
  ends <- model$basis(range)$area
  size <- length(state$score)
  area <- state$basis$area
  beyond <- list(state$score < range[[1L]], state$score > range[[2L]])
  for (k in 1:2) area[beyond[[k]], ] <- rep(ends[k, ], each = sum(beyond[[k]]))
  below <- list(
    weight = pmin(pmax(state$score - range[[1L]], 0), diff(range)),
    basis = area - rep(ends[1L, ], each = size)
  )
  all <- list(
    weight = rep(diff(range), size),
    basis = matrix(ends[2L, ] - ends[1L, ], size, ncol(ends), byrow = TRUE)
  )
  list(ATE = all, ATT = below, ATU = Map(`-`, all, below))
}

marginal_weights <- function(index, link) {
  score <- probability(list(value = index), link)
  list(
    AMTE_index = score$slopes()[[1L]], AMTE_additive = rep(1, length(index)),
    AMTE_proportional = score$value
  )
}

marginal_rules <- function(model, state) {
  weights <- marginal_weights(axis_nodes(state$axis), model$link)
  lapply(weights, \(q) list(weight = q, basis = q * state$basis$height))
}

with_rules <- function(state, rules) {
  state$weights <- vapply(rules, `[[`, state$score, "weight")
  state$rules <- lapply(rules, `[[`, "basis")
  state
}

# The derivative of each column along an axis.
node_slopes <- function(table, axis) {
  steps <- diff(table) * (axis[[3L]] - 1) / (axis[[2L]] - axis[[1L]])
  last <- nrow(steps)
  (steps[c(1L, seq_len(last)), , drop = FALSE] +
    steps[c(seq_len(last), last), , drop = FALSE]) / 2
}

# Ratios of sums over the `states`, with their variances for each curve.
average_effects <- function(model, states, gains) {
  over_states <- function(f) {
    Reduce(`+`, lapply(states, function(state) state$sign * f(state)))
  }
  total <- c(over_states(\(s) s$mass %*% s$weights))
  by_x <- t(over_states(\(s) s$x %*% s$weights)) / total
  by_basis <- over_states(
    \(s) do.call(rbind, lapply(s$rules, \(r) s$mass %*% r))
  ) / total
  observed <- c(by_x %*% model$gain$value)
  # What a row with the mean gain adds to the numerator, net of the estimate.
  surplus <- function(state, curve) {
    value <- observed - gains$mean + c(by_basis %*% curve$value)
    vapply(state$rules, \(rule) c(rule %*% curve$value), state$score) -
      state$weights * rep(value, each = length(state$score))
  }
  parts <- lapply(states, function(s) {
    list(
      position = s$index, axes = s$axis, slopes = s$sign * t(s$weights) / total,
      intercepts = s$sign * t(surplus(s, model$curve)) / total
    )
  })
  sampling <- sampling_variances(model$sample, parts, gains$deviation)
  effects <- for_curves(model, function(curve) {
    by_choice <- over_states(function(s) {
      s$z_gain %*% node_slopes(s$weights, s$axis) +
        s$z %*% node_slopes(surplus(s, curve), s$axis)
    })
    gradient <- by_x %*% model$gain$jacobian + by_basis %*% curve$jacobian
    gradient[, model$fit$layout$positions$selection] <- t(by_choice) / total
    list(
      value = observed + c(by_basis %*% curve$value),
      variance = row_variances(gradient, model$covariance) + sampling,
      moves = moves_of(model, gradient)
    )
  })
  c(effects, list(share = total / sum(states[[1L]]$mass)))
}
