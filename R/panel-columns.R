# The columns that a panel adds to its equations: person means, and a copy of
# the probit's for each period. All are recipes, as in design-columns.R.

# A column for each of the named `lookups`, read at the rows' `cell`.
lookup_columns <- function(lookups, cell, assign = 0L) {
  size <- length(lookups)
  list(
    names = names(lookups), assign = rep(assign, size),
    values = vector("list", size), cells = rep(list(cell), size),
    lookups = unname(lookups)
  )
}

# For each column, its means by `key`, and where it varies.
means_by_person <- function(equation, sample, key) {
  found <- cpp_group_means(equation, key_groups(sample, key), sample, machine())
  setNames(found, equation$names)
}

# Mundlak's terms: a named list of each person's means.
person_means <- function(sample) {
  coded_rows(sample, "outcome", function(description) {
    fail(
      "missing", "%s Its person mean would measure selection. Drop it.",
      description
    )
  })
  outcome <- sample$equations$outcome
  own <- !outcome$names %in% sample$equations$selection$names
  columns <- c(
    means_by_person(sample$equations$selection, sample, "id"),
    means_by_person(keep_columns(outcome, own), sample, "id")
  )
  columns <- Filter(\(column) column$varies_within, columns)
  incomplete <- names(Filter(\(column) !column$is_complete, columns))
  if (length(incomplete) > 0L) {
    fail("missing", c(
      "There is no person mean of %s: it varies over time, and is unknown in",
      "some unselected rows. Drop it, or drop those rows."
    ), list_names(incomplete))
  }
  columns <- Filter(\(column) column$varies_between, columns)
  if (length(columns) == 0L) {
    fail("argument", c(
      "`effects = \"mundlak\"` needs a regressor that varies both within and",
      "between people."
    ))
  }
  setNames(lapply(columns, `[[`, "means"), sprintf("mean(%s)", names(columns)))
}

# The means count as one more term.
means_term <- function(equation) {
  length(attr(equation$terms, "term.labels")) + 1L
}

with_person_means <- function(equation, panel, person) {
  if (is.null(panel$means)) {
    return(equation)
  }
  with_term(equation, lookup_columns(panel$means, person, means_term(equation)))
}

with_term <- function(equation, columns) {
  equation[term_fields] <- Map(c, equation[term_fields], columns[term_fields])
  check_width(length(equation$names), deparse1(formula(equation$terms)))
  equation
}

# A Mills ratio for each period would take up any trend in the outcome, so each
# period that has no dummy gets an intercept, unless the formula has some other
# term for time. The result has a lookup for each; a period without an outcome
# is unknown.
period_intercepts <- function(sample) {
  outcome <- sample$equations$outcome
  seen <- rows_of_regime(sample, selected)
  columns <- means_by_person(outcome, seen, "time")
  own <- Filter(\(x) x$varies_between && !x$varies_within, columns)
  marked <- lapply(own, \(x) which(x$means != 0))
  if (any(lengths(marked) != 1L)) {
    return(NULL)
  }
  time <- sample$panel$time
  has_rows <- tally_key(sample, "time", selected)$rows > 0L
  periods <- setdiff(which(has_rows), unlist(marked))
  if (has_intercept(outcome)) periods <- periods[-1L]
  lookups <- lapply(periods, function(period) {
    ifelse(has_rows, as.double(seq_along(has_rows) == period), NA)
  })
  if (length(periods) > 0L) {
    setNames(lookups, paste0(time$label, time$names[periods]))
  }
}

with_period_intercepts <- function(equation, panel, time) {
  if (is.null(panel$intercepts)) {
    return(equation)
  }
  term <- means_term(equation) + 1L
  with_term(equation, lookup_columns(panel$intercepts, time, term))
}

