#' Methods for every fit
#'
#' Besides these, every fit has [predict()][predict.selfselect_fit],
#' [summary()][summary.selfselect_fit], [tidy()][tidy.selfselect_fit] and
#' [diagnostics()].
#'
#' [selfselect-inference] explains `confint()`. After [bootstrap_fit()], all
#' intervals are percentiles.
#'
#' `sigma()` is the scale of each outcome's error, and `deviance()`
#' is -2 times the log likelihood. Generics that need hat values, such as
#' `rstandard()`, are refused. See also [anova()][anova.selfselect_fit] and
#' [drop1()][drop1.selfselect_fit].
#'
#' @section Updating a fit:
#' `update()` changes the outcome equation if given one formula, and any
#' equation by name: `update(fit, selection = ~ . + age)`. It stays on the fit's
#' maximum of the likelihood. A bootstrapped fit is bootstrapped again, unless
#' `vcov` or `cluster` changes.
#'
#' Unless `data` is given, it uses the values that were fitted, whether or not
#' they are still in the workspace, and warns if they have changed there. A new
#' variable is looked up in the data, whose other columns must still match.
#'
#' @section What a saved fit holds:
#' A fit keeps the model's own variables in the rows that it used, a panel's
#' `id` among them; the rows' names; and the constants and functions of yours
#' that its formulas need. It keeps no other column, and of the clusters only
#' their numbers. A table that a formula refers to, such as another model with
#' its data, is not saved: after [readRDS()] it must be in the workspace. A
#' survey design is kept for all its rows, with its weights, its strata, and any
#' variables to which it was calibrated.
#'
#' Beyond 20,000 rows, a fit that uses every row of a data frame shares its
#' columns instead of copying them. If they are then sorted or edited in place,
#' as data.table and collapse can, whatever needs them is refused. A data.table
#' is always copied.
#'
#' @param object,x,formula A fit.
#' @param part Which equation. For `coef()` and `vcov()`: `"full"`, `"outcome"`
#'   (with the Mills ratio of a two-step fit) or `"selection"`.
#' @param prefix Whether to make the names unique, as `S:educ` and `O:educ`.
#' @param complete Whether to include the coefficients that were not estimated.
#' @param parm Coefficients, by position or name. A name that occurs in two
#'   equations needs its prefix.
#' @param level The confidence level.
#' @param method `"profile"` likelihood, `"wald"` intervals from the standard
#'   errors, or `"auto"`: those that every table of the fit shows.
#' @param formula. A change to the outcome's formula; see [update.formula()].
#' @param evaluate Whether to fit the updated call, or only return it.
#' @param ... For `update()`, arguments to change. Otherwise an error.
#' @return What the generic of the same name returns for [lm()].
#' @examples
#' fit <- selection(inlf ~ educ + age + kidslt6, lwage ~ educ + exper, mroz)
#' coef(fit, part = "outcome")
#' confint(fit, c("O:educ", "rho"))
#' update(fit, ~ . + expersq)
#' @name selfselect-methods
NULL

part_positions <- function(fit, part) {
  parts <- fit$layout$parts
  part <- check_choice(part, c("full", names(parts), "est"))
  parts[[part]] %||% seq_along(fit$layout$name)
}

coefficient_names <- function(fit, prefix) {
  layout <- fit$layout
  if (check_flag(prefix)) paste0(layout$prefix, layout$name) else layout$name
}

#' @rdname selfselect-methods
#' @export
coef.selfselect_fit <- function(object, part = "full", prefix = FALSE,
                                complete = TRUE, ...) {
  check_unused()
  if (finds_by_name(parent.frame())) prefix <- TRUE
  names <- coefficient_names(object, prefix)
  setNames(object$coefficients, names)[shown_positions(object, part, complete)]
}

#' @rdname selfselect-methods
#' @export
vcov.selfselect_fit <- function(object, part = "full", prefix = FALSE,
                                complete = TRUE, ...) {
  check_unused()
  if (finds_by_name(parent.frame())) prefix <- TRUE
  positions <- shown_positions(object, part, complete)
  names <- coefficient_names(object, prefix)[positions]
  covariance <- covariance_at(object, positions)
  structure(covariance, dimnames = list(names, names))
}

