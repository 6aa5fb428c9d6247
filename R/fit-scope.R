# What a fit keeps of the objects that its formulas refer to. A formula's
# environment holds all that was near when it was written, so each gets a new
# one with only the constants and functions that it needs.

without_workspace <- function(sample) {
  constants <- sample$constants
  for (path in terms_paths(sample)) {
    terms <- sample[[path]]
    env <- environment(terms)
    names <- all.names(attr(terms, "predvars"))[-1L]
    names <- names[!names %in% names(sample$columns)]
    needed <- if (length(names) > 0L) {
      c(
        constants[names(constants) %in% names],
        own_functions(unique(names), env)
      )
    }
    environment(sample[[path]]) <- if (length(needed) > 0L) {
      keep_objects(needed, new.env(parent = top_of(env)))
    } else {
      top_of(env)
    }
  }
  is_table <- vapply(constants, holds_table, NA)
  if (any(is_table)) {
    sample$tables <- names(constants)[is_table]
    sample$constants <- constants[!is_table]
  }
  sample
}

# The workspace or the package that an environment lies in.
top_of <- function(env) {
  topenv(env, matchThisEnv = NULL)
}

holds_table <- function(x) {
  is.data.frame(x) || is.environment(x) || isS4(x) ||
    is.list(x) && any(vapply(unclass(x), holds_table, NA))
}

# Puts the named `objects` in `env`. A table, such as another model's data, is
# within reach while R runs but is never saved.
keep_objects <- function(objects, env) {
  for (name in names(objects)) {
    if (holds_table(objects[[name]])) {
      token <- remember(list(table = objects[[name]]))
      makeActiveBinding(name, table_finder(name, token), env)
    } else {
      env[[name]] <- objects[[name]]
    }
  }
  env
}

table_finder <- function(name, token) {
  force(name)
  held <- list(origin = token)
  function() {
    origin_of(held)$table %||% get0(name, globalenv()) %||% fail("unsaved", c(
      "A formula refers to `%s`, which holds data and so was not saved with",
      "the fit. Put it in the workspace."
    ), name)
  }
}

# The functions of these names that no package will provide later.
own_functions <- function(names, env) {
  found <- mget(names, env, "function", list(NULL), inherits = TRUE)
  usual <- mget(names, top_of(env), "function", list(NULL), inherits = TRUE)
  is_own <- vapply(found, is_users, NA) | !mapply(identical, found, usual)
  lapply(found[as.logical(is_own)], detached, new.env())
}

# A function without its script's text, and with only the local objects that it
# may refer to. `seen` ends any recursion.
detached <- function(f, seen) {
  if (!is_users(f)) {
    return(f)
  }
  env <- environment(f)
  if (identical(env, top_of(env))) {
    return(utils::removeSource(f))
  }
  address <- rlang::obj_address(f)
  if (is.null(seen[[address]])) {
    names <- outer_names(f)
    own <- if ("..." %in% names) dots_of(env) else new.env(parent = top_of(env))
    seen[[address]] <- `environment<-`(utils::removeSource(f), own)
    names <- setNames(nm = names[!startsWith(names, "..")])
    values <- lapply(names, \(name) quietly(get0(name, env)))
    is_local <- !mapply(identical, values, lapply(names, get0, own))
    keep_objects(lapply(values[as.logical(is_local)], detached, seen), own)
  }
  seen[[address]]
}

# The names that a function may read from outside. One that it assigns counts
# only if it reads it first, as in `p <- p / 100`.
outer_names <- function(f) {
  found <- character()
  visit <- function(code, assigned) {
    if (rlang::is_call(code, c("<-", "=")) && is.name(code[[2L]])) {
      return(c(visit(code[[3L]], assigned), as.character(code[[2L]])))
    }
    if (rlang::is_call(code, "{")) {
      return(Reduce(\(done, x) visit(x, done), as.list(code)[-1L], assigned))
    }
    found <<- c(found, setdiff(c(free_names(code), called(code)), assigned))
    assigned
  }
  called <- \(code) c(all.names(code)[!all.names(code) %in% all.vars(code)])
  lapply(c(Filter(is.language, formals(f)), body(f)), visit, names(formals(f)))
  setdiff(found, "")
}

# A new environment whose `...` has the values of those that `env` sees.
dots_of <- function(env) {
  frame <- `environment<-`(\(...) environment(), top_of(env))
  own <- do.call(frame, as.list(quietly(eval(quote(list(...)), env))), TRUE)
  eval(quote(list(...)), own)
  own
}

# What the fit kept for its formulas, by name.
kept_objects <- function(fit) {
  objects <- fit$sample$constants
  for (terms in all_terms(fit$sample)) {
    kept <- environment(terms)
    if (fit$format_version > 1L && !identical(kept, top_of(kept))) {
      for (name in names(kept)) objects[[name]] <- kept[[name]]
    }
  }
  as.list(objects)
}
