# Data often come with columns such as `expersq` or `female_educ`, which cannot
# stay put while `exper` or `educ` changes. A tie is the call that gives such a
# column from others: a product, a quadratic or a logarithm.

# The ties among the regressors' inputs, by name, each after those that it uses.
# A few rows suggest them, and all the rows must confirm them.
find_ties <- function(sample) {
  inputs <- lapply(sample$equations, \(x) regressor_inputs(x$terms))
  columns <- sample$columns[intersect(unlist(inputs), names(sample$columns))]
  columns <- Filter(
    \(x) (is.numeric(x) || is.logical(x)) && !is.matrix(x), columns
  )
  ties <- list()
  if (length(columns) < 2L) {
    return(ties)
  }
  x <- probe_rows(columns, sample)
  for (tie in c(product_ties(x), curve_ties(x))) {
    is_new <- !tie$name %in% c(names(ties), tie_sources(tie$call, ties))
    # A dummy for a handful of rows could be a product by chance.
    is_tie <- is_new && holds_in_sample(tie, sample) &&
      sum(unclass(columns[[tie$name]]) != 0, na.rm = TRUE) >= 10L
    if (is_tie) ties[[tie$name]] <- tie$call
  }
  ties[order(lengths(lapply(ties, tie_sources, ties)))]
}

# All the names on which a call depends, through any ties.
tie_sources <- function(call, ties) {
  names <- all.vars(call)
  union(
    names,
    unlist(lapply(ties[intersect(names, names(ties))], tie_sources, ties))
  )
}

# The rows in which every equation is observed, as far as there are any.
shared_regime <- function(equations) {
  regimes <- setdiff(vapply(equations, `[[`, 1L, "regime"), both_regimes)
  if (length(regimes) == 1L) regimes else both_regimes
}

# The columns that vary, on some complete rows that include a rare dummy's.
probe_rows <- function(columns, sample) {
  regime <- shared_regime(sample$equations)
  is_inside <- \(rows) {
    !is.na(sample$regime[rows]) &
      (regime == both_regimes | sample$regime[rows] == regime)
  }
  rows <- spread_rows(seq_len(sample$size), 400L)
  if (sum(is_inside(rows)) < 50L) rows <- rows_in(sample, regime)
  rows <- spread_rows(rows[is_inside(rows)], 128L)
  on <- function(rows) {
    matrix(
      as.double(unlist(lapply(columns, .subset, rows))), length(rows),
      dimnames = list(NULL, names(columns))
    )
  }
  x <- on(rows)
  for (name in names(which(colSums(x != 0, na.rm = TRUE) < 3L))) {
    more <- which(unclass(columns[[name]]) != 0)
    rows <- union(rows, spread_rows(more[is_inside(more)], 3L))
  }
  if (length(rows) > nrow(x)) x <- on(rows)
  x <- x[is.finite(rowSums(x)), , drop = FALSE]
  x[, colSums(x != x[rep(1L, nrow(x)), , drop = FALSE]) > 0L, drop = FALSE]
}

# Proportional columns have one angle between their sums under two sets of
# weights. So each column meets all the products of two by a search.
product_ties <- function(x) {
  weights <- sin(outer(seq_len(nrow(x))^2, c(1, 2.3)))
  angles <- \(first, second) atan(first / second)
  own <- angles(crossprod(weights[, 1L], x), crossprod(weights[, 2L], x))
  pairs <- angles(
    crossprod(x, weights[, 1L] * x), crossprod(x, weights[, 2L] * x)
  )
  pairs[lower.tri(pairs)] <- NA
  sorted <- order(pairs, na.last = NA)
  below <- findInterval(own - 1e-5, pairs[sorted])
  upto <- findInterval(own + 1e-5, pairs[sorted])
  ties <- lapply(rev(which(upto > below)), function(k) {
    factors <- arrayInd(sorted[(below[[k]] + 1L):upto[[k]]], dim(pairs))
    lapply(asplit(factors, 1L), product_tie, k, x)
  })
  Filter(Negate(is.null), unlist(ties, FALSE))
}

