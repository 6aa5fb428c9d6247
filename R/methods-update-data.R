# A refit without `data`: on the user's data if they still match the fit, and
# otherwise on the fit's own columns.

refit_same_data <- function(fit, estimator, arguments, later, env) {
  later <- Filter(rlang::is_formula, unlist(later))
  objects <- unlist(unname(lapply(later, later_names)), FALSE)
  found <- find_data(fit, env, names(objects))
  check_later(objects, found)
  kept <- setdiff(intersect(names(arguments), row_arguments), names(later))
  holds <- if (!found$is_own) {
    still_holds(arguments[kept], found$data, fit$sample)
  }
  warn_changed(c(
    found$changed,
    sprintf(
      "`%s`", c(changed_objects(fit, env), names(holds)[holds %in% FALSE])
    )
  ))
  arguments$data <- found$data
  if (found$is_own) check_within_subset(arguments, fit$sample, names(later))
  arguments <- with_own_rows(
    arguments, fit$sample,
    if (found$is_own) kept else names(holds)[!holds %in% TRUE]
  )
  new <- eval(qualified(as.call(c(estimator, arguments))), env)
  if (found$is_own && inherits(new, "selfselect_fit")) {
    check_recomputed(new, fit)
    check_within_limits(new$sample, fit$sample)
    if (!"subset" %in% names(later)) check_gaps_kept(new, fit, names(later))
  }
  new
}

warn_changed <- function(names) {
  if (length(names) > 0L) {
    caution("changed", phrase(c(
      "The fitted values are used, although %s has changed since. Fit again,",
      "or give `data`, to use the new ones."
    ), listing(names)))
  }
}

# The constants and functions that now mean something else in the workspace.
changed_objects <- function(fit, env) {
  kept <- kept_objects(fit)
  text <- \(x) if (is.function(x)) deparse(x, control = NULL) else x
  Filter(function(name) {
    now <- quietly(get0(name, home_of(fit, env)))
    !is.null(now) && is.function(now) == is.function(kept[[name]]) &&
      !identical(text(decode_import(now)), text(kept[[name]]))
  }, names(kept))
}

check_within_subset <- function(arguments, sample, changed) {
  if ("subset" %in% changed && !is.null(sample$data_rows)) {
    rows <- rlang::quo_get_expr(arguments$subset %||% rlang::quo(NULL))
    if (!is.numeric(rows) || !all(rows %in% sample$data_rows)) {
      fail(
        "changed", "The fit kept only its `subset`. Give `data` for another."
      )
    }
  }
}

check_within_limits <- function(new, old) {
  beyond <- \(side) fitted_limit(new, side) - fitted_limit(old, side)
  if (length(old$excluded) > 0L &&
    any(beyond("left") < 0, beyond("right") > 0, na.rm = TRUE)) {
    fail(
      "changed", "The fit kept only the rows within its limits. Give `data`."
    )
  }
}

# The arguments, with the row arguments that are `kept` as the fit kept them.
with_own_rows <- function(arguments, sample, kept) {
  if ("subset" %in% kept) arguments["subset"] <- list(sample$data_rows)
  if ("weights" %in% kept && !is.null(sample$weights)) {
    arguments$weights <- on_data_rows(sample$weights, sample)
  }
  if ("cluster" %in% kept) {
    clusters <- lapply(sample$clusters, on_data_rows, sample)
    names(clusters) <- gsub("`", "", names(clusters), fixed = TRUE)
    arguments$cluster <- sum_of_names(names(clusters), list2env(clusters))
  }
  for (side in intersect(kept, c("left", "right"))) {
    arguments[[side]] <- own_limit(sample, side)
  }
  for (key in intersect(kept, names(sample$panel))) {
    arguments[[key]] <- formula(sample$panel[[key]]$terms)
  }
  arguments
}

# Without the rows that the fit left out, a term such as rank(x) comes out
# differently.
check_recomputed <- function(new, old) {
  rows <- intersect(data_rows_used(new$sample), data_rows_used(old$sample))
  variables <- function(sample) {
    frame <- sample_frame(sample)
    lapply(
      frame[names(frame) != "(weights)"], take_rows,
      match(rows, data_rows_used(sample))
    )
  }
  before <- variables(old$sample)
  after <- variables(new$sample)
  for (label in intersect(names(before), names(after))) {
    if (!is_same_column(before[[label]], after[[label]])) {
      fail(
        "changed", "`%s` needs all the rows of the data. Give `data`.", label
      )
    }
  }
}

# Dropping a variable would have brought back the rows that lacked it.
check_gaps_kept <- function(new, old, changed) {
  gaps <- names(which(old$sample$missing_counts > 0L))
  gaps <- c(
    setdiff(gaps, names(new$sample$columns)),
    intersect(old$sample$incomplete, changed)
  )
  if (length(gaps) > 0L) {
    caution("changed", phrase(
      "The rows that lacked %s were not kept, so they stay out. Give `data`.",
      list_names(gaps, last = "or")
    ))
  }
}

data_rows_used <- function(sample) {
  (sample$data_rows %||% seq_len(sample$size))[!is.na(sample$regime)]
}
