# The summaries of choice and selection models.

#' @export
summary_details.selfselect_choice <- function(fit) {
  list(
    heading = c(
      paste(
        c(probit = "Probit", logit = "Logit")[[fit$spec$link]],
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
  r_squared <- if (fit$spec$has_controls) second_step_r_squared(fit)
  param <- selection_param(fit)
  list(
    heading = selection_heading(fit),
    sections = selection_sections(fit, r_squared, param$index$errTerms),
    notes = c(fit$notes, exclusion_note(fit), boundary_note(fit)),
    param = param, rSquared = r_squared,
    tobitType = fit$spec$type, method = fit$method, outcomeVar = fit$outcomeVar
  )
}

selection_heading <- function(fit) {
  spec <- fit$spec
  equation <- fit$sample$equations[[2L]]
  c(
    selection_title(spec),
    if (spec$is_ml) describe_maximisation(fit),
    if (spec$has_controls) "2-step Heckman / heckit estimation",
    describe_counts(fit, describe_groups(fit)),
    describe_choice(fit, if (spec$is_treatment) "Treated" else "Selected"),
    if (spec$has_binary_outcome) {
      phrase("Outcome: %s = %s", equation$label, equation$levels[[2L]])
    },
    if (spec$has_interval_outcome) utils::capture.output(fit$intervals),
    if (!is.null(equation$instruments)) {
      paste(
        "Instrumented:",
        listing(setdiff(equation$names, equation$instruments$names))
      )
    },
    describe_errors(fit)
  )
}

selection_title <- function(spec) {
  phrase(
    "Tobit %s model%s%s (%s model)", spec$type,
    if (spec$has_binary_outcome) " with binary outcome" else "",
    if (spec$has_interval_outcome) " with interval outcome" else "",
    if (spec$is_switching || spec$is_treatment) {
      "switching regression"
    } else {
      "sample selection"
    }
  )
}

# The format for describe_counts().
describe_groups <- function(fit) {
  levels <- gsub("%", "%%", fit$sample$levels, fixed = TRUE)
  if (fit$spec$is_switching) {
    phrase("(%%s with %s and %%s with %s)", levels[[1L]], levels[[2L]])
  } else if (fit$spec$is_treatment) {
    "(%s non-participants and %s participants)"
  } else {
    "(%s censored and %s observed)"
  }
}

describe_errors <- function(fit) {
  sample <- fit$sample
  outcomes <- with_given_errors(sample)
  unlist(lapply(outcomes, function(name) {
    errors <- errors_of(sample, name)
    taus <- tau_at(dependence_at(fit, name, c(0.05, 0.95)), errors)
    regime <- regime_names(sample)[match(name, outcomes)]
    where <- if (fit$spec$is_switching) sprintf(" (%s)", regime) else ""
    c(
      if (errors$family != "normal") {
        phrase("Family%s: %s", where, describe_family(errors))
      },
      phrase(
        "Copula%s: %s, with Kendall's tau %s", where, errors$name,
        if (length(taus) == 1L) {
          sprintf("%.3f", taus)
        } else {
          sprintf("from %.3f to %.3f in 90%% of rows", min(taus), max(taus))
        }
      )
    )
  }))
}

describe_family <- function(errors) {
  paste0(errors$family, if (family_is(errors, "has_log_link")) {
    ", with an equation for the log of the mean"
  } else if (family_is(errors, "is_logged")) {
    ", with an equation for the mean of the log"
  })
}

# The section of an equation for a scale or a dependence.
error_section <- function(key, fit) {
  layout <- fit$layout
  positions <- layout$positions[[key]]
  first <- positions[[1L]]
  is_scale <- layout$role[[first]] == "scale"
  term <- layout$term[[first]]
  regime <- coefficient_regimes(fit)[[first]]
  title <- phrase(
    "%s equation, for %s%s:", if (is_scale) "Scale" else "Dependence",
    sprintf(links[[layout$link[[first]]]]$label, term),
    if (nzchar(regime)) sprintf(" (%s)", regime) else ""
  )
  list(title = title, positions = positions)
}

selection_sections <- function(fit, r_squared, errors) {
  positions <- fit$layout$positions
  outcomes <- outcome_names(positions)
  first <- if (fit$spec$has_tobit_choice) "Tobit" else "Probit"
  if (length(choice_degrees(fit)) > 0L) first <- "Student-t"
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
    lapply(error_names(positions), error_section, fit),
    if (length(errors) > 0L) {
      list(list(title = "   Error terms:", positions = errors))
    }
  )
}

second_step_r_squared <- function(fit) {
  sample <- fit$sample
  r2 <- vapply(fit$steps, `[[`, 1, "r_squared")
  inflation <- vapply(outcome_names(sample$equations), function(name) {
    equation <- sample$equations[[name]]
    rows <- sum(
      sample$counts[
        if (equation$regime == all_regimes) TRUE else equation$regime + 1L
      ]
    )
    used <- sum(!is.na(fit$coefficients[fit$layout$positions[[name]]])) + 1
    (rows - has_intercept(equation)) / (rows - used)
  }, 1, USE.NAMES = FALSE)
  list(R2 = r2, R2adj = 1 - (1 - r2) * inflation)
}

exclusion_note <- function(fit) {
  needs_one <- !fit$spec$has_tobit_choice &&
    !has_only_fixed_dependence(fit$layout)
  if (needs_one && length(instrument_positions(fit)) == 0L) {
    phrase(c(
      "There is no exclusion restriction: every variable of the selection",
      "equation is in the outcome equation too, so only the assumed %s",
      "identifies the model."
    ), if (has_constant_normal_errors(fit)) "normality" else "distribution")
  }
}

boundary_note <- function(fit) {
  if (fit$status == "boundary" && fit$spec$family == "normal") {
    "A skewed outcome often leads to that boundary. Try its log, or a `family`."
  }
}
