# One description of the MTE for every fit that has one. All estimands are
# computed from it.
#
# The MTE is the `columns` of x times `gain`, plus the `basis` at u times
# `curve`. Those two each have a `value`, and a `jacobian` in the fit's
# parameters. Local IV also has a `corrected` curve, for intervals.

effect_model <- function(fit) {
  check_fit(fit)
  is_mte <- inherits(fit, "selfselect_mte")
  if (!is_mte && !isTRUE(fit$tobitType %in% c("5", "treatment"))) {
    fail(
      "argument", "`fit` must be from mte(), treatReg() or a switching model."
    )
  }
  fit <- with_curve_parameters(fit)
  model <- c(
    if (is_mte) mte_parts(fit) else selection_parts(fit),
    if (is_mte) {
      fit[c("scores", "support")]
    } else {
      propensity_of(fit$sample, coef(fit))
    },
    list(
      fit = fit, covariance = known_covariance(fit), link = choice_link(fit),
      is_local = fit$method == "liv"
    )
  )
  if (length(fit$sample$clusters) == 2L && !anyNA(model$covariance)) {
    # Two-way clustering can give a combination a negative variance.
    model$covariance <- clip_negative(model$covariance)
  }
  model$moves <- replicate_moves(fit)
  model$sample <- resampled_as(fit)
  if (model$is_local) model$sample <- keep_rows(model$sample, on_support(model))
  model
}

# The fit with local IV's curve among its coefficients.
with_curve_parameters <- function(fit) {
  curve <- .subset2(fit, "curve")
  if (is.null(curve) || nrow(fit$vcov) == nrow(curve$vcov)) {
    return(fit)
  }
  unknown <- which(is.na(diag(fit$vcov)))
  fit$coefficients <- c(fit$coefficients, curve$values)
  fit$vcov <- if (is.null(fit$bootstrap)) {
    curve$vcov
  } else {
    cov(fit$bootstrap$replicates)
  }
  fit$vcov[unknown, ] <- fit$vcov[, unknown] <- NA
  fit
}

# Each bootstrap replicate less the estimates; 0 for those held fixed.
replicate_moves <- function(fit) {
  if (!is.null(fit$bootstrap)) {
    moves <- sweep(fit$bootstrap$replicates, 2L, fit$coefficients)
    moves[, is.na(diag(fit$vcov))] <- 0
    moves
  }
}

moves_of <- function(model, gradient) {
  if (!is.null(model$moves)) tcrossprod(model$moves, gradient)
}

# The sample, with the clusters that its covariance allows for.
resampled_as <- function(fit) {
  sample <- with_robust_errors(fit$sample)
  if (!is.null(fit$bootstrap$groups)) {
    sample[c("vcov", "clusters")] <- list("cluster", fit$bootstrap$groups)
  }
  sample
}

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
  shape <- which(fit$layout$component %in% c("curve", "error"))
  c(
    list(
      gain = linear_part(fit, fit$layout$positions$gain),
      columns = function(data) gain_columns(data$equation("outcome"), controls)
    ),
    switch(fit$method,
      liv = local_parts(fit),
      normal = if (controls$is_ml) {
        normal_parts(fit, shape[c(1L, 3L)], shape[c(2L, 4L)])
      } else {
        list(
          basis = normal_basis, curve = linear_part(fit, shape, cbind(1, -1))
        )
      },
      list(
        basis = series_basis(controls$degree, controls$knots),
        curve = linear_part(fit, shape)
      )
    )
  )
}

