# Many refits of a selection model that differ only in their errors, side by
# side on the core's threads.

check_refittable <- function(fit) {
  check_fit(fit, "selfselect_selection", "selection() or treatReg()")
  if (!fit$spec$is_ml) {
    fail("argument", c(
      "This refits a likelihood. Start from `update(fit, method = \"ml\")`."
    ))
  }
}

# The fit's sample with other errors. `changes` has new values for some of the
# arguments `family`, `copula` and `rho`, each with a part for every outcome.
with_changed_errors <- function(fit, changes) {
  sample <- sample_of(fit)
  if (!is.null(fit$bootstrap$groups)) sample <- resampled_as(fit)
  outcomes <- outcome_names(sample$equations)
  errors <- lapply(setNames(seq_along(outcomes), outcomes), function(k) {
    old <- errors_of(sample, outcomes[[k]])
    given <- list(family = old$family, copula = old$name, rho = old$dependence)
    given[names(changes)] <- lapply(changes, \(x) x[[min(k, length(x))]])
    is_kept <- is.character(given$rho)
    new <- error_model(
      given$family, given$copula, NULL, if (!is_kept) given$rho
    )
    new["scale"] <- list(old$scale)
    if (is_kept) new$dependence <- given$rho
    new
  })
  used <- unlist(
    lapply(errors, \(x) Filter(is.character, x[names(error_arguments)]))
  )
  sample$equations[setdiff(error_names(sample$equations), used)] <- NULL
  add_errors(sample, errors)
}

# `summarise(refit)` for each of the `changes`, or the error that stopped it. A
# refit keeps its warnings among its notes.
refit_each <- function(fit, changes, summarise) {
  attempt <- function(code) {
    tryCatch(
      suppressWarnings(code, "selfselect_warning"), selfselect_error = identity
    )
  }
  samples <- lapply(changes, \(own) attempt(with_changed_errors(fit, own)))
  is_sound <- !vapply(samples, inherits, NA, "error")
  if (!any(is_sound)) stop(samples[[1L]])
  controls <- c(
    optimiser_controls(), list(is_ml = TRUE, search = "auto", start = NULL)
  )
  request <- covariance_request(samples[is_sound][[1L]], traces = NA)
  finish <- function(result, sample) {
    result <- checked_result(result, sample, request)
    layout <- selection_layout(sample, fit$spec)
    summarise(new_selection_fit(
      result, sample, fit$spec, layout, quote(selection()), "auto"
    ))
  }
  batches <- in_batches(samples[is_sound], function(batch) {
    results <- cpp_fit_selections(batch, controls, request, machine())
    if (!is.null(results$failure)) results <- list(results)
    Map(\(result, sample) attempt(finish(result, sample)), results, batch)
  }, "Refitting")
  replace(samples, is_sound, unlist(batches, FALSE))
}

average_effect_names <- c("ATE", "ATT", "ATU")

has_treatment_effects <- function(fit) {
  fit$spec$is_switching || fit$spec$is_treatment
}

# The names by which refits report their coefficients: the tables' names.
refit_terms <- function(fit) {
  layout <- fit$layout
  terms <- table_names(fit)[layout$index %in% outcome_names(layout$positions)]
  c(if (has_treatment_effects(fit)) average_effect_names, terms)
}

# A function that gives a refit's `term` and `estimate_fields`, as columns. The
# user's `term` is a function too, or names in either spelling.
term_reader <- function(fit, term, level) {
  if (is.function(term)) {
    read <- \(own) check_term_table(term(own))
    read(fit)
    return(read)
  }
  known <- refit_terms(fit)
  spelled <- table_names(fit)[match(term, coefficient_names(fit, TRUE))]
  terms <- check_choices(
    ifelse(spelled %in% known, spelled, term), known, "term"
  )
  \(own) c(list(term = terms), term_estimates(own, terms, level))
}

estimate_fields <- c("estimate", "std.error", "conf.low", "conf.high")

check_term_table <- function(table) {
  if (!is.data.frame(table) || !all(estimate_fields %in% names(table))) {
    fail("argument", c(
      "As a function, `term` must return a table of estimates, as",
      "marginal_effects() does."
    ))
  }
  names <- table[["term"]] %||% table[["estimand"]] %||% rownames(table)
  c(list(term = make.unique(names, " ")), as.list(table)[estimate_fields])
}

term_estimates <- function(fit, terms, level) {
  limits <- coefficient_reach(fit, level)$limits
  table <- cbind(coef(fit), standard_errors(fit), limits)
  rownames(table) <- table_names(fit)
  if (any(terms %in% average_effect_names) &&
      !lacks_mean(coef(fit), fit$layout)) {
    effects <- treatment_effects(fit, level = level)
    table <- rbind(
      `rownames<-`(as.matrix(effects[estimate_fields]), effects$estimand), table
    )
  }
  table <- table[match(terms, rownames(table)), , drop = FALSE]
  setNames(lapply(1:4, \(k) unname(table[, k])), estimate_fields)
}

# Joins lists of columns end to end. One that lacks a column has NA there.
stack_columns <- function(parts) {
  names <- unique(unlist(lapply(parts, names)))
  list2DF(lapply(setNames(nm = names), function(name) {
    unlist(
      lapply(parts, \(part) rep_len(part[[name]] %||% NA, max(lengths(part))))
    )
  }))
}

# A few words on how a refit fell short of an interior maximum; "" if it did
# not.
describe_refit <- function(fit) {
  if (fit$status != "converged") {
    return(
      if (fit$status == "boundary") {
        "no interior maximum"
      } else {
        "did not converge"
      }
    )
  }
  roles <- fit$layout$role[fit$floored]
  toString(c(
    "independence"["dependence" %in% roles],
    sprintf(
      "infinite %s", unique(fit$layout$term[fit$floored][roles == "shape"])
    ),
    "no mean"[lacks_mean(coef(fit), fit$layout)],
    "several maxima"["maximum" %in% names(fit$notes)]
  ))
}
