# A term such as I(x - mean(x)) depends on all the rows. Prediction must keep
# what the fit saw, as it does for poly() and scale().

elementwise <- c(
  "I", "(", "+", "-", "*", "/", "^", "<", ">", "<=", ">=", "==", "!=", "&", "|",
  "!", "log", "log1p", "exp", "sqrt", "abs", "pmin", "pmax", "ifelse", "offset"
)

is_elementwise <- function(call) {
  all(all.names(call) %in% c(elementwise, all.vars(call)))
}

# Puts values in place of the summaries inside a call, and fixes the bases and
# levels that it builds on the way.
freeze_parts <- function(call, inputs, env, size) {
  columns <- names(inputs)[vapply(inputs, NROW, 1L) == size]
  if (rlang::is_call(call, c("$", "[[", "function", "~"))) {
    return(call)
  }
  for (k in seq_along(call)[-1L]) {
    if (!is.call(call[[k]]) || !any(all.vars(call[[k]]) %in% columns)) next
    value <- quietly(eval(call[[k]], inputs, env))
    if (!is.atomic(value) || is.null(value)) next
    if (NROW(value) != size) {
      call[[k]] <- value
      next
    }
    part <- makepredictcall(value, freeze_parts(call[[k]], inputs, env, size))
    if (rlang::is_call(part, c("factor", "as.factor")) && length(part) == 2L) {
      part <- call("factor", part[[2L]], levels = levels(value))
    }
    call[[k]] <- part
  }
  call
}

quietly <- function(code) {
  tryCatch(suppressWarnings(code), error = function(e) NULL)
}

# Whether a call gives some rows, taken alone, the values that they had among
# all. rank(), ave() and cut(x, 3) do not.
is_rowwise <- function(call, value, inputs, env) {
  size <- NROW(value)
  is_column <- vapply(inputs, NROW, 1L) == size
  plain <- function(x) {
    if (is.factor(x)) as.character(x) else as.vector(unclass(x))
  }
  all(vapply(list(1, c(0.9, 0.2, 0.55, 0.37)), function(places) {
    rows <- ceiling(places * size)
    inputs[is_column] <- lapply(inputs[is_column], take_rows, rows)
    alone <- quietly(eval(call, inputs, env))
    is.null(alone) || isTRUE(
      all.equal(plain(alone), plain(take_rows(value, rows)))
    )
  }, NA))
}

# The call that gives a variable for other rows; NULL if there is none.
call_for_new_rows <- function(equation, k, sample) {
  call <- attr(equation$terms, "predvars")[[k + 1L]]
  if (is_elementwise(call)) {
    return(call)
  }
  inputs <- c(sample$columns, sample$constants)
  # The fit computed its variables before taking any subset.
  inputs[names(sample$whole_columns)] <- sample$whole_columns
  env <- environment(equation$terms)
  call <- freeze_parts(call, inputs, env, sample$data_size)
  value <- quietly(eval(call, inputs, env))
  if (is.null(value) || is_rowwise(call, value, inputs, env)) call
}