# k(u) = (rho0 sigma0 - rho1 sigma1) qnorm(u). With one pair of error terms, as
# in treatReg(), the two states cancel.
normal_parts <- function(fit, sigmas, rhos) {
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
      states[[1L]], states[[2L]], as_columns(rep_len(offset, data$size))
    )
  }
  gain <- list(
    value = c(-parts[[1L]]$value, parts[[2L]]$value, 1),
    jacobian = rbind(-parts[[1L]]$jacobian, parts[[2L]]$jacobian, 0)
  )
  errors <- lapply(
    c("sigma", "rho"), error_position, layout = fit$layout, name = names
  )
  c(
    list(gain = gain, columns = columns),
    normal_parts(fit, errors[[1L]], errors[[2L]])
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

# A basis returns its functions' `height` at each u, and their integrals,
# `area`.

normal_basis <- function(u) {
  quantile <- qnorm(pmin(pmax(u, 1e-300), 1 - 1e-16))
  list(height = cbind(quantile), area = cbind(-dnorm(quantile)))
}

# Powers, then truncated powers, each less its mean over the unit interval.
series_basis <- function(degree, knots) {
  powers <- c(seq_len(degree), rep(degree, length(knots)))
  starts <- c(numeric(degree), knots)
  function(u) {
    each <- function(x) rep(x, each = length(u))
    past <- pmax(outer(u, starts, "-"), 0)
    means <- each((1 - starts)^(powers + 1) / (powers + 1))
    list(
      height = (past > 0) * past^each(powers) - means,
      area = past^each(powers + 1) / each(powers + 1) - u * means
    )
  }
}

# A constant of integration, then Chebyshev's polynomials on `ends`, which keep
# their end values beyond. Areas are counted from the middle.
chebyshev_basis <- function(ends, size) {
  half <- diff(ends) / 2
  orders <- seq_len(size) - 1L
  # The integral of T[j] is T[j + 1] / (2 j + 2) - T[j - 1] / (2 j - 2).
  integrate <- function(values) {
    each <- function(x) rep(x, each = nrow(values))
    values[, orders + 2L, drop = FALSE] *
      each(half / c(1, 2 * orders[-1L] + 2)) -
      values[, pmax(orders, 1L), drop = FALSE] *
        each(half / c(Inf, Inf, 2 * orders[-(1:2)] - 2))
  }
  middle <- integrate(rbind(cospi(0:size / 2)))
  function(u) {
    inside <- pmin(pmax(u, ends[[1L]]), ends[[2L]])
    angle <- acos(pmin((inside - ends[[1L]]) / half - 1, 1))
    values <- cos(outer(angle, 0:size))
    height <- values[, orders + 1L, drop = FALSE]
    area <- integrate(values) - rep(middle, each = length(u)) +
      (u - inside) * height
    list(height = cbind(0, height), area = cbind(1, area))
  }
}

# The range of u that `support` asks for.
effect_range <- function(model, support) {
  support <- support %||% if (model$is_local) "common" else "full"
  if (is.character(support)) {
    is_full <- check_choice(support, c("common", "full")) == "full"
    return(if (is_full) c(0, 1) else model$support)
  }
  is_range <- is.numeric(support) && length(support) == 2L &&
    isTRUE(support[[1L]] >= 0 && diff(support) > 0 && support[[2L]] <= 1)
  if (!is_range) {
    fail("argument", c(
      "`support` must be \"common\", \"full\", or two ascending numbers from 0",
      "to 1."
    ))
  }
  if (model$is_local && !all(on_support(model, support))) {
    caution("extrapolation", phrase(
      "`support` reaches beyond the common support, %s, where the curve is %s",
      describe_range(model$support), "extrapolated."
    ))
  }
  as.double(support)
}

# The part of each row's effect that its regressors explain: the `columns`, the
# `mean`, and each row's `deviation` from it.
observed_gains <- function(model) {
  sample <- model$sample
  columns <- model$columns(fit_data(model$fit))
  gains <- column_index(columns, model$gain$value, sample$size)
  mean <- row_mean(gains, sample)
  if (is.na(mean)) {
    fail("missing", c(
      "Treatment effects need the regressors of both outcome equations in",
      "every row, but some are missing. Drop those rows."
    ))
  }
  list(columns = columns, mean = mean, deviation = gains - mean)
}

# The variance that sampling the rows adds to some sums. Each of the `parts` has
# a `position` for each row, `axes`, and tables of `intercepts` and `slopes` on
# `x` at the nodes. The sums depend only on regressors and instruments, so they
# are uncorrelated with the errors in the parameters.
sampling_variances <- function(sample, parts, x) {
  result <- run_core(cpp_sum_covariance, sample, list(parts = parts, x = x))
  diag(choose_covariance(result, sample))
}

variance_of_mean <- function(deviations, sample) {
  axis <- new_axis(0:1, 2L)
  total <- sum(node_mass(sample, 0, axis))
  part <- list(
    position = 0, axes = axis, intercepts = matrix(0, 1L, 2L),
    slopes = matrix(1 / total, 1L, 2L)
  )
  sampling_variances(sample, list(part), deviations)
}

# Local IV leans on the few clusters with extreme scores, so its analytic
# intervals take t quantiles in place of normal ones.
for_clusters <- function(critical, model) {
  sample <- model$fit$sample
  is_analytic <- is.null(model$fit$bootstrap)
  if (!model$is_local || sample$vcov != "cluster" || !is_analytic) {
    return(critical)
  }
  qt(
    pnorm(critical),
    min(vapply(cluster_groups(sample), `[[`, 1L, "present")) - 1L
  )
}

# Applies `f` to the curve and to any corrected one.
for_curves <- function(model, f) {
  list(
    plain = f(model$curve), corrected = if (model$is_local) f(model$corrected)
  )
}
