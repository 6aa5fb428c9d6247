#' What each group would have earned with the other schooling
#'
#' `counterfactuals()` gives the mean earnings of those who chose each level,
#' at that level and at the other. The groups differ in their regressors and in
#' what is not observed.
#'
#' `sorting()` keeps only the second difference. For each level, it gives the
#' advantage there of those who chose it, over people with the same regressors
#' who did not, averaged over everyone. The two signs tell how people sort:
#'
#' | Level 0 | Level 1 | `pattern` |
#' |---|---|---|
#' | + | + | `"comparative advantage"`: each group does best where it is |
#' | - | + | `"single ability"`: the schooled would do better at both |
#' | + | - | `"single ability, reversed"`: the unschooled would |
#' | - | - | `"comparative disadvantage"` |
#'
#' The pattern is `"undetermined"` if either interval includes 0.
#'
#' Standard errors come from the delta method, and take the regressors and the
#' groups as fixed.
#'
#' @param fit A fit from [willis_rosen()].
#' @param level The confidence level.
#' @return A data frame with a row for each `outcome` and level of `schooling`,
#'   and in `counterfactuals()` for each `group`. The estimates are in
#'   `estimate`, `std.error`, `conf.low` and `conf.high`.
#' @inherit willis_rosen references
#' @examples
#' fit <- willis_rosen(
#'   college ~ father_educ + siblings,
#'   initial ~ math + reading + mechanical + dexterity,
#'   growth ~ math + reading + mechanical + dexterity,
#'   graduates
#' )
#' counterfactuals(fit)
#' sorting(fit)
#' @export
counterfactuals <- function(fit, level = 0.95) {
  rows <- earnings_rows(fit)
  rows <- take_rows(rows, rep(seq_len(nrow(rows)), each = 2L))
  sample <- fit$sample
  given <- earnings_given(fit, fit_data(fit))
  groups <- rep_len(0:1, nrow(rows))
  means <- Map(
    \(name, group) in_regime(given(name, group), sample, group), rows$name,
    groups
  )
  labels <- c(rows[c("outcome", "schooling")], list(
    group = sample$levels[groups + 1L], observed = groups == rows$choice
  ))
  list2DF(c(labels, interval_table(means, fit, level)))
}

#' @rdname counterfactuals
#' @export
sorting <- function(fit, level = 0.95) {
  rows <- earnings_rows(fit)
  given <- earnings_given(fit, fit_data(fit))
  advantages <- Map(function(name, choice) {
    minus(given(name, choice), given(name, 1L - choice))
  }, rows$name, rows$choice)
  table <- interval_table(advantages, fit, level)
  signs <- matrix((table$conf.low > 0) - (table$conf.high < 0), 2L)
  patterns <- c(
    "1 1" = "comparative advantage", "-1 1" = "single ability",
    "1 -1" = "single ability, reversed", "-1 -1" = "comparative disadvantage"
  )[paste(signs[1L, ], signs[2L, ])]
  patterns[is.na(patterns)] <- "undetermined"
  table$pattern <- rep(unname(patterns), each = 2L)
  list2DF(c(rows[c("outcome", "schooling")], table))
}

# A row for each earnings equation.
earnings_rows <- function(fit) {
  check_fit(fit, "selfselect_schooling", "`willis_rosen()`")
  name <- earnings_names(fit$layout$positions)
  data.frame(
    name, outcome = equation_stem(name), choice = 0:1,
    schooling = fit$sample$levels
  )
}

interval_table <- function(quantities, fit, level) {
  means <- averages(quantities, fit$sample, fit)
  table <- delta_table(means, fit, check_level(level))
  table[c("estimate", "std.error", "conf.low", "conf.high")]
}
