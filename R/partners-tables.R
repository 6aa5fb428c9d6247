# Regression tables: modelsummary, through parameters, texreg and stargazer.

# Unique names under which the outcome's terms line up with those of lm().
table_names <- function(fit) {
  layout <- fit$layout
  regimes <- coefficient_regimes(fit)
  is_term <- layout$component %in% c("error", "curve")
  names <- stems_with_copulas(fit)
  marks <- ifelse(is_term, regimes, equation_labels(fit))
  marks[layout$prefix %in% c("", "O:") & !is_term] <- ""
  ifelse(nzchar(marks), sprintf("%s (%s)", names, marks), names)
}

# The parameters of different copulas must not share a row.
stems_with_copulas <- function(fit) {
  layout <- fit$layout
  stems <- layout$stem
  for (k in which(layout$role == "dependence" & layout$term == "theta")) {
    copula <- errors_of(fit$sample, layout$owner[[k]])$name
    stems[[k]] <- paste0(copula, ": ", stems[[k]])
  }
  stems
}

# For each coefficient, its equation in words.
equation_labels <- function(fit) {
  regimes <- coefficient_regimes(fit)
  component <- fit$layout$component
  stems <- equation_stem(component)
  labels <- ifelse(stems == "outcome", regimes, paste0(stems, ", ", regimes))
  ifelse(stems == component, component, labels)
}

# An MTE fit's ATE, ATT and ATU, in the columns of tidy(); NULL for other fits.
effect_rows <- function(fit, level = 0.95) {
  if (!inherits(fit, "selfselect_mte")) {
    return(NULL)
  }
  effects <- treatment_effects(fit, level = level)[1:3, ]
  statistic <- effects$estimate / effects$std.error
  range <- sprintf(
    " (u from %.3f to %.3f)", ceiling(1e3 * effects$u.low) / 1e3,
    floor(1e3 * effects$u.high) / 1e3
  )
  is_limited <- effects$u.low > 0 | effects$u.high < 1
  data.frame(
    term = paste0(effects$estimand, ifelse(is_limited, range, "")),
    component = "effects",
    effects[c("estimate", "std.error")], statistic,
    effects["p.value"],
    effects[c("conf.low", "conf.high")]
  )
}

table_terms <- function(fit, effects, level = 0.95) {
  terms <- tidy(fit, conf.int = TRUE, conf.level = level)
  rbind(terms[names(terms) != "regime"], effects)
}

#' @exportS3Method parameters::model_parameters
model_parameters.selfselect_fit <- function(model, ci = 0.95, vcov = NULL,
                                            exponentiate = FALSE, keep = NULL,
                                            drop = NULL, vcov_args = NULL,
                                            ci_method = "wald", verbose = TRUE,
                                            ...) {
  check_unused()
  check_choice(ci_method %||% "wald", "wald", "ci_method")
  given <- model
  model <- with_requested_covariance(model, vcov, vcov_args)
  level <- ci %||% 0.95
  # Another covariance leaves out the curve, and so the effects' errors.
  is_given <- isTRUE(model$has_given_covariance)
  effects <- effect_rows(if (is_given) given else model, level)
  if (is_given && !is.null(effects)) {
    effects[setdiff(names(effects), c("term", "component", "estimate"))] <- NA
  }
  terms <- table_terms(model, effects, level)
  table <- data.frame(
    Parameter = c(table_names(model), effects$term),
    Coefficient = terms$estimate,
    SE = terms$std.error, CI = level, CI_low = terms$conf.low,
    CI_high = terms$conf.high, t = terms$statistic, df_error = test_df(model),
    p = terms$p.value, Component = terms$component
  )
  if (check_flag(exponentiate)) {
    rows <- c(model$layout$role == "location", rep(TRUE, NROW(effects)))
    columns <- c("Coefficient", "CI_low", "CI_high")
    table[rows, columns] <- exp(table[rows, columns])
    table$SE[rows] <- table$SE[rows] * table$Coefficient[rows]
  }
  matches <- \(patterns) grepl(paste(patterns, collapse = "|"), table$Parameter)
  is_dropped <- if (is.null(drop)) FALSE else matches(drop)
  is_shown <- !is.na(terms$estimate) & terms$component != "score"
  structure(
    table[is_shown & matches(keep) & !is_dropped, ],
    class = c("parameters_model", "data.frame"), ci = ci
  )
}

#' @exportS3Method parameters::standardize_parameters
standardize_parameters.selfselect_fit <- function(model, ...) {
  fail("unsupported", "Standardise in the formula, as in `scale(x)`.")
}

# texreg's generic is S4, so its methods are set when it loads.
s4_methods <- new.env()

