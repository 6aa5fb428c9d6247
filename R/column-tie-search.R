# Looks on a few rows for the ties of column-ties.R. A tie's leading term is
# a * f(b), where `a` is 1 or a column, `b` is a column, and f is one of these.

tie_shapes <- alist(
  b, b^2, b^3, log(b), log(b + 1), asinh(b), sqrt(b), sqrt(b + 1), 1 / b
)

# A tie may have all of these terms, since its factors may have been centred.
tie_terms <- alist(1, b, f, a, a * b, a * f)

# Some complete rows, a rare dummy's among them. The matrix `x` has what varies
# there, and `calls` gives each of its columns: a name, or a test for a level.
probe_rows <- function(columns, sample) {
  regime <- shared_regime(sample$equations)
  is_inside <- \(rows) {
    !is.na(sample$regime[rows]) &
      (regime == all_regimes | sample$regime[rows] == regime)
  }
  wanted <- 128L + 2L * length(columns)
  rows <- spread_rows(seq_len(sample$size), 3L * wanted)
  if (sum(is_inside(rows)) < wanted / 2L) rows <- rows_in(sample, regime)
  rows <- spread_rows(rows[is_inside(rows)], wanted)
  for (x in Filter(Negate(is_category), columns)) {
    if (sum(.subset(x, rows) != 0, na.rm = TRUE) < 3L) {
      more <- which(unclass(x) != 0)
      rows <- union(rows, spread_rows(more[is_inside(more)], 3L))
    }
  }
  columns <- lapply(columns, take_rows, rows)
  calls <- unlist(unname(Map(probe_calls, columns, names(columns))), FALSE)
  x <- matrix(
    as.double(unlist(lapply(calls, tie_values, columns))), length(rows)
  )
  x <- x[is.finite(rowSums(x^2)), , drop = FALSE]
  counts <- apply(x, 2L, \(values) length(unique.default(values)))
  varies <- counts > 1L
  list(
    x = x[, varies, drop = FALSE], calls = calls[varies],
    counts = counts[varies]
  )
}

# The rows in which every equation is observed, as far as there are any.
shared_regime <- function(equations) {
  regimes <- setdiff(vapply(equations, `[[`, 1L, "regime"), all_regimes)
  if (length(regimes) == 1L) regimes else all_regimes
}

probe_calls <- function(x, name) {
  if (!is_category(x)) {
    return(if (is.numeric(unclass(x)) || is.logical(x)) list(as.name(name)))
  }
  levels <- unique(as.character(x[!is.na(x)]))
  if (length(levels) <= 12L) {
    lapply(levels, \(level) call("(", call("==", as.name(name), level)))
  }
}

# Each has a `name` and a `call`. A tie can be read in several directions, so
# the likeliest come first.
suggested_ties <- function(probe) {
  ties <- unlist(lapply(leading_terms(probe), ties_led_by, probe), FALSE)
  cost <- function(field) vapply(ties, `[[`, 1, field)
  ties[order(cost("oddity"), cost("shape"), -cost("position"))]
}

# A tie's leading term lies in the span of the columns, so a vector that is
# orthogonal to them is orthogonal to it too. One product tests all such terms.
leading_terms <- function(probe) {
  x <- cbind(1, probe$x)
  orthogonal <- .lm.fit(x, sin(seq_len(nrow(x))^2), tol = 1e-11)$residuals
  unlist(lapply(seq_along(tie_shapes), function(shape) {
    sources <- which(shape == 1L | probe$counts >= 6L)
    b <- probe$x[, sources, drop = FALSE]
    f <- orthogonal * suppressWarnings(eval(tie_shapes[[shape]], list(b = b)))
    found <- which(
      crossprod(x, f)^2 < 1e-10 * crossprod(x^2, f^2), arr.ind = TRUE
    )
    a <- found[, 1L] - 1L
    b <- sources[found[, 2L]]
    # A column times a function of itself is new only if that is a power.
    is_new <- ifelse(
      a == b, shape <= 3L & probe$counts[b] > 2L, shape > 1L | a > b
    )
    .mapply(list, list(a = a[is_new], b = b[is_new]), list(shape = shape))
  }), FALSE)
}

# The ties that need this leading term, beside its lower ones.
ties_led_by <- function(term, probe) {
  lower <- if (term$a == 0L) tie_terms[1:3] else tie_terms
  own <- setdiff(c(term$a, term$b), 0L)
  written <- \(parts) {
    f <- do.call(substitute, list(tie_shapes[[term$shape]], parts))
    parts$f <- if (is.name(f)) f else call("(", f)
    unique(lapply(lower, \(x) do.call(substitute, list(x, parts))))
  }
  a <- if (term$a == term$b) quote(b) else quote(a)
  values <- list(a = probe$x[, term$a], b = probe$x[, term$b])
  basis <- vapply(
    written(list(a = a, b = quote(b))),
    \(x) rep_len(eval(x, values), nrow(probe$x)), probe$x[, 1L]
  )
  is_free <- vapply(probe$calls, is.name, NA) &
    (length(own) > 1L | probe$counts > 2L)
  tied <- setdiff(which(is_free & is_spanned(basis, probe$x)), own)
  lapply(tied[!is_spanned(basis[, -ncol(basis)], probe$x[, tied])], \(k) {
    slopes <- lm.fit(basis, probe$x[, k], tol = 1e-11)$coefficients
    terms <- written(
      list(a = probe$calls[[own[[1L]]]], b = probe$calls[[term$b]])
    )
    parts <- Map(\(slope, x) call("*", slope, x), unname(slopes), terms)
    list(
      name = as.character(probe$calls[[k]]), shape = term$shape, position = k,
      call = Reduce(\(x, y) call("+", x, y), parts[!is.na(slopes)]),
      oddity = tie_oddity(k, own, probe)
    )
  })
}

# Whether the `basis` gives each column of `y`, to single precision.
is_spanned <- function(basis, y) {
  y <- as.matrix(y)
  if (ncol(y) == 0L) {
    return(logical())
  }
  gaps <- as.matrix(.lm.fit(basis, y, tol = 1e-11)$residuals)
  colSums(gaps^2) < 1e-14 * colSums(y^2)
}

# Whole numbers are seldom computed from fractions, nor `x` from `sqrt_x`.
tie_oddity <- function(k, sources, probe) {
  is_whole <- \(j) all(probe$x[, j] == round(probe$x[, j]))
  names <- unlist(lapply(probe$calls[sources], all.vars))
  2 * (is_whole(k) && !is_whole(sources)) +
    any(grepl(as.character(probe$calls[[k]]), names, fixed = TRUE))
}

# The pairs of names, neither `tied`, of which the second is a monotone function
# of the first.
monotone_pairs <- function(probe, tied) {
  names <- vapply(probe$calls, deparse1, "", backtick = FALSE)
  free <- which(probe$counts >= 4L & !names %in% tied)
  x <- probe$x[, free, drop = FALSE]
  pairs <- lapply(which(probe$counts[free] >= 8L), function(j) {
    steps <- diff(x[order(x[, j]), , drop = FALSE])
    follows <- colSums(steps[steps[, j] == 0, , drop = FALSE] != 0) == 0L &
      (colSums(steps < 0) == 0L | colSums(steps > 0) == 0L)
    # One that follows in both directions is named once.
    follows <- follows &
      (seq_along(free) > j | probe$counts[free] < probe$counts[free[[j]]])
    lapply(names[free][follows], \(name) c(names[free][[j]], name))
  })
  unlist(pairs, FALSE)
}
