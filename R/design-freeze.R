# Terms on rows that the fit has not seen. One such as I(x - mean(x)) depends on
# all the rows, so prediction must keep what the fit saw, as it does for poly().
# Where that cannot be read from the call, as in rank(x) or a function of the
# user's, the term is tried on the very rows that are asked for.

elementwise <- c(
  "I", "(", "+", "-", "*", "/", "^", "<", ">", "<=", ">=", "==", "!=", "&", "|",
  "!", "%%", "%/%", "log", "log1p", "log2", "log10", "exp", "sqrt", "abs",
  "asinh", "round", "floor", "ceiling", "pmin", "pmax", "ifelse", "is.na",
  "as.numeric", "as.double", "as.integer", "offset"
)

# Whether the call is sure to treat each row alone.
is_elementwise <- function(call, sample, env) {
  if (is.name(call)) {
    name <- as.character(call)
    return(length(sample$constants[[name]]) <= 1L && !name %in% sample$tables)
  }
  if (!is.call(call)) {
    return(length(call) == 1L)
  }
  is_standard(call, elementwise, env) &&
    all(vapply(as.list(call)[-1L], is_elementwise, NA, sample, env))
}

# Whether the call is to a package's function of one of these names.
is_standard <- function(call, names, env) {
  name <- called_name(call)
  name %in% names && (
    !is.name(call[[1L]]) || !is_users(get0(name, env, mode = "function"))
  )
}

is_users <- function(f) {
  is.function(f) && !is.primitive(f) && !isNamespace(environment(f))
}

# The same, for a whole variable: a factor is then matched by its labels, and a
# basis has had its constants fixed by makepredictcall().
is_rowwise <- function(call, sample, env) {
  is_wrapped <- is.call(call) && (
    length(call) == 2L && is_standard(call, c("factor", "as.factor"), env) ||
      is_fixed_basis(call, env)
  )
  is_elementwise(if (is_wrapped) call[[2L]] else call, sample, env)
}

is_fixed_basis <- function(call, env) {
  is_standard(call, c("poly", "ns", "bs", "scale"), env) &&
    length(all.vars(call[-2L])) == 0L &&
    switch(called_name(call),
      poly = isTRUE(call$raw) || !is.null(call$coefs),
      scale = !isTRUE(call$center %||% TRUE) && !isTRUE(call$scale %||% TRUE),
      all(c("knots", "Boundary.knots") %in% names(call))
    )
}

# The terms, with what their variables took from all of the sample's rows
# fixed. It must precede any dropping of rows.
freeze_terms <- function(terms, sample) {
  calls <- attr(terms, "predvars")
  for (k in which(vapply(as.list(calls), is.call, NA))) {
    if (!is_rowwise(calls[[k]], sample, environment(terms))) {
      calls[[k]] <- freeze_parts(calls[[k]], sample, environment(terms))
    }
  }
  `attr<-`(terms, "predvars", calls)
}

# Puts values in place of the summaries inside a call, and fixes the bases and
# levels that it builds on the way.
freeze_parts <- function(call, sample, env) {
  if (!is.call(call) || rlang::is_call(call, c("function", "~"))) {
    return(call)
  }
  value_of <- \(x) quietly(eval(x, c(sample$columns, sample$constants), env))
  for (k in which(vapply(as.list(call), is.call, NA))) {
    if (!any(all.vars(call[[k]]) %in% names(sample$columns))) next
    value <- value_of(call[[k]])
    if (!is.atomic(value) || is.null(value)) next
    call[[k]] <- if (NROW(value) != sample$size) {
      value
    } else {
      part <- makepredictcall(value, freeze_parts(call[[k]], sample, env))
      with_fixed_levels(part, value_of)
    }
  }
  if ("labels" %in% names(call)) with_fixed_levels(call, value_of) else call
}

with_fixed_levels <- function(call, value_of) {
  if (!rlang::is_call(call, c("factor", "as.factor"))) {
    return(call)
  }
  call[[1L]] <- quote(factor)
  call <- match.call(factor, call)
  if (is.null(call$levels)) call$levels <- levels(factor(value_of(call$x)))
  call
}

quietly <- function(code) {
  tryCatch(suppressWarnings(code), error = function(e) NULL)
}

