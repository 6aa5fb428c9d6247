# What the Willis-Rosen model predicts and reports.

earnings_stems <- function(fit) {
  unique(equation_stem(earnings_names(fit$layout$positions)))
}

#' @export
prediction_types.selfselect_schooling <- function(fit) {
  parts <- rep(c("outcome", earnings_stems(fit)), each = 2L)
  types <- rep_len(c("unconditional", "conditional"), length(parts))
  c(setNames(types, parts), selection = "link", selection = "response")
}

#' @export
predictions.selfselect_schooling <- function(fit, type, data) {
  if (type %in% c("link", "response")) {
    return(predictions.selfselect_choice(fit, type, data))
  }
  names <- earnings_names(fit$layout$positions)
  if (type == "unconditional") {
    means <- lapply(names, index_quantity, fit = fit, data = data)
    return(setNames(means, sprintf("E[%s]", names)))
  }
  choices <- rep(0:1, length(names))
  names <- rep(names, each = 2L)
  means <- Map(earnings_given(fit, data), names, choices)
  setNames(means, sprintf("E[%s|ys=%d]", names, choices))
}

# A function that gives an equation's mean among those who make a choice.
earnings_given <- function(fit, data) {
  index <- index_quantity(fit, "selection", data)
  terms <- lapply(0:1, selection_term, index = index)
  function(name, choice) {
    lambda <- scalar_quantity(fit, "control", name)
    plus(index_quantity(fit, name, data), times(lambda, terms[[choice + 1L]]))
  }
}

#' @export
predict.selfselect_schooling <- function(object, newdata = NULL, part = NULL,
                                         ...) {
  result <- NextMethod()
  if (!isTRUE(part %in% earnings_stems(object))) {
    return(result)
  }
  keep <- \(x) x[, startsWith(colnames(x), paste0("E[", part)), drop = FALSE]
  if (is.list(result)) lapply(result, keep) else keep(result)
}

#' @export
fitted_outcome.selfselect_schooling <- function(fit, part) {
  sample <- fit$sample
  given <- earnings_given(fit, fit_data(fit))
  where_observed(
    sample, \(name) given(name, sample$equations[[name]]$regime),
    part_equations(fit, part)
  )
}

#' @export
summary_details.selfselect_schooling <- function(fit) {
  positions <- fit$layout$positions
  levels <- fit$sample$levels
  label <- fit$sample$equations$selection$label
  stems <- c(
    initial = "Initial earnings", growth = "Earnings growth",
    later = "Later earnings"
  )[earnings_stems(fit)]
  titles <- c(
    "Reduced-form probit",
    sprintf("%s, %s = %s", rep(stems, each = 2L), label, levels),
    "Structural probit", "Structural probit, with later earnings"
  )
  sections <- Map(
    \(title, positions) list(title = paste0(title, ":"), positions = positions),
    c(titles[seq_along(positions)], "   Error terms"),
    c(positions, list(unname(fit$layout$errors)))
  )
  list(
    heading = c(
      "Willis-Rosen schooling model, in three stages",
      describe_counts(fit, "(%s without the schooling and %s with it)"),
      describe_choice(fit, "Schooling")
    ),
    sections = unname(sections), notes = c(fit$notes, schooling_notes(fit))
  )
}

schooling_notes <- function(fit) {
  equations <- fit$sample$equations
  included <- lapply(equations[earnings_names(equations)], function(equation) {
    regressor_inputs(equation$terms)
  })
  is_identity <- "later" %in% earnings_stems(fit) && fit$converged &&
    is.null(later_test(fit))
  c(
    if (all(regressor_inputs(equations$choice$terms) %in% unlist(included))) {
      phrase(c(
        "Every variable of `choice` is in an earnings equation too, so only",
        "the assumed normality identifies the selection terms."
      ))
    },
    if (is_identity) {
      phrase(c(
        "Later earnings follow exactly from initial earnings and growth, so",
        "their restrictions cannot be tested."
      ))
    }
  )
}
