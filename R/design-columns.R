# Turns terms and variables into columns, named and ordered as model.matrix()
# would. A column is a recipe: `values[[j]] * lookups[[j]][cells[[j]]]`, where
# a NULL part counts as 1. It shares the memory of the data, and a factor costs
# one vector of cells however many levels it has.

max_columns <- 2000L

# A factor without the levels that no row in use has, as `x`, and its `coding`.
# Only the levels `used` in the regime get columns.
code_factor <- function(x, label, sample, regime) {
  if (is.logical(x)) {
    levels <- c("FALSE", "TRUE")
    coding <- list(levels = levels, used = levels)
    return(list(x = x, coding = with_contrasts(coding, FALSE, NULL)))
  }
  used <- levels(x)[tally_groups(x, nlevels(x), sample, regime)$rows > 0L]
  check_width(length(used) - 1, label)
  chosen <- attr(x, "contrasts")
  if (length(used) < nlevels(x) && is.matrix(chosen)) {
    caution("contrasts", phrase(
      "The contrasts set for `%s` are dropped, since no row has %s.",
      label, list_values(setdiff(levels(x), used), last = "or")
    ))
    chosen <- NULL
  }
  kept <- if (length(used) < nlevels(x)) without_unused_levels(x, sample) else x
  coding <- list(
    levels = levels(kept), used = used, has_more = nlevels(kept) < nlevels(x)
  )
  list(x = kept, coding = with_contrasts(coding, is.ordered(x), chosen))
}

without_unused_levels <- function(x, sample) {
  is_used <- tally_groups(x, nlevels(x), sample["regime"])$rows > 0L
  if (all(is_used)) {
    return(x)
  }
  codes <- replace(cumsum(is_used), !is_used, NA)[x]
  structure(codes, levels = levels(x)[is_used], class = class(x))
}

# Fixes the contrasts, so that later options cannot change them.
with_contrasts <- function(coding, is_ordered, chosen) {
  if (length(coding$used) > 1L) {
    template <- factor(coding$used, coding$used, ordered = is_ordered)
    attr(template, "contrasts") <- chosen
    coding$contrasts <- contrasts(template)
  }
  coding
}

check_width <- function(width, label) {
  if (width > max_columns) {
    fail(
      "limit", "`%s` makes %s columns, but an equation may have at most %s.",
      label, format(width, big.mark = ","), format(max_columns, big.mark = ",")
    )
  }
}

numeric_block <- function(x, label) {
  if (NCOL(x) == 1L) {
    return(list(names = label, values = list(x), lookups = list(NULL)))
  }
  columns <- seq_len(ncol(x))
  list(
    names = paste0(label, colnames(x) %||% columns),
    values = lapply(columns, function(j) x[, j]),
    lookups = vector("list", ncol(x))
  )
}

factor_block <- function(x, label, coding, use_contrasts) {
  codes <- coding$contrasts
  if (!use_contrasts || is.null(codes)) {
    codes <- diag(length(coding$used))
    colnames(codes) <- coding$used
  }
  cell <- if (is.logical(x)) x + 1L else x
  if (length(coding$used) < length(coding$levels)) {
    cell <- match(coding$levels, coding$used)[cell]
  }
  columns <- seq_len(ncol(codes))
  list(
    names = paste0(label, colnames(codes) %||% columns),
    values = vector("list", ncol(codes)),
    lookups = lapply(columns, function(j) as.double(codes[, j])),
    cell = cell
  )
}

# Every column of `a` times every column of `b`; those of `a` vary fastest.
interact <- function(a, b) {
  i <- rep(seq_along(a$names), length(b$names))
  j <- rep(seq_along(b$names), each = length(a$names))
  combine <- function(times) {
    function(x, y) if (is.null(x) || is.null(y)) x %||% y else times(x, y)
  }
  pair_cells <- function(x, y) {
    as.integer(x) + length(a$lookups[[1L]]) * (as.integer(y) - 1L)
  }
  list(
    names = paste0(a$names[i], ":", b$names[j]),
    values = Map(combine(\(x, y) as.double(x) * y), a$values[i], b$values[j]),
    lookups = Map(combine(\(x, y) c(outer(x, y))), a$lookups[i], b$lookups[j]),
    cell = combine(pair_cells)(a$cell, b$cell)
  )
}

