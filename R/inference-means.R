# Means over the rows of quantities that depend on a fit's coefficients. The
# core stacks them on the fit as one more step, so that their errors allow for
# both the rows and the coefficients.

# Each of the `terms` has a quantity, its `factor`, and the `regime` to average
# it over. If it has `columns`, there is a mean of each times the factor. The
# result has the fit's `coefficients` and then the means, and their robust
# `covariance`, which is also given as a `sandwich` for tests. That has `own`
# scores at its end, which would be all if the coefficients were known.
fit_with_means <- function(fit, terms) {
  sample <- resampled_as(fit)
  if (sample$vcov == "bhhh") sample$vcov <- "robust"
  if (!is.null(sample$panel)) {
    sample <- cluster_people(sample, "ml", "jackknife")
  }
  parts <- lapply(unname(terms), mean_step, fit, sample)
  means <- do.call(cbind, lapply(parts, `[[`, "means"))
  request <- covariance_request(sample)
  request$means <- list(
    values = means[1L, ], slopes = t(means[-1L, , drop = FALSE]),
    totals = unlist(lapply(parts, `[[`, "totals")),
    terms = lapply(parts, `[[`, "term")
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
    sandwich = c(
      result$sandwich, list(ways = result$ways, takes_largest = TRUE)
    )
  )
}

mean_step <- function(term, fit, sample) {
  rows <- keep_rows(sample, is_in(sample, term$regime))
  columns <- term$columns %||% as_columns(NULL)
  count <- length(columns$values)
  products <- lapply(seq_len(count), function(j) {
    times(index_of(keep_columns(columns, j), 1), term$factor)
  })
  means <- averages(products, rows, fit)
  factor <- values_of(term$factor, sample$size)
  list(
    means = means, totals = rep(total_weight(rows), count),
    term = list(columns = columns, factor = factor, regime = term$regime)
  )
}

total_weight <- function(sample) {
  sum(node_mass(sample, 0, new_axis(0:1, 2L)))
}
