# Wald tests. A statistic is NA if the covariance cannot support it.

# Tests that the estimable coefficients at these positions have the `null`
# values, as c(statistic, df).
wald_test <- function(fit, positions, null = 0) {
  known <- replace(has_errors(fit), fit$lost, TRUE)
  is_tested <- if (any(known)) {
    known[positions]
  } else {
    rep(TRUE, length(positions))
  }
  if (!any(is_tested)) {
    return(NULL)
  }
  if (any(positions %in% fit$lost)) {
    return(c(NA, sum(is_tested)))
  }
  gap <- linked_gaps(fit, positions, null)[is_tested]
  positions <- positions[is_tested]
  statistic <- restriction_statistic(
    fit, gap, linear_part(fit, positions)$jacobian,
    covariance_at(fit, positions)
  )
  c(statistic, length(positions))
}

# Each coefficient less its `null`. Wald's test of a likelihood's correlation is
# on its atanh, as in Stata, and that of a shape on its link too. Their gaps are
# those, in the units of their own errors.
linked_gaps <- function(fit, positions, null) {
  values <- fit$coefficients[positions]
  layout <- fit$layout
  null <- rep_len(null, length(values))
  gaps <- values - null
  if (!is.null(fit$profile) || !has_likelihood(fit)) {
    return(gaps)
  }
  is_linked <- layout$link %in% "atanh" & is.na(layout$column) |
    layout$role == "shape"
  for (k in which(is_linked[positions])) {
    link <- links[[layout$link[[positions[[k]]]]]]
    gaps[[k]] <- (link$index(values[[k]]) - link$index(null[[k]])) *
      link$slope(values[[k]])
  }
  gaps
}

# For the `gap` in some restrictions, with a row of `gradient` for each. Their
# `covariance` may be given, to save a product.
restriction_statistic <- function(fit, gap, gradient, covariance = NULL) {
  if (length(gap) > most_restrictions(fit)) {
    return(NA_real_)
  }
  parts <- known_covariance(fit)
  if (!is.null(parts$bread) || is.null(covariance)) {
    through <- through_bread(gradient, parts)
    covariance <- multiply(multiply(through, parts$meat), t(through))
  }
  if (!is.null(fit$cluster_counts) && is.null(parts$ways) &&
    !clusters_move(fit, gradient, covariance)) {
    return(NA_real_)
  }
  wald <- if (is.null(parts$bread)) {
    wald_statistic(gap, covariance)
  } else {
    joint_statistic(gap, gradient, parts)
  }
  if (is.null(fit$profile) || !isTRUE(wald > 0)) {
    wald
  } else {
    profile_statistic(fit, gap, gradient, wald)
  }
}

# Stata's tests are chi-squared, however few the clusters.
allows_for_degrees <- function(fit) {
  sample <- fit$sample
  !is.null(fit$degrees) &&
    (isTRUE(sample$is_jackknifed) || !is.null(c(sample$design, fit$bootstrap)))
}

# The p-values of Wald statistics W on q restrictions. With a covariance on d
# degrees of freedom, Hotelling's k W / q is F(q, k d), for k = 1 - (q - 1) / d.
# The jackknife overstates the spread a little, and holds its size with 3/4 of
# that cut. Unequal weights lower d but not the covariance's rank, and need
# none.
joint_p <- function(statistic, df, fit) {
  if (!allows_for_degrees(fit)) {
    return(pchisq(statistic, df, lower.tail = FALSE))
  }
  degrees <- fit$degrees
  cut <- if (isTRUE(fit$sample$is_jackknifed) && is.null(fit$bootstrap)) {
    0.75
  } else {
    1
  }
  kept <- pmax(1 - cut * (df - 1) / (fit$cluster_degrees %||% Inf), 1e-9)
  pf(statistic * kept / df, df, kept * degrees, lower.tail = FALSE)
}

covariance_rank <- function(fit) {
  if (is.null(fit$sample$design)) {
    min(fit$cluster_counts - 1, Inf)
  } else {
    fit$degrees
  }
}

describe_reference <- function(fit) {
  if (allows_for_degrees(fit)) {
    phrase(", with p-values for %.3g degrees of freedom", fit$degrees)
  }
}

# The scores of G clusters sum to 0, and so span G - 1 directions. A test must
# leave one of those to judge by. The same holds for bootstrap replicates.
most_restrictions <- function(fit) {
  max(min(covariance_rank(fit) + 1, nrow(fit$bootstrap$replicates)) - 2, 1)
}