# The values of an equation's variable `k` on other `columns`. `known` are its
# values in the fit.
variable_on <- function(terms, k, known, columns, sample, size) {
  call <- attr(terms, "predvars")[[k + 1L]]
  if (is_rowwise(call, sample, environment(terms))) {
    return(evaluate_again(call, c(columns, sample$constants), terms, size))
  }
  value_beside_fit(call, terms, known, columns, sample, size) %||%
    value_in_fit(known, columns, sample, size) %||%
    fail("newdata", c(
      "`%s` depends on the other rows, so it cannot be computed for new",
      "values. Make it a column of the data."
    ), variable_labels(terms)[[k]])
}

# Computes the call on the fit's rows followed by the new ones, and again on
# those reversed and followed by the fit's once more. If the fit's rows keep
# their values both times, and the new rows get the same, then neither order nor
# company matters and the result is the fit's own function of the new rows.
# Otherwise it is NULL.
value_beside_fit <- function(call, terms, known, columns, sample, size) {
  own <- which(!is.na(sample$regime))
  used <- intersect(all.vars(call), names(columns))
  joined <- Map(
    join_rows, lapply(sample$columns[used], take_rows, own), columns[used]
  )
  forward <- seq_len(length(own) + size)
  evaluate <- function(rows) {
    inputs <- c(lapply(joined, take_rows, rows), sample$constants)
    value <- tryCatch(
      suppressWarnings(eval(call, inputs, environment(terms))),
      error = \(e) if (inherits(e, "selfselect_error_unsaved")) stop(e)
    )
    if (is.atomic(value) && NROW(value) == length(rows)) value
  }
  first <- evaluate(forward)
  second <- evaluate(c(rev(forward), seq_along(own)))
  is_stable <- !is.null(first) && !is.null(second) &&
    is_same_column(take_rows(first, seq_along(own)), take_rows(known, own)) &&
    is_same_column(first, take_rows(second, rev(forward)))
  if (is_stable) take_rows(first, length(own) + seq_len(size))
}

# The fit's own values, if the columns are the data that it was given.
value_in_fit <- function(known, columns, sample, size) {
  rows <- sample$data_rows %||% seq_len(sample$size)
  is_own <- size == sample$data_size && length(columns) > 0L &&
    has_fitted_values(columns, sample, rows)
  if (is_own) take_rows(known, match(seq_len(size), rows))
}

# Whether these `rows` of the named columns are the sample's, where it uses
# them.
has_fitted_values <- function(columns, sample, rows = NULL) {
  used <- if (!is.null(sample$na_action)) which(!is.na(sample$regime))
  pick <- function(x, rows) if (is.null(rows)) x else take_rows(x, rows)
  all(vapply(names(columns), function(name) {
    is_same_column(
      pick(pick(columns[[name]], rows), used),
      pick(sample$columns[[name]], used)
    )
  }, NA))
}

# Numbers may differ by rounding, and categories in their class.
is_same_column <- function(a, b) {
  if (identical(a, b)) {
    return(TRUE)
  }
  plain <- function(x) {
    x <- if (is.factor(x)) levels(x)[x] else as.vector(unclass(x))
    if (is.character(x)) valid_text(x) else x
  }
  a <- plain(a)
  b <- plain(b)
  if (!is.atomic(a) || !identical(is.na(a), is.na(b))) {
    return(FALSE)
  }
  if (is.character(a) || is.character(b)) {
    return(all(a == b, na.rm = TRUE))
  }
  sizes <- abs(a[is.finite(a)])
  all(a == b | abs(a - b) <= 1e-12 * (abs(a) + mean(sizes)), na.rm = TRUE)
}

# The rows of `old`, then those of `new`, in the class of `old`.
join_rows <- function(old, new) {
  if (is.matrix(old)) {
    return(rbind(old, new))
  }
  if (is.factor(old)) levels(old) <- levels(new)
  with_values(old, c(as.vector(unclass(old)), as.vector(unclass(new))))
}

# Other values in the class, and with the units or labels, of `x`.
with_values <- function(x, values) {
  kept <- setdiff(names(attributes(x)), c("names", "dim", "dimnames", "tsp"))
  attributes(values) <- attributes(x)[kept]
  values
}
