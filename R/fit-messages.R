# What a fit says when it fails, falls short, or leaves something out.

fail_estimate <- function(kind, number, sample) {
  equation <- sample$equations[[number + 1L]]
  where <- describe_equation(names(sample$equations)[[number + 1L]])
  label <- equation$label
  switch(kind,
    one_regime = fail(
      "indicator", "`%s` takes one value in all rows of positive weight.", label
    ),
    complete_separation = fail(
      "separation", c(
        "`%s` is predicted perfectly by %s, so no estimate exists.",
        "Drop a regressor that is defined by the choice."
      ), label, separators(equation, sample)
    ),
    too_few_rows = fail(
      "too_few_rows", "There are %d coefficients in %s, but only %d rows.",
      length(equation$names), where, length(rows_in(sample, equation$regime))
    ),
    perfect_fit = fail(
      "perfect_fit", c(
        "`%s` is constant, or an exact function of its regressors, in the rows",
        "of %s, so there is no error to model."
      ), label, where
    ),
    no_margin = fail(
      "no_maximum", "This family's likelihood for `%s` has no maximum. %s",
      label,
      describe_heap(equation, sample)
    ),
    collinear_control = fail(
      "not_identified", c(
        "The regressors of `%s` explain the inverse Mills ratio entirely.",
        "Add a variable to the selection equation that %s leaves out."
      ), label, where
    ),
    too_few_instruments = fail(
      "not_identified", c(
        "`inst` does not identify %s. It needs the exogenous regressors, and a",
        "relevant instrument for each of the others."
      ), list_names(setdiff(equation$names, equation$instruments$names))
    ),
    irrelevant_instruments = fail(
      "not_identified",
      "The instrument does not identify the treatment's effect."
    ),
    singular_scores = fail(
      "argument", "The scores are collinear, so BHHH has no covariance."
    ),
    memory = fail(
      "memory",
      "There is not enough memory. Try fewer threads, rows or columns."
    ),
    overflow = fail(
      "overflow", "%s is too large to square. Rescale it.", largest(sample)
    ),
    fail(kind, "The likelihood is not finite at the starting values.")
  )
}

# A flexible family can put a spike of density on a repeated value.
describe_heap <- function(equation, sample) {
  runs <- rle(sort(equation$response[rows_in(sample, equation$regime)]))
  share <- max(runs$lengths) / sum(runs$lengths)
  if (share < 0.05 || max(runs$lengths) < 3L) {
    return("Try another family, or the outcome's log.")
  }
  phrase(
    "It is %s in %.0f%% of the rows, so it is not continuous.",
    format(runs$values[[which.max(runs$lengths)]]), 100 * share
  )
}

# The regressors that split the choices alone, if any does.
separators <- function(equation, sample) {
  rows <- rows_in(sample, equation$regime)
  y <- (equation$response %||% sample$regime)[rows]
  chosen <- y > min(y)
  splits <- vapply(equation$regressors, function(x) {
    if (is.factor(x)) {
      return(!any(x[rows][chosen] %in% x[rows][!chosen]))
    }
    ones <- range(take_rows(x, rows[chosen]))
    zeros <- range(take_rows(x, rows[!chosen]))
    ones[[1L]] > zeros[[2L]] || zeros[[1L]] > ones[[2L]]
  }, NA)
  if (any(splits)) {
    return(list_names(names(splits)[splits], last = "or"))
  }
  paste("a combination of", list_names(names(splits)))
}

largest <- function(sample) {
  columns <- unlist(unname(lapply(sample$equations, required_columns)), FALSE)
  sizes <- vapply(columns, \(x) max(abs(unclass(x)[is.finite(x)]), 0), 1)
  list_names(names(which.max(sizes)))
}

# Faults that a fit warns about, named by their class.
fit_problems <- function(result, layout) {
  unconverged <- "These are not estimates, and have no standard errors."
  problems <- switch(result$status,
    boundary = c(boundary = phrase(c(
      "The likelihood has no interior maximum: it rises as %s. The values",
      "shown lie on that boundary, and have no standard errors."
    ), describe_boundary(layout))),
    iteration_limit = c(convergence = paste(
      "The fit did not converge within `iterlim` iterations.", unconverged
    )),
    stalled = c(convergence = paste(
      "The fit did not converge: the likelihood is flat or has no maximum.",
      unconverged
    ))
  )
  if (length(result$separated) > 0L) {
    problems[["separation"]] <- phrase(
      c(
        "Some rows are predicted perfectly, so there is no finite estimate",
        "for %s. The other estimates and their standard errors are valid."
      ),
      list_names(paste0(layout$prefix, layout$name)[result$separated])
    )
  }
  if (lacks_mean(result$coefficients, layout)) {
    problems[["no_mean"]] <- phrase(c(
      "With `df` of 1 or less, the outcome has no mean. Its equation and",
      "unconditional predictions are of the median."
    ))
  }
  if (length(result$floored) > 0L && result$status == "converged") {
    problems <- c(problems, describe_floors(result$floored, layout))
  }
  unlist(problems)
}

