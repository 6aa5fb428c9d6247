# Every estimator behind one signature, so that a kind of fault can be tested
# across all of them. `terms` are the regressors common to all its equations,
# and `env` is where they were written.

draw_economy <- function(seed, n = 600, share = 0.5) {
  withr::local_seed(seed)
  d <- data.frame(
    x = rnorm(n), z = rnorm(n), z2 = rnorm(n), a = rnorm(n), b = rnorm(n),
    g = sample(c("north", "east", "south"), n, TRUE), count = rpois(n, 3),
    person = (seq_len(n) - 1L) %/% 4L, period = rep_len(1:4, n),
    copies = rep(sample(3, n, TRUE), each = 4L)[seq_len(n)]
  )
  effects <- matrix(rnorm(2 * n), n)[d$person + 1L, , drop = FALSE] / 2
  v <- 0.87 * rnorm(n) + effects[, 1]
  latent <- 0.5 * d$x + d$z + 0.5 * d$z2 + 0.3 * d$a - 0.3 * d$b + v
  d$hours <- pmax(latent - quantile(latent, 1 - share, names = FALSE), 0)
  d$s <- as.integer(d$hours > 0)
  d$y <- 1 + d$x + d$a * (1 + d$s) / 2 + 0.4 * v + effects[, 2] + 0.8 * rnorm(n)
  d$growth <- 0.2 * d$b * (1 + d$s) + 0.1 * d$count * d$s + 0.1 * v + rnorm(n) /
    2
  d
}

on_terms <- function(response, terms, ..., env = globalenv()) {
  reformulate(c(terms, ...), str2lang(response), env = env)
}

two_equations <- function(fitter, outcome = "y", choice = "s", pair = FALSE,
                          more = NULL, ...) {
  fixed <- list(...)
  function(data, terms = "x", ..., env = globalenv()) {
    second <- on_terms(outcome, terms, more, env = env)
    rlang::inject(fitter(
      on_terms(choice, terms, "z", "z2", env = env),
      if (pair) list(second, second) else second,
      data, !!!fixed, ...
    ))
  }
}

one_equation <- function(estimator, response, ...) {
  fixed <- list(...)
  function(data, terms = "x", ..., env = globalenv()) {
    formula <- on_terms(response, terms, env = env)
    rlang::inject(estimator(formula, data, !!!fixed, ...))
  }
}

estimators <- list(
  two_step = two_equations(heckit),
  ml = two_equations(selection),
  switching_two_step = two_equations(heckit, pair = TRUE),
  switching_ml = two_equations(selection, pair = TRUE),
  treatment_two_step = two_equations(treatReg, more = "s", method = "2step"),
  treatment_ml = two_equations(treatReg, more = "s"),
  frank = two_equations(selection, copula = "frank"),
  varying_errors = two_equations(selection, sigma = ~a, rho = ~b),
  switching_copula = two_equations(
    selection, pair = TRUE, copula = "frank", sigma = ~a
  ),
  student = two_equations(selection, "sinh(y - 2)", family = "t"),
  gamma = two_equations(
    selection, "exp(y / 2)", family = "gamma", copula = "frank"
  ),
  switching_skewed = two_equations(selection, pair = TRUE, family = "skewed"),
  fixed_rho = two_equations(treatReg, more = "s", rho = 0.3),
  binary = two_equations(selection, "y > 1.5"),
  interval = two_equations(
    selection, "findInterval(y, 0:3) + 1",
    boundaries = c(-Inf, 0:3, Inf)
  ),
  instrumented = function(data, terms = "x", ..., env = globalenv()) {
    inst <- reformulate(c(terms, "z2"), env = env)
    two_equations(heckit, inst = inst)(data, terms, ..., env = env)
  },
  type_3 = two_equations(selection, choice = "hours", type = 3),
  semiparametric = two_equations(heckit, method = "semiparametric"),
  local_iv = two_equations(mte),
  normal_mte = two_equations(mte, method = "normal"),
  normal_mte_ml = two_equations(mte, method = "normal", estimator = "ml"),
  spline_mte = two_equations(mte, method = "spline", link = "logit"),
  robinson = function(data, terms = "x", ..., env = globalenv()) {
    formula <- on_terms("y", terms, env = env)
    formula[[3]] <- call("|", formula[[3]], quote(z))
    robinson(formula, data, ...)
  },
  panel_ml = two_equations(
    heckit_panel, id = ~person, person_effects = "independent"
  ),
  panel_two_step = two_equations(heckit_panel, id = ~person, method = "2step"),
  panel_periods = two_equations(
    heckit_panel, id = ~person, time = ~ I(period > 2), method = "2step"
  ),
  schooling = function(data, terms = "x", ..., env = globalenv()) {
    rlang::inject(willis_rosen(
      on_terms("s", terms, "z", env = env),
      on_terms("y", terms, "a", "b", "z2", env = env),
      on_terms("growth", terms, "a", "b", "z2", env = env), data, ...
    ))
  },
  probit = one_equation(probit, "s"),
  logit = one_equation(binaryChoice, "s", link = "logit"),
  censored = one_equation(censored_reg, "y"),
  truncated = one_equation(truncated_reg, "y", left = -1)
)

with_unseen_outcome <- c(
  "two_step", "ml", "binary", "interval", "instrumented", "type_3",
  "frank", "varying_errors", "student", "gamma",
  "semiparametric", "panel_ml", "panel_two_step",
  "panel_periods"
)

# Runs `check(fit_to)` as one test for each estimator.
for_estimators <- function(description, check, except = NULL,
                           only = names(estimators)) {
  for (name in setdiff(only, except)) {
    testthat::test_that(paste0(description, ": ", name), {
      check(estimators[[name]])
    })
  }
}

# What a saved fit must still report in later versions.
saved_report <- function(fit, data) {
  list(
    coef(fit), vcov(fit), nobs(fit), fitted(fit), model.matrix(fit),
    predict(fit, data[1:5, ], se.fit = TRUE), diagnostics(fit)$statistic,
    coef(summary(fit)), marginal_effects(fit)$estimate
  )
}
