# Finds a fit's data again, for a variable that is named after fitting.

# While R runs, a fit can reach the data and the environments that it was made
# from. It holds only a token for them, so they are never saved with it.
origins <- new.env(parent = emptyenv())

remember <- function(origin) {
  token <- cpp_new_token()
  origins[[rlang::obj_address(token)]] <- rlang::new_weakref(
    token, list2env(origin, parent = emptyenv()), forget
  )
  token
}

forget <- function(token) {
  rm(list = rlang::obj_address(token), envir = origins)
}

# NULL for a fit that was read from a file.
origin_of <- function(fit) {
  known <- origins[[rlang::obj_address(.subset2(fit, "origin"))]]
  if (!is.null(known)) rlang::wref_value(known)
}

# Where the fit's formulas were written, if that is known, and otherwise `env`.
home_of <- function(fit, env) {
  origin_of(fit)$env %||% env
}

# The fit's row arguments, such as `weights`, as quosures.
row_quosures <- function(fit, env) {
  written <- as.list(fit$call)[names(fit$call) %in% row_arguments]
  quosures <- lapply(written, rlang::new_quosure, env)
  given <- origin_of(fit)$quosures
  known <- intersect(names(written), names(given))
  replace(quosures, known, given[known])
}

# A list with the `data` on which the fit's call gives the fit again. They are
# the user's if some still match the fit, by preference with the columns
# `wanted`; `is_own` then is FALSE. Otherwise they are the fit's own columns.
# `changed` says what the call refers to that no longer matches.
find_data <- function(fit, env, wanted = NULL) {
  sample <- sample_of(fit)
  home <- home_of(fit, env)
  named <- named_data(fit, env)
  kept <- origin_of(fit)$data %||% sample$saved_data
  candidates <- c(named, list(kept)[!is.null(kept) || is.null(fit$call$data)])
  tables <- lapply(candidates, with_model_columns, sample, home, wanted)
  is_found <- !vapply(tables, is.null, NA)
  matches <- is_found
  matches[is_found] <- vapply(tables[is_found], reproduces, NA, sample)
  is_current <- is_found & seq_along(tables) <= length(named)
  is_changed <- any(is_found) &&
    !any(matches[if (any(is_current)) is_current else TRUE])
  tables <- tables[matches]
  best <- which.max(vapply(tables, \(x) sum(wanted %in% names(x)), 1L))
  data <- if (any(matches)) tables[[best]] else own_columns(sample)
  list(
    data = structure(
      data, selfselect_recipes = recipes_of(sample),
      selfselect_design = sample$design
    ),
    is_own = !any(matches),
    changed = if (is_changed) {
      if (any(is_current)) list_names(deparse1(fit$call$data)) else "a variable"
    }
  )
}

# What the call's `data` means now. Data that were computed are computed again
# only if they are out of reach otherwise.
named_data <- function(fit, env) {
  expression <- fit$call$data
  origin <- origin_of(fit)
  # In `tables[[k]]`, `k` has probably moved on.
  is_lookup <- all(
    all.names(expression) %in% c("$", "[[", "::", all.vars(expression))
  ) && (length(free_names(expression)) == 1L ||
    rlang::is_call(expression, "::"))
  if (is.null(expression) || !is_lookup && !is.null(origin)) {
    return(list())
  }
  seed <- globalenv()$.Random.seed
  if (!is_lookup) on.exit(restore_seed(seed))
  found <- lapply(
    unique(c(origin$caller, origin$env, env)),
    \(where) quietly(check_data(eval(expression, where)))
  )
  found <- Filter(Negate(is.null), found)
  found[!duplicated(vapply(found, rlang::obj_address, ""))]
}

restore_seed <- function(seed) {
  if (is.null(seed)) {
    rlang::env_unbind(globalenv(), ".Random.seed")
  } else {
    rlang::env_poke(globalenv(), ".Random.seed", seed)
  }
}

# The data as a plain data frame, with any of the model's columns that come from
# the workspace. NULL if one cannot be found.
with_model_columns <- function(data, sample, env, wanted) {
  if (is.environment(data)) {
    env <- data
    data <- mget(intersect(wanted, names(data)), data)
  }
  columns <- as.list(.subset(data, TRUE))
  for (name in setdiff(names(sample$columns), names(columns))) {
    value <- get0(name, env) %||% quietly(eval(str2lang(name), columns, env))
    if (is.null(value) || !is.atomic(value)) {
      return(NULL)
    }
    columns[[name]] <- value
  }
  row_names <- if (is.data.frame(data)) .row_names_info(data, 0L)
  structure(
    columns,
    class = "data.frame", row.names = row_names %||% seq_len(sample$data_size)
  )
}

