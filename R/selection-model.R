# Which selection model the arguments ask for, and how it reads its responses.

selection_model <- function(selection, outcome, type, inst, errors) {
  is_pair <- is.list(outcome) && length(outcome) == 2L
  if (is.list(outcome) && length(outcome) == 1L) outcome <- outcome[[1L]]
  type <- as.character(type %||% if (is_pair) 5 else 2)
  type <- check_choice(type, c("2", "3", "5", "treatment"))
  if (is_pair != (type == "5")) {
    fail(
      "argument", "`outcome` must be a list of two formulas only for type 5."
    )
  }
  outcomes <- if (is_pair) {
    list(outcome1 = outcome[[1L]], outcome2 = outcome[[2L]])
  } else {
    list(outcome = outcome)
  }
  formulas <- c(
    list(selection = check_formula(selection, "selection")),
    lapply(outcomes, check_formula, "outcome")
  )
  regimes <- c(all_regimes, switch(type,
    "5" = c(unselected, selected),
    treatment = all_regimes,
    selected
  ))
  if (!is.null(inst)) {
    if (is_pair) fail("argument", "`inst` needs a model with one outcome.")
    formulas$instruments <- check_formula(inst, "inst", sides = 1L)
    regimes <- regimes[c(1L, 2L, 2L)]
  }
  model <- list(
    type = if (type == "treatment") type else as.double(type),
    formulas = formulas, regimes = regimes
  )
  with_errors(model, error_models(errors, names(outcomes)))
}

check_method <- function(method, model, boundaries) {
  is_two_step_only <- identical(model$type, 3) ||
    !is.null(model$formulas$instruments)
  if (method == "ml" && is_two_step_only) {
    fail("argument", "Type 3 and `inst` need `method = \"2step\"`.")
  }
  if (!is.null(model$errors) &&
      (is_two_step_only || method %in% c("2step", "semiparametric"))) {
    fail("argument", c(
      "`family`, `copula`, `sigma` and `rho` need `method = \"ml\"`."
    ))
  }
  is_interval_model <- method != "2step" && identical(model$type, 2)
  if (!is.null(boundaries) && !is_interval_model) {
    fail("argument", "`boundaries` needs type 2 and `method = \"ml\"`.")
  }
}

selection_sample <- function(model, data, options, method, boundaries) {
  read_outcome <- function(equation) {
    if (!is.null(boundaries)) {
      return(interval_response(equation, check_boundaries(boundaries)))
    }
    equation <- numeric_or_binary(equation)
    if (model$type == "treatment") without_log_zero(equation) else equation
  }
  read_choice <- if (identical(model$type, 3)) {
    censored_choice
  } else {
    binary_choice
  }
  sample <- build_sample(
    model$formulas, model$regimes, data, options, read_outcome, read_choice
  )
  for (name in outcome_names(sample$equations)) {
    may_be_binary <- method == "ml" &&
      !isTRUE(model$errors[[name]]$is_continuous)
    sample$equations[[name]] <- with_family(
      sample$equations[[name]], sample, model$type, may_be_binary
    )
  }
  if (!is.null(model$formulas$instruments)) {
    sample$equations$outcome$instruments <- sample$equations$instruments
    sample$equations$instruments <- NULL
  }
  if (is.null(model$errors)) sample else add_errors(sample, model$errors)
}

# Selected where the response, such as hours of work, is positive.
censored_choice <- function(equation) {
  equation <- numeric_response(equation)
  equation[c("family", "lower", "upper")] <- list("censored", 0, Inf)
  list(
    equation = equation, values = equation$response > 0, selected = 1,
    levels = c("0", "positive")
  )
}

# A factor or text with two values is coded 0 and 1.
numeric_or_binary <- function(equation) {
  x <- as_model_variable(equation$response, equation$label)
  values <- if (is.factor(x)) cpp_distinct_values(x, NULL, all_regimes, 3L)
  if (length(values) != 2L) {
    return(numeric_response(equation))
  }
  binary <- as_indicator(equation$response, equation$label)
  equation$response <- as.integer(unclass(binary$values) == binary$selected)
  equation$levels <- binary$levels
  equation
}

