# update(), and the call and data that it starts from.

#' @rdname selfselect-methods
#' @export
update.selfselect_fit <- function(object, formula., ..., evaluate = TRUE) {
  call <- object$call
  call <- with_argument(call, "na.action", object$na_argument)
  changes <- as.list(match.call(expand.dots = FALSE)$...)
  if (!missing(formula.)) {
    changes[[if (is.null(call$outcome)) "formula" else "outcome"]] <- formula.
  }
  for (name in names(changes)) {
    value <- changes[[name]]
    if (name %in% c("formula", "selection", "outcome")) {
      value <- update_formula(object, name, eval(value, parent.frame()))
    }
    call <- with_argument(call, name, value)
  }
  if (!evaluate) {
    return(call)
  }
  keeps_data <- !"data" %in% names(changes)
  eval(
    call,
    if (keeps_data) {
      env_with_data(object, parent.frame(), TRUE)
    } else {
      parent.frame()
    }
  )
}

with_argument <- function(call, name, value) {
  arguments <- as.list(call)
  arguments[[name]] <- value
  as.call(arguments)
}

update_formula <- function(fit, name, new) {
  old <- formula(fit, part = if (name != "formula") name)
  if (!is.list(old)) {
    return(if (is.list(new)) new else update(old, new))
  }
  Map(update, old, if (is.list(new)) new else list(new))
}

# `env` if the name of the fit's data still means those data there, perhaps with
# more columns. Otherwise a child of it in which it does.
env_with_data <- function(fit, env, warn = FALSE) {
  name <- fit$call$data
  sample <- fit$sample
  own <- sample[["data"]]
  if (!is.name(name) || is.null(own)) {
    return(env)
  }
  name <- as.character(name)
  found <- get0(name, env)
  used <- intersect(names(own), names(sample$columns))
  if (is.list(found) && all(used %in% names(found))) {
    if (identical(.subset(found, used), own[used])) {
      return(env)
    }
    if (warn) {
      caution("changed", phrase(c(
        "`%s` now differs from the data that were fitted, so those are used.",
        "Pass `data = %s` to use the new ones."
      ), name, name))
    }
  }
  rows <- seq_len(sample$data_size)
  data <- structure(own, class = "data.frame", row.names = rows)
  list2env(setNames(list(data), name), parent = env)
}

# The calling estimator's call. Arguments that a wrapper passed on through `...`
# get their expressions back, in place of `..1` and `..2`.
own_call <- function() {
  frame <- sys.parent()
  caller <- sys.frame(sys.parents()[[frame]])
  call <- match.call(sys.function(frame), sys.call(frame), envir = caller)
  for (k in seq_along(call)[-1L]) {
    if (is.name(call[[k]]) && startsWith(as.character(call[[k]]), "..")) {
      passed <- eval(quote(substitute(list(...))), caller)
      call[k] <- list(passed[[as.integer(substring(call[[k]], 3L)) + 1L]])
    }
  }
  call
}

# The call with formulas in place of their names, which may not outlive it.
spell_out <- function(call, sample) {
  equations <- sample$equations
  spelled <- function(which) {
    formulas <- lapply(unname(equations[which]), \(eq) plain_formula(eq$terms))
    if (length(formulas) == 1L) {
      formulas[[1L]]
    } else {
      as.call(c(quote(list), formulas))
    }
  }
  if (length(equations) == 1L && is.name(call$formula)) {
    call$formula <- spelled(1L)
  }
  if (is.name(call$selection)) call$selection <- spelled(1L)
  if (is.name(call[["outcome"]]) && is.null(equations$curve)) {
    call$outcome <- spelled(outcome_names(equations))
  }
  call
}

plain_formula <- function(terms) {
  `attributes<-`(
    terms, list(class = "formula", .Environment = environment(terms))
  )
}

# sandwich applies a call's `na.action` to all the variables, and so would drop
# the unselected rows. The argument is therefore kept beside the call.
call_fields <- function(call, sample) {
  na_argument <- call$na.action
  if (!is.null(na_argument)) call$na.action <- NULL
  list(call = spell_out(call, sample), na_argument = na_argument)
}

# Gives a fit the call of the wrapper that made it.
with_call <- function(fit, call) {
  if (!inherits(fit, "selfselect_fit")) {
    return(fit)
  }
  fields <- unclass(fit)
  fields[c("call", "na_argument")] <- call_fields(call, fit$sample)
  structure(fields, class = class(fit))
}
