# Which rows a sample uses, and in which regime.

screen_rows <- function(sample, equations, choice, options) {
  required <- c(lapply(equations, required_columns), list(c(
    sample$clusters, sample$extras,
    if (!is.null(sample$weights)) list(weights = sample$weights)
  )))
  regimes <- c(vapply(equations, `[[`, 1L, "regime"), all_regimes)
  regimes <- rep(regimes, lengths(required))
  required <- as.list(unlist(unname(required), FALSE))
  screened <- cpp_screen_rows(
    choice$values, choice$selected %||% 1, sample$size, required,
    as.list(regimes), machine()
  )
  sample$regime <- screened$regime
  sample$screened <- list(columns = required, prints = screened$fingerprints)
  if (length(sample$excluded) > 0L) {
    sample$regime[sample$excluded] <- NA
    screened$counts <- tabulate(sample$regime + 1L, 2L)
  }
  if (screened$infinite) check_finite(sample, required, regimes)
  if (sum(screened$counts) < sample$size) {
    sample$na_action <- record_missing(
      sample, options$na_action,
      incomplete_columns(sample, required, equations[[1L]]$label)
    )
  }
  sample$levels <- choice$levels
  needed <- regimes %in% c(which(screened$counts == 0L) - 1L, all_regimes)
  check_regimes(
    sample, screened$counts, required[needed], equations[[1L]]$label
  )
  add_weights(sample, screened$counts, options)
}

check_finite <- function(sample, required, regimes) {
  for (k in which(!names(required) %in% names(sample$extras))) {
    rows <- rows_in(sample, regimes[[k]])
    infinite <- rows[is.infinite(.subset(required[[k]], rows))]
    if (length(infinite) > 0L) {
      fail(
        "infinite", "`%s` is infinite in these rows: %s. Recode or drop them.",
        names(required)[[k]], listing(sample$row_names[infinite], 4L)
      )
    }
  }
}

incomplete_columns <- function(sample, required, otherwise) {
  dropped <- is.na(sample$regime)
  lacks <- vapply(required, function(x) anyNA(.subset(x, dropped)), NA)
  if (any(lacks)) unique(names(required)[lacks]) else otherwise
}

check_regimes <- function(sample, counts, required, label) {
  empty <- if (is.null(sample$levels)) sum(counts) == 0L else counts == 0L
  if (any(empty)) {
    fail(
      "no_rows", "No row%s is left after dropping missing values in %s.",
      if (all(empty)) {
        ""
      } else {
        phrase(" with `%s` = %s", label, sample$levels[empty])
      },
      list_names(incomplete_columns(sample, required, label))
    )
  }
}

add_weights <- function(sample, counts, options) {
  sample$counts <- counts
  sample$weight_type <- "none"
  if (!is.null(sample$weights)) {
    sample$weight_type <- options$weight_type
    sample[c("weights", "counts")] <- scaled_weights(sample)
  }
  is_robust <- options$vcov == "robust" || sample$weight_type == "sampling"
  sample$vcov <- if (is_robust) "robust" else "model"
  if (length(sample$clusters) > 0L) sample$vcov <- "cluster"
  sample$is_like_stata <- options$small_sample == "stata"
  sample$is_jackknifed <- !sample$is_like_stata &&
    (sample$vcov == "cluster" || sample$weight_type == "sampling")
  with_survey_design(sample, options$design)
}

# The weights, and the observations in each regime. Sampling weights are scaled
# to a mean of 1 over the rows in use.
scaled_weights <- function(sample) {
  sums <- cpp_sum_weights(sample$weights, sample$regime, length(sample$counts))
  totals <- sums$totals
  rows <- sums$rows
  if (sums$least < 0) {
    fail("weights", "`weights` must not be negative, but has %s.", sums$least)
  }
  if (sum(rows) == 0) fail("weights", "`weights` is 0 in every row.")
  if (sample$weight_type == "frequency") {
    return(list(sample$weights, totals))
  }
  list(sample$weights / (sum(totals) / sum(rows)), as.integer(rows))
}

# For each group, its number of `rows` that inform the regime, and the `first`.
tally_groups <- function(numbers, count, sample, regime = all_regimes) {
  cpp_tally_groups(numbers, count, sample, regime)
}

# Whether each row is complete and in the regime.
is_in <- function(sample, regime) {
  complete <- !is.na(sample$regime)
  if (regime == all_regimes) complete else complete & sample$regime == regime
}

# The rows that inform an equation observed in this regime.
rows_in <- function(sample, regime = all_regimes) {
  inside <- if (regime == all_regimes) {
    !is.na(sample$regime)
  } else {
    sample$regime == regime
  }
  which(if (is.null(sample$weights)) inside else inside & sample$weights > 0)
}

# Drops the incomplete rows from a vector or matrix with one entry for each
# row, and names the rest. With `pad`, na.exclude() puts them back as NA.
on_used_rows <- function(values, sample, pad = TRUE) {
  name_rows(complete_part(values, sample), sample, pad)
}

complete_part <- function(values, sample) {
  if (is.null(sample$na_action)) {
    values
  } else {
    take_rows(values, -sample$na_action)
  }
}

# The same for values that the complete rows alone have.
name_rows <- function(values, sample, pad = TRUE) {
  names <- complete_part(sample$row_names, sample)
  if (is.matrix(values)) rownames(values) <- names else names(values) <- names
  if (pad) napredict(sample$na_action, values) else values
}

row_weights <- function(sample) {
  replace(sample$weights %||% rep(1, sample$size), is.na(sample$regime), NA)
}
