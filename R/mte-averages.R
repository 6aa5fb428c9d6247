# Weighted means of the MTE over the rows and over u, with their variances.

choice_index <- function(model, data) {
  index <- values_of(standard_index(model$fit, data), data$size)
  if (anyNA(index) && anyNA(index[rows_in(model$sample)])) {
    fail("newdata", "`newdata` has missing values in the selection equation.")
  }
  index
}

# The rows, binned along the choice's index. An estimand then needs its weights
# only at the nodes.
score_state <- function(model, data, gains, nodes = 1025L) {
  index <- choice_index(model, data)
  z <- score_blocks(model$fit, data)
  z_gain <- score_blocks(model$fit, data, gains$deviation)
  link <- link_functions(model$link)
  ends <- pmin(pmax(cpp_range(index, model$sample), -link$limit), link$limit)
  axis <- new_axis(ends, nodes)
  if (any(abs(ends) == link$limit)) {
    index <- pmin(pmax(index, ends[[1L]]), ends[[2L]])
  }
  bins <- bin_rows(
    model$sample, index, axis,
    mass = block(), gain = block(factor = gains$deviation),
    x = block(gains$columns), z = z[[1L]], z = z[[2L]], z_gain = z_gain[[1L]],
    z_gain = z_gain[[2L]]
  )
  score <- link$cdf(axis_nodes(axis))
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
  link <- link_functions(link)
  list(
    AMTE_index = link$density(index), AMTE_additive = rep(1, length(index)),
    AMTE_proportional = link$cdf(index)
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

# What each row adds to the numerator of estimand `k`, net of the estimate.
row_share <- function(k, states, surpluses, gains) {
  terms <- Map(function(state, surplus) {
    at_rows <- \(values) interpolated(state$axis, values[, k], state$index)
    plus(at_rows(surplus), times(at_rows(state$weights), gains$deviation))
  }, states, surpluses)
  weighted_sum(terms, vapply(states, `[[`, 1, "sign"))
}

# Ratios of sums over the `states`, with their variances for each curve.
average_effects <- function(model, states, gains) {
  over_states <- function(f) {
    Reduce(`+`, lapply(states, function(state) state$sign * f(state)))
  }
  total <- c(over_states(\(s) s$mass %*% s$weights))
  by_x <- t(over_states(\(s) s$x %*% s$weights)) / total
  basis_sums <- \(s) do.call(rbind, lapply(s$rules, \(rule) s$mass %*% rule))
  by_basis <- over_states(basis_sums) / total
  observed <- c(by_x %*% model$gain$value)
  # What a row with the mean gain adds to the numerator, net of the estimate.
  surplus <- function(state, curve) {
    value <- observed - gains$mean + c(by_basis %*% curve$value)
    vapply(state$rules, \(rule) c(rule %*% curve$value), state$score) -
      state$weights * rep(value, each = length(state$score))
  }
  surpluses <- lapply(states, surplus, model$curve)
  shares <- lapply(seq_along(total), row_share, states, surpluses, gains)
  sampling <- sampling_variances(model$sample, shares) / total^2
  effects <- for_curves(model, function(curve) {
    by_choice <- over_states(function(s) {
      s$z_gain %*% node_slopes(s$weights, s$axis) +
        s$z %*% node_slopes(surplus(s, curve), s$axis)
    })
    gradient <- by_x %*% model$gain$jacobian + by_basis %*% curve$jacobian
    gradient[
      , unlist(model$fit$layout$positions[c("selection", "score")])
    ] <- t(by_choice) / total
    list(
      value = observed + c(by_basis %*% curve$value),
      variance = row_variances(gradient, model$covariance) + sampling,
      gradient = gradient
    )
  })
  c(effects, list(share = total / sum(states[[1L]]$mass)))
}
