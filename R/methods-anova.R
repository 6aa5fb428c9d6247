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
    return(
      anova_table(
        tests, object, c(paste(wald_name(object), "tests of each term"), notes)
      )
    )
  }
  use_lr <- all(vapply(fits, allows_lr_test, NA))
  tests <- Map(nested_test, fits[-length(fits)], fits[-1L], use_lr)
  tests <- setNames(c(list(c(NA, NA)), tests), seq_along(fits))
  models <- vapply(fits, describe_model, "")
  anova_table(
    tests, object,
    c(
      paste(if (use_lr) "Likelihood-ratio" else "Wald", "tests"),
      paste0("Model ", seq_along(fits), ": ", models, collapse = "\n")
    ),
    c(
      list(Parameters = vapply(fits, free_parameters, 1)),
      if (use_lr) list(logLik = vapply(fits, `[[`, 1, "log_likelihood"))
    )
  )
}

wald_name <- function(fit) {
  if (is.null(fit$profile)) "Wald" else "Profile likelihood"
}

describe_model <- function(fit) {
  equations <- without_errors(fit$sample)$equations
  formulas <- vapply(equations, \(x) deparse1(formula(x$terms)), "")
  errors <- as.list(fit$call)[
    intersect(c("family", "copula", error_arguments), names(fit$call))
  ]
  errors <- sprintf("%s = %s", names(errors), vapply(errors, deparse1, ""))
  paste(c(formulas, errors), collapse = "; ")
}