# Which variables each term has: 1 to use contrasts, 2 to use all levels.
term_pattern <- function(terms, codings) {
  pattern <- attr(terms, "factors")
  if (attr(terms, "intercept") == 0L && length(codings) > 0L) {
    first <- which(pattern > 0L & rownames(pattern) %in% names(codings))[[1L]]
    pattern[[first]] <- 2L
  }
  pattern
}

term_block <- function(pattern, variables, codings) {
  labels <- names(pattern)[pattern > 0L]
  blocks <- lapply(labels, function(label) {
    coding <- codings[[label]]
    if (is.null(coding)) {
      return(numeric_block(variables[[label]], label))
    }
    factor_block(variables[[label]], label, coding, pattern[[label]] == 1L)
  })
  if (length(blocks) == 1L) {
    return(blocks[[1L]])
  }
  widths <- vapply(blocks, function(block) length(block$names), 1L)
  check_width(prod(widths), paste(labels, collapse = ":"))
  Reduce(interact, blocks)
}

design_columns <- function(terms, variables, codings) {
  labels <- attr(terms, "term.labels")
  values <- unname(variables[labels])
  is_plain <- vapply(values, is.numeric, NA) &
    lengths(lapply(values, dim)) == 0L
  names <- as.list(labels)
  cells <- lookups <- rep(list(list(NULL)), length(labels))
  values <- lapply(values, list)
  pattern <- term_pattern(terms, codings)
  for (k in which(!is_plain)) {
    used <- setNames(pattern[, k], rownames(pattern))
    block <- term_block(used, variables, codings)
    names[[k]] <- block$names
    values[[k]] <- block$values
    lookups[[k]] <- block$lookups
    cells[[k]] <- rep(list(block$cell), length(block$names))
  }
  # A curve that absorbs the intercept leaves the contrasts as they are.
  intercept <- attr(terms, "intercept") * is.null(attr(terms, "absorbed"))
  one <- vector("list", intercept)
  list(
    names = make.unique(c(rep("(Intercept)", intercept), unlist(names))),
    assign = rep(0:length(labels), c(intercept, lengths(names))),
    values = c(one, unlist(values, FALSE, FALSE)),
    cells = c(one, unlist(cells, FALSE, FALSE)),
    lookups = c(one, unlist(lookups, FALSE, FALSE))
  )
}

column_fields <- c("names", "values", "cells", "lookups")
term_fields <- c(column_fields, "assign")

# Some of an equation's columns: alone, or in place of all of them.
take_columns <- function(equation, which) {
  lapply(equation[column_fields], `[`, which)
}

keep_columns <- function(equation, which) {
  equation[term_fields] <- lapply(equation[term_fields], `[`, which)
  equation
}

design_matrix <- function(equation, size, rows = NULL) {
  pick <- function(x) if (is.null(rows)) x else .subset(x, rows)
  columns <- vapply(seq_along(equation$names), function(j) {
    looked_up <- equation$lookups[[j]][pick(equation$cells[[j]])] %||% 1
    rep_len(looked_up * (pick(equation$values[[j]]) %||% 1), size)
  }, numeric(size))
  dim(columns) <- c(size, length(equation$names))
  dimnames(columns) <- list(NULL, equation$names)
  structure(columns, assign = equation$assign)
}

join_columns <- function(...) {
  parts <- lapply(list(...), `[`, column_fields)
  do.call(Map, c(list(c), parts))
}

# Vectors as columns; NULL is a column of ones.
as_columns <- function(...) {
  none <- vector("list", ...length())
  list(
    names = character(...length()), values = list(...), cells = none,
    lookups = none
  )
}