# A treatment model has no unselected rows to hold the log of zero earnings.
# sampleSelection and Stata drop such rows, so scripts rely on that.
without_log_zero <- function(equation) {
  zeros <- if (is.call(equation$terms[[2L]])) which(equation$response == -Inf)
  if (length(zeros) > 0L) {
    equation$response[zeros] <- NA
    caution("infinite", phrase(
      "`%s` is -Inf in %d of the rows, which are dropped.",
      equation$label, length(zeros)
    ))
  }
  equation
}

# As in sampleSelection, ML takes an outcome with two values to be binary.
with_family <- function(equation, sample, type, may_be_binary) {
  if (identical(equation$family, "interval")) {
    seen <- unique(equation$lower[rows_in(sample, selected)])
    if (anyNA(seen)) {
      fail_intervals(equation$label, length(equation$boundaries) - 1L)
    }
    if (length(seen) == 1L) fail_estimate("perfect_fit", 1L, sample)
    return(equation)
  }
  equation$family <- "normal"
  y <- equation$response
  values <- cpp_distinct_values(y, sample$regime, equation$regime, 3L)
  if (!may_be_binary || length(values) != 2L) {
    return(equation)
  }
  if (!identical(type, 2)) {
    fail(
      "outcome", c(
        "`%s` takes two values, but this likelihood needs a continuous",
        "outcome. Use `method = \"2step\"` for a linear probability model."
      ), equation$label
    )
  }
  equation$family <- "probit"
  equation$response <- y == values[[2L]]
  equation$levels <- equation$levels %||%
    as.character(as.vector(values, typeof(y)))
  equation
}

check_boundaries <- function(boundaries) {
  is_valid <- is.numeric(boundaries) && !anyNA(boundaries) &&
    !is.unsorted(boundaries, strictly = TRUE)
  if (!is_valid || sum(is.finite(boundaries)) < 2L || length(boundaries) < 3L) {
    fail("argument", c(
      "`boundaries` must ascend, and mark two or more intervals with at least",
      "two finite values."
    ))
  }
  as.double(boundaries)
}

# The response numbers the intervals; their middles give starting values.
interval_response <- function(equation, boundaries) {
  x <- equation$response
  count <- length(boundaries) - 1L
  codes <- if (is.factor(x)) {
    as.integer(x)
  } else {
    as_numbers(x, equation$label, "outcome")
  }
  if (is.factor(x) && nlevels(x) != count) fail_intervals(equation$label, count)
  if (is.factor(x) && !is.ordered(x)) check_level_order(x, equation$label)
  known <- match(codes, seq_len(count))
  finite <- boundaries[is.finite(boundaries)]
  width <- mean(diff(finite))
  ends <- pmin(pmax(boundaries, min(finite) - width), max(finite) + width)
  middles <- (ends[-1L] + ends[-length(ends)]) / 2
  equation$response <- replace(middles[known], is.na(known) & !is.na(codes), 0)
  equation$lower <- boundaries[known]
  equation$upper <- boundaries[known + 1L]
  equation$boundaries <- boundaries
  equation$family <- "interval"
  equation
}

# factor() sorts text, which puts "100-500" before "25-50", and "high" first.
check_level_order <- function(x, label) {
  levels <- levels(x)
  if (is.unsorted(levels)) {
    return()
  }
  is_range <- grepl("^[([]", levels)
  text <- ifelse(is_range, levels, gsub("(\\d),(\\d{3})", "\\1\\2", levels))
  found <- regexpr(
    "((?<![\\w ])-)?(Inf|\\d*[.]?\\d+(e[+-]\\d+)?)", text, perl = TRUE
  )
  if (any(found < 0L) || is.unsorted(as.double(regmatches(text, found)))) {
    fail("outcome", c(
      "The levels of `%s` are in alphabetical order: %s. Make it an ordered",
      "factor, with its levels in the order of `boundaries`."
    ), label, list_values(levels))
  }
}

fail_intervals <- function(label, count) {
  fail(
    "outcome", c(
      "`boundaries` marks %d intervals, so `%s` must be a factor with %d",
      "levels, or hold the whole numbers from 1 to %d."
    ), count, label, count, count
  )
}
