#' Summaries of a fit
#'
#' The layout and fields are sampleSelection's, followed by the main
#' [diagnostics()] and any notes on the fit. As there, p-values come from the t
#' distribution with the residual degrees of freedom, unless clusters, weights
#' or a weak instrument call for another; see [selfselect-inference].
#'
#' @param object,x A fit, or its summary.
#' @param digits The number of significant digits to print.
#' @param part `"full"`, or `"outcome"` or `"selection"` for one equation.
#' @param ... Unused.
#' @return `summary()` returns a list whose `estimate` is the table of
#'   coefficients, which `coef()` extracts.
#' @examples
#' fit <- heckit(inlf ~ educ + age + kidslt6, lwage ~ educ + exper, mroz)
#' print(summary(fit), part = "outcome")
#' coef(summary(fit))
#' @export
summary.selfselect_fit <- function(object, ...) {
  check_unused()
  report <- list(
    estimate = coefficient_table(object), layout = object$layout,
    loglik = if (has_likelihood(object)) object$log_likelihood,
    iterations = object$iterations, converged = object$converged,
    diagnostics = diagnostics(object), notes = object$notes,
    is_profiled = !is.null(object$profile)
  )
  details <- summary_details(object)
  report[names(details)] <- details
  report$heading <- c(details$heading, describe_sample(object))
  report$regimes <- coefficient_regimes(object)
  tests <- report$diagnostics
  report$notes <- c(report$notes, attr(tests, "advice"))
  if (!is.null(c(object$degrees, object$bootstrap))) {
    tests <- setNames(Map(c, tests$statistic, tests$df), tests$test)
    report$notes <- c(report$notes, unsupported_notes(object, tests))
  }
  if (calling_package(parent.frame()) == "stargazer") {
    report <- summary_for_stargazer(report, object)
  }
  structure(report, class = "summary.selfselect_fit")
}

# The `heading` lines, the `sections` (each with a `title`, `positions` and
# perhaps a `footer`), and the fields that belong to the model.
summary_details <- function(fit) {
  UseMethod("summary_details")
}

coefficient_table <- function(fit, reach = coefficient_reach(fit)) {
  estimate <- coef(fit)
  error <- standard_errors(fit)
  cbind(
    "Estimate" = estimate, "Std. Error" = error,
    "t value" = (estimate - coefficient_nulls(fit$layout)) / error,
    "Pr(>|t|)" = reach$p
  )
}

describe_maximisation <- function(fit) {
  c(
    "Maximum Likelihood estimation",
    phrase(
      "%s, %d %s", fit$type, fit$iterations,
      ngettext(fit$iterations, "iteration", "iterations")
    ),
    phrase("Return code %d: %s", fit$code, fit$message),
    paste("Log-Likelihood:", format(fit$log_likelihood))
  )
}

# `format` has places for the sizes of the two regimes; NULL leaves them out.
describe_counts <- function(fit, format, counts = fit$sample$counts) {
  counts <- format(c(sum(counts), counts), scientific = FALSE, trim = TRUE)
  regimes <- if (!is.null(format)) phrase(format, counts[[2L]], counts[[3L]])
  c(
    paste(c(counts[[1L]], "observations", regimes), collapse = " "),
    phrase(
      "%d free parameters (df = %s)",
      listed_parameters(fit), format(df.residual(fit), scientific = FALSE)
    )
  )
}

describe_choice <- function(fit, meaning) {
  sample <- fit$sample
  phrase(
    "%s: %s = %s", meaning, sample$equations[[1L]]$label, sample$levels[[2L]]
  )
}

describe_sample <- function(fit) {
  sample <- fit$sample
  missing <- setdiff(sample$na_action, sample$excluded)
  c(
    if (length(missing) > 0L) naprint(structure(missing, class = "omit")),
    switch(sample$weight_type,
      sampling = "Sampling weights",
      frequency = "Frequency weights"
    ),
    describe_covariance(fit)
  )
}

#' @rdname summary.selfselect_fit
#' @export
coef.summary.selfselect_fit <- function(object, part = "full", ...) {
  object$estimate[part_positions(object, part), , drop = FALSE]
}

#' @rdname summary.selfselect_fit
#' @export
print.summary.selfselect_fit <- function(x, digits = default_digits(),
                                         part = "full", ...) {
  shown <- part_positions(x, part)
  rule <- strrep("-", 44L)
  writeLines(c(rule, x$heading))
  sections <- Filter(\(section) any(section$positions %in% shown), x$sections)
  is_marked <- is.na(x$layout$column) & nzchar(x$regimes)
  table <- x$estimate
  rownames(table)[is_marked] <- sprintf(
    "%s (%s)", rownames(table), x$regimes
  )[is_marked]
  for (section in sections) {
    writeLines(section$title)
    printCoefmat(
      table[section$positions, , drop = FALSE], digits,
      signif.legend = identical(section, sections[[length(sections)]])
    )
    writeLines(as.character(section$footer))
  }
  if (x$is_profiled) {
    x$diagnostics$test <- sub(
      "(Wald)", "(profile)", x$diagnostics$test, fixed = TRUE
    )
  }
  print_tests(x$diagnostics, digits)
  print_notes(x$notes)
  writeLines(rule)
  invisible(x)
}

#' @rdname summary.selfselect_fit
#' @export
print.selfselect_fit <- function(x, digits = default_digits(), ...) {
  writeLines(c("", "Call:", deparse(printed(x$call)), "", "Coefficients:"))
  print(
    format(coef(x, prefix = TRUE), digits = digits), quote = FALSE,
    print.gap = 2L
  )
  print_notes(c(describe_regimes(x), x$notes))
  writeLines("")
  invisible(x)
}

# A call that 1.0.0 saved may hold its data.
printed <- function(call) {
  is_object <- !vapply(
    as.list(call),
    \(x) is_written(x) || is.language(x) || is.atomic(x) && length(x) <= 50L, NA
  )
  names <- replace(rlang::names2(call), 1L, "estimator")
  replace(call, is_object, lapply(sprintf("<%s>", names[is_object]), as.name))
}

default_digits <- function() {
  max(3L, getOption("digits") - 3L)
}

print_tests <- function(tests, digits) {
  reference <- attr(tests, "reference")
  tests <- tests[!is.na(tests$statistic), ]
  if (nrow(tests) == 0L) {
    return()
  }
  value <- vapply(tests$statistic, format, "", digits = digits)
  p <- vapply(tests$p.value, format.pval, "", digits = digits - 1L)
  p <- ifelse(startsWith(p, "<"), sub("< ?", "< ", p), paste("=", p))
  result <- sprintf("chi2(%d) = %s, p %s", tests$df, value, p)
  writeLines(c(paste0("Diagnostics", reference, ":"), paste(
    "", format(tests$test), ifelse(is.na(tests$df), value, result),
    sep = "  "
  )))
}

print_notes <- function(notes) {
  for (note in notes) writeLines(strwrap(paste("Note:", note), exdent = 2L))
}
