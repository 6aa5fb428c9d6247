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
  regimes <- rep(both_regimes, length(formulas))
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
  grep("^(initial|growth|later)[01]$", names(equations), value = TRUE)
}

schooling_layout <- function(equations) {
  names <- earnings_names(equations)
  layout <- layout_of(equations$selection$names, "selection", "S:")
  for (name in names) {
    prefix <- toupper(sub("^(.).*(.)$", "\\1\\2:", name))
    layout <- join_layouts(
      layout, layout_of(equations[[name]]$names, name, prefix),
      layout_of(paste0(c("lambda_", "sigma_", "rho_"), name), "error")
    )
  }
  structural <- append(
    equations$choice$names, c("gain", "growth1", "growth0"),
    has_intercept(equations$choice)
  )
  probits <- c("structural", if ("later0" %in% names) "structural_later")
  layout <- join_layouts(
    layout, layout_of(paste0("covariance", 0:1), "error"),
    layout_of(structural, "structural", "C:"),
    layout_of(structural[length(probits) > 1L], "structural_later", "CL:")
  )
  layout <- index_layout(layout, c("selection", names, probits))
  stems <- sub("\\d$", "", names)
  layout$parts <- c(
    layout$parts,
    lapply(split(layout$parts[names], stems), unlist, FALSE, FALSE),
    list(outcome = which(layout$component %in% names))
  )
  layout$returns <- lapply(layout$positions[probits], function(positions) {
    positions[1:3 + has_intercept(equations$choice)]
  })
  layout$redundant <- length(names)
  layout
}
