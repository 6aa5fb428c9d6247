# Robust and clustered covariances, from the core's influence values. Stata's
# factor is n / (n - 1), or G / (G - 1) for G clusters. The jackknife's is the
# inverse of that, since its scores have grown by more.

covariance_request <- function(sample, traces = NULL) {
  request <- list(
    wanted = sample$vcov, sampling_weights = sample$weight_type == "sampling",
    jackknife = isTRUE(sample$is_jackknifed),
    traces = if (!isTRUE(sample$is_like_stata)) traces
  )
  switch(sample$vcov,
    survey = c(
      request[-1L], wanted = "rows", groups = list(row_groups(sample)),
      is_survey = TRUE
    ),
    cluster = c(request, groups = list(cluster_groups(sample))),
    c(request, factor = small_sample_factor(sum(sample$counts), sample))
  )
}

small_sample_factor <- function(count, sample) {
  if (isTRUE(sample$is_jackknifed)) (count - 1) / count else count / (count - 1)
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
  tally <- tally_groups(numbers, count, sample)
  present <- sum(tally$rows > 0L)
  if (present < 2L) {
    fail("cluster", "`%s` has one cluster; at least two are needed.", name)
  }
  repeats <- sample$weight_type == "frequency" &&
    identical(present, sample$panel$people)
  if (repeats) present <- sample$panel$repeated_people
  sizes <- if (repeats) tally$rows else tally$total # Of one copy.
  list(
    effective = sum(tally$total)^2 / sum(tally$total * sizes),
    of_row = numbers, count = count, present = present, repeats = repeats,
    factor = sign * small_sample_factor(present, sample)
  )
}

with_clusters <- function(result, request) {
  result$cluster_counts <- unlist(lapply(request$groups, `[[`, "present"))
  effective <- min(vapply(request$groups, `[[`, 1, "effective"))
  result$degrees <- min(result$cluster_counts - 1, effective[request$jackknife])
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

square_root <- function(covariance) {
  scale <- sqrt(pmax(abs(diag(covariance)), .Machine$double.xmin))
  parts <- eigen(covariance / tcrossprod(scale), symmetric = TRUE)
  scale * parts$vectors %*% diag(sqrt(pmax(parts$values, 0)), length(scale))
}

# Each row's weighted effect on the coefficients, for the rows in use. In a
# panel, a person's first row has the effect of all their rows.
influence_values <- function(fit) {
  sample <- fit$sample
  result <- rerun(fit, list(wanted = "rows", groups = row_groups(sample)))
  if (is.null(result$row_scores)) {
    fail("convergence", "A fit that has not converged has no influence values.")
  }
  bread <- result$bread[seq_along(coef(fit)), , drop = FALSE]
  values <- t(multiply(bread, result$row_scores))
  colnames(values) <- names(coef(fit))
  on_used_rows(values, sample, pad = FALSE)
}

row_groups <- function(sample) {
  list(
    of_row = if (is.null(sample$panel)) {
      seq_len(sample$size)
    } else {
      first_rows(sample)
    },
    count = sample$size
  )
}

# Runs a fit's estimator again, from its estimates, to answer `request`.
rerun <- function(fit, request) {
  sample_of(fit)
  UseMethod("rerun")
}

# The degrees of freedom of the errors; NULL if they rest on all the rows. G
# clusters have G - 1, and for the jackknife no more than Kish's effective
# number of them. Where a few weights dominate, errors rest on about as many
# equal ones as would give their sum the same skewness.
degrees_of <- function(result, sample) {
  if (!isTRUE(sample$is_jackknifed) || sample$weight_type != "sampling") {
    return(result$degrees)
  }
  weights <- sample$weights[!is.na(sample$regime)]
  squares <- weights^2
  min(result$degrees, max(sum(squares)^3 / sum(squares * weights)^2 - 1, 2))
}

reference_df <- function(fit, otherwise = Inf) {
  fit$degrees %||% otherwise
}

# Below this many clusters, no correction makes a test hold.
fewest_clusters <- 8L

few_clusters <- function(result, sample) {
  counts <- result$cluster_counts[seq_along(sample$clusters)]
  if (length(counts) == 0L) {
    return(few_units(result, sample))
  }
  if (min(counts) >= fewest_clusters && result$degrees < fewest_clusters / 2) {
    return(c(few_clusters = phrase(c(
      "The clusters are so unequal that they count as %.1f, too few for tests",
      "and intervals to be relied on."
    ), result$degrees)))
  }
  counts <- counts[counts < fewest_clusters]
  if (length(counts) > 0L) {
    c(few_clusters = phrase(c(
      "`%s` has only %.0f clusters, too few for clustered tests and intervals",
      "to be relied on."
    ), names(counts)[[1L]], counts[[1L]]))
  }
}

describe_lost <- function(lost, layout, sample) {
  if (length(lost) > 0L) {
    c(lost = phrase(
      "No standard error, as each rests on a single %s: %s.",
      if (sample$vcov == "cluster") "cluster" else "row",
      list_names(paste0(layout$prefix, layout$name)[lost])
    ))
  }
}

describe_covariance <- function(fit) {
  if (!is.null(fit$bootstrap)) {
    return(describe_bootstrap(fit$bootstrap))
  }
  sample <- fit$sample
  counts <- fit$cluster_counts[seq_along(sample$clusters)]
  kind <- switch(sample$vcov,
    robust = "Robust standard errors",
    bhhh = "Standard errors from the outer product of the scores (BHHH)",
    survey = "Standard errors from the survey design",
    cluster = paste(
      "Standard errors clustered by",
      listing(sprintf("%s (%.0f clusters)", names(counts), counts))
    )
  )
  correction <- if (isTRUE(sample$is_jackknifed)) {
    ", by the jackknife"
  } else if (
    sample$vcov == "cluster" ||
      sample$weight_type == "sampling" && is.null(sample$design)
  ) {
    ", as in Stata"
  }
  c(
    paste0(kind, correction),
    if (reference_df(fit) < 100) {
      phrase("Tests have %.3g degrees of freedom", fit$degrees)
    },
    if (!is.null(fit$profile)) {
      "P-values and intervals from the profile likelihood: it is not quadratic"
    }
  )
}
