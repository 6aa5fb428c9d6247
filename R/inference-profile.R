# Intervals and tests from the profile likelihood. The core traces the maximum
# as each dependence moves. Given the dependence the likelihood is close to
# quadratic, so a quantity moves along those traces, and across them with the
# rest of its variance. Robust errors rescale the deviance, by the ratio of each
# quantity's variance to its model-based one (Rao and Scott 1984).

with_profile <- function(fit, traces, is_model_based = FALSE) {
  if (length(traces) == 0L) {
    return(fit)
  }
  model <- fit
  if (!is_model_based) {
    result <- rerun(fit, list(wanted = "model"))
    model$covariance <- new_covariance(result$vcov, fit$layout, result$sandwich)
  }
  fit$profile <- list(
    traces = lapply(traces, trace_moves, fit),
    covariance = known_covariance(model)
  )
  fit
}

trace_moves <- function(trace, fit) {
  points <- trace$points
  # A trace stops just short of a floor.
  for (k in floor_positions(fit$layout)) {
    floor <- independence(fit$layout$link[[k]])
    if (points[1L, k] < floor + 0.002) points[1L, k] <- floor - 1e-9
  }
  moves <- moves_from(fit, points)
  list(
    roots = trace$roots, moves = replace(moves, is.na(moves), 0),
    tangent = trace$tangent
  )
}

# The fit with a profile, however quadratic its likelihood.
profiled <- function(fit) {
  if (!is.null(fit$profile)) {
    return(fit)
  }
  if (is.null(fit$modes) || fit$status != "converged" ||
      !is.null(fit$bootstrap)) {
    fail("argument", c(
      "The profile needs a converged likelihood with a dependence to estimate,",
      "and no bootstrap."
    ))
  }
  is_sampled <- fit$sample$weight_type == "sampling"
  request <- list(
    wanted = "model", traces = TRUE, sampling_weights = is_sampled
  )
  with_profile(fit, rerun(fit, request)$traces)
}

# Means depend on rho through rho * sigma. So for them, rho's move is scaled to
# make a first-order change in that product exact.
moves_for_means <- function(moves, fit) {
  layout <- fit$layout
  scales <- scalars_of(layout, "scale")
  for (k in scalars_of(layout, "dependence")) {
    own <- scales[
      layout$owner[scales] == layout$owner[[k]] &
        layout$regime[scales] %in% layout$regime[[k]]
    ]
    if (length(own) == 1L) {
      moves[, k] <- moves[, k] * (1 + moves[, own] / fit$coefficients[[own]])
    }
  }
  moves
}

# The traces of some quantities, which have a row of `gradient` each.
quantity_traces <- function(fit, gradient, are_means) {
  lapply(fit$profile$traces, function(trace) {
    moves <- if (are_means) moves_for_means(trace$moves, fit) else trace$moves
    list(
      roots = trace$roots, moves = tcrossprod(moves, gradient),
      tangent = c(gradient %*% trace$tangent)
    )
  })
}

# For each quantity: how far its interval reaches down and up at the `critical`
# value, and the `statistic` for a true value that lies `gap` away.
profile_reach <- function(fit, quantity, critical, gap, are_means) {
  traces <- quantity_traces(fit, quantity$gradient, are_means)
  model <- row_variances(quantity$gradient, fit$profile$covariance)
  along <- Reduce(`+`, lapply(traces, \(trace) trace$tangent^2))
  # A variance from the rows alone, beyond the parameters', counts as across.
  robust <- row_variances(quantity$gradient, known_covariance(fit))
  stretch <- ifelse(model > 0, sqrt(pmax(robust, 0) / model), 1)
  across <- pmax(model - along, 0) +
    pmax(quantity$variance - robust, 0) / stretch^2
  reach <- cpp_profile_reach(traces, across, critical * stretch, gap)
  list(
    limits = t(reach[1:2, , drop = FALSE]), statistic = reach[3L, ] / stretch
  )
}

# The profile's counterpart to the `wald` statistic of some restrictions.
profile_statistic <- function(fit, gap, gradient, wald) {
  if (length(gap) == 1L) {
    variance <- row_variances(gradient, known_covariance(fit))
    quantity <- list(gradient = gradient, variance = variance)
    return(profile_reach(fit, quantity, 1, -gap, FALSE)$statistic^2)
  }
  covariance <- fit$profile$covariance
  through <- through_bread(gradient, covariance)
  root <- quietly(chol(through %*% tcrossprod(covariance$meat, through)))
  if (is.null(root)) {
    return(wald)
  }
  whiten <- \(x) backsolve(root, x, transpose = TRUE)
  traces <- quantity_traces(fit, whiten(gradient), FALSE)
  gap <- whiten(gap)
  least_deviance(gap, traces) * wald / sum(gap^2)
}

# The least deviance at which restrictions hold, whose `gap` has the identity
# for its covariance. A little of that always counts as across the traces, to
# bridge the steps between their points.
least_deviance <- function(gap, traces) {
  along <- Reduce(`+`, lapply(traces, \(trace) tcrossprod(trace$tangent)))
  parts <- eigen(diag(length(gap)) - along, symmetric = TRUE)
  whiten <- sweep(parts$vectors, 2L, sqrt(pmax(parts$values, 0.005)), "/")
  paths <- lapply(traces, function(trace) {
    path <- finer_path(cbind(trace$roots, trace$moves))
    list(deviance = path[, 1L]^2, moves = path[, -1L] %*% whiten)
  })
  first <- sweep(paths[[1L]]$moves, 2L, c(gap %*% whiten), "+")
  total <- paths[[1L]]$deviance + rowSums(first^2)
  for (second in paths[-1L]) { # A model has at most two levels of dependence.
    total <- outer(total, second$deviance + rowSums(second$moves^2), "+") +
      2 * tcrossprod(first, second$moves)
  }
  max(min(total), 0)
}

# Eight points for each step, and a line beyond each end at which the root
# rises.
finer_path <- function(path) {
  last <- nrow(path)
  is_open <- c(
    path[1L, 1L] - path[2L, 1L], path[last, 1L] - path[last - 1L, 1L]
  ) > 0.15
  places <- c(
    if (is_open[[1L]]) 2 - 1.05^(100:1), seq(1, last, by = 1 / 8),
    if (is_open[[2L]]) last - 1 + 1.05^(1:100)
  )
  below <- pmin(pmax(floor(places), 1), last - 1)
  share <- places - below
  (1 - share) * path[below, , drop = FALSE] +
    share * path[below + 1, , drop = FALSE]
}
