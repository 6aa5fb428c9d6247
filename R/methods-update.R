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

# A bootstrapped fit is bootstrapped again, unless `resamples` is FALSE or the
# changes ask for other errors.
refit <- function(fit, changes, env, resamples = TRUE) {
  values <- changed_values(fit, changes, env)
  call <- printed_call(fit, changes, values)
  arguments <- as.list(call)[-1L]
  quosures <- row_quosures(fit, env)
  arguments[names(quosures)] <- quosures
  is_row <- names(changes) %in% row_arguments
  arguments[names(changes)[is_row]] <- changes[is_row]
  formulas <- intersect(names(arguments), formula_arguments)
  is_resample <- !is.null(attr(values[["data"]], "selfselect_recipes"))
  kept <- kept_objects(fit)
  if ("data" %in% names(changes) && !is_resample) {
    kept <- kept[!vapply(names(kept), exists, NA, home_of(fit, env))]
  }
  arguments[formulas] <- lapply(formulas, function(name) {
    eval(arguments[[name]], list2env(kept, scope_of(values[[name]], fit, env)))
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
  new <- as_update_of(new, fit, call, given, !"data" %in% names(changes), env)
  resamples <- resamples && !is.null(fit$bootstrap) && !is_resample &&
    !any(c("vcov", "cluster") %in% names(changes))
  if (resamples) bootstrap_like(new, fit, names(changes), env) else new
}

# The values of the changes, but for those that are evaluated in the data.
changed_values <- function(fit, changes, env) {
  lapply(changes[!names(changes) %in% row_arguments], rlang::eval_tidy)
}

# The fit's call with the changes made, as the new fit will print it.
printed_call <- function(fit, changes, values) {
  arguments <- as.list(present_call(fit))
  for (name in names(changes)) {
    arguments[[name]] <- if (name %in% error_arguments) {
      changed_errors(arguments[[name]], values[[name]])
    } else if (name %in% formula_arguments) {
      changed_formula(arguments[[name]], values[[name]])
    } else if (name %in% c("data", row_arguments)) {
      printable(rlang::quo_squash(changes[[name]]), name)
    } else {
      as_setting(values[[name]], name)
    }
  }
  call <- without_stale_settings(as.call(arguments), names(changes), fit$method)
  is_new_model <- any(names(changes) %in% formula_arguments)
  if (is_new_model && !"start" %in% names(changes)) call$start <- NULL
  if (is.null(call$start) && stays_on_maximum(fit, call, names(changes))) {
    call$maximum <- signif(chosen_rho(fit), 4L)
  }
  is_fixed <- any(unlist(Filter(is.numeric, spelled_parts(call$rho))) != 0)
  if (is_fixed && "copula" %in% names(changes) && !"rho" %in% names(changes)) {
    fail(
      "argument",
      "A fixed `rho` means something else under another copula. Give it again."
    )
  }
  call
}

# step() adds a `formula` to any call, and 1.0.0 kept whatever name it was
# called by.
present_call <- function(fit) {
  call <- fit$call
  call$na.action <- fit$na_argument
  if (!is.null(call$selection) || !is.null(call$choice)) call$formula <- NULL
  if (isTRUE(fit$is_migrated)) {
    call[[1L]] <- estimator_of_format_1(fit)
    if (isTRUE(fit$controls$is_ml)) call$estimator <- "ml" # The old default.
  }
  with_formulas(call, fit$sample$equations)
}

# Settings that belong to one method do not follow the fit to another.
without_stale_settings <- function(call, changed, method = "") {
  if ("method" %in% changed && !identical(call$method, method)) {
    settings <- c(
      "start", "maximum", "finalHessian", "points", "add_points", "bw",
      "person_effects", "bw_residual", "bw_curve", "kernel", "knots",
      "estimator", "family", "copula", error_arguments,
      if (identical(call$method, "normal")) "degree"
    )
  } else {
    settings <- c("start", "maximum")[
      any(c("start", "maximum", "family", "copula", "rho") %in% changed) ||
        identical(call$estimator, "2step")
    ]
  }
  call[intersect(names(call), setdiff(settings, changed))] <- NULL
  call
}

# An argument that has a part for each outcome, as a list.
spelled_parts <- function(argument) {
  if (rlang::is_call(argument, "list")) {
    as.list(argument)[-1L]
  } else {
    list(argument)
  }
}

# `old` is bare, and the result too. Either may be a list of formulas.
changed_formula <- function(old, new) {
  olds <- spelled_parts(old)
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

# The same for `sigma` or `rho`, whose parts may also be numbers or NULL.
changed_errors <- function(old, new) {
  olds <- spelled_parts(old)
  news <- if (is.null(new) || rlang::is_formula(new)) {
    list(new)
  } else {
    as.list(new)
  }
  parts <- Map(function(old, new) {
    if (is.numeric(new) || is.null(new)) {
      new
    } else {
      merged_formula(if (is.call(old)) old else quote(~1), new)
    }
  }, olds, news)
  if (length(unique(parts)) == 1L) {
    parts[[1L]]
  } else {
    as.call(c(quote(list), parts))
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

# Where a refit's formula looks for names: any in the `change` where that was
# written, and the rest where the fit's formulas were.
scope_of <- function(change, fit, env) {
  scope <- new.env(parent = home_of(fit, env))
  for (new in Filter(rlang::is_formula, c(change))) {
    names <- setdiff(all.names(new), names(fit$sample$columns))
    objects <- lapply(
      setNames(nm = names), \(x) quietly(get0(x, environment(new)))
    )
    list2env(Filter(Negate(is.null), objects[!startsWith(names, "..")]), scope)
  }
  scope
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
