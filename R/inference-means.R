# Means over the rows of quantities that depend on a fit's coefficients. The
# core stacks them on the fit as one more step, so that their errors allow for
# both the rows and the coefficients.

# Each of the `groups` has a `regime` to average over, some quantities as its
# `factors`, and for each of those some `columns`. There is a mean of each
# column times its factor. The result has the fit's `coefficients` and then the
# means, and their robust `covariance`, which is also given as a `sandwich` for
# tests. The last of its scores are the means' `own`.
fit_with_means <- function(fit, groups) {
  sample <- resampled_as(fit)
  if (!is.null(sample$panel)) {
    sample <- cluster_people(sample, "ml", "jackknife")
  }
  parts <- lapply(unname(groups), mean_step, fit, sample)
  means <- do.call(cbind, lapply(parts, `[[`, "means"))
  terms <- unlist(lapply(parts, `[[`, "terms"), FALSE)
  request <- covariance_request(sample)
  request$means <- list(
    values = means[1L, ], slopes = t(means[-1L, , drop = FALSE]),
    totals = unlist(lapply(parts, `[[`, "totals")),
    terms = terms
  )
  result <- rerun(fit, request)
  list(
    coefficients = result$coefficients,
    covariance = new_covariance(
      result$vcov, fit$layout, result$sandwich,
      held = which(is.na(result$coefficients)),
      unbounded = c(fit$separated, fit$floored), ways = result$ways,
      takes_largest = sample$is_jackknifed
    ),
    own = ncol(means) + length(terms),
    sandwich = sandwich_for_tests(result)
  )
}

mean_step <- function(group, fit, sample) {
  rows <- rows_of_regime(sample, group$regime)
  products <- Map(function(factor, columns) {
    lapply(seq_along(columns$values), function(j) {
      times(index_of(take_columns(columns, j), 1), factor)
    })
  }, group$factors, group$columns)
  means <- averages(unlist(products, FALSE), rows, fit)
  terms <- Map(function(factor, columns) {
    list(
      factor = values_of(factor, sample$size), columns = columns,
      regime = group$regime
    )
  }, group$factors, group$columns)
  list(
    means = means, totals = rep(total_weight(rows), ncol(means)), terms = terms
  )
}

total_weight <- function(sample) {
  sum(node_mass(sample, 0, new_axis(0:1, 2L)))
}
