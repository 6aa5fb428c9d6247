# The one covariance that a fit keeps, over all its parameters, any curve's
# included. vcov() and `$vcov` are views of it.

# The `matrix` is 0 for what is `held` as known. Those coefficients are
# `hidden`, and shown without errors. So are `unbounded` ones, but they can have
# a sum that is estimated, and the matrix allows for it. The `bread` and `meat`
# are kept if sums over the matrix could cancel to noise.
#
# Two-way clustering can leave a variance too small, or negative. So the meats
# of the two `ways` are kept, and a variance is raised to the larger of theirs:
# if it is negative, or always if it `takes_largest` (MacKinnon, Nielsen and
# Webb 2024). A repair of the whole matrix would spread one dummy's fault to
# all. `alone` has the directions that rest on one cluster, if there are any.
new_covariance <- function(matrix, layout, sandwich = NULL, held = NULL,
                           unbounded = NULL, ways = NULL,
                           takes_largest = FALSE) {
  dimnames(matrix) <- NULL
  is_missing <- is.na(diag(matrix))
  held <- c(held, fixed_positions(layout), which(is_missing))
  if (all(is_missing)) {
    matrix[] <- NA
  } else if (length(held) > 0L) {
    matrix[held, ] <- matrix[, held] <- 0
  }
  covariance <- list(matrix = matrix, hidden = unique(c(held, unbounded)))
  covariance$ways <- ways
  covariance$takes_largest <- if (!is.null(ways)) isTRUE(takes_largest)
  if (length(c(unbounded, ways)) > 0L || is_fragile(matrix, layout)) {
    if (!is.null(sandwich)) sandwich$bread[held, ] <- 0
    covariance[names(sandwich)] <- sandwich
  }
  if (!is.null(ways)) covariance$matrix <- with_raised_variances(covariance)
  covariance
}

# The nearest matrix, in the metric of the two ways' sum, that has the raised
# variances. To change the diagonal alone would untie an intercept from its
# slope.
with_raised_variances <- function(covariance) {
  matrix <- covariance$matrix
  bread <- covariance$bread
  raised <- over_ways(covariance, \(own) quadratic_forms(bread, own$meat))
  sum <- multiply(multiply(bread, Reduce(`+`, covariance$ways)), t(bread))
  own <- setdiff(which(diag(sum) > 0), covariance$hidden)
  if (length(own) > 0L) {
    columns <- sweep(sum[, own, drop = FALSE], 2L, sqrt(diag(sum)[own]), "/")
    steps <- solve(
      cov2cor(sum[own, own, drop = FALSE])^2 + diag(1e-10, length(own)),
      ((raised - diag(matrix)) / diag(sum))[own]
    )
    matrix <- matrix + columns %*% (steps * t(columns))
  }
  `diag<-`(matrix, raised)
}

# With x and x^2 both far from 0, the coefficients are accurate but nearly tied.
# Parameters beyond the layout's are a curve, whose start serves as intercepts.
is_fragile <- function(vcov, layout, least = 1e-9) {
  errors <- sqrt(abs(diag(vcov, names = FALSE)))
  known <- c(
    unlist(layout$positions, use.names = FALSE), length(layout$name) + 1:2
  )
  known <- known[which(errors[known] > 0)]
  is_tied <- cpp_is_tied(vcov, known)
  if (!any(is_tied)) {
    return(FALSE)
  }
  tied <- known[is_tied]
  correlation <- vcov[tied, tied] / tcrossprod(errors[tied])
  min(eigen(correlation, TRUE, only.values = TRUE)$values) < least
}

# The covariance of the coefficients at these positions, as it is shown.
covariance_at <- function(fit, positions = seq_along(fit$coefficients)) {
  covariance <- fit$covariance
  matrix <- covariance$matrix[positions, positions, drop = FALSE]
  is_hidden <- positions %in% covariance$hidden
  matrix[is_hidden, ] <- matrix[, is_hidden] <- NA
  names <- fit$layout$name[positions]
  structure(matrix, dimnames = list(names, names))
}

variances <- function(fit) {
  covariance <- fit$covariance
  all <- replace(diag(covariance$matrix), covariance$hidden, NA)
  setNames(all[seq_along(fit$coefficients)], names(fit$coefficients))
}

standard_errors <- function(fit) {
  sqrt(variances(fit))
}

has_errors <- function(fit) {
  !is.na(variances(fit))
}

# The covariance for the delta method.
known_covariance <- function(fit) {
  own <- seq_along(fit$coefficients)
  covariance <- fit$covariance
  if (!is.null(covariance$bread)) {
    return(part_of(covariance[names(covariance) != "matrix"], own))
  }
  is_whole <- length(own) == nrow(covariance$matrix)
  list(
    meat = if (is_whole) covariance$matrix else whole_covariance(fit),
    alone = part_of(covariance["alone"], own)$alone
  )
}

# The same as one matrix.
whole_covariance <- function(fit) {
  own <- seq_along(fit$coefficients)
  fit$covariance$matrix[own, own, drop = FALSE]
}