anova_table <- function(tests, fit, heading, before = NULL) {
  statistic <- vapply(tests, `[[`, 1, 1L, USE.NAMES = FALSE)
  df <- vapply(tests, `[[`, 1, 2L, USE.NAMES = FALSE)
  p <- joint_p(statistic, df, fit)
  heading[[1L]] <- paste0(heading[[1L]], describe_reference(fit), "\n")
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

# The data decide whether a score has terms of its own, so those do not count.
model_size <- function(fit) {
  score <- fit$coefficients[positions_of(fit$layout, "score")]
  free_parameters(fit) - sum(!is.na(score))
}

nested_test <- function(a, b, use_lr) {
  if (model_size(a) > model_size(b)) {
    return(nested_test(b, a, use_lr))
  }
  check_comparable(a, b)
  df <- model_size(b) - model_size(a)
  check_nested_errors(a, b)
  check_nested_terms(a, b, df, use_lr)
  if (use_lr) {
    check_same_maximum(a, b)
    return(c(max(2 * (b$log_likelihood - a$log_likelihood), 0), df))
  }
  freed <- which(
    !coefficient_keys(b) %in% estimated_keys(a) & b$layout$standing == "free"
  )
  freed <- setdiff(freed, restated_positions(b))
  test <- wald_test(b, freed, null_values(a, b)[freed])
  if (anyNA(test) || is.null(test)) fail_restrictions(b, df)
  test
}

check_nested_terms <- function(a, b, df, use_lr) {
  offsets <- function(sample) {
    all <- lapply(sample$equations, \(x) x$offset[rows_in(sample, x$regime)])
    all[lengths(all) > 0L]
  }
  if (!all(coefficient_keys(b)[b$floored] %in% estimated_keys(a))) {
    fail(
      "not_nested",
      "The larger fit is on a boundary, where no test is chi-squared."
    )
  }
  has_terms <- all(estimated_keys(a) %in% estimated_keys(b)) &&
    identical(offsets(a$sample), offsets(b$sample))
  is_spanned <- !has_terms && length(a$controls$knots) == 0L &&
    spans(b$sample, a$sample)
  if (df == 0 || !has_terms && !is_spanned) {
    fail("not_nested", "The smaller fit is not a special case of the larger.")
  }
  if (is_spanned && !use_lr) {
    fail("not_nested", c(
      "A Wald test needs the smaller fit's terms among the larger's. Write",
      "them alike, as in `x + I(x^2)` for `poly(x, 2)`."
    ))
  }
}

# Names by which two fits' coefficients match. A constant scale or dependence is
# the intercept of one that varies, and a knot is known by its place.
coefficient_keys <- function(fit) {
  layout <- fit$layout
  keys <- coefficient_names(fit, TRUE)
  knots <- fit$controls$knots
  keys[utils::tail(positions_of(layout, "curve"), length(knots))] <- sprintf(
    "knot %.8f of degree %d", knots, fit$controls$degree
  )
  levels <- which(
    layout$role %in% names(error_arguments) & layout$column %in% c(NA, 1L)
  )
  replace(keys, levels, paste(layout$role, layout$owner, layout$regime)[levels])
}

estimated_keys <- function(fit) {
  coefficient_keys(fit)[
    !is.na(coef(fit)) & fit$layout$standing != "fixed" &
      fit$layout$role != "score"
  ]
}

# A schooling model's reduced form, and its second structural probit, follow
# from its other equations. To test them too would count a restriction twice.
restated_positions <- function(fit) {
  is_schooling <- inherits(fit, "selfselect_schooling")
  indexes <- c("score", if (is_schooling) c("selection", "structural_later"))
  unlist(fit$layout$positions[indexes])
}

# The values at which the small fit holds the large one's coefficients.
null_values <- function(small, large) {
  is_shape <- large$layout$role == "shape"
  values <- ifelse(is_shape, coefficient_nulls(large$layout), 0)
  for (k in fixed_positions(small$layout)) {
    own <- match(coefficient_keys(small)[[k]], coefficient_keys(large))
    value <- small$coefficients[[k]]
    is_index <- !is.na(large$layout$column[[own]])
    values[[own]] <- if (is_index) {
      links[[large$layout$link[[own]]]]$index(value)
    } else {
      value
    }
  }
  values
}

check_nested_errors <- function(small, large) {
  both <- intersect(
    names(small$sample$equations), names(large$sample$equations)
  )
  for (name in outcome_names(small$sample$equations[both])) {
    a <- errors_of(small$sample, name)
    b <- errors_of(large$sample, name)
    link <- function(fit) {
      fit$layout$link[positions_of(fit$layout, "dependence", name)][1L]
    }
    is_independent <- identical(a$dependence, independence(link(small)))
    if (is_independent && !is.double(b$dependence) && has_floor(link(large))) {
      fail("not_nested", c(
        "Independence is at the end of this copula's range, so the test is not",
        "chi-squared. For a constant dependence, diagnostics() has it."
      ))
    }
    if (!is_special_case(a, b, is_independent)) {
      fail("not_nested", c(
        "Neither fit's errors are a special case of the other's, inside its",
        "range. Compare them by AIC(), or with compare_errors()."
      ))
    }
  }
}

# Whether the errors `a` are the errors `b`, with some parameters held.
is_special_case <- function(a, b, is_independent) {
  keeps <- \(role) !is.double(b[[role]]) || identical(a[[role]], b[[role]])
  families <- c(a$family, b$family)
  all(
    keeps("scale"), keeps("dependence"),
    a$family == b$family || all(families == c("normal", "skewed")),
    a$name == b$name || is_independent && !"t" %in% c(a$name, b$name)
  )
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
  keys <- names(narrow$equations)
  others <- wide$equations[setdiff(names(wide$equations), keys)]
  has_offset <- any(lengths(lapply(others, `[[`, "offset")) > 0L)
  !has_offset && all(keys %in% names(wide$equations)) &&
    all(mapply(function(big, small) {
    big <- columns(big, wide)
    small <- columns(small, narrow)
    target <- cbind(small$x, small$offset - big$offset)
    all(colSums(qr.resid(qr(big$x), target)^2) <= 1e-14 * colSums(target^2))
  }, wide$equations[keys], narrow$equations))
}

check_comparable <- function(a, b) {
  observed <- function(fit) {
    sample <- sample_of(fit)
    rows <- rows_in(sample)
    list(
      class(fit), fit$method,
      lapply(without_errors(sample)$equations, function(equation) {
        limits <- equation[c("lower", "upper")]
        c(
          equation$family,
          lapply(limits, \(x) if (length(x) > 1L) x[rows] else x)
        )
      }),
      sample$equations$curve$names,
      lapply(panel_keys(sample), function(key) {
        match(sample$extras[[key]][rows], sample$extras[[key]][rows])
      }),
      sample$regime[rows], sample$weights[rows],
      values_of(observed_outcome(sample), sample$size)[rows]
    )
  }
  if (!isTRUE(all.equal(observed(a), observed(b)))) {
    fail(
      "not_nested",
      "The fits must use one model, one outcome and the same rows.%s",
      if (nobs(a) == nobs(b)) {
        ""
      } else {
        phrase(" These have %s and %s observations.", nobs(a), nobs(b))
      }
    )
  }
}
