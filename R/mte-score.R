# The index of the propensity score: the choice's own index, plus any terms that
# mend its link or allow for many instruments. src/mte/score.h has the method.

# NA leaves a choice to the data.
score_settings <- function(equations, link, leave_out) {
  list(
    bends = if (link == "flexible") NA else FALSE,
    leaves_out = if (is.null(leave_out)) NA else check_flag(leave_out),
    controls = setdiff(
      seq_along(equations$selection$names), many_instruments(equations)
    )
  )
}

# The columns whose noise is left out: all the instruments or, beside a factor
# such as the judge, not the few others.
many_instruments <- function(equations) {
  columns <- instrument_columns(equations)
  terms <- equations$selection$assign[columns]
  is_wide <- tabulate(terms)[terms] >= fewest_many
  if (any(is_wide) && sum(!is_wide) < fewest_many) columns[is_wide] else columns
}

# Numbers the rows that must be left out together: those of one cluster with the
# same instruments. A cluster that has all of a judge's rows cannot be.
companions <- function(sample) {
  choice <- sample$equations$selection
  columns <- many_instruments(sample$equations)
  clusters <- sample$clusters %||% survey_units(sample)
  if (length(clusters) == 0L || length(columns) < fewest_many) {
    return(NULL)
  }
  names <- unlist(term_inputs(choice$terms)[unique(choice$assign[columns])])
  judges <- value_numbers(
    sample$columns[intersect(names, excluded_variables(sample))]
  )
  judges[is.na(sample$regime)] <- NA
  ways <- lapply(clusters, function(cluster) {
    shared <- crossed_groups(judges, cluster)
    is_whole <- tabulate(shared)[shared] == tabulate(judges)[judges]
    group_numbers(ifelse(is_whole %in% FALSE, shared, -seq_along(shared)))
  })
  ways[[which.min(vapply(ways, max, 1L))]]
}

# One number for each combination of values in these variables.
value_numbers <- function(variables) {
  parts <- lapply(variables, \(x) asplit(cbind(unclass(x)), 2L))
  numbers <- lapply(unlist(parts, FALSE), \(x) match(x, unique(x)))
  Reduce(crossed_groups, numbers)
}

describe_score <- function(settings) {
  c(
    if (isTRUE(settings$bends)) {
      phrase(c(
        "The probit link is rejected, so the score bends it. That cannot mend",
        "an index that lacks a logarithm, a square or an interaction."
      ))
    },
    if (isTRUE(settings$leaves_out)) {
      "With so many instruments, each row's score leaves out its own choice."
    }
  )
}

# The choice's index on `data`, less each row's own pull if they are the fit's
# rows; and the `columns` that the score's coefficients multiply.
score_terms <- function(fit, data) {
  settings <- fit$controls$score
  index <- plus(
    index_quantity(fit, "selection", data), data$extras$left_out %||% 0
  )
  powers <- if (settings$bends) {
    centred <- weighted_sum(list(probability(index), 1), c(2, -1))
    Reduce(times, rep(list(centred), bend_count), accumulate = TRUE)
  }
  controls <- if (settings$leaves_out) {
    columns <- take_columns(data$equation("selection"), settings$controls)
    list(index_of(columns, settings$projection))
  }
  list(index = index, columns = c(list(1, index), powers, controls))
}

# As the core has them.
bend_count <- 5L
fewest_many <- 5L

# Leaving rows out shrinks the instruments' effects in the score. The first
# probit has them whole.
without_shrinkage <- function(fit) {
  if (isTRUE(fit$controls$score$leaves_out)) {
    fit$layout$role[positions_of(fit$layout, "score")] <- "restated"
  }
  fit
}

score_index <- function(fit, data) {
  positions <- positions_of(fit$layout, "score")
  if (length(positions) == 0L) {
    return(index_quantity(fit, "selection", data))
  }
  terms <- score_terms(fit, data)
  coefficients <- lapply(positions, coefficient_quantity, fit = fit)
  weighted_sum(c(list(terms$index), Map(times, coefficients, terms$columns)))
}

# That index's derivatives in the choice's coefficients and then in the score's,
# each times a `factor`, as two blocks.
score_blocks <- function(fit, data, factor = NULL) {
  choice <- data$equation("selection")
  positions <- positions_of(fit$layout, "score")
  if (length(positions) == 0L) {
    return(list(block(choice, factor), block(as_columns())))
  }
  terms <- score_terms(fit, data)
  values <- lapply(terms$columns[-1L], values_of, data$size)
  weights <- replace(fit$coefficients, is.na(fit$coefficients), 0)[positions]
  stretch <- 1 + weights[[2L]]
  if (fit$controls$score$bends) {
    slope <- 0
    for (k in bend_count:1) slope <- slope * values[[2L]] +
      k * weights[[2L + k]]
    stretch <- stretch + 2 * dnorm(values[[1L]]) * slope
  }
  list(
    block(choice, rep_len(stretch * (factor %||% 1), data$size)),
    block(do.call(as_columns, c(list(NULL), values)), factor)
  )
}
