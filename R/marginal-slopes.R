# The effects of separate variables that are differentiated.

# dy/dx is each index's coefficient on x, times the mean slope in that index.
slope_effects <- function(variables, job) {
  if (length(variables) == 0L) {
    return(list())
  }
  fit <- job$fit
  size <- length(fit$coefficients)
  means <- array(0, c(size + 1L, length(job$targets), length(variables)))
  indexes <- distinct_indexes(job$targets)
  positions <- lapply(indexes, function(index) {
    index$positions[match(variables, column_variables(index$equation))]
  })
  slopes <- index_slopes(indexes, job)
  for (k in seq_along(indexes)) {
    for (v in which(!is.na(positions[[k]]))) {
      position <- positions[[k]][[v]]
      effect <- slopes[[k]] * sum(fit$coefficients[[position]], na.rm = TRUE)
      effect[position + 1L, ] <- effect[position + 1L, ] + slopes[[k]][1L, ]
      means[, , v] <- means[, , v] + effect
    }
  }
  lapply(
    seq_along(variables), \(v) list(contrasts = "dy/dx", means = means[, , v])
  )
}

# One index for each set of coefficients in the quantities.
distinct_indexes <- function(quantities) {
  found <- new.env()
  replace_indexes(quantities, function(index) {
    if (length(index$positions) > 0L) {
      found[[paste(index$positions[[1L]])]] <- index
    }
    index
  })
  unname(as.list(found, sorted = TRUE))
}

# For each index, the targets' mean slopes in it.
index_slopes <- function(indexes, job) {
  fit <- job$fit
  is_own <- function(x, index) identical(x$positions, index$positions)
  if (all(vapply(job$targets, is_index, NA))) {
    zeros <- matrix(0, length(fit$coefficients), length(job$targets))
    unit_slopes <- \(x) rbind(vapply(job$targets, is_own, NA, x), zeros)
    return(lapply(indexes, unit_slopes))
  }
  slopes <- lapply(indexes, function(index) {
    step <- 1e-4 * index_scale(fit, index$name)
    shifted <- function(by) {
      shift <- \(x) if (is_own(x, index)) plus(x, by) else x
      replace_indexes(job$targets, shift)
    }
    Map(difference, shifted(step), shifted(-step), 2 * step)
  })
  split_means(averages(unlist(slopes, FALSE), job$rows, fit), lengths(slopes))
}

# The distance over which a prediction can bend in an equation's index. It is
# linear in any other outcome's, whose scale need only be clear of rounding.
index_scale <- function(fit, name) {
  equations <- fit$sample$equations
  equation <- equations[[name]] %||% equations$outcome
  is_limited <- if (name == "selection") {
    fit$spec$has_tobit_choice
  } else {
    fit$spec$is_censored || fit$spec$is_truncated
  }
  if (is_limited) {
    return(fit$coefficients[[positions_of(fit$layout, "scale", name)]])
  }
  if (name %in% c("selection", error_names(equations)) ||
      fit$spec$has_binary_outcome || takes_exponential(fit, name)) {
    return(1)
  }
  size <- length(equation$response)
  some <- .subset(equation$response, ceiling(seq_len(200L) * size / 200))
  largest <- max(abs(some[is.finite(some)]), 0)
  if (largest > 0) largest else 1
}