lacks_mean <- function(coefficients, layout) {
  any(coefficients[which(layout$term == "df")] <= 1)
}

describe_boundary <- function(layout) {
  levels <- level_positions(layout)
  paste0(
    if (all(layout$term[levels] == "rho")) {
      "rho goes to 1 or -1"
    } else {
      "the dependence becomes perfect"
    },
    if (!all(is.na(layout$column[levels]))) " in some rows"
  )
}

describe_floors <- function(floored, layout) {
  names <- paste0(layout$prefix, layout$name)
  degrees <- intersect(floored, degrees_positions(layout))
  skews <- setdiff(intersect(floored, positions_of(layout, "shape")), degrees)
  floored <- setdiff(floored, c(degrees, skews))
  where <- if (anyNA(layout$column[floored])) "" else " in some or all rows"
  c(
    boundary = if (length(floored) > 0L) {
      phrase(c(
        "The likelihood is highest where the copula has no dependence%s, so",
        "there is no standard error for %s. The other estimates and their",
        "errors are those of that limiting model. A rotation allows dependence",
        "of the other sign."
      ), where, list_names(names[floored]))
    },
    boundary = if (length(skews) > 0L) {
      phrase(c(
        "The likelihood is highest where %s is endless, and the outcome has a",
        "bound. The other estimates and their errors are those of that",
        "limiting model. Its log, or a positive `family`, may fit better."
      ), list_names(names[skews]))
    },
    boundary = if (length(degrees) > 0L) {
      phrase(c(
        "The tails are no heavier than the normal's, so the likelihood is",
        "highest where %s is infinite. The other estimates and their errors",
        "are those of that limiting model, in which the t is normal."
      ), list_names(names[degrees]))
    }
  )
}

design_notes <- function(coefficients, sample, layout) {
  notes <- NULL
  if (anyNA(coefficients)) {
    aliased <- paste0(layout$prefix, layout$name)[is.na(coefficients)]
    notes <- phrase("Not estimated, as collinear: %s.", list_names(aliased))
  }
  fixed <- intersect(
    fixed_positions(layout), scalars_of(layout, names(error_arguments))
  )
  if (length(fixed) > 0L) {
    notes <- c(
      notes, phrase("Fixed, not estimated: %s.", list_names(layout$name[fixed]))
    )
  }
  for (name in names(sample$equations)) {
    equation <- sample$equations[[name]]
    if (equation$regime == all_regimes) next
    for (label in names(equation$codings)) {
      notes <- c(notes, absent_levels(equation, label, sample, name))
    }
  }
  notes
}

absent_levels <- function(equation, label, sample, name) {
  coding <- equation$codings[[label]]
  if (length(coding$used) == length(coding$levels)) {
    return(NULL)
  }
  codes <- equation$regressors[[label]]
  counts <- tally_groups(codes, length(coding$levels), sample)$rows
  absent <- setdiff(coding$levels[which(counts > 0L)], coding$used)
  if (length(absent) > 0L) {
    phrase(
      "Not in the rows of %s, so dropped from it: `%s` = %s.",
      describe_equation(name), label, list_values(absent)
    )
  }
}

annotate_two_step <- function(result, layout) {
  outcomes <- outcome_names(layout$positions)
  for (k in seq_along(outcomes)) {
    rho <- result$steps[[k]]$untruncated_rho
    if (abs(rho) <= 1) next
    position <- positions_of(layout, "dependence", outcomes[[k]])
    result$unknown <- c(result$unknown, position)
    result$problems <- c(result$problems, truncated_rho = phrase(c(
      "The two-step estimate of %s is %.3f. It is truncated to %d, and sigma",
      "is set to the size of the Mills ratio's coefficient."
    ), layout$name[[position]], rho, sign(rho)))
  }
  result
}
