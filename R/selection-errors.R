# The errors that a selection model is given, and what a fit says of them.

# The `errors` of each outcome in a model, or NULL if no argument asks for any.
# `given` has the arguments `family`, `copula`, `sigma` and `rho`.
error_models <- function(given, outcomes) {
  if (is.null(unlist(given))) {
    return(NULL)
  }
  each <- Map(for_each_outcome, given, names(given), list(outcomes))
  # An uncorrelated bivariate t is not independent, as the two-part model is.
  if (is.null(given$copula) &&
      !all(vapply(each$rho, \(x) is_number(x) && x == 0, NA))) {
    each$copula[vapply(each$family, identical, NA, "t")] <- "t"
  }
  errors <- do.call(Map, c(list(error_model), each))
  is_joint <- vapply(errors, \(own) own$copula == "t", NA)
  if (any(is_joint) && !all(is_joint)) {
    fail("argument", c(
      "A bivariate t makes the choice's error t, so it is for both regimes or",
      "neither. Name another `copula` for the t family, such as \"normal\"."
    ))
  }
  errors
}

for_each_outcome <- function(value, name, outcomes) {
  is_one <- !is.vector(value)
  values <- if (is_one) list(value) else as.list(value)
  if (!length(values) %in% c(1L, length(outcomes))) {
    fail(
      "argument", "`%s` must have one value, or one for each outcome.", name
    )
  }
  numbers <- equation_number(rlang::names2(values))
  if (length(values) > 1L && rlang::is_named(values) &&
    !identical(numbers, equation_number(outcomes))) {
    fail("argument", c(
      "`%s` goes by order, the unselected regime first. Remove its names."
    ), name)
  }
  setNames(rep_len(values, length(outcomes)), outcomes)
}

# A `scale` or `dependence` is NULL, a number, or a formula.
error_model <- function(family, copula, sigma, rho) {
  is_named <- !is.null(family)
  family <- check_choice(family %||% "normal", names(families), "family")
  rho <- check_error_term(rho, "rho")
  known <- copula_names()
  name <- check_choice(copula %||% "normal", known$name, "copula")
  if (name == "t" && family != "t") {
    fail("argument", "`copula = \"t\"` is for `family = \"t\"`.")
  }
  c(lapply(known, `[[`, match(name, known$name)), list(
    family = family, is_continuous = is_named,
    scale = check_error_term(sigma, "sigma"), dependence = rho
  ))
}

check_error_term <- function(value, name) {
  if (is.null(value) || is_number(value)) {
    return(if (!is.null(value)) as.double(value))
  }
  if (!is.character(value) && !rlang::is_formula(value, lhs = FALSE)) {
    fail("argument", "`%s` must be a number, or a formula such as `~ x`.", name)
  }
  check_formula(value, name, sides = 1L)
}

error_arguments <- c(scale = "sigma", dependence = "rho")

# Makes each formula of the errors an equation of the model, which is observed
# where its outcome is. The errors then name that equation.
with_errors <- function(model, errors) {
  for (outcome in names(errors)) {
    regime <- model$regimes[[match(outcome, names(model$formulas))]]
    for (role in names(Filter(rlang::is_formula, errors[[outcome]]))) {
      key <- paste0(error_arguments[[role]], equation_number(outcome))
      model$formulas[[key]] <- errors[[outcome]][[role]]
      model$regimes <- c(model$regimes, regime)
      errors[[outcome]][[role]] <- key
    }
  }
  model$errors <- errors
  model
}

# The sample with its outcomes' errors, once they are known to suit it.
add_errors <- function(sample, errors) {
  for (key in error_names(sample$equations)) {
    equation <- sample$equations[[key]]
    name <- equation_stem(key)
    if (!has_intercept(equation)) {
      fail("argument", "`%s` needs an intercept.", name)
    }
    outcome <- sample$equations[[paste0("outcome", equation_number(key))]]
    own <- intersect(
      response_inputs(outcome$terms), regressor_inputs(equation$terms)
    )
    if (length(own) > 0L && is.name(outcome$terms[[2L]])) {
      fail(
        "argument", "`%s` cannot depend on the outcome, %s.", name,
        list_names(own)
      )
    }
    if (name == "rho" && !is.null(equation$offset)) {
      fail("argument", "`rho` cannot have an offset. A number fixes it.")
    }
  }
  for (outcome in names(errors)) {
    check_errors_suit(errors[[outcome]], sample$equations[[outcome]], sample)
    sample$equations[[outcome]]$errors <- errors[[outcome]]
  }
  is_fixed <- \(own) any(vapply(own[names(error_arguments)], is.double, NA))
  if (any(vapply(errors, is_fixed, NA))) with_fixed_values(sample) else sample
}

