# Every estimator as a call on the data of simulate.R, with the same call to
# each of its peers in R. The calls see `data`, the formulas in `formulas_of()`,
# and `w`, the weights or NULL.

formulas_of <- function(data) {
  responses <- c(
    "y", "both", "binary", "interval", "censored", "positive", "latent"
  )
  c(sapply(responses, model_of, data = data), list(
    choice = choice_of(data), hours = choice_of(data, "hours"),
    treated = model_of(data, "treated", "s"),
    instruments = model_of(data, NULL, "z2"),
    initial = model_of(data, "both", "z2"),
    growth = model_of(data, "growth", "z2"),
    curved = as.formula(paste(deparse1(model_of(data, "latent")), "| z1")),
    smooth = model_of(data, "latent", "s(z1)")
  ))
}

estimators <- list(
  "Two-step" = rlang::exprs(
    heckit(choice, y, data, weights = w),
    sampleSelection = sampleSelection::heckit(choice, y, data, weights = w)
  ),
  "ML" = rlang::exprs(
    selection(choice, y, data, weights = w),
    sampleSelection = sampleSelection::selection(choice, y, data, weights = w)
  ),
  "Switching two-step" = rlang::exprs(
    heckit(choice, list(both, both), data, weights = w),
    sampleSelection = sampleSelection::heckit(choice, list(both, both), data)
  ),
  "Switching ML" = rlang::exprs(
    selection(choice, list(both, both), data, weights = w),
    sampleSelection = sampleSelection::selection(choice, list(both, both), data)
  ),
  "Treatment ML" = rlang::exprs(
    treatReg(choice, treated, data, weights = w),
    sampleSelection = sampleSelection::treatReg(choice, treated, data)
  ),
  "Frank copula" = rlang::exprs(
    selection(choice, y, data, weights = w, copula = "frank")
  ),
  "Varying errors" = rlang::exprs(
    selection(choice, y, data, weights = w, sigma = ~z1, rho = ~z2)
  ),
  "Binary outcome" = rlang::exprs(
    selection(choice, binary, data, weights = w),
    sampleSelection = sampleSelection::selection(choice, binary, data, w)
  ),
  "Interval outcome" = rlang::exprs(
    selection(choice, interval, data, weights = w, boundaries = limits),
    sampleSelection = sampleSelection::selection(
      choice, interval, data, boundaries = limits
    )
  ),
  "Instrumented" = rlang::exprs(
    heckit(choice, y, data, weights = w, inst = instruments),
    sampleSelection = sampleSelection::heckit(
      choice, y, data, inst = instruments
    )
  ),
  "Type 3" = rlang::exprs(selection(hours, y, data, weights = w, type = 3)),
  "Semiparametric" = rlang::exprs(
    heckit(choice, y, data, weights = w, method = "semiparametric")
  ),
  "Probit" = rlang::exprs(
    probit(choice, data, weights = w),
    "`glm()`" = glm(choice, quasibinomial("probit"), data, w)
  ),
  "Logit" = rlang::exprs(
    binaryChoice(choice, data, weights = w, link = "logit"),
    "`glm()`" = glm(choice, quasibinomial(), data, w)
  ),
  "Censored" = rlang::exprs(
    censored_reg(censored, data, weights = w),
    "`AER::tobit()`" = AER::tobit(censored, data = data, weights = w)
  ),
  "Truncated" = rlang::exprs(
    truncated_reg(positive, data, left = 0, weights = w),
    truncreg = truncreg::truncreg(positive, data)
  ),
  "Robinson" = rlang::exprs(
    robinson(curved, data, weights = w),
    "`mgcv::bam()`" = mgcv::bam(
      smooth, data = data, weights = w, discrete = TRUE
    )
  ),
  "Local IV" = rlang::exprs(
    mte(choice, both, data, weights = w),
    localIV = localIV::mte(choice, both, data, method = "localIV")
  ),
  "Normal MTE" = rlang::exprs(
    mte(choice, both, data, "normal", weights = w),
    localIV = localIV::mte(choice, both, data, method = "normal")
  ),
  "Polynomial MTE" = rlang::exprs(
    mte(choice, both, data, "polynomial", weights = w)
  ),
  "Panel ML" = rlang::exprs(
    heckit_panel(choice, y, data, ~person, weights = w),
    PanelSelect = PanelSelect::panel_select(y, choice, data, "person", "linear")
  ),
  "Panel two-step" = rlang::exprs(heckit_panel(
    choice, y, data, ~person, ~period, method = "2step", weights = w
  )),
  "Willis-Rosen" = rlang::exprs(
    willis_rosen(s ~ z1, initial, growth, data, weights = w)
  )
)

# A function that runs one of those calls, with any further arguments.
runner <- function(call, data, ...) {
  scope <- list2env(c(formulas_of(data), list(data = data, w = data[["w"]])))
  for (name in ls(scope)) {
    if (inherits(scope[[name]], "formula")) environment(scope[[name]]) <- scope
  }
  call <- rlang::call_modify(call, ...)
  function() eval(call, scope)
}

load_peer <- function(call) {
  !rlang::is_call(call[[1L]], "::") ||
    requireNamespace(as.character(call[[1L]][[2L]]), quietly = TRUE)
}

# Reports an estimator beside its peer in R.
race_peer <- function(name, data, job = name, ...) {
  calls <- estimators[[name]]
  stopifnot(load_peer(calls[[2L]]))
  theirs <- runner(calls[[2L]], data)
  race(
    job, nrow(data), runner(calls[[1L]], data), names(calls)[[2L]],
    \() coef(theirs()), identity, ...
  )
}
