# Data often come with columns such as `expersq` or `female_educ`, which cannot
# stay put while `exper` or `educ` changes. A tie is the call that gives such a
# column from others.

# The ties among the regressors' inputs, by name, each after those that it uses.
# A few rows suggest them, and all the rows must confirm them. The attribute
# `suspects` pairs the columns that move together in no known form.
find_ties <- function(sample) {
  probe <- probe_rows(tie_inputs(sample), sample)
  ties <- list()
  if (length(probe$calls) < 2L) {
    return(ties)
  }
  for (tie in suggested_ties(probe)) {
    is_new <- !tie$name %in% c(names(ties), tie_sources(tie$call, ties))
    # A dummy for a handful of rows could be a product by chance.
    is_tie <- is_new && holds_in_sample(tie, sample) &&
      sum(unclass(sample$columns[[tie$name]]) != 0, na.rm = TRUE) >= 10L
    if (is_tie) ties[[tie$name]] <- tie$call
  }
  structure(
    ties[order(lengths(lapply(ties, tie_sources, ties)))],
    suspects = monotone_pairs(probe, names(ties))
  )
}

# All the names on which a call depends, through any ties.
tie_sources <- function(call, ties) {
  names <- all.vars(call)
  union(
    names,
    unlist(lapply(ties[intersect(names, names(ties))], tie_sources, ties))
  )
}

# The regressors' inputs, and a treatment that everyone's outcome can hold.
tie_inputs <- function(sample) {
  equations <- sample$equations
  names <- c(
    unlist(lapply(equations, \(x) regressor_inputs(x$terms))),
    if (identical(equations$outcome$regime, all_regimes)) {
      if (!is.null(equations$selection)) {
        response_inputs(equations$selection$terms)
      }
    }
  )
  Filter(
    Negate(is.matrix), sample$columns[intersect(names, names(sample$columns))]
  )
}

is_category <- function(x) {
  is.factor(x) || is.character(x)
}

# As near as single precision, in which Stata stores such columns, allows.
is_near <- function(x, y) {
  isTRUE(all(abs(x - y) <= 1e-6 * (abs(x) + sd(x, TRUE)) | is.na(x + y)))
}

tie_values <- function(call, columns) {
  plain <- \(x) if (is_category(x)) as.character(x) else as.double(unclass(x))
  suppressWarnings(
    eval(call, lapply(columns[all.vars(call)], plain), baseenv())
  )
}

# In the rows where the column is read.
holds_in_sample <- function(tie, sample, columns = sample$columns) {
  users <- Filter(
    \(x) tie$name %in% regressor_inputs(x$terms), sample$equations
  )
  regimes <- unique(vapply(users, `[[`, 1L, "regime"))
  rows <- rows_in(sample, if (length(regimes) == 1L) regimes else all_regimes)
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

# Warns of any suspect pair that bears on the effects of these `variables`.
warn_suspect_ties <- function(ties, variables) {
  for (pair in attr(ties, "suspects")) {
    if (any(pair %in% variables)) {
      caution("tie", phrase(c(
        "`%s` rises or falls with `%s` in every row, yet each is held fixed as",
        "the other changes. If one was computed from the other, compute it in",
        "the formula."
      ), pair[[2L]], pair[[1L]]))
    }
  }
}