check_errors_suit <- function(errors, equation, sample) {
  is_tuned <- errors$copula == "normal" && errors$family == "normal" &&
    is.null(errors$scale) && !is.character(errors$dependence)
  if (equation$family != "normal" && !is_tuned) {
    fail("outcome", c(
      "`%s` is not continuous, so it takes only the normal family and copula,",
      "no `sigma`, and a number for `rho`."
    ), equation$label)
  }
  rows <- if (family_is(errors, "is_logged")) {
    rows_outside_support(equation, sample)
  }
  if (length(rows) > 0L) {
    fail(
      "support", c(
        "`family = \"%s\"` needs a positive outcome, but `%s` is 0 or less in",
        "%s %s. If 0 means unselected, put that in the selection equation."
      ), errors$family, equation$label, ngettext(length(rows), "row", "rows"),
      listing(as.character(sample$row_names[rows]))
    )
  }
}

# The rows in which an outcome is seen, and is not positive.
rows_outside_support <- function(equation, sample) {
  rows <- which(equation$response <= 0)
  regimes <- sample$regime[rows]
  is_seen <- !is.na(regimes) &
    (equation$regime == all_regimes | regimes == equation$regime)
  rows[is_seen & (sample$weights[rows] %||% 1) > 0]
}

# Checks the fixed values against their links. `rho = 0` is independence under
# any copula.
with_fixed_values <- function(sample) {
  table <- parameter_table(cpp_fit_selection, sample, list(is_ml = TRUE))
  for (
    k in intersect(
      fixed_positions(table), scalars_of(table, names(error_arguments))
    )
  ) {
    path <- c("equations", table$owner[[k]], "errors", table$role[[k]])
    link <- table$link[[k]]
    if (table$role[[k]] == "dependence" && sample[[path]] == 0) {
      sample[[path]] <- independence(link)
    }
    if (!is_in_range(sample[[path]], link, table$role[[k]])) {
      fail(
        "argument", "A fixed `%s` must be %s%s.",
        error_arguments[[table$role[[k]]]],
        describe_bounds(link, table$role[[k]]),
        if (table$term[[k]] == "theta") " for this copula" else ""
      )
    }
  }
  sample
}

without_errors <- function(sample) {
  sample$equations[error_names(sample$equations)] <- NULL
  for (name in outcome_names(sample$equations)) {
    sample$equations[[name]]$errors <- NULL
  }
  sample
}

normal_errors <- list(
  name = "normal", copula = "normal", rotation = 0L, family = "normal"
)

errors_of <- function(sample, outcome) {
  sample$equations[[outcome]]$errors %||% normal_errors
}

# Whether `test(errors)` holds for all the fit's outcomes.
all_errors <- function(fit, test) {
  sample <- fit$sample
  holds <- \(name) test(errors_of(sample, name))
  all(vapply(outcome_names(sample$equations), holds, NA))
}

# Whether the errors, of the outcomes or their logs, are bivariate normal.
has_normal_errors <- function(fit) {
  all_errors(fit, \(x) x$copula == "normal" && family_is(x, "is_normal"))
}

# Heckman's own assumptions.
has_constant_normal_errors <- function(fit) {
  length(error_names(fit$layout$positions)) == 0L &&
    all_errors(fit, \(x) x$copula == "normal" && x$family == "normal")
}

has_logged_outcome <- function(fit) {
  !all_errors(fit, \(errors) !family_is(errors, "is_logged"))
}

# The position of a bivariate t's degrees of freedom, which the choice's error
# shares; empty for any other model.
choice_degrees <- function(fit) {
  positions_of(fit$layout, "shape", "selection")
}

# The argument `sigma` or `rho`, as it would be typed.
spelled_errors <- function(argument, equations) {
  role <- names(which(error_arguments == argument))
  outcomes <- unname(equations[outcome_names(equations)])
  values <- lapply(outcomes, function(outcome) {
    value <- outcome$errors[[role]]
    if (is.character(value)) bare(equations[[value]]$terms) else value
  })
  if (length(unique(values)) == 1L) {
    values[[1L]]
  } else {
    as.call(c(quote(list), values))
  }
}

# Kendall's tau for each of the `outcomes`, in its median row.
kendall_taus <- function(fit, outcomes = with_given_errors(fit$sample)) {
  names(outcomes) <- sprintf("tau%s", equation_number(outcomes))
  unlist(lapply(outcomes, function(name) {
    tau_at(dependence_at(fit, name, 0.5), errors_of(fit$sample, name))
  }))
}

with_given_errors <- function(sample) {
  as.character(names(Filter(\(x) !is.null(x$errors), sample$equations)))
}

# Quantiles of the copula's parameter, over the rows where the outcome is seen.
dependence_at <- function(fit, name, shares) {
  sample <- fit$sample
  if (!is.character(errors_of(sample, name)$dependence)) {
    return(fit$coefficients[positions_of(fit$layout, "dependence", name)])
  }
  dependence <- error_quantity(fit, "dependence", name, fit_data(fit))
  seen <- rows_of_regime(sample, sample$equations[[name]]$regime)
  weighted_quantiles(values_of(dependence, sample$size), seen, shares)
}
