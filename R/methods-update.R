# update(): the same rows and the same maximum, unless it is told otherwise.

#' @rdname selfselect-methods
#' @export
update.selfselect_fit <- function(object, formula., ..., evaluate = TRUE) {
  changes <- unclass(rlang::enquos(...))
  if (!all(nzchar(rlang::names2(changes)))) {
    fail("argument", "Name each argument that update() is to change.")
  }
  env <- parent.frame()
  if (!missing(formula.)) {
    changes[main_formulas(object)] <- list(as_change(formula., env))
  }
  if (calling_package(env) == "marginaleffects" &&
    !is.null(changes[["data"]])) {
    changes <- as_resample(changes, object)
  }
  if (check_flag(evaluate)) {
    return(refit(object, changes, env))
  }
  # step() and its kin only evaluate the call, and would do so unchecked.
  if (calling_package(env) %in% c("stats", "MASS")) {
    return(call("identity", refit(object, changes, env)))
  }
  values <- changed_values(object, changes, env)
  qualified(printed_call(object, changes, values))
}

# The arguments that a change of formula applies to.
main_formulas <- function(fit) {
  first <- c("outcome", "initial", "growth", "later")
  own <- intersect(first, names(fit$call))
  if (length(own) > 0L) own else "formula"
}

as_change <- function(formula, env) {
  if (is.character(formula)) formula <- as.formula(formula, env)
  rlang::new_quosure(call("identity", formula), env)
}

# Whatever else is attached, the call is to this package.
qualified <- function(call) {
  call[[1L]] <- call("::", quote(selfselect), call[[1L]])
  call
}

refit <- function(fit, changes, env) {
  values <- changed_values(fit, changes, env)
  call <- printed_call(fit, changes, values)
  arguments <- as.list(call)[-1L]
  quosures <- row_quosures(fit, env)
  arguments[names(quosures)] <- quosures
  is_row <- names(changes) %in% row_arguments
  arguments[names(changes)[is_row]] <- changes[is_row]
  formulas <- intersect(names(arguments), formula_arguments)
  arguments[formulas] <- lapply(formulas, function(name) {
    in_scope(arguments[[name]], values[[name]], fit, env)
  })
  given <- arguments[names(arguments) %in% row_arguments]
  if ("data" %in% names(changes)) {
    arguments["data"] <- values["data"]
    new <- eval(qualified(as.call(c(call[[1L]], arguments))), env)
  } else {
    later <- c(changes[is_row], values[names(values) %in% formula_arguments])
    new <- refit_same_data(fit, call[[1L]], arguments, later, env)
  }
  if (!inherits(new, "selfselect_fit")) {
    return(new)
  }
  as_update_of(new, fit, call, given, !"data" %in% names(changes), env)
}

# The values of the changes, but for those that are evaluated in the data.
changed_values <- function(fit, changes, env) {
  lapply(changes[!names(changes) %in% row_arguments], rlang::eval_tidy)
}

# The fit's call with the changes made, as the new fit will print it.
printed_call <- function(fit, changes, values) {
  arguments <- as.list(present_call(fit))
  for (name in names(changes)) {
    arguments[[name]] <- if (name %in% formula_arguments) {
      changed_formula(arguments[[name]], values[[name]])
    } else if (name %in% c("data", row_arguments)) {
      printable(rlang::quo_squash(changes[[name]]), name)
    } else {
      as_setting(values[[name]], name)
    }
  }
  call <- without_stale_settings(as.call(arguments), names(changes))
  if (stays_on_maximum(fit, call, names(changes))) {
    if (any(names(changes) %in% formula_arguments)) call$start <- NULL
    if (is.null(call$start)) call$maximum <- signif(chosen_rho(fit), 4L)
  }
  call
}

# step() adds a `formula` to any call, and 1.0.0 kept whatever name it was
# called by.
present_call <- function(fit) {
  call <- fit$call
  call$na.action <- fit$na_argument
  if (!is.null(call$selection) || !is.null(call$choice)) call$formula <- NULL
  if (fit$format_version == 1L) call[[1L]] <- estimator_of_format_1(fit)
  with_formulas(call, fit$sample$equations)
}

# Settings that belong to one method do not follow the fit to another.
without_stale_settings <- function(call, changed) {
  if (any(c("method", "estimator") %in% changed)) {
    settings <- c(
      "start", "maximum", "finalHessian", "points", "add_points", "bw",
      "person_effects", "bw_residual", "bw_curve", "kernel", "knots",
      "estimator", if (identical(call$method, "normal")) "degree"
    )
  } else {
    settings <- c("start", "maximum")[any(c("start", "maximum") %in% changed)]
  }
  call[intersect(names(call), setdiff(settings, changed))] <- NULL
  call
}

