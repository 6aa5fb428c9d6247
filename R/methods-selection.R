# What a selection model predicts.

outcome_family <- function(fit) {
  fit$sample$equations[[2L]]$family
}

#' @export
prediction_types.selfselect_selection <- function(fit) {
  c(
    outcome = "unconditional", outcome = "conditional",
    outcome = if (outcome_family(fit) == "probit") "probability",
    selection = "link", selection = "response"
  )
}

#' @export
predictions.selfselect_selection <- function(fit, type, data) {
  if (type %in% c("link", "response")) {
    return(predictions.selfselect_choice(fit, type, data))
  }
  columns <- lapply(outcome_names(fit$sample$equations), function(name) {
    own <- outcome_predictions(fit, name, type, data)
    names(own) <- paste0("E[yo", substring(name, 8L), names(own), "]")
    lapply(own, c, list(regime = fit$sample$equations[[name]]$regime))
  })
  unlist(columns, FALSE)
}

outcome_predictions <- function(fit, name, type, data) {
  is_treatment <- identical(fit$tobitType, "treatment")
  mean <- if (type != "conditional" || !is_treatment) index_quantity(
    fit, name, data
  )
  if (type != "conditional") {
    return(list(if (type == "probability") probability(mean) else mean))
  }
  index <- standard_index(fit, data)
  is_binary <- outcome_family(fit) == "probit"
  slope <- if (is_binary) {
    error_quantity(fit, "rho")
  } else {
    lambda_quantity(fit, name)
  }
  lapply(c("|ys=0" = 0L, "|ys=1" = 1L), function(choice) {
    if (is_binary) {
      return(conditional_probability(mean, index, slope, choice))
    }
    mean <- mean %||% index_quantity(fit, name, data_given(fit, data, choice))
    plus(mean, times(slope, selection_term(index, choice)))
  })
}

error_quantity <- function(fit, term, name = "outcome") {
  coefficient_quantity(fit, error_position(fit$layout, term, name))
}

# rho * sigma: the covariance of an outcome's error with the choice's.
lambda_quantity <- function(fit, name) {
  times(error_quantity(fit, "rho", name), error_quantity(fit, "sigma", name))
}

# P(y = 1 | choice) for a binary outcome.
conditional_probability <- function(outcome, index, rho, choice) {
  joint <- joint_choice(index, outcome, rho, choice, 1)
  operate("exp", minus(joint, log_probability(times(sign_of(choice), index))))
}

# The same rows had they made this choice, which only a treatment model's
# outcome equation can depend on.
data_given <- function(fit, data, choice) {
  if (!identical(fit$tobitType, "treatment")) {
    return(data)
  }
  sample <- fit$sample
  treatment <- treatment_columns(sample, data$ties())
  check_no_hidden_product(sample, c(treatment, names(data$ties())))
  example <- rep(first_row(sample, choice), data$size)
  data$with(lapply(sample$columns[treatment], take_rows, example))
}

# A regressor that is 0 throughout one regime, beyond chance, changes with the
# treatment in a way that the data do not show.
check_no_hidden_product <- function(sample, known) {
  inputs <- lapply(sample$equations, \(x) regressor_inputs(x$terms))
  names <- setdiff(inputs$outcome, c(inputs$selection, known))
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

# The columns that define the treatment, and any that only code it anew.
treatment_columns <- function(sample, ties) {
  inputs <- regressor_inputs(sample$equations$outcome$terms)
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
  fit$layout$controls[[match(name, outcome_names(fit$sample$equations))]]
}

# The regressor that the second step adds.
control_quantity <- function(fit, name) {
  sample <- fit$sample
  index <- index_quantity(fit, "selection", fit_data(fit))
  if (identical(fit$tobitType, 3)) {
    return(minus(sample$equations$selection$response, index))
  }
  sign <- if (sample$equations[[name]]$regime == unselected) -1 else 1
  times(sign, selection_term(index, sample$regime))
}

#' @export
fitted_outcome.selfselect_selection <- function(fit, part) {
  data <- fit_data(fit)
  where_observed(fit$sample, function(name) {
    mean <- index_quantity(fit, name, data)
    if (fit$method == "2step") {
      lambda <- fit$coefficients[[control_position(fit, name)]]
      return(plus(mean, times(lambda, control_quantity(fit, name))))
    }
    if (outcome_family(fit) == "probit") probability(mean) else mean
  })
}
