# Models with an outcome in each regime number them differently: `rho1` is the
# unselected in selection(), as in sampleSelection, and the treated in mte(). So
# whatever is printed names a regime by the choice's level.

# For each coefficient, its regime as in "city = 0"; "" if it has none.
coefficient_regimes <- function(fit) {
  regime <- fit$layout$regime
  ifelse(is.na(regime), "", regime_names(fit$sample)[regime + 1L])
}

regime_names <- function(sample) {
  paste(sample$equations[[1L]]$label, "=", sample$levels)
}

describe_regimes <- function(fit) {
  regimes <- coefficient_regimes(fit)
  if (any(nzchar(regimes))) {
    numbers <- if (fit$spec$is_switching) 1:2 else 0:1
    phrase(
      "In these names, %d is %s and %d is %s.", numbers[[1L]],
      regime_names(fit$sample)[[1L]], numbers[[2L]],
      regime_names(fit$sample)[[2L]]
    )
  }
}