# Whether the data have the sample's values, in its rows.
reproduces <- function(data, sample) {
  columns <- find_inputs(names(sample$columns), data, emptyenv())
  if (any(vapply(columns, NROW, 1L) != sample$data_size)) {
    return(FALSE)
  }
  rows <- sample$data_rows %||% seq_len(sample$size)
  has_same_gaps <- is.null(sample$missing_counts) || identical(
    count_missing(columns, rows[sample$na_action]), sample$missing_counts
  )
  has_same_gaps && has_fitted_values(columns, sample, sample$data_rows)
}

# For each row argument, whether it still gives what was fitted: NA if it cannot
# be evaluated. One such as `sample(n, 100)` leaves the random state alone.
still_holds <- function(quosures, data, sample) {
  seed <- globalenv()$.Random.seed
  on.exit(restore_seed(seed))
  names <- setNames(nm = setdiff(names(quosures), c("id", "time")))
  vapply(names, function(name) {
    quietly(gives_fitted(name, quosures[[name]], data, sample)) %||% NA
  }, NA)
}

gives_fitted <- function(name, quosure, data, sample) {
  rows <- sample$data_rows %||% seq_len(sample$size)
  used <- which(!is.na(sample$regime))
  value <- evaluate_argument(quosure, data, name)
  shares <- \(weights) as.double(weights / sum(weights))
  if (sample$weight_type == "frequency") shares <- as.double
  groups <- function(clusters, rows) {
    lapply(unname(clusters), \(x) group_numbers(x[rows]))
  }
  on_rows <- \(x, rows) if (length(x) > 1L) x[rows] else x
  is.null(value) || switch(name,
    subset = identical(
      subset_rows(value, sample$data_size, attr(data, "row.names")), rows
    ),
    weights = is_same_column(
      shares(weights_from(value, data)[rows[used]]),
      shares(sample$weights[used] %||% rep(1, length(used)))
    ),
    cluster = identical(
      groups(clusters_from(quosure, data), rows[used]),
      groups(sample$clusters, used)
    ),
    is_same_column(
      on_rows(value, rows[used]), on_rows(fitted_limit(sample, name), used)
    )
  )
}

# The columns that the fit kept, in their rows of the data.
own_columns <- function(sample) {
  row_names <- sample$row_names
  if (!is.null(sample$data_rows)) {
    row_names <- replace(seq_len(sample$data_size), sample$data_rows, row_names)
    if (anyDuplicated(row_names)) row_names <- seq_len(sample$data_size)
  }
  structure(
    lapply(sample$columns, on_data_rows, sample),
    class = "data.frame", row.names = row_names
  )
}

on_data_rows <- function(x, sample) {
  if (is.null(sample$data_rows)) {
    return(x)
  }
  take_rows(x, match(seq_len(sample$data_size), sample$data_rows))
}

# For each variable's label, the call by which the fit computed it.
recipes_of <- function(sample) {
  unlist(lapply(all_terms(sample), function(terms) {
    setNames(as.list(attr(terms, "predvars"))[-1L], variable_labels(terms))
  }))
}

# The names in a quosure or a formula, and in any formula or string that they
# stand for, each with the object that it names outside the data.
later_names <- function(x) {
  env <- rlang::get_env(x)
  expression <- if (rlang::is_quosure(x)) rlang::quo_squash(x) else bare(x)
  is_string <- rlang::is_string(expression)
  names <- if (is_string) expression else setdiff(free_names(expression), ".")
  objects <- sapply(names, \(name) quietly(get0(name, env)), simplify = FALSE)
  inner <- lapply(unname(objects), function(object) {
    if (rlang::is_string(object)) {
      object <- rlang::new_quosure(object, emptyenv())
    }
    if (rlang::is_formula(object) && !identical(env, emptyenv())) {
      later_names(object)
    }
  })
  c(objects, unlist(inner, FALSE))
}

# A column from outside the data can line up with the fit's rows only if they
# are still in their places.
check_later <- function(objects, found) {
  objects <- objects[!names(objects) %in% names(found$data)]
  is_absent <- vapply(objects, \(x) is.null(x) || is.function(x), NA)
  is_column <- vapply(objects, \(x) NROW(x) > 1L && !is.language(x), NA)
  culprits <- names(objects)[is_column | is_absent & found$is_own]
  if (!is.null(found$changed) && length(culprits) > 0L) {
    fail("changed", c(
      "%s cannot be matched to the fit's rows, since %s has changed since",
      "fitting. Fit again, or give `data` to update()."
    ), list_names(culprits), found$changed)
  }
}

# The data in which to evaluate a quosure that is given after fitting.
data_for <- function(fit, quosure) {
  objects <- later_names(quosure)
  found <- find_data(fit, rlang::get_env(quosure), names(objects))
  check_later(objects, found)
  found$data
}