# Sets `panel$probit`, the equation that each period fits, and makes the
# selection equation hold the columns of all periods.
split_probit <- function(sample) {
  probit <- sample$equations$selection
  periods <- list(names = "")
  if (!is.null(sample$panel$time)) {
    varies <- lapply(
      means_by_person(probit, sample, "time"), `[[`, "varies_within"
    )
    kept <- unlist(varies) | probit$assign == 0L | !has_intercept(probit)
    periods <- c(probit_periods(sample), list(columns = which(kept)))
    check_width(
      length(periods$names) * sum(kept),
      paste("a probit for each", sample$panel$time$label)
    )
    probit <- keep_columns(probit, kept)
  }
  sample$panel[c("probit", "periods")] <- list(probit, periods)
  sample$equations$selection <- by_period(
    sample$equations$selection, sample$panel, sample$extras$time
  )
  sample
}

# Whether a variable has a term that the periods' own intercepts have absorbed.
# The period itself moves those intercepts, but no other variable's effect on
# the choice can be told from them.
is_period_variable <- function(variable, sample) {
  panel <- sample$panel
  if (is.null(panel$periods$columns) ||
      variable %in% all.vars(panel$time$terms)) {
    return(FALSE)
  }
  inputs <- term_inputs(panel$probit$terms)
  variable %in% unlist(inputs[!seq_along(inputs) %in% panel$probit$assign])
}

# The periods with both choices get the `numbers` from 1, and those with one
# choice the next. An `offset` makes that choice certain.
probit_periods <- function(sample) {
  time <- sample$panel$time
  has <- function(regime) tally_key(sample, "time", regime)$rows > 0L
  ones <- has(selected)
  zeros <- has(unselected)
  both <- ones & zeros
  if (!any(both)) {
    fail(
      "indicator", "`%s` takes one value within each `%s`.",
      sample$equations$selection$label, time$label
    )
  }
  numbers <- ifelse(both, cumsum(both), sum(both) + 1L)
  list(
    names = paste0(time$label, time$names[both]),
    numbers = replace(numbers, !ones & !zeros, NA), offset = 40 * (ones - zeros)
  )
}

probit_numbers <- function(panel, time, size) {
  if (is.null(time)) rep(1L, size) else panel$periods$numbers[time]
}

# A dummy for each period that has a probit.
period_dummies <- function(panel, time, size) {
  names <- panel$periods$names
  lookups <- lapply(seq_along(names), function(k) {
    replace(numeric(length(names) + 1L), k, 1)
  })
  columns <- lookup_columns(
    setNames(lookups, names), probit_numbers(panel, time, size)
  )
  c(columns, list(offset = NULL, regime = all_regimes))
}

by_period <- function(equation, panel, time) {
  if (is.null(panel$periods$columns)) {
    return(equation)
  }
  dummies <- period_dummies(panel, time)
  dummies$cell <- dummies$cells[[1L]]
  # A term at a time, so that a factor's columns still share their cells.
  terms <- split(panel$periods$columns, equation$assign[panel$periods$columns])
  blocks <- lapply(unname(terms), function(columns) {
    term <- keep_columns(equation, columns)[term_fields]
    block <- interact(c(term, list(cell = term$cells[[1L]])), dummies)
    size <- length(block$names)
    block$assign <- rep_len(term$assign, size)
    block$cells <- rep(list(block$cell), size)
    block[term_fields]
  })
  equation[term_fields] <- do.call(Map, c(list(c), blocks))
  equation$offset <- (equation$offset %||% 0) + panel$periods$offset[time]
  period <- lapply(lengths(terms), \(n) rep(seq_along(dummies$names), each = n))
  keep_columns(equation, order(unlist(period)))
}

# The rows to predict for, with these columns. The equation "mills" picks each
# row's coefficient on the Mills ratio.
panel_data <- function(sample, data) {
  panel <- sample$panel
  plain <- data$equation
  time <- function() key_numbers(sample, "time", data)
  data$equation <- function(name) {
    if (name == "mills") {
      return(period_dummies(panel, time(), data$size))
    }
    equation <- plain(name)
    if (identical(equation$names, sample$equations[[name]]$names)) {
      return(equation)
    }
    equation <- with_person_means(
      equation, panel, key_numbers(sample, "id", data)
    )
    add_periods <- if (name == "selection") {
      by_period
    } else {
      with_period_intercepts
    }
    add_periods(equation, panel, time())
  }
  data
}
