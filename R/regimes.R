# Models with an outcome in each regime number them differently: `rho1` is the
# unselected in selection(), as in sampleSelection, and the treated in mte(). So
# whatever is printed names a regime by the choice's level.

# For each coefficient, its regime as in "city = 0"; "" if it has none.
coefficient_regimes <- function(fit) {
  layout <- fit$layout
  is_term <- layout$component %in% c("error", "curve")
  owners <- ifelse(is_term, layout$name, layout$component)
  has_regime <- grepl("[0-2]$", owners) & !grepl("^(u\\^|knot)|:", owners)
  first <- if (identical(fit$tobitType, 5)) 1L else 0L
  numbers <- match(substring(owners, nchar(owners)), first + 0:1)
  ifelse(has_regime, regime_names(fit$sample)[numbers], "")
}

regime_names <- function(sample) {
  paste(sample$equations[[1L]]$label, "=", sample$levels)
}

describe_regimes <- function(fit) {
  regimes <- coefficient_regimes(fit)
  if (any(nzchar(regimes))) {
    numbers <- if (identical(fit$tobitType, 5)) 1:2 else 0:1
    phrase(
      "In these names, %d is %s and %d is %s.", numbers[[1L]],
      regime_names(fit$sample)[[1L]], numbers[[2L]],
      regime_names(fit$sample)[[2L]]
    )
  }
}
