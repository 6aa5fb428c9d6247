#' Tests between nested fits
#'
#' With several fits, compares each with the one before. Likelihoods with
#' model-based errors get the likelihood-ratio test. Other fits get the Wald
#' test, with the larger fit's covariance, so it respects weights, clusters and
#' the bootstrap. With one fit, gives the Wald test of each term.
#'
#' A likelihood ratio is refused if the fits lie on different maxima; see
#' "Several maxima" in [selection()].
#'
#' @param object,... Fits of one kind, to the same rows.
#' @param test `"Chisq"`, which all the tests are, or `"LRT"` to insist on the
#'   likelihood ratio.
#' @return An `anova` table.
#' @examples
#' small <- selection(inlf ~ educ + age + kidslt6, lwage ~ educ, mroz)
#' anova(small, update(small, ~ . + exper + age))
#' anova(small)
#' @export
anova.selfselect_fit <- function(object, ..., test = NULL) {
  if (!is.null(test)) check_choice(test, c("Chisq", "LRT"))
  fits <- list(object, ...)
  if (!all(vapply(fits, inherits, NA, "selfselect_fit"))) {
    fail("argument", "anova() compares only fits from this package.")
  }
  if (identical(test, "LRT") && length(fits) == 1L) {
    fail("argument", "drop1() gives each term's likelihood ratio.")
  }
  if (identical(test, "LRT")) lapply(fits, check_allows_lr)
  if (length(fits) == 1L) {
    tests <- term_tests(object)
    notes <- unsupported_notes(object, tests)
    return(anova_table(tests, c("Wald tests of each term\n", notes)))
  }
  use_lr <- all(vapply(fits, allows_lr_test, NA))
  tests <- Map(nested_test, fits[-length(fits)], fits[-1L], use_lr)
  tests <- setNames(c(list(c(NA, NA)), tests), seq_along(fits))
  models <- vapply(fits, function(fit) {
    formulas <- lapply(fit$sample$equations, \(eq) deparse1(formula(eq$terms)))
    paste(formulas, collapse = "; ")
  }, "")
  anova_table(
    tests,
    c(
      paste(if (use_lr) "Likelihood-ratio" else "Wald", "tests\n"),
      paste0("Model ", seq_along(fits), ": ", models, collapse = "\n")
    ),
    c(
      list(Parameters = vapply(fits, free_parameters, 1)),
      if (use_lr) list(logLik = vapply(fits, `[[`, 1, "log_likelihood"))
    )
  )
}

anova_table <- function(tests, heading, before = NULL) {
  statistic <- vapply(tests, `[[`, 1, 1L, USE.NAMES = FALSE)
  df <- vapply(tests, `[[`, 1, 2L, USE.NAMES = FALSE)
  p <- pchisq(statistic, df, lower.tail = FALSE)
  table <- list2DF(
    c(before, list(Df = df, Chisq = statistic, "Pr(>Chisq)" = p))
  )
  rownames(table) <- names(tests)
  structure(table, heading = heading, class = c("anova", "data.frame"))
}

term_tests <- function(fit) {
  tests <- list()
  equations <- fit$sample$equations
  for (name in intersect(names(equations), names(fit$layout$positions))) {
    equation <- equations[[name]]
    positions <- fit$layout$positions[[name]]
    labels <- paste0(
      fit$layout$prefix[positions[1L]], attr(equation$terms, "term.labels"),
      recycle0 = TRUE
    )
    for (k in seq_along(labels)) {
      tests[[labels[[k]]]] <- wald_test(fit, positions[equation$assign == k])
    }
  }
  tests
}

nested_test <- function(a, b, use_lr) {
  if (free_parameters(a) > free_parameters(b)) {
    return(nested_test(b, a, use_lr))
  }
  check_comparable(a, b)
  df <- free_parameters(b) - free_parameters(a)
  estimated <- function(fit) coefficient_names(fit, TRUE)[!is.na(coef(fit))]
  offsets <- function(fit) {
    sample <- fit$sample
    lapply(sample$equations, \(equation) equation$offset[rows_in(sample)])
  }
  is_nested <- all(estimated(a) %in% estimated(b)) &&
    identical(offsets(a), offsets(b)) ||
    use_lr && spans(b$sample, a$sample)
  if (df > 0 && !is_nested && spans(b$sample, a$sample)) {
    fail("not_nested", c(
      "A Wald test needs the smaller fit's terms among the larger's. Write",
      "them alike, as in `x + I(x^2)` for `poly(x, 2)`."
    ))
  }
  if (df == 0 || !is_nested) {
    fail("not_nested", "The smaller fit is not a special case of the larger.")
  }
  if (use_lr) {
    check_same_maximum(a, b)
    return(c(max(2 * (b$log_likelihood - a$log_likelihood), 0), df))
  }
  test <- wald_test(b, which(!coefficient_names(b, TRUE) %in% estimated(a)))
  if (anyNA(test) || is.null(test)) fail_restrictions(b, df)
  test
}

check_allows_lr <- function(fit) {
  logLik(fit)
  if (!allows_lr_test(fit)) {
    fail("likelihood_ratio", c(
      "A likelihood ratio is chi-squared only for a converged fit without",
      "sampling weights, clusters or robust errors. Use anova() or waldtest()."
    ))
  }
}

check_same_maximum <- function(small, large) {
  loss <- small$log_likelihood - large$log_likelihood
  is_same <- loss < 1e-3 + 1e-7 * abs(large$log_likelihood) &&
    is_same_maximum(searched_modes(small), searched_modes(large))
  if (!is_same) {
    fail("maximum", c(
      "The fits are not on one maximum, so their likelihood ratio means",
      "nothing. See likelihood_modes(), and use lmtest::waldtest() or anova()",
      "of the larger fit."
    ))
  }
}

# Why any of these tests, each c(statistic, df), has no statistic.
unsupported_notes <- function(fit, tests) {
  lacking <- Filter(\(test) is.na(test[[1L]]) && !is.na(test[[2L]]), tests)
  if (fit$status == "converged" && length(lacking) > 0L) {
    reason <- describe_unsupported(fit, lacking[[1L]][[2L]])
    phrase("No test of %s. %s.", list_names(names(lacking)), reason)
  }
}

# Whether each of the wide sample's equations can reproduce the narrow one's.
spans <- function(wide, narrow) {
  columns <- function(equation, sample) {
    rows <- rows_in(sample, equation$regime)
    list(
      x = design_matrix(equation, length(rows), rows),
      offset = equation$offset[rows] %||% 0
    )
  }
  all(mapply(function(big, small) {
    big <- columns(big, wide)
    small <- columns(small, narrow)
    target <- cbind(small$x, small$offset - big$offset)
    all(colSums(qr.resid(qr(big$x), target)^2) <= 1e-14 * colSums(target^2))
  }, wide$equations, narrow$equations))
}

check_comparable <- function(a, b) {
  observed <- function(fit) {
    sample <- sample_of(fit)
    rows <- rows_in(sample)
    list(
      class(fit), fit$method,
      lapply(sample$equations, function(equation) {
        limits <- equation[c("lower", "upper")]
        c(
          equation$family,
          lapply(limits, \(x) if (length(x) > 1L) x[rows] else x)
        )
      }),
      sample$regime[rows], sample$weights[rows],
      values_of(observed_outcome(sample), sample$size)[rows]
    )
  }
  if (!isTRUE(all.equal(observed(a), observed(b)))) {
    fail("not_nested", c(
      "The fits must use one model, one outcome and the same rows. These",
      "have %s and %s observations."
    ), nobs(a), nobs(b))
  }
}
