# What a selection model predicts.

#' @export
prediction_types.selfselect_selection <- function(fit) {
  spec <- fit$spec
  varying <- error_arguments %in% equation_stem(names(fit$layout$positions))
  types <- c(
    "unconditional", "conditional", "probability"[spec$has_binary_outcome],
    "expected", names(error_arguments)[varying]
  )
  c(
    setNames(types, rep("outcome", length(types))), selection = "link",
    selection = "response"
  )
}

#' @export
predictions.selfselect_selection <- function(fit, type, data) {
  if (type %in% c("link", "response")) {
    return(predictions.selfselect_choice(fit, type, data))
  }
  if (type %in% names(error_arguments)) {
    return(error_predictions(fit, type, data))
  }
  if (type == "expected") {
    return(list(expected_outcome(fit, data)))
  }
  columns <- lapply(outcome_names(fit$sample$equations), function(name) {
    own <- outcome_predictions(fit, name, type, data)
    names(own) <- paste0("E[yo", equation_number(name), names(own), "]")
    lapply(own, c, list(regime = fit$sample$equations[[name]]$regime))
  })
  unlist(columns, FALSE)
}

# The mean of what is observed, with 0 where nothing is: each conditional mean
# that the data show, times the probability of its choice.
expected_outcome <- function(fit, data) {
  index <- standard_index(fit, data)
  shown <- effect_targets(fit, "conditional", data)
  total <- weighted_sum(unname(lapply(shown, function(mean) {
    times(probability(times(2 * mean$given - 1, index)), mean)
  })))
  c(total, list(unseen = names(fit$sample$equations)[-1L]))
}

error_predictions <- function(fit, role, data) {
  outcomes <- outcome_names(fit$sample$equations)
  names(outcomes) <- paste0(role, equation_number(outcomes))
  lapply(outcomes, function(name) {
    regime <- fit$sample$equations[[name]]$regime
    c(plus(error_quantity(fit, role, name, data)), regime = regime)
  })
}

outcome_predictions <- function(fit, name, type, data) {
  if (type == "probability") {
    return(list(probability(index_quantity(fit, name, data))))
  }
  if (type == "unconditional") {
    return(list(outcome_mean(fit, name, data)))
  }
  index <- error_index(fit, data)
  shared <- if (!fit$spec$is_treatment) index_quantity(fit, name, data)
  regime <- fit$sample$equations[[name]]$regime
  lapply(c("|ys=0" = 0L, "|ys=1" = 1L), function(choice) {
    given <- data_given(fit, data, choice)
    mean <- if (fit$spec$has_binary_outcome) {
      rho <- scalar_quantity(fit, "dependence")
      conditional_probability(shared, index, rho, choice)
    } else {
      conditional_mean(fit, name, given, index, choice, shared)
    }
    is_counterfactual <- !regime %in% c(choice, all_regimes)
    c(mean, given = choice, is_counterfactual = is_counterfactual)
  })
}

# P(y = 1 | choice) for a binary outcome.
conditional_probability <- function(outcome, index, rho, choice) {
  joint <- joint_choice(index, outcome, rho, choice, 1)
  operate("exp", minus(joint, log_probability(times(sign_of(choice), index))))
}

# The same rows had they made this choice, which only a treatment model's
# outcome equation can depend on.
data_given <- function(fit, data, choice) {
  if (!fit$spec$is_treatment) {
    return(data)
  }
  sample <- fit$sample
  treatment <- treatment_columns(sample, data$ties())
  check_no_hidden_product(sample, c(treatment, names(data$ties())))
  check_no_hidden_coding(sample, c(treatment, names(data$ties())))
  example <- rep(first_row(sample, choice), data$size)
  data$with(lapply(sample$columns[treatment], take_rows, example))
}

