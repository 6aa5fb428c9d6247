# How marginal_effects() moves each variable: between levels, by one, or by a
# small step.

discrete_variables <- function(names, equations, sample) {
  factors <- coded_variables(equations, is.factor)
  vapply(names, function(name) {
    x <- sample$columns[[name]]
    if (NCOL(x) > 1L) {
      fail(
        "variable", "`%s` has several columns. Give each as a variable.", name
      )
    }
    is.factor(x) || is.character(x) ||
      any(vapply(factors, has_level_for_each, NA, name, sample)) ||
      all(cpp_distinct_values(x, sample$regime, all_regimes, 3L) %in% 0:1)
  }, NA, USE.NAMES = FALSE)
}

# The `call`, `value` and `regime` of each regressor whose values pass the test.
coded_variables <- function(equations, test = Negate(is.numeric)) {
  found <- lapply(unname(equations), function(equation) {
    values <- Filter(test, equation$regressors)
    Map(function(label, value) {
      call <- variable_call(equation$terms, label)
      list(call = call, value = value, regime = equation$regime)
    }, names(values), values)
  })
  unlist(found, FALSE)
}

# Whether a factor tells apart all the values of the variable `name`.
has_level_for_each <- function(factor, name, sample) {
  if (!name %in% all.vars(factor$call)) {
    return(FALSE)
  }
  if (is_plain_call(factor$call)) {
    return(TRUE)
  }
  rows <- which(!is.na(sample$regime) & !is.na(factor$value))
  x <- .subset(sample$columns[[name]], rows)
  codes <- as.integer(factor$value)[rows]
  identical(x, x[match(codes, codes)])
}

# The names of the `contrasts`; the values that they run `from`, and `to(k)` for
# each; and the `step` between them.
variable_change <- function(name, is_discrete, job) {
  sample <- job$fit$sample
  if (is_discrete) {
    rows <- level_examples(name, job$equations, sample)
    as_in <- function(row) sample$columns[[name]][rep(row, job$data$size)]
    return(list(
      contrasts = level_contrasts(rows), from = as_in(rows[1L]),
      to = \(k) as_in(rows[[k + 1L]]), step = 1
    ))
  }
  moved <- c(
    name, names(Filter(\(x) name %in% tie_sources(x, job$ties), job$ties))
  )
  calls <- calls_using(moved, job$equations)
  coded <- unlist(lapply(coded_variables(job$equations), \(x) all.vars(x$call)))
  x <- needed_inputs(as.name(name), job$data$columns, sample)[[1L]]
  x <- as.vector(as_numbers(x, name, "variable"))
  step <- if (!any(moved %in% coded, vapply(calls, has_jump, NA, moved))) {
    smooth_step(name, calls_using(name, job$equations), sample, job$equations)
  }
  if (is.null(step)) {
    return(list(contrasts = "+1", from = x, to = \(k) x + 1, step = 1))
  }
  step <- clear_of_zero(step, x)
  list(
    contrasts = "dy/dx", from = x - step, to = \(k) x + step, step = 2 * step
  )
}

calls_using <- function(names, equations) {
  calls <- lapply(unname(equations), function(equation) {
    as.list(attr(equation$terms, "predvars"))[right_side(equation) + 1L]
  })
  Filter(\(call) any(names %in% all.vars(call)), unique(unlist(calls)))
}

any_part <- function(call, test) {
  if (!is.call(call)) {
    return(FALSE)
  }
  parts <- Filter(is.call, as.list(call)[-1L])
  test(call) || any(vapply(parts, any_part, NA, test))
}

has_jump <- function(call, names) {
  any_part(call, function(part) {
    any(names %in% all.vars(part)) && rlang::is_call(part, c(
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
smooth_step <- function(name, calls, sample, equations) {
  x <- as.vector(unclass(sample$columns[[name]]))
  x[coded_rows(sample, names(equations), \(...) NULL)] <- NA
  rows <- unique(c(
    which.min(x), which.max(x), which.min(abs(x)),
    ceiling(seq_len(200L) * sample$size / 200)
  ))
  rows <- rows[is.finite(x[rows])]
  inputs <- c(lapply(sample$columns, take_rows, rows), sample$constants)
  at <- function(call, values) {
    moved <- replace(inputs, name, list(with_values(inputs[[name]], values)))
    quietly(as.double(eval(call, moved, environment(equations[[1L]]$terms))))
  }
  x <- x[rows]
  settles <- function(call, step) {
    slope <- \(h) (at(call, x + h) - at(call, x - h)) / h
    coarse <- slope(clear_of_zero(step, x))
    gap <- abs(coarse - slope(clear_of_zero(step, x) / 2))
    allowed <- 1e-4 * (abs(coarse) + mean(abs(coarse), na.rm = TRUE))
    all((gap <= allowed)[is.finite(at(call, x))])
  }
  spread <- if (isTRUE(sd(x) > 0)) sd(x) else 1
  Find(function(step) {
    isTRUE(all(vapply(Filter(is.call, calls), settles, NA, step)))
  }, spread * 10^-(4:9))
}

# A row of the sample for each level, in order and named by it. Only levels that
# every equation has seen can be compared.
level_examples <- function(name, equations, sample) {
  x <- sample$columns[[name]]
  numbers <- group_numbers(x)
  count <- max(numbers, na.rm = TRUE)
  rows <- tally_groups(numbers, count, sample)$first
  for (coded in coded_variables(equations)) {
    if (name %in% all.vars(coded$call) && coded$regime != all_regimes) {
      seen <- tally_groups(numbers, count, sample, coded$regime)$rows > 0L
      rows[!seen] <- NA
    }
  }
  rows <- rows[!is.na(rows)]
  levels <- as_model_variable(x[rows], name)
  labels <- if (is_time(x)) format(x[rows]) else as.character(levels)
  setNames(rows, labels)[order(levels)]
}

level_contrasts <- function(rows) {
  paste(names(rows)[-1L], "-", names(rows)[1L], recycle0 = TRUE)
}