# Whether the clusters' scores move every combination of the restrictions, as
# the rows' do. Those of a cluster's own dummy sum to 0 within it, and leave
# only rounding. A `covariance` that is far from singular settles the matter.
clusters_move <- function(fit, gradient, covariance) {
  if (!isTRUE(all(diag(covariance) > 0))) {
    return(FALSE)
  }
  if (least_eigenvalue(cov2cor(covariance)) > 1e-9) {
    return(TRUE)
  }
  own <- known_covariance(fit)
  if (is.null(own$bread)) {
    return(FALSE)
  }
  sample <- replace(
    fit$sample, c("vcov", "is_jackknifed"), list("robust", FALSE)
  )
  by_row <- rerun(fit, covariance_request(sample))$sandwich
  shown <- seq_len(ncol(gradient)) <= nrow(by_row$bread)
  root <- gradient[, shown, drop = FALSE] %*% by_row$bread %*%
    square_root(by_row$meat)
  whitened <- backsolve(
    qr.R(qr(t(root), tol = 0)), through_bread(gradient, own), transpose = TRUE
  )
  least_eigenvalue(whitened %*% tcrossprod(own$meat, whitened)) > 1e-8
}

least_eigenvalue <- function(x) {
  if (all(is.finite(x))) {
    min(eigen(x, TRUE, only.values = TRUE)$values)
  } else {
    -Inf
  }
}

# The Wald statistic for estimates that have these gradients.
joint_statistic <- function(estimate, gradient, covariance) {
  gradient <- through_bread(gradient, covariance)
  if (!is.null(covariance$ways)) {
    return(least_statistic(estimate, gradient, covariance))
  }
  is_regular <- nrow(gradient) <= ncol(gradient) && !anyNA(covariance$meat) &&
    isTRUE(all(rowSums(gradient^2) > 0))
  if (!is_regular) {
    return(NA_real_)
  }
  spread <- sqrt(abs(diag(covariance$meat)))
  spread[spread == 0] <- 1
  parts <- qr(t(gradient) * spread, tol = 0)
  if (any(diag(qr.R(parts)) == 0)) {
    return(NA_real_)
  }
  basis <- qr.Q(parts) / spread
  wald_statistic(
    backsolve(qr.R(parts), estimate, transpose = TRUE),
    crossprod(basis, covariance$meat %*% basis)
  )
}

# The covariance in a result of the core, as joint_statistic() takes it.
sandwich_for_tests <- function(result) {
  c(result$sandwich, list(ways = result$ways, takes_largest = TRUE))
}

# The joint counterpart to over_ways(), for a gradient through the bread.
least_statistic <- function(estimate, gradient, covariance) {
  each <- vapply(c(list(covariance$meat), covariance$ways), function(meat) {
    joint_statistic(estimate, gradient, list(meat = meat))
  }, 1)
  if (covariance$takes_largest || is.na(each[[1L]])) {
    if (all(is.na(each))) NA_real_ else min(each, na.rm = TRUE)
  } else {
    each[[1L]]
  }
}

wald_statistic <- function(estimate, vcov) {
  scale <- sqrt(pmax(diag(vcov), 0))
  if (!isTRUE(all(scale > 0))) {
    return(NA_real_)
  }
  z <- estimate / scale
  # Two-way clustering can leave it with a negative direction.
  root <- quietly(chol(vcov / tcrossprod(scale)))
  if (is.null(root) || min(diag(root))^2 < 1e-13) {
    return(NA_real_)
  }
  sum(backsolve(root, z, transpose = TRUE)^2)
}

fail_restrictions <- function(fit, count) {
  fail("restrictions", "%s.", describe_unsupported(fit, count))
}

describe_unsupported <- function(fit, count) {
  if (is.null(fit$cluster_counts) && length(fit$lost) > 0L) {
    return("Some of the coefficients rest on a single row")
  }
  if (!is.null(fit$sample$design)) {
    return(phrase("The design cannot support a test of %d restrictions", count))
  }
  if (is.null(fit$cluster_counts) && count <= most_restrictions(fit)) {
    return(phrase("The covariance of the %d restrictions is singular", count))
  }
  if (is.null(fit$cluster_counts) ||
    isTRUE(nrow(fit$bootstrap$replicates) < count + 2)) {
    return(
      phrase("There are too few replicates to test %d restrictions", count)
    )
  }
  phrase(c(
    "The %.0f clusters cannot support a test of these %d restrictions: there",
    "are too many, or they concern dummies for the clusters"
  ), min(fit$cluster_counts), count)
}
