# How marginal_effects() moves each variable: between levels, by one, or by a
# small step. A change is list(from, to, step).

variable_changes <- function(name, fit, equations, data) {
  sample <- fit$sample
  old <- sample$columns[[name]]
  if (NCOL(old) > 1L || is.list(old)) {
    fail("variable", "`%s` has several columns. Give each as a variable.", name)
  }
  calls <- calls_using(name, equations, sample)
  numbers <- as_model_variable(old, name)
  values <- cpp_distinct_values(numbers, sample$regime, both_regimes, 3L)
  is_factor <- is.factor(numbers) ||
    any(vapply(calls, makes_factor_of, NA, name))
  if (is_factor || all(values %in% 0:1)) {
    return(level_changes(name, numbers, sample, equations, data$size))
  }
  x <- as.vector(as_model_variable(data$columns[[name]], name))
  step <- if (!any(vapply(calls, has_jump, NA, name))) {
    smooth_step(name, calls, as.vector(numbers), sample, equations)
  }
  if (is.null(step)) {
    return(list("+1" = list(from = x, to = x + 1, step = 1)))
  }
  step <- clear_of_zero(step, x)
  list("dy/dx" = list(from = x - step, to = x + step, step = 2 * step))
}

calls_using <- function(name, equations, sample) {
  calls <- lapply(unname(equations), function(equation) {
    all <- as.list(attr(equation$terms, "predvars"))[-1L]
    uses <- Filter(\(k) name %in% all.vars(all[[k]]), right_side(equation))
    lapply(uses, \(k) call_for_new_rows(equation, k, sample) %||% all[[k]])
  })
  unique(unlist(calls))
}

any_part <- function(call, test) {
  is.call(call) &&
    (
      test(call) || any(
        vapply(Filter(is.call, as.list(call)[-1L]), any_part, NA, test)
      )
    )
}

makes_factor_of <- function(call, name) {
  is_number <- rlang::is_call(call, c("as.numeric", "as.integer"))
  !is_number && any_part(call, function(part) {
    rlang::is_call(part, c("factor", "as.factor", "ordered")) &&
      identical(part[[2L]], as.name(name))
  })
}

has_jump <- function(call, name) {
  any_part(call, function(part) {
    name %in% all.vars(part) && rlang::is_call(part, c(
      "<", ">", "<=", ">=", "==", "!=", "%in%", "%/%", "%%", "round", "floor",
      "ceiling", "trunc", "sign", "as.integer", "cut", "findInterval", "factor"
    ))
  })
}

# A logarithm or a root may be taken of a positive variable.
clear_of_zero <- function(step, x) {
  if (isTRUE(min(x, Inf, na.rm = TRUE) > 0)) pmin(step, 1e-4 * x) else step
}

# The longest step at which the terms' slopes have settled, on the extreme rows
# and some others. NULL if none does, as for sqrt(x) where x is 0.
smooth_step <- function(name, calls, x, sample, equations) {
  rows <- unique(c(
    which.min(x), which.max(x), which.min(abs(x)),
    ceiling(seq_len(200L) * sample$size / 200)
  ))
  rows <- rows[is.finite(x[rows])]
  inputs <- c(lapply(sample$columns, take_rows, rows), sample$constants)
  at <- function(call, values) {
    moved <- replace(inputs, name, list(values))
    quietly(as.double(eval(call, moved, environment(equations[[1L]]$terms))))
  }
  x <- x[rows]
  settles <- function(call, step) {
    slope <- \(h) (at(call, x + h) - at(call, x - h)) / h
    coarse <- slope(clear_of_zero(step, x))
    gap <- abs(coarse - slope(clear_of_zero(step, x) / 2))
    all(
      (
        gap <= 1e-4 * (abs(coarse) + mean(abs(coarse), na.rm = TRUE))
      )[is.finite(at(call, x))]
    )
  }
  spread <- if (isTRUE(sd(x) > 0)) sd(x) else 1
  Find(function(step) {
    isTRUE(all(vapply(Filter(is.call, calls), settles, NA, step)))
  }, spread * 10^-(4:9))
}

# Only levels that every equation has seen can be compared.
level_changes <- function(name, numbers, sample, equations, size) {
  codes <- as.vector(unclass(numbers))
  seen <- sort(unique(codes[rows_in(sample)]))
  for (equation in equations) {
    coded <- unlist(lapply(names(equation$codings), \(x) all.vars(str2lang(x))))
    if (name %in% coded) {
      seen <- intersect(seen, codes[rows_in(sample, equation$regime)])
    }
  }
  examples <- match(seen, codes)
  labels <- as.character(numbers[examples])
  as_in <- function(row) sample$columns[[name]][rep(row, size)]
  from <- as_in(examples[1L])
  changes <- lapply(
    examples[-1L], \(row) list(from = from, to = as_in(row), step = 1)
  )
  setNames(changes, paste(labels[-1L], "-", labels[1L], recycle0 = TRUE))
}