shown_positions <- function(fit, part, complete) {
  positions <- part_positions(fit, part)
  if (check_flag(complete)) {
    positions
  } else {
    intersect(positions, estimated_positions(fit))
  }
}

# Positions, from names or from numbers that count within `among`.
locate_coefficients <- function(fit, parm,
                                among = seq_along(fit$coefficients)) {
  if (!is.character(parm)) {
    if (anyNA(among[parm])) {
      fail("argument", "The fit has only %d such coefficients.", length(among))
    }
    return(among[parm])
  }
  plain <- coefficient_names(fit, FALSE)[among]
  prefixed <- coefficient_names(fit, TRUE)[among]
  positions <- match(parm, prefixed)
  repeated <- is.na(positions) & parm %in% plain[duplicated(plain)]
  if (any(repeated)) {
    name <- parm[repeated][[1L]]
    fail(
      "ambiguous", "`%s` occurs in more than one equation. Write %s.",
      name, list_names(prefixed[plain == name], last = "or")
    )
  }
  positions[is.na(positions)] <- match(parm[is.na(positions)], plain)
  if (anyNA(positions)) {
    unknown <- list_names(parm[is.na(positions)])
    fail("argument", "The fit has no coefficient %s.", unknown)
  }
  among[positions]
}

#' @rdname selfselect-methods
#' @export
confint.selfselect_fit <- function(object, parm, level = 0.95, part = "full",
                                   prefix = FALSE,
                                   method = c("auto", "profile", "wald"), ...) {
  check_unused()
  method <- check_choice(method, c("auto", "profile", "wald"))
  if (method == "profile") object <- profiled(object)
  if (method == "wald") object$profile <- object$bootstrap <- NULL
  tails <- (1 + c(-1, 1) * check_level(level)) / 2
  limits <- coefficient_reach(object, level)$limits
  percent <- format(100 * tails, trim = TRUE, scientific = FALSE, digits = 3L)
  dimnames(limits) <- list(
    coefficient_names(object, prefix), paste(percent, "%")
  )
  rows <- part_positions(object, part)
  if (!missing(parm)) rows <- locate_coefficients(object, parm, rows)
  limits[rows, , drop = FALSE]
}

#' @rdname selfselect-methods
#' @export
nobs.selfselect_fit <- function(object, ...) {
  check_unused()
  sum(object$sample$counts)
}

free_parameters <- function(fit) {
  sum(
    !is.na(fit$coefficients) & fit$layout$standing == "free" &
      fit$layout$role != "score"
  )
}

# sampleSelection also counts a two-step fit's rho.
listed_parameters <- function(fit) {
  implied <- sum(fit$layout$standing == "implied")
  free_parameters(fit) + if (fit$spec$has_controls) implied else 0L
}

#' @rdname selfselect-methods
#' @export
df.residual.selfselect_fit <- function(object, ...) {
  nobs(object) - free_parameters(object)
}

has_likelihood <- function(fit) {
  !is.na(fit$log_likelihood)
}

#' @rdname selfselect-methods
#' @export
logLik.selfselect_fit <- function(object, ...) {
  check_unused()
  if (!has_likelihood(object)) {
    fail("no_likelihood", "Only a fit by maximum likelihood has a likelihood.")
  }
  structure(
    object$log_likelihood,
    df = free_parameters(object), nobs = nobs(object), class = "logLik"
  )
}

#' Standard errors and the number of observations
#'
#' The names that sampleSelection scripts use for `sqrt(diag(vcov(x)))` and
#' `nobs(x)`.
#'
#' @param x A fit.
#' @param ... Passed to [vcov()] or [nobs()].
#' @return A named vector for `stdEr()`, and a number for `nObs()`.
#' @examples
#' fit <- probit(inlf ~ educ, mroz)
#' stdEr(fit)
#' nObs(fit)
#' @export
stdEr <- function(x, ...) {
  sqrt(diag(vcov(x, ...)))
}

#' @rdname stdEr
#' @export
nObs <- function(x, ...) {
  nobs(x, ...)
}