product_tie <- function(factors, k, x) {
  is_multiple <- function(of) {
    largest <- which.max(abs(of))
    is_near(x[, k], of * x[largest, k] / of[[largest]])
  }
  product <- x[, factors[[1L]]] * x[, factors[[2L]]]
  is_tie <- is_multiple(product) && !is_multiple(x[, factors[[1L]]]) &&
    !is_multiple(x[, factors[[2L]]])
  if (is_tie) {
    largest <- which.max(abs(product))
    names <- lapply(colnames(x)[factors], as.name)
    scale <- x[[largest, k]] / product[[largest]]
    list(
      name = colnames(x)[[k]],
      call = bquote(.(scale) * .(names[[1L]]) * .(names[[2L]]))
    )
  }
}

# As near as single precision, in which Stata stores such columns, allows.
is_near <- function(x, y) {
  isTRUE(all(abs(x - y) <= 1e-6 * (abs(x) + sd(x, TRUE)) | is.na(x + y)))
}

# Columns that a quadratic and a logarithm of one other give, and a line does
# not.
curve_ties <- function(x) {
  ties <- list()
  spreads <- colSums((x - rep(colMeans(x), each = nrow(x)))^2)
  for (j in seq_len(ncol(x))) {
    a <- x[, j]
    if (length(unique.default(a)) < 8L) next
    centred <- a - sum(a) / length(a)
    basis <- cbind(1, centred, centred^2, if (all(a > 0)) log(a))
    fit <- .lm.fit(basis, x)
    is_curve <- .colSums(fit$residuals^2, nrow(x), ncol(x)) < 1e-9 * spreads
    for (k in which(replace(is_curve, j, FALSE))) {
      ties <- c(
        ties, list(curve_tie(basis, x[, k], mean(a), colnames(x)[c(j, k)]))
      )
    }
  }
  Filter(Negate(is.null), ties)
}

curve_tie <- function(basis, y, centre, names) {
  a <- as.name(names[[1L]])
  terms <- list(
    1, bquote(.(a) - .(centre)), bquote((.(a) - .(centre))^2), call("log", a)
  )
  forms <- list(1:2, c(1L, 4L), 1:3)[c(TRUE, ncol(basis) == 4L, TRUE)]
  for (form in forms) {
    fit <- lm.fit(basis[, form], y)
    if (!is_near(y, fit$fitted.values)) next
    parts <- Map(
      \(b, term) call("*", b, term), unname(fit$coefficients), terms[form]
    )
    call <- Reduce(\(left, right) call("+", left, right), parts)
    return(if (!identical(form, 1:2)) list(name = names[[2L]], call = call))
  }
}

tie_values <- function(call, columns) {
  numbers <- lapply(columns[all.vars(call)], \(x) as.double(unclass(x)))
  suppressWarnings(eval(call, numbers, baseenv()))
}

# In the rows where the column is read.
holds_in_sample <- function(tie, sample, columns = sample$columns) {
  users <- Filter(
    \(x) tie$name %in% regressor_inputs(x$terms), sample$equations
  )
  regimes <- unique(vapply(users, `[[`, 1L, "regime"))
  rows <- rows_in(sample, if (length(regimes) == 1L) regimes else both_regimes)
  stored <- as.double(.subset(columns[[tie$name]], rows))
  is_near(stored, tie_values(tie$call, columns)[rows])
}

# The columns with the `changes` made, and those that are tied to them moved.
with_changes <- function(columns, changes, ties) {
  new <- replace(columns, names(changes), changes)
  moved <- names(changes)
  for (name in setdiff(intersect(names(ties), names(columns)), moved)) {
    sources <- all.vars(ties[[name]])
    if (!any(sources %in% moved)) next
    absent <- setdiff(sources, names(columns))
    if (length(absent) > 0L) {
      fail("newdata", "`newdata` lacks %s.", list_names(absent))
    }
    shift <- tie_values(ties[[name]], new) - tie_values(ties[[name]], columns)
    new[[name]] <- as.double(unclass(columns[[name]])) + shift
    moved <- c(moved, name)
  }
  new
}

describe_ties <- function(ties) {
  sources <- vapply(ties, \(call) list_names(all.vars(call)), "")
  sprintf("`%s` moves with %s", names(ties), sources)
}
