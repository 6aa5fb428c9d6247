#' Copulas, and errors that vary
#'
#' The arguments `copula`, `sigma` and `rho` of [selection()] and [treatReg()]
#' relax Heckman's assumption that the two errors are bivariate normal with one
#' scale and one correlation. They need `method = "ml"`, and combine freely. In
#' a switching model each takes one value, or one for each regime:
#' `copula = c("frank", "normal")`, or `sigma = list(~ x, NULL)`.
#'
#' @section The copula:
#' It joins the choice's error to the outcome's, each of which stays normal.
#' Positive dependence is Heckman's positive \eqn{\rho}: those who are likelier
#' to be selected have higher outcomes.
#'
#' | `copula` | Parameter | Link | Dependence |
#' |---|---|---|---|
#' | `"normal"` | `rho`, from -1 to 1 | atanh | Either sign |
#' | `"frank"` | `theta`, any number | identity | Either sign; weak tails |
#' | `"clayton"` | `theta`, from 0 | log | Positive; lower tail |
#' | `"gumbel"` | `theta`, from 1 | log(theta - 1) | Positive; upper tail |
#'
#' A copula with one sign has rotations, named by appending the angle, as in
#' `"clayton90"`. 90 reflects the choice's error and 270 the outcome's, so both
#' are negative. 180 reflects both, which moves the dependence to the other
#' tail. `summary()` and [glance()][tidy.selfselect_fit] give Kendall's tau, on
#' which copulas compare.
#'
#' If the data have the other sign, the likelihood is highest at independence.
#' The fit warns and returns that limiting model: `theta` has no standard error,
#' and the other errors are valid. The tests of no selection are one-sided.
#'
#' @section The scale and the dependence:
#' A one-sided formula makes \eqn{\log\sigma}, or the link of the copula's
#' parameter, a linear index. It needs an intercept, and `sigma` may have an
#' offset. Its variables are needed only where the outcome is seen. In a
#' treatment model they may include the treatment. `coef(fit, "sigma")` and
#' `coef(fit, "rho")` return the coefficients.
#'
#' A number fixes \eqn{\sigma} or the copula's parameter. It stays among the
#' coefficients, with no standard error. `rho = 0` is independence under any
#' copula: the two-part model.
#'
#' A binary or an interval outcome takes only a number for `rho`.
#'
#' @section After the fit:
#' The search traces the level of the dependence, and climbs from slopes of
#' either sign. Only under the normal copula with a constant \eqn{\sigma} and
#' \eqn{\rho} is it sure to see every maximum. The normal copula chooses among
#' them as [selection()] describes, and any other takes the highest interior
#' one.
#'
#' Conditional predictions, [marginal_effects()], [treatment_effects()] and
#' [prte()] integrate over the copula numerically, to about 1e-7 of
#' \eqn{\sigma}. [anova()][anova.selfselect_fit] tests a fixed or a constant
#' term against a freer one. Compare copulas by [AIC()]. For a formula,
#' `predict(type = "scale")` and `"dependence"` give each row's value.
#' [mte_curve()] and [mte_weights()] need the normal copula, and no formula.
#'
#' @references
#' Smith, M. D. (2003). Modelling sample selection using Archimedean copulas.
#' *Econometrics Journal*, 6, 99-123.
#' @examples
#' works <- inlf ~ educ + exper + nwifeinc + age + kidslt6
#' wage <- lwage ~ educ + exper
#' summary(selection(works, wage, mroz, copula = "frank"))
#'
#' varying <- selection(works, wage, mroz, sigma = ~exper)
#' anova(update(varying, sigma = NULL), varying)
#' @name selection-errors
NULL

frank_tau <- function(theta) {
  if (abs(theta) < 1e-4) {
    return(theta / 9)
  }
  debye <- integrate(\(t) t / expm1(t), 0, min(abs(theta), 50), rel.tol = 1e-10)
  sign(theta) * (1 - 4 / abs(theta) * (1 - debye$value / abs(theta)))
}

