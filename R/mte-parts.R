# The gain and the curve of each model, as effect_model() describes them.

# `map` times the coefficients at these positions.
linear_part <- function(fit, positions, map = diag(length(positions))) {
  values <- fit$coefficients[positions]
  jacobian <- matrix(0, nrow(map), length(fit$coefficients))
  jacobian[, positions] <- map
  list(
    value = c(map %*% replace(values, is.na(values), 0)), jacobian = jacobian
  )
}

mte_parts <- function(fit) {
  controls <- fit$controls
  shape <- positions_of(fit$layout, "curve")
  curve <- if (fit$spec$is_local_iv) {
    local_parts(fit)
  } else if (fit$spec$is_ml) {
    normal_parts(fit)
  } else if (anyNA(fit$layout$regime[shape]) || length(shape) == 0L) {
    list(
      basis = series_basis(controls$degree, controls$knots),
      curve = linear_part(fit, shape)
    )
  } else { # A Mills ratio in each state.
    list(basis = normal_basis, curve = linear_part(fit, shape, cbind(1, -1)))
  }
  c(curve, list(
    gain = linear_part(fit, fit$layout$positions$gain),
    columns = function(data) gain_columns(data$equation("outcome"), controls)
  ))
}

# k(u) = (rho0 sigma0 - rho1 sigma1) qnorm(u). With one pair of error terms, as
# in treatReg(), the two states cancel.
normal_parts <- function(fit) {
  sigmas <- rep_len(positions_of(fit$layout, "scale"), 2L)
  rhos <- rep_len(positions_of(fit$layout, "dependence"), 2L)
  values <- unname(fit$coefficients)
  jacobian <- matrix(0, 1L, length(values))
  for (k in 1:2) {
    both <- c(sigmas[[k]], rhos[[k]])
    jacobian[both] <- jacobian[both] + c(1, -1)[[k]] * values[rev(both)]
  }
  value <- -diff(values[sigmas] * values[rhos])
  list(basis = normal_basis, curve = list(value = value, jacobian = jacobian))
}

# The gain of a switching or treatment model is the outcome's index if treated
# less that if not.
selection_parts <- function(fit) {
  names <- rep_len(outcome_names(fit$sample$equations), 2L)
  parts <- lapply(names, \(name) linear_part(fit, fit$layout$positions[[name]]))
  columns <- function(data) {
    states <- Map(
      \(name, d) data_given(fit, data, d)$equation(name), names, 0:1
    )
    offset <- (states[[2L]]$offset %||% 0) - (states[[1L]]$offset %||% 0)
    join_columns(
      states[[1L]], states[[2L]], as_columns(offset)
    )
  }
  gain <- list(
    value = c(-parts[[1L]]$value, parts[[2L]]$value, 1),
    jacobian = rbind(-parts[[1L]]$jacobian, parts[[2L]]$jacobian, 0)
  )
  c(
    list(gain = gain, columns = columns),
    if (has_constant_normal_errors(fit) && !is_in_levels(fit)) normal_parts(fit)
  )
}

# The curve's parameters are K at the middle of the support, then k at
# Chebyshev's nodes, from two fits. They become Chebyshev coefficients.
local_parts <- function(fit) {
  nodes <- fit$controls$nodes
  basis <- chebyshev_basis(fit$support, length(nodes))
  map <- diag(length(nodes) + 1L)
  map[-1L, -1L] <- solve(basis(nodes)$height[, -1L])
  level <- length(fit$layout$name) + 1L
  from <- \(first) linear_part(fit, c(level, first + seq_along(nodes)), map)
  list(
    basis = basis, curve = from(level), corrected = from(level + length(nodes))
  )
}