fit_classes <- function() {
  methods <- ls(topenv(), pattern = "^summary_details[.]")
  sub("^summary_details[.]", "", methods)
}

register_with_texreg <- function(...) {
  for (class in fit_classes()) {
    methods::setOldClass(class, where = s4_methods)
    methods::setMethod(
      texreg::extract, class, extract_for_texreg, where = s4_methods
    )
  }
}

withdraw_from_texreg <- function() {
  event <- packageEvent("texreg", "onLoad")
  is_ours <- \(hook) identical(hook, register_with_texreg)
  setHook(event, Filter(Negate(is_ours), getHook(event)), "replace")
  if (isNamespaceLoaded("texreg")) {
    for (class in fit_classes()) {
      methods::removeMethod(texreg::extract, class, where = s4_methods)
    }
  }
}

is_treatment <- function(fit) {
  inherits(fit, "selfselect_mte") || fit$spec$is_treatment
}

# With `ci.force`, texreg would build normal intervals from the errors.
texreg_level <- function() {
  frame <- running("texreg", "matrixreg")$frame
  if (any(frame$ci.force)) frame$ci.force.level[[1L]]
}

extract_for_texreg <- function(model, prefix = TRUE, include.selection = TRUE,
                               include.outcome = TRUE, include.errors = TRUE,
                               ...) {
  level <- texreg_level()
  terms <- table_terms(
    model, effect_rows(model, level %||% 0.95), level %||% 0.95
  )
  marks <- if (prefix) model$layout$prefix else ""
  own <- seq_along(coef(model))
  terms$term[own] <- ifelse(
    nzchar(coefficient_regimes(model)), table_names(model),
    trimws(paste(marks, stems_with_copulas(model)))
  )
  is_included <- c(include.selection, include.outcome, include.errors)
  hidden <- c(c("selection", "outcome", "error")[!is_included], "score")
  if (!include.errors) hidden <- c(hidden, error_arguments)
  is_shown <- !equation_stem(terms$component) %in% hidden
  terms <- terms[is_shown & !is.na(terms$estimate), ]
  labels <- c(
    tau = "Kendall's $\\tau$", r.squared = "R$^2$",
    adj.r.squared = "Adj. R$^2$", AIC = "AIC", BIC = "BIC",
    logLik = "Log Likelihood", nobs = "Num. obs.",
    n.selected = if (is_treatment(model)) "Treated" else "Selected"
  )
  summary <- glance(model)
  shown <- intersect(names(labels), names(summary))
  texreg::createTexreg(
    coef.names = terms$term,
    coef = terms$estimate, se = terms$std.error, pvalues = terms$p.value,
    ci.low = terms$conf.low[!is.null(level)],
    ci.up = terms$conf.high[!is.null(level)],
    gof.names = unname(labels[shown]), gof = as.double(summary[shown]),
    gof.decimal = !shown %in% c("nobs", "n.selected")
  )
}

# stargazer knows a model by the name in its call, and knows sampleSelection's
# with one outcome. Any fit with a choice and its outcomes is shown as one.
call_for_stargazer <- function(fit) {
  call <- present_call(fit)
  asked <- running("stargazer", "stargazer")$frame
  if (any(asked$ci) && is.null(asked$ci.custom) && has_own_intervals(fit)) {
    fail("unsupported", c(
      "stargazer's intervals would not be this fit's. Give it those of",
      "confint() as `ci.custom`."
    ))
  }
  if (inherits(fit, "selfselect_choice")) {
    return(call)
  }
  if (is.null(call$selection) || inherits(fit, "selfselect_mte")) {
    fail("unsupported", c(
      "stargazer does not know this model. Give it `lmtest::coeftest(fit)`, or",
      "use modelsummary or texreg."
    ))
  }
  call[[1L]] <- if (has_likelihood(fit)) quote(selection) else quote(heckit)
  call$outcome <- bare(terms(fit))
  call
}

# It expects one rho, and leaves out one that is NA.
param_for_stargazer <- function(fit) {
  param <- as.list(fit$param)
  rho <- if (has_constant_normal_errors(fit)) param$index[["rho"]]
  param$index$rho <- rho %||% NA_integer_
  param
}

summary_for_stargazer <- function(report, fit) {
  index <- report$param$index
  is_known <- !is.null(index[["betaO"]]) && has_constant_normal_errors(fit)
  if (inherits(fit, "selfselect_choice") || is_known) {
    return(report)
  }
  choice <- fit$layout$positions$selection
  others <- setdiff(seq_along(fit$coefficients), choice)
  rownames(report$estimate)[others] <- table_names(fit)[others]
  report$param <- list(
    index = list(betaS = choice, betaO = others), nObs = nobs(fit)
  )
  report$rSquared <- list(R2 = NA, R2adj = NA)
  report
}
