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

# `summarise(refit)` for each sample, or the error that stopped its fit. A refit
# keeps its warnings among its notes.
refit_each <- function(fit, samples, summarise, label) {
  controls <- c(
    optimiser_controls(), list(is_ml = TRUE, search = "auto", start = NULL)
  )
  request <- covariance_request(samples[[1L]], traces = NA)
  finish <- function(result, sample) {
    result <- checked_result(result, sample, request)
    layout <- selection_layout(sample, fit$spec)
    summarise(new_selection_fit(
      result, sample, fit$spec, layout, quote(selection()), "auto"
    ))
  }
  batches <- in_batches(samples, function(batch) {
    results <- cpp_fit_selections(batch, controls, request, machine())
    if (!is.null(results$failure)) results <- list(results)
    Map(function(result, sample) {
      tryCatch(
        suppressWarnings(finish(result, sample), "selfselect_warning"),
        selfselect_error = identity
      )
    }, results, batch)
  }, label)
  unlist(batches, FALSE)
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

# The estimates of some `terms` with their errors and limits, as columns.
term_estimates <- function(fit, terms, level) {
  shown <- c("estimate", "std.error", "conf.low", "conf.high")
  limits <- coefficient_reach(fit, level)$limits
  table <- cbind(coef(fit), standard_errors(fit), limits)
  rownames(table) <- table_names(fit)
  if (any(terms %in% average_effect_names)) {
    effects <- treatment_effects(fit, level = level)
    table <- rbind(
      `rownames<-`(as.matrix(effects[shown]), effects$estimand), table
    )
  }
  table <- table[match(terms, rownames(table)), , drop = FALSE]
  setNames(lapply(1:4, \(k) unname(table[, k])), shown)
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
    "independence"["dependence" %in% roles], "infinite df"["shape" %in% roles],
    "several maxima"["maximum" %in% names(fit$notes)]
  ))
}
