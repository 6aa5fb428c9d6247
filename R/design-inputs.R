# The objects that expressions refer to: columns first, then the workspace.

# The `inputs` of some calls, decoded, and the `calls` to evaluate on them. A
# column that is read from a table, as in `d$x`, becomes an input of that name,
# so that it is treated as any other and the rest of the table is not kept.
read_inputs <- function(calls, data, env) {
  inputs <- find_inputs(all.vars(calls), data, env)
  is_table <- !vapply(inputs, is.atomic, NA)
  if (!any(is_table)) {
    return(list(calls = calls, inputs = inputs))
  }
  found <- list2env(inputs, parent = if (is.environment(data)) data else env)
  calls[-1L] <- lapply(
    as.list(calls)[-1L], name_table_columns, names(inputs)[is_table],
    if (is.list(data)) data, found
  )
  used <- intersect(free_names(calls), names(found))
  list(calls = calls, inputs = mget(used, found))
}

# Replaces each smallest part of the call that reads a column from one of the
# `tables`, and no plain column of `data`, by a name that it defines in `found`.
name_table_columns <- function(call, tables, data, found) {
  reads_table <- \(call) is.call(call) && any(free_names(call) %in% tables)
  if (!reads_table(call)) {
    return(call)
  }
  inner <- call
  for (k in which(vapply(as.list(call), reads_table, NA))) {
    inner[[k]] <- name_table_columns(call[[k]], tables, data, found)
  }
  is_outside <- reads_table(inner) &&
    !any(free_names(call) %in% setdiff(names(data), tables))
  value <- if (is_outside) quietly(eval(inner, found))
  if (is.null(value) || !is.atomic(value)) {
    return(inner)
  }
  # `d$x` is plain `x` where `d` is the data.
  name <- if (rlang::is_call(call, c("$", "[["))) as.character(call[[3L]])[[1L]]
  if (is.null(name) || !identical(value, .subset2(data, name))) {
    name <- deparse1(call)
  }
  assign(name, decode_import(value), found)
  as.name(name)
}

# As all.vars(), without the names that are looked up inside another object.
free_names <- function(call) {
  if (!is.call(call)) {
    return(all.vars(call))
  }
  parts <- as.list(call)[-1L]
  if (rlang::is_call(call, c("$", "@", "with"))) parts <- parts[1L]
  unique(as.character(unlist(lapply(parts, free_names))))
}

find_inputs <- function(names, data, env) {
  if (is.environment(data)) {
    env <- data
    data <- NULL
  }
  is_column <- names %in% names(data)
  inputs <- as.list(.subset(data, names[is_column]))
  for (name in names[!is_column]) {
    value <- get0(name, env)
    if (!is.function(value)) inputs[[name]] <- value
  }
  for (k in seq_along(inputs)) {
    if (is.object(inputs[[k]])) inputs[[k]] <- decode_import(inputs[[k]])
  }
  # A tibble's column can carry identifiers as its names.
  is_named <- vapply(inputs, \(x) is.atomic(x) && !is.null(names(x)), NA)
  is_named <- is_named & names(inputs) %in% names[is_column]
  replace(inputs, is_named, lapply(inputs[is_named], unname))
}

# Those of a sample's columns that `data` has. One such as `dates$mon` is read
# from a column that is itself a table or a list.
columns_in <- function(data, sample) {
  columns <- find_inputs(names(sample$columns), data, emptyenv())
  for (name in setdiff(names(sample$columns), names(columns))) {
    call <- quietly(str2lang(name))
    if (is.call(call) && all(free_names(call) %in% names(data))) {
      columns[[name]] <- decode_import(quietly(eval(call, data, baseenv())))
    }
  }
  columns
}

# Columns whose stored numbers are not their values. They are decoded before
# any formula computes with them.
decode_import <- function(x) {
  if (inherits(x, "integer64")) {
    numbers <- suppressWarnings(bit64::as.double.integer64(x))
    is_exact <- !has_long_numbers(numbers)
    return(if (is_exact) numbers else bit64::as.character.integer64(x))
  }
  if (!inherits(x, "haven_labelled_spss")) {
    return(x)
  }
  plain <- unclass(x)
  range <- attr(x, "na_range") %||% c(Inf, -Inf)
  declared <- plain >= range[[1L]] & plain <= range[[2L]]
  plain[declared | plain %in% attr(x, "na_values")] <- NA
  structure(plain, class = class(x))
}

# factor() tells numbers apart by 15 digits, and doubles hold barely 16.
has_long_numbers <- function(x, least = 1e15) {
  is.double(x) &&
    max(max(x, 0, na.rm = TRUE), -min(x, 0, na.rm = TRUE)) >= least
}

check_not_long <- function(x, label, least = 1e15) {
  x <- unclass(x)
  if (has_long_numbers(x, least) && has_long_numbers(x[is.finite(x)], least)) {
    fail("digits", c(
      "`%s` has too many digits for its values to be told apart as numbers.",
      "Import it as text, or as integer64."
    ), label)
  }
}
