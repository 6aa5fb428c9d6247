# What a panel model refuses, and what it warns of.

check_panel_start <- function(start, layout) {
  start <- check_start(start, layout)
  spreads <- start[positions_of(layout, "effect_scale")]
  correlation <- start[positions_of(layout, "effect_dependence")]
  if (!isTRUE(all(spreads >= 0, abs(correlation) <= 1))) {
    fail("argument", c(
      "`start` must have standard deviations of at least 0, and `cor_effects`",
      "from -1 to 1."
    ))
  }
  start
}

# Person effects show only in what people do repeatedly.
check_panel_variation <- function(sample, person_effects) {
  count <- function(regime) tally_key(sample, "id", regime)$rows
  seen <- count(selected)
  if (all(seen < 2L)) {
    fail("not_identified", c(
      "No value of `%s` has two selected rows, so person effects cannot be",
      "told from period errors. Use `selection()`."
    ), sample$panel$id$label)
  }
  if (person_effects != "outcome" && !any(seen > 0L & count(unselected) > 0L)) {
    fail("not_identified", c(
      "`%s` never changes within a person, so `sd_selection` is infinite.",
      "Use `selection()` with `cluster = ~ %s`."
    ), sample$equations$selection$label, sample$panel$id$label)
  }
}

annotate_panel <- function(result, layout) {
  if (result$status != "converged") {
    return(result)
  }
  errors <- setNames(result$coefficients[layout$errors], names(layout$errors))
  is_zero <- layout$role[layout$errors] == "effect_scale" & errors == 0
  is_cor <- layout$role[layout$errors] == "effect_dependence"
  at_edge <- is_zero | is_cor & abs(errors) == 1
  if (any(at_edge)) {
    result$unknown <- layout$errors[at_edge | is_cor]
    result$problems <- c(boundary = phrase(
      c(
        "The likelihood is highest on a boundary, at %s. That has no standard",
        "error, and the others take it as known. See `person_effects`."
      ),
      listing(paste(names(errors)[at_edge], "=", errors[at_edge]))
    ))
  }
  if (isTRUE(result$sensitivity > 0.01)) {
    result$problems <- c(result$problems, quadrature = phrase(c(
      "%d quadrature points are not enough: more could move the results by",
      "%.2g standard errors."
    ), max_points, result$sensitivity))
  }
  result
}

certain_periods_note <- function(panel) {
  certain <- which(panel$periods$offset != 0)
  if (length(certain) > 0L) {
    phrase(
      "Everyone or no one is selected, so there is no probit, in `%s` = %s.",
      panel$time$label, listing(panel$time$names[certain])
    )
  }
}

# The formula's own terms for time may be too few to tell the periods apart.
own_trend_note <- function(sample) {
  panel <- sample$panel
  if (is.null(panel$time) || !is.null(panel$intercepts)) {
    return(NULL)
  }
  seen <- rows_of_regime(sample, selected)
  columns <- means_by_person(sample$equations$outcome, seen, "time")
  own <- sum(!vapply(columns, `[[`, NA, "varies_within"))
  if (own < sum(tally_key(sample, "time", selected)$rows > 0L)) {
    phrase(c(
      "The outcome has its own terms for time, so it gets no intercept for",
      "each `%s`. Any trend that those terms miss reads as selection."
    ), panel$time$label)
  }
}
