# The summaries of choice and selection models.

#' @export
summary_details.selfselect_choice <- function(fit) {
  list(
    heading = c(
      paste(
        c(probit = "Probit", logit = "Logit")[[choice_link(fit)]],
        "binary choice model"
      ),
      describe_maximisation(fit),
      describe_counts(fit, "(%s 'negative' and %s 'positive')"),
      describe_choice(fit, "Positive")
    ),
    sections = list(
      list(title = "Estimates:", positions = fit$layout$positions$selection)
    ),
    LRT = fit$LRT, param = fit$param
  )
}

#' @export
summary_details.selfselect_selection <- function(fit) {
  r_squared <- if (fit$method == "2step") second_step_r_squared(fit)
  param <- selection_param(fit)
  list(
    heading = selection_heading(fit),
    sections = selection_sections(fit, r_squared, param$index$errTerms),
    notes = c(fit$notes, exclusion_note(fit)),
    param = param, rSquared = r_squared,
    tobitType = fit$tobitType, method = fit$method, outcomeVar = fit$outcomeVar
  )
}

selection_heading <- function(fit) {
  type <- as.character(fit$tobitType)
  levels <- gsub("%", "%%", fit$sample$levels, fixed = TRUE)
  equation <- fit$sample$equations[[2L]]
  kind <- switch(
    equation$family, probit = " with binary outcome",
    interval = " with interval outcome", ""
  )
  c(
    switch(type,
      "5" = "Tobit 5 model (switching regression model)",
      treatment = "Tobit treatment model (switching regression model)",
      phrase("Tobit %s model%s (sample selection model)", type, kind)
    ),
    if (fit$method == "ml") describe_maximisation(fit),
    if (fit$method == "2step") "2-step Heckman / heckit estimation",
    describe_counts(fit, switch(type,
      "5" = phrase("(%%s with %s and %%s with %s)", levels[[1L]], levels[[2L]]),
      treatment = "(%s non-participants and %s participants)",
      "(%s censored and %s observed)"
    )),
    describe_choice(fit, if (type == "treatment") "Treated" else "Selected"),
    if (kind == " with binary outcome") phrase(
      "Outcome: %s = %s", equation$label, equation$levels[[2L]]
    ),
    if (kind == " with interval outcome") utils::capture.output(fit$intervals),
    if (!is.null(equation$instruments)) {
      paste(
        "Instrumented:",
        listing(setdiff(equation$names, equation$instruments$names))
      )
    }
  )
}

selection_sections <- function(fit, r_squared, errors) {
  positions <- fit$layout$positions
  outcomes <- outcome_names(positions)
  first <- if (identical(fit$tobitType, 3)) "Tobit" else "Probit"
  title <- paste(first, "selection equation:")
  outcome_section <- function(k) {
    list(
      title = if (length(outcomes) == 1L) {
        "Outcome equation:"
      } else {
        phrase("Outcome equation %d (%s):", k, regime_names(fit$sample)[[k]])
      },
      positions = positions[[outcomes[[k]]]],
      footer = sprintf(
        "Multiple R-Squared:%.4f,\tAdjusted R-Squared:%.4f",
        r_squared$R2[k], r_squared$R2adj[k]
      )
    )
  }
  c(
    list(list(title = title, positions = positions$selection)),
    lapply(seq_along(outcomes), outcome_section),
    list(list(title = "   Error terms:", positions = errors))
  )
}

second_step_r_squared <- function(fit) {
  sample <- fit$sample
  r2 <- vapply(fit$steps, `[[`, 1, "r_squared")
  inflation <- vapply(outcome_names(sample$equations), function(name) {
    equation <- sample$equations[[name]]
    rows <- c(sample$counts, nobs(fit))[[equation$regime + 1L]]
    used <- sum(!is.na(fit$coefficients[fit$layout$positions[[name]]])) + 1
    (rows - has_intercept(equation)) / (rows - used)
  }, 1, USE.NAMES = FALSE)
  list(R2 = r2, R2adj = 1 - (1 - r2) * inflation)
}

exclusion_note <- function(fit) {
  if (length(instrument_positions(fit)) == 0L && !identical(fit$tobitType, 3)) {
    phrase(c(
      "There is no exclusion restriction: every variable of the selection",
      "equation is in the outcome equation too, so only the assumed normality",
      "identifies the model."
    ))
  }
}
