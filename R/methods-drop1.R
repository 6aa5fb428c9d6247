#' Drop or add each term in turn
#'
#' Refits the model without, or with, each term of the outcome equation, on the
#' fit's own rows and maximum. The tests are those of
#' [anova()][anova.selfselect_fit]. [step()] works through these, for a
#' likelihood without sampling weights.
#'
#' @param object,fit A fit.
#' @param scope The terms, as labels or a formula. For `drop1()` the default is
#'   each one that is in no interaction.
#' @param test `"Chisq"`, or `"none"` to leave the tests out.
#' @param k The penalty on each parameter in `AIC`.
#' @param scale,trace Passed by [step()]; `scale` must be 0.
#' @param ... Unused.
#' @return An `anova` table, with `AIC` if there is a likelihood.
#'   `extractAIC()` returns the number of parameters and the AIC.
#' @examples
#' fit <- selection(inlf ~ educ + age + kidslt6, lwage ~ educ + age, mroz)
#' drop1(fit)
#' add1(fit, ~ . + exper + city)
#' @export
drop1.selfselect_fit <- function(object, scope, test = c("Chisq", "none"),
                                 k = 2, scale = 0, trace = FALSE, ...) {
  check_unused()
  equations <- object$sample$equations[part_equations(object, NULL)]
  each <- \(f) unique(unlist(lapply(equations, \(x) f(x$terms))))
  if (missing(scope)) scope <- as.character(each(drop.scope))
  if (!is.character(scope)) scope <- labels(scope_terms(object, scope))
  unknown <- setdiff(scope, each(labels))
  if (length(unknown) > 0L) {
    fail(
      "argument", "The outcome equation has no term %s.", list_names(unknown)
    )
  }
  single_terms(object, scope, "-", test, k, scale, parent.frame())
}

#' @rdname drop1.selfselect_fit
#' @export
add1.selfselect_fit <- function(object, scope, test = c("Chisq", "none"),
                                k = 2, scale = 0, trace = FALSE, ...) {
  check_unused()
  if (missing(scope)) fail("argument", "`scope` must name the terms to add.")
  if (!is.character(scope)) {
    scope <- add.scope(terms(object), scope_terms(object, scope))
  }
  single_terms(object, scope, "+", test, k, scale, parent.frame())
}

scope_terms <- function(fit, scope) {
  checked_terms(update(formula(terms(fit)), scope))
}

single_terms <- function(fit, scope, sign, test, k, scale, env) {
  if (identical(test, "LRT")) test <- "Chisq"
  has_tests <- check_choice(test, c("Chisq", "none")) == "Chisq"
  others <- lapply(scope, function(label) {
    on_same_rows(
      fit, as.formula(sprintf(". ~ . %s (%s)", sign, label), env), env,
      resamples = sign == "+"
    )
  })
  fits <- c(list(fit), others)
  use_lr <- all(vapply(fits, allows_lr_test, NA))
  tests <- lapply(others, function(other) {
    is_aliased <- model_size(other) == model_size(fit)
    if (is_aliased) c(NA, 0) else nested_test(fit, other, use_lr)
  })
  table <- anova_table(
    setNames(c(list(c(NA, NA)), tests), c("<none>", scope)), fit,
    phrase(
      "Single term %s, with %s tests",
      if (sign == "-") "deletions" else "additions",
      if (use_lr) "likelihood-ratio" else "Wald"
    ),
    if (has_criteria(fit)) {
      list(AIC = vapply(fits, \(x) extractAIC(x, scale, k)[[2L]], 1))
    }
  )
  if (!has_tests) table[c("Chisq", "Pr(>Chisq)")] <- NULL
  table
}

# The fit with a change of formula, and no row that it had dropped.
on_same_rows <- function(fit, change, env, resamples = TRUE) {
  changes <- rlang::rep_named(main_formulas(fit), list(as_change(change, env)))
  if (!is.null(fit$sample$na_action)) {
    changes$subset <- rlang::quo(!!data_rows_used(fit$sample))
  }
  refit(fit, changes, env, resamples)
}

has_criteria <- function(fit) {
  has_likelihood(fit) && fit$sample$weight_type != "sampling"
}

#' @rdname drop1.selfselect_fit
#' @export
extractAIC.selfselect_fit <- function(fit, scale = 0, k = 2, ...) {
  if (!has_criteria(fit)) {
    fail("no_likelihood", c(
      "Models compare by AIC only if they are fitted by maximum likelihood,",
      "without sampling weights."
    ))
  }
  if (!identical(as.double(scale), 0)) fail("argument", "`scale` must be 0.")
  c(free_parameters(fit), AIC(fit, k = k))
}
