# Robust and clustered covariances, from the core's influence values.

# Small-sample factors are Stata's: n / (n - 1), or G / (G - 1) for G clusters.
covariance_request <- function(sample) {
  rows <- sum(sample$counts)
  list(
    wanted = sample$vcov, factor = rows / (rows - 1),
    sampling_weights = sample$weight_type == "sampling",
    groups = if (sample$vcov == "cluster") cluster_groups(sample)
  )
}

# Each way of clustering and, for two ways, their intersection.
cluster_groups <- function(sample, clusters = sample$clusters) {
  if (length(clusters) == 2L) {
    clusters[[3L]] <- crossed_groups(clusters[[1L]], clusters[[2L]])
  }
  signs <- c(1, 1, -1)[seq_along(clusters)]
  Map(count_clusters, clusters, names(clusters), signs, list(sample))
}

count_clusters <- function(numbers, name, sign, sample) {
  count <- max(numbers, na.rm = TRUE)
  present <- sum(tally_groups(numbers, count, sample)$rows > 0L)
  if (present < 2L) {
    fail("cluster", "`%s` has one cluster; at least two are needed.", name)
  }
  repeats <- sample$weight_type == "frequency" &&
    identical(present, sample$panel$people)
  if (repeats) present <- sample$panel$repeated_people
  list(
    of_row = numbers, count = count, present = present, repeats = repeats,
    factor = sign * present / (present - 1)
  )
}

# Two-way clustering can give a coefficient a negative variance.
with_clusters <- function(result, request) {
  result$cluster_counts <- unlist(lapply(request$groups, `[[`, "present"))
  if (length(request$groups) > 1L && isTRUE(any(diag(result$vcov) < 0))) {
    result$vcov <- clip_negative(result$vcov)
    result$sandwich <- NULL
  }
  check_not_saturated(result, names(request$groups)[[1L]])
  result
}

# With a coefficient for each cluster and nothing else, each cluster's scores
# sum to 0 and only rounding is left.
check_not_saturated <- function(result, name) {
  is_saturated <- min(result$cluster_counts) <= length(result$coefficients) &&
    isTRUE(median(result$coefficients^2 / abs(diag(result$vcov)), TRUE) > 1e13)
  if (is_saturated) {
    fail("cluster", c(
      "The regressors fit each cluster of `%s` exactly, so every clustered",
      "standard error is 0."
    ), name)
  }
}

# The repair of Cameron, Gelbach and Miller (2011), made free of units.
clip_negative <- function(covariance) {
  tcrossprod(square_root(covariance))
}

square_root <- function(covariance) {
  scale <- sqrt(pmax(abs(diag(covariance)), .Machine$double.xmin))
  parts <- eigen(covariance / tcrossprod(scale), symmetric = TRUE)
  scale * parts$vectors %*% diag(sqrt(pmax(parts$values, 0)), length(scale))
}

# Each row's weighted effect on the coefficients, for the rows in use. In a
# panel, a person's first row has the effect of all their rows.
influence_values <- function(fit) {
  sample <- fit$sample
  each_row <- list(of_row = seq_len(sample$size), count = sample$size)
  if (!is.null(sample$panel)) each_row$of_row <- first_rows(sample)
  result <- rerun(fit, list(wanted = "rows", groups = each_row))
  if (is.null(result$influence)) {
    fail("convergence", "A fit that has not converged has no influence values.")
  }
  values <- t(result$influence)
  colnames(values) <- names(coef(fit))
  on_used_rows(values, sample, pad = FALSE)
}

# Runs a fit's estimator again, from its estimates, to answer `request`.
rerun <- function(fit, request) {
  sample_of(fit)
  UseMethod("rerun")
}

# Clustered errors rest on the number of clusters, not of rows, so their tests
# and intervals use the t distribution with one fewer degrees of freedom.
reference_df <- function(fit, otherwise = Inf) {
  if (is.null(fit$cluster_counts)) otherwise else min(fit$cluster_counts) - 1
}

describe_covariance <- function(fit) {
  if (!is.null(fit$bootstrap)) {
    return(describe_bootstrap(fit$bootstrap))
  }
  sample <- fit$sample
  if (sample$vcov != "cluster") {
    return(switch(sample$vcov,
      robust = "Robust standard errors",
      bhhh = "Standard errors from the outer product of the scores (BHHH)"
    ))
  }
  counts <- fit$cluster_counts[seq_along(sample$clusters)]
  paste(
    "Standard errors clustered by",
    listing(sprintf("%s (%.0f clusters)", names(counts), counts))
  )
}
