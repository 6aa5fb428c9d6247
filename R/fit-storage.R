# What a fit keeps of its data: the model's own columns on the rows that it
# used, and nothing through which a saved copy would reach any more.

format_version <- 2L

# Below this, a copy of the columns costs next to nothing.
most_rows_copied <- 20000L

# The sample as a fit stores it. One that came from a fit already is.
kept_sample <- function(sample) {
  screened <- sample$screened
  if (is.null(screened)) {
    return(sample)
  }
  is_exposed <- is.null(sample$data_rows)
  is_copied <- !is.null(sample$na_action) || is_exposed &&
    (sample$size <= most_rows_copied || inherits(sample$given, "data.table"))
  sample[c("screened", "given")] <- NULL
  sample <- without_workspace(without_other_rows(sample))
  if (is_copied) {
    return(with_own_columns(sample))
  }
  if (is_exposed) with_seal(sample, screened) else sample
}

# Labels can hold what the rows that were left out had.
without_other_rows <- function(sample) {
  factors <- names(which(vapply(sample$columns, is.factor, NA)))
  for (
    name in if (length(factors) > 0L) setdiff(factors, coded_inputs(sample))
  ) {
    sample$columns[[name]] <- without_unused_levels(
      sample$columns[[name]], sample
    )
  }
  for (name in panel_keys(sample)) {
    groups <- key_groups(sample, name)
    rows <- tally_groups(groups$of_row, groups$count, sample["regime"])$rows
    sample$panel[[name]]$values[rows == 0L] <- NA
  }
  if (!is.null(sample$na_action)) {
    sample$missing_counts <- count_missing(sample$columns, sample$na_action)
    lacks <- \(...) anyNA(lapply(c(...), .subset, sample$na_action), TRUE)
    sample$incomplete <- c("weights", "cluster")[
      c(lacks(list(sample$weights)), lacks(sample$clusters))
    ]
  }
  sample
}

# The inputs of terms such as as.integer(f), to which every level matters.
coded_inputs <- function(sample) {
  calls <- unlist(lapply(all_terms(sample), \(x) as.list(attr(x, "variables"))))
  unlist(lapply(Filter(Negate(is_plain_call), calls), read_by_code))
}

read_by_code <- function(call) {
  if (!is.call(call)) {
    return(all.vars(call))
  }
  parts <- as.list(call)[-1L]
  by_label <- c("==", "!=", "%in%", "is.na", "ave", "as.character", "paste")
  if (rlang::is_call(call, by_label)) parts <- Filter(is.call, parts)
  unlist(lapply(parts, read_by_code))
}

count_missing <- function(columns, rows) {
  vapply(columns, \(x) sum(is.na(take_rows(x, unclass(rows)))), 1L)
}

# Where a sample has equations, and where else it has terms, as paths for `[[`.
equation_paths <- function(sample) {
  c(
    lapply(names(sample$equations), \(name) c("equations", name)),
    if (!is.null(sample$equations$outcome$instruments)) {
      list(c("equations", "outcome", "instruments"))
    },
    if (!is.null(sample$panel$probit)) list(c("panel", "probit"))
  )
}

terms_paths <- function(sample) {
  keys <- panel_keys(sample)
  c(
    lapply(equation_paths(sample), c, "terms"),
    lapply(keys, \(name) c("panel", name, "terms")),
    lapply(names(sample$limits), \(name) c("limits", name))
  )
}

panel_keys <- function(sample) {
  c("id", "time")[c("id", "time") %in% names(sample$panel)]
}

all_terms <- function(sample) {
  lapply(terms_paths(sample), \(path) sample[[path]])
}

row_fields <- c(
  "columns", "weights", "clusters", "extras", "response", "observed", "offset",
  "shifts", "regressors", "values", "cells", "lower", "upper"
)

# Copies of the columns, blank in the rows that are not used.
with_own_columns <- function(sample) {
  paths <- equation_paths(sample)
  owners <- c(list(sample), lapply(paths, \(path) sample[[path]]))
  copies <- cpp_copy_columns(
    lapply(owners, \(owner) owner[names(owner) %in% row_fields]),
    sample$size, as.integer(sample$na_action), machine()
  )
  sample[names(copies[[1L]])] <- copies[[1L]]
  for (k in seq_along(paths)) {
    sample[[paths[[k]]]][names(copies[[k + 1L]])] <- copies[[k + 1L]]
  }
  sample
}

# A large sample shares its columns with the user's data, which data.table and
# collapse can change in place. It keeps a `seal` by which to notice.
with_seal <- function(sample, screened) {
  is_text <- vapply(sample$columns, is.character, NA)
  sample$columns[is_text] <- cpp_copy_columns(
    sample$columns[is_text], sample$size, integer(), machine()
  )
  shared <- shared_columns(sample)
  addresses <- \(columns) vapply(columns, rlang::obj_address, "")
  prints <- screened$prints[
    match(addresses(shared), addresses(screened$columns))
  ]
  prints[is.na(prints)] <- cpp_fingerprints(shared[is.na(prints)], machine())
  sample$seal <- list(prints = prints, levels = lapply(shared, levels))
  sample
}

shared_columns <- function(sample) {
  weights <- if (sample$weight_type == "frequency") sample["weights"]
  columns <- c(sample$columns, weights, Filter(is.double, sample$extras))
  Filter(\(x) is.numeric(unclass(x)) || is.logical(x), columns)
}

# The fit's sample, for anything that reads its columns.
sample_of <- function(fit) {
  sample <- fit$sample
  seal <- sample$seal
  if (is.null(seal)) {
    return(sample)
  }
  shared <- shared_columns(sample)
  prints <- cpp_fingerprints(shared, machine())
  # Another processor, or a file of text, may round differently.
  is_changed <- abs(prints - seal$prints) > 1e-10 * abs(seal$prints) |
    !mapply(identical, lapply(shared, levels), seal$levels)
  if (any(is_changed, na.rm = TRUE)) {
    fail("changed", c(
      "%s was sorted or edited in place after fitting, and a fit to so many",
      "rows has no copy. Fit again."
    ), list_names(names(shared)[which(is_changed)[[1L]]]))
  }
  sample
}

restored_sample <- function(fit) {
  stored <- .subset2(fit, "stored_sample")
  cpp_restore_vectors(stored$frame, stored$pool)
}