# `old` is bare, and the result too. Either may be a list of formulas.
changed_formula <- function(old, new) {
  olds <- if (rlang::is_call(old, "list")) as.list(old)[-1L] else list(old)
  if (is.null(new)) {
    return(NULL)
  }
  formulas <- Map(merged_formula, olds, if (is.list(new)) new else list(new))
  if (length(formulas) == 1L) {
    formulas[[1L]]
  } else {
    as.call(c(quote(list), formulas))
  }
}

# Each side of a bar is updated apart, and is left alone if `new` lacks it.
merged_formula <- function(old, new) {
  new <- as.formula(new)
  if (is.null(old)) {
    return(bare(new))
  }
  sides <- split_at_bar(old)
  if (is.null(sides[[2L]])) {
    check_term_syntax(new[[length(new)]])
    return(bare(update(eval(old), new)))
  }
  changes <- split_at_bar(new)
  old[[3L]] <- sides[[1L]]
  new[[length(new)]] <- changes[[1L]]
  whole <- merged_formula(old, new)
  curve <- merged_formula(
    call("~", sides[[2L]]), call("~", changes[[2L]] %||% quote(.))
  )
  whole[[3L]] <- call("|", whole[[3L]], curve[[2L]])
  whole
}

# A bare formula as an object. Its constants and functions are those that were
# fitted; any new name is looked up where the `change` was written.
in_scope <- function(formula, change, fit, env) {
  scope <- new.env(parent = home_of(fit, env))
  sample <- fit$sample
  for (new in Filter(rlang::is_formula, c(change))) {
    names <- setdiff(all.names(new), names(sample$columns))
    objects <- lapply(
      setNames(nm = names), \(x) quietly(get0(x, environment(new)))
    )
    list2env(Filter(Negate(is.null), objects[!startsWith(names, "..")]), scope)
  }
  for (terms in all_terms(sample)) {
    kept <- environment(terms)
    if (fit$format_version > 1L && !identical(kept, top_of(kept))) {
      list2env(as.list(kept, all.names = TRUE), scope)
    }
  }
  eval(formula, list2env(sample$constants, scope))
}

refit_same_data <- function(fit, estimator, arguments, later, env) {
  later <- Filter(rlang::is_formula, unlist(later))
  objects <- unlist(unname(lapply(later, later_names)), FALSE)
  found <- find_data(fit, env, names(objects))
  check_later(objects, found)
  changed <- c(found$changed, sprintf("`%s`", changed_constants(fit, env)))
  if (length(changed) > 0L) {
    caution("changed", phrase(c(
      "The fitted values are used, although %s has changed since. Fit again,",
      "or give `data`, to use the new ones."
    ), listing(changed)))
  }
  arguments$data <- found$data
  if (found$is_own) arguments <- with_own_rows(arguments, fit, names(later))
  new <- eval(qualified(as.call(c(estimator, arguments))), env)
  if (found$is_own && inherits(new, "selfselect_fit")) {
    check_recomputed(new, fit)
    if (!"subset" %in% names(later)) check_gaps_kept(new, fit)
  }
  new
}

changed_constants <- function(fit, env) {
  constants <- fit$sample$constants
  now <- find_inputs(names(constants), NULL, home_of(fit, env))
  names(now)[!mapply(identical, now, constants[names(now)]) %in% c(TRUE, NULL)]
}

# The row arguments, from what the fit kept.
with_own_rows <- function(arguments, fit, changed) {
  sample <- fit$sample
  rows <- if ("subset" %in% changed) {
    rlang::quo_get_expr(arguments$subset %||% rlang::quo(NULL))
  }
  is_within <- is.numeric(rows) && all(rows %in% sample$data_rows)
  if ("subset" %in% changed && !is.null(sample$data_rows) && !is_within) {
    fail("changed", "The fit kept only its `subset`. Give `data` for another.")
  }
  kept <- setdiff(names(arguments), changed)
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
check_gaps_kept <- function(new, old) {
  gaps <- names(which(old$sample$missing_counts > 0L))
  if (!all(gaps %in% names(new$sample$columns))) {
    caution("changed", phrase(
      "The rows that lacked %s were not kept, so they stay out. Give `data`.",
      list_names(setdiff(gaps, names(new$sample$columns)), last = "or")
    ))
  }
}

data_rows_used <- function(sample) {
  (sample$data_rows %||% seq_len(sample$size))[!is.na(sample$regime)]
}

# Gives a refit the call, and the origin, that the user would expect of it.
as_update_of <- function(new, old, call, quosures, has_same_data, env) {
  if (is.numeric(call$maximum) && !is.null(new$modes)) {
    if (!is_same_maximum(new$modes, old$modes)) warn_lost_maximum(new, old)
    if (nrow(interior_rhos(new$modes)) < 2L) call$maximum <- old$call$maximum
  }
  origin <- origin_of(new)
  origin$quosures <- quosures
  origin$caller <- if (has_same_data) origin_of(old)$caller %||% env else env
  fields <- call_fields(call, new$sample)
  new$call <- fields$call
  new
}