# Each is a kernel of the core, and has Kendall's `tau` for its parameter. One
# that `rotates` has only positive dependence until it is reflected.
copulas <- list(
  normal = list(tau = \(rho) 2 / pi * asin(rho)),
  clayton = list(tau = \(theta) theta / (theta + 2), rotates = TRUE),
  frank = list(tau = frank_tau),
  gumbel = list(tau = \(theta) 1 - 1 / theta, rotates = TRUE)
)

# A row for each name that `copula =` takes.
copula_names <- function() {
  rotates <- vapply(copulas, \(copula) isTRUE(copula$rotates), NA)
  rotation <- unlist(lapply(rotates, \(all) 90L * 0:(3L * all)), FALSE, FALSE)
  copula <- rep(names(copulas), 1L + 3L * rotates)
  list(
    name = paste0(copula, ifelse(rotation > 0L, rotation, "")),
    copula = copula, rotation = rotation
  )
}

# The `errors` of each outcome in a model, or NULL if no argument asks for any.
# A `scale` or `dependence` is NULL, a number, or a formula.
error_models <- function(copula, sigma, rho, outcomes) {
  if (is.null(c(copula, sigma, rho))) {
    return(NULL)
  }
  known <- copula_names()
  each <- function(value, name) {
    values <- if (is.null(value) || rlang::is_formula(value)) {
      list(value)
    } else {
      as.list(value)
    }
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
  Map(function(copula, sigma, rho) {
    name <- check_choice(copula %||% "normal", known$name, "copula")
    c(lapply(known, `[[`, match(name, known$name)), list(
      scale = check_error_term(sigma, "sigma"),
      dependence = check_error_term(rho, "rho")
    ))
  }, each(copula, "copula"), each(sigma, "sigma"), each(rho, "rho"))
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
    own <- errors[[outcome]]
    equation <- sample$equations[[outcome]]
    is_tuned <- own$copula == "normal" && is.null(own$scale) &&
      !is.character(own$dependence)
    if (equation$family != "normal" && !is_tuned) {
      fail("outcome", c(
        "`%s` is not continuous, so it takes only the normal copula, no",
        "`sigma`,",
        "and a number for `rho`."
      ), equation$label)
    }
    sample$equations[[outcome]]$errors <- own
  }
  with_fixed_values(sample)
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

errors_of <- function(sample, outcome) {
  sample$equations[[outcome]]$errors %||%
    list(name = "normal", copula = "normal", rotation = 0L)
}

has_normal_copulas <- function(fit) {
  sample <- fit$sample
  is_normal <- \(name) errors_of(sample, name)$copula == "normal"
  all(vapply(outcome_names(sample$equations), is_normal, NA))
}

has_constant_normal_errors <- function(fit) {
  length(error_names(fit$layout$positions)) == 0L && has_normal_copulas(fit)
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

# Kendall's tau between the choice's error and an outcome's, at values of its
# copula's parameter.
tau_at <- function(values, errors) {
  sign <- if (errors$rotation %in% c(90L, 270L)) -1 else 1
  sign * vapply(values, copulas[[errors$copula]]$tau, 1, USE.NAMES = FALSE)
}

# The same for each outcome, in its median row; NULL if no errors were given.
kendall_taus <- function(fit) {
  sample <- fit$sample
  outcomes <- names(Filter(\(x) !is.null(x$errors), sample$equations))
  names(outcomes) <- if (length(outcomes) > 0L) {
    paste0("tau", equation_number(outcomes))
  }
  unlist(lapply(outcomes, function(name) {
    tau_at(dependence_at(fit, name, 0.5), errors_of(sample, name))
  }))
}

# Quantiles of the copula's parameter, over the rows where the outcome is seen.
dependence_at <- function(fit, name, shares) {
  sample <- fit$sample
  if (!is.character(errors_of(sample, name)$dependence)) {
    return(fit$coefficients[positions_of(fit$layout, "dependence", name)])
  }
  dependence <- error_quantity(fit, "dependence", name, fit_data(fit))
  seen <- keep_rows(sample, is_in(sample, sample$equations[[name]]$regime))
  weighted_quantiles(values_of(dependence, sample$size), seen, shares)
}
