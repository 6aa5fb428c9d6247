# The equations and coefficients of the Willis-Rosen model.

# The equations are the reduced form, each earnings equation at each level, and
# the shifters. Both levels are predicted for everyone, so they share columns.
schooling_sample <- function(formulas, data, options) {
  responses <- unlist(lapply(formulas, \(formula) all.vars(formula[[2L]])))
  formulas <- lapply(formulas, function(formula) {
    has_dot <- "." %in% all.vars(formula)
    hidden <- setdiff(responses, all.vars(formula))
    if (has_dot) expand_dot(formula, data, hidden) else formula
  })
  formulas <- c(list(selection = reduced_form(formulas, data)), formulas)
  regimes <- rep(all_regimes, length(formulas))
  sample <- build_sample(formulas, regimes, data, options, function(equation) {
    is_choice <- identical(equation$terms[[2L]], formulas$choice[[2L]])
    if (is_choice) binary_choice(equation)$equation else earnings(equation)
  })
  equations <- sample$equations["selection"]
  for (name in setdiff(names(formulas), c("selection", "choice"))) {
    for (level in c(unselected, selected)) {
      equation <- replace(sample$equations[[name]], "regime", level)
      equations[[paste0(name, level)]] <- equation
    }
  }
  sample$equations <- c(equations, sample$equations["choice"])
  sample
}

earnings <- function(equation) {
  c(numeric_response(equation), family = "normal")
}

# The choice on every term. An offset cancels in the gain, but one in growth
# moves the choice, so it becomes a regressor.
reduced_form <- function(formulas, data) {
  terms <- lapply(formulas[union("choice", names(formulas))], checked_terms)
  offsets <- function(name) {
    variable_labels(terms[[name]])[attr(terms[[name]], "offset")]
  }
  labels <- c(
    unlist(lapply(terms, attr, "term.labels")), offsets("choice"),
    sub("^offset", "I", offsets("growth"))
  )
  env <- environment(formulas$choice)
  for (formula in formulas) {
    if (identical(environment(formula), environment(formulas$choice))) next
    outside <- setdiff(all.vars(formula), names(data))
    env <- list2env(c(
      find_inputs(outside, NULL, environment(formula)),
      own_functions(all.names(formula), environment(formula))
    ), NULL, env)
  }
  if (length(labels) == 0L) labels <- "1"
  right <- Reduce(\(a, b) call("+", a, b), lapply(unique(labels), as_term))
  rlang::new_formula(formulas$choice[[2L]], right, env)
}

# A term's label has lost the parentheses around a comparison.
as_term <- function(label) {
  term <- str2lang(label)
  is_loose <- rlang::is_call(
    term, c("<", ">", "<=", ">=", "==", "!=", "&", "|")
  )
  if (is_loose) call("(", term) else term
}

earnings_names <- function(equations) {
  keys_of(equations, c("initial", "growth", "later"))
}

schooling_layout <- function(sample) {
  table <- parameter_table(cpp_fit_schooling, sample, list())
  names <- earnings_names(sample$equations)
  probits <- unique(table$index[table$owner == "choice"])
  is_error <- table$role %in% c("control", "scale", "dependence")
  terms <- ifelse(
    is_error, paste0(table$term, "_", equation_stem(table$owner)), table$term
  )
  layout <- new_layout(
    table, sample$equations, c("selection", names, probits), terms
  )
  stems <- split(layout$parts[names], equation_stem(names))
  layout$parts <- c(
    layout$parts, lapply(stems, unlist, FALSE, FALSE),
    list(outcome = which(layout$index %in% names))
  )
  layout$returns <- lapply(
    layout$positions[probits], \(own) own[is.na(layout$column[own])]
  )
  layout
}
