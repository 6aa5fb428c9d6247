# What the methods for other packages share.

# Some of their functions are not generic. Left alone they would return a wrong
# number, so the methods that they call must know who is asking.

# The package whose code is running in `frame`; "" for a script's.
calling_package <- function(frame) {
  top <- top_of(frame)
  if (isNamespace(top)) unname(getNamespaceName(top)) else ""
}

# The innermost running one of these functions of a package, as its `name` and
# `frame`. NULL if none is running.
running <- function(package, names) {
  if (!isNamespaceLoaded(package)) {
    return(NULL)
  }
  functions <- mget(names, asNamespace(package), ifnotfound = list(NULL))
  for (k in rev(seq_len(sys.nframe()))) {
    is_it <- vapply(functions, identical, NA, sys.function(k))
    if (any(is_it)) {
      return(list(name = names[is_it][[1L]], frame = sys.frame(k)))
    }
  }
}

# These find coefficients by name, and would take the first of two.
finds_by_name <- function(frame) {
  package <- calling_package(frame)
  package %in% c("car", "mitml", "multcomp") ||
    package == "stats" && !is.null(running("stats", "confint.default"))
}

# A covariance from sandwich lacks the aliased coefficients, and one from
# marginaleffects all that have no standard error; this restores them.
covariance_for <- function(fit, covariance, ...) {
  if (is.function(covariance)) covariance <- covariance(fit, ...)
  full <- vcov(fit, prefix = TRUE)
  if (is.null(covariance)) {
    return(full)
  }
  subsets <- list(
    seq_len(nrow(full)), estimated_positions(fit), which(!is.na(diag(full)))
  )
  fits <- \(kept) identical(dim(covariance), rep(length(kept), 2L))
  kept <- Find(fits, subsets) %||% fail(
    "argument", "The covariance must be a %d by %d matrix.",
    nrow(full), nrow(full)
  )
  full[kept, kept] <- as.matrix(covariance)
  held <- c(fixed_positions(fit$layout), fit$floored)
  full[held, ] <- full[, held] <- NA
  full
}

# The fit with another covariance, if one is given.
with_covariance <- function(fit, covariance) {
  if (!is.null(covariance)) {
    fit$vcov <- covariance_for(fit, covariance)
    fit$bootstrap <- NULL
    fit$has_given_covariance <- TRUE
  }
  fit
}

# The degrees of freedom of t and F tests, as in summary().
test_df <- function(fit) {
  reference_df(fit, df.residual(fit))
}

# Whether a coefficient's interval is not its estimate plus or minus a normal
# quantile times its error, as some partners take it to be.
has_own_intervals <- function(fit) {
  !is.null(c(fit$profile, fit$bootstrap, fit$degrees))
}

# For partners that know only the covariance.
warn_covariance_only <- function(fit, package) {
  problem <- if (!is.null(fit$profile)) {
    "this likelihood is far from quadratic, so its intervals are too narrow"
  } else if (length(fit$lost) > 0L) {
    "any error that rests on a single cluster is far too small"
  }
  if (!is.null(problem)) {
    caution("partner", phrase(c(
      "%s knows only the covariance, and %s. confint(), marginal_effects() and",
      "treatment_effects() allow for that."
    ), package, problem))
  }
}