# A regressor that is 0 throughout one regime, beyond chance, changes with the
# treatment in a way that the data do not show.
check_no_hidden_product <- function(sample, known) {
  names <- setdiff(
    outcome_inputs(sample$equations),
    c(regressor_inputs(sample$equations$selection$terms), known)
  )
  early <- spread_rows(seq_len(sample$size), 200L)
  for (name in intersect(names, names(sample$columns))) {
    x <- sample$columns[[name]]
    if (is_category(x) || is.matrix(x)) next
    regimes_of <- \(rows) na.omit(sample$regime[rows][.subset(x, rows) != 0])
    if (length(unique(regimes_of(early))) > 1L) next
    regimes <- regimes_of(TRUE)
    share <- mean(sample$regime == regimes[1L], na.rm = TRUE)
    if (length(unique(regimes)) == 1L && share^length(regimes) < 1e-6) {
      fail("variable", c(
        "`%s` is 0 wherever %s, so it changes with the treatment. Write it in",
        "the formula, as an interaction with `%s`."
      ), name, regime_names(sample)[[2L - regimes[[1L]]]],
      sample$equations$selection$label)
    }
  }
}

# A term that tells each row's treatment, but is not made from it, would stay as
# it is when the treatment is switched.
check_no_hidden_coding <- function(sample, known) {
  keys <- c(outcome_names(sample$equations), error_names(sample$equations))
  for (equation in sample$equations[keys]) {
    for (label in names(equation$regressors)) {
      is_made <- any(all.vars(variable_call(equation$terms, label)) %in% known)
      if (!is_made && tells_choice(equation$regressors[[label]], sample)) {
        fail("variable", c(
          "`%s` tells who is treated, so it changes with the treatment. Write",
          "it in the formula in terms of `%s`."
        ), label, sample$equations$selection$label)
      }
    }
  }
}

# Whether each value of a factor or an indicator occurs in only one regime.
tells_choice <- function(x, sample) {
  if (!is.factor(x)) {
    examples <- c(first_row(sample, unselected), first_row(sample, selected))
    return(
      !is.matrix(x) && diff(x[examples]) != 0 &&
        codes_choice(x, sample, examples)
    )
  }
  has <- \(regime) tally_groups(x, nlevels(x), sample, regime)$rows > 0L
  !any(has(unselected) & has(selected))
}

# The columns that define the treatment, and any that only code it anew.
treatment_columns <- function(sample, ties) {
  inputs <- outcome_inputs(sample$equations)
  sources <- unlist(lapply(ties[names(ties) %in% inputs], tie_sources, ties))
  used <- intersect(c(inputs, sources), names(sample$columns))
  tables <- intersect(
    inputs, c(names(Filter(is.list, sample$constants)), sample$tables)
  )
  if (length(tables) > 0L) {
    fail("variable", c(
      "The treatment cannot be switched inside %s. Name the columns in the",
      "formulas, and pass their table as `data`."
    ), list_names(tables))
  }
  examples <- c(first_row(sample, unselected), first_row(sample, selected))
  is_code <- vapply(sample$columns[used], codes_choice, NA, sample, examples)
  used[is_code | used %in% response_inputs(sample$equations$selection$terms)]
}

# Whether a column has one value in each regime. A few rows refute most columns.
codes_choice <- function(x, sample, examples) {
  agrees <- function(x, regimes) {
    all(x == take_rows(values, regimes + 1L), na.rm = TRUE)
  }
  values <- take_rows(x, examples)
  early <- seq_len(min(sample$size, 50L))
  agrees(take_rows(x, early), sample$regime[early]) && agrees(x, sample$regime)
}

first_row <- function(sample, regime) {
  early <- match(regime, sample$regime[seq_len(min(sample$size, 1000L))])
  if (is.na(early)) match(regime, sample$regime) else early
}

control_position <- function(fit, name) {
  positions_of(fit$layout, "control", name)
}

# The regressor that the second step adds.
control_quantity <- function(fit, name) {
  sample <- fit$sample
  index <- index_quantity(fit, "selection", fit_data(fit))
  if (fit$spec$has_tobit_choice) {
    return(minus(sample$equations$selection$response, index))
  }
  sign <- if (sample$equations[[name]]$regime == unselected) -1 else 1
  times(sign, selection_term(index, sample$regime))
}

#' @export
fitted_outcome.selfselect_selection <- function(fit, part) {
  data <- fit_data(fit)
  where_observed(fit$sample, function(name) {
    mean <- outcome_mean(fit, name, data)
    if (fit$spec$has_controls) {
      lambda <- fit$coefficients[[control_position(fit, name)]]
      return(plus(mean, times(lambda, control_quantity(fit, name))))
    }
    if (fit$spec$has_binary_outcome) probability(mean) else mean
  })
}
