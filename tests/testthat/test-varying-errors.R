# `sigma` and `rho` as formulas and as numbers.

d <- draw_joined(1, "frank", 1500, spread = 0.3)
index_at <- \(p) p[1] + p[2] * d$x + p[3] * d$z

test_that("formulas put the scale and the dependence on their links", {
  for (copula in c("normal", "frank")) {
    fit <- selection(
      s ~ x + z, y ~ x, d, copula = copula, sigma = ~x, rho = ~ d + z
    )
    value <- links[[plain_copulas[[copula]]$link]]$value
    rows <- function(p) {
      seen <- copula_row(
        copula, 1 + 0 * d$s, d$y1, index_at(p), p[4] + p[5] * d$x,
        exp(p[6] + p[7] * d$x), value(p[8] + p[9] * d$d + p[10] * d$z)
      )
      ifelse(d$s == 1, seen, pnorm(-index_at(p), log.p = TRUE))
    }
    expect_maximum_of(fit, rows)
    robust <- update(fit, vcov = "robust")
    expect_covariance(
      robust, numerical_sandwich(scores_of(rows, fit), fit), 1e-4
    )
    expect_prediction_errors(fit, "conditional", d[1:3, ])
    expect_named(
      coef(fit, "rho", TRUE), c("rho:(Intercept)", "rho:dTRUE", "rho:z")
    )
  }
})

test_that("the errors' regressors may have any units, and an offset", {
  fit <- selection(s ~ x + z, y ~ x, d, sigma = ~x, rho = ~z)
  moved <- update(fit, sigma = ~ I(1e6 + 1e3 * x), rho = ~ I(z / 1e8))
  expect_equal(logLik(moved), logLik(fit))
  expect_equal(
    unname(stdEr(moved)[c(7, 9)] * c(1e3, 1e-8)), unname(stdEr(fit)[c(7, 9)]),
    tolerance = 1e-6
  )
  shifted <- update(fit, sigma = ~ . + offset(2 * x))
  expect_equal(coef(shifted), coef(fit) - 2 * (1:9 == 7))
  expect_equal(
    predict(shifted, type = "conditional"), predict(fit, type = "conditional")
  )
  aliased <- update(fit, sigma = ~ . + I(2 * x))
  expect_equal(coef(aliased, complete = FALSE), coef(fit))
})

test_that("they are needed only where the outcome is seen", {
  fit <- selection(s ~ x + z, y ~ x, d, sigma = ~d)
  blank <- transform(d, d = replace(d, s == 0, NA))
  expect_same_fit(update(fit, data = blank), fit)
})

test_that("rho = 0 is the two-part model under any copula", {
  first <- probit(s ~ x + z, d)
  second <- lm(y ~ x, d, s == 1)
  for (copula in any_family_copulas) {
    fit <- selection(s ~ x + z, y ~ x, d, copula = copula, rho = 0)
    expect_equal(coef(fit)[1:5], c(coef(first), coef(second)))
    expect_equal(c(logLik(fit)), c(logLik(first) + logLik(second)))
    expect_identical(attr(logLik(fit), "df"), 6L)
    expect_identical(unname(is.na(confint(fit)[, 1])), 1:7 == 7)
  }
  expect_failure_of(likelihood_modes(fit), "argument", "estimated")
  expect_output(print(summary(fit)), "Fixed, not estimated")
})

test_that("a fixed value leaves the maximum over the rest", {
  rows <- heckman_rows(s ~ x + z, y ~ x, d)
  fit <- selection(s ~ x + z, y ~ x, d, rho = -0.4)
  expect_maximum_of(fit, \(p) rows(c(p, -0.4)), free = 1:6)
  fit <- selection(s ~ x + z, y ~ x, d, sigma = 1.2)
  expect_maximum_of(fit, \(p) rows(c(p[1:5], 1.2, p[6])), free = -6)
  expect_identical(sigma(fit), 1.2)
  expect_true(is.na(stdEr(bootstrap_fit(fit, 10, seed = 1))[["sigma"]]))
})

test_that("fixing rho at its estimate gives the fit back", {
  for (name in c("binary", "interval", "treatment_ml", "switching_ml")) {
    economy <- draw_economy(1)
    fit <- estimators[[name]](economy)
    rho <- unname(coef(fit)[scalars_of(fit$layout, "dependence")])
    fixed <- update(fit, rho = rho)
    expect_equal(coef(fixed), coef(fit), tolerance = 1e-7)
    expect_equal(
      attr(logLik(fixed), "df"), attr(logLik(fit), "df") - length(rho)
    )
  }
})

test_that("nested errors are tested, and others refused", {
  plain <- selection(s ~ x + z, y ~ x, d)
  varying <- update(plain, sigma = ~x)
  fixed <- update(plain, rho = 0.3)
  expect_equal(
    anova(plain, varying)$Chisq[2], 2 * c(logLik(varying) - logLik(plain))
  )
  expect_equal(
    anova(update(varying, rho = 0), varying)$Chisq[2],
    diagnostics(varying)$statistic[2]
  )
  robust <- \(fit) update(fit, vcov = "robust")
  expect_equal(
    anova(robust(fixed), robust(plain))$Chisq[2],
    ((atanh(plain$rho) - atanh(0.3)) * (1 - plain$rho^2))^2 /
      vcov(robust(plain))[["rho", "rho"]]
  )
  expect_equal(
    anova(robust(plain), robust(varying))$Chisq[2],
    coef(summary(robust(varying)))[7, "t value"]^2
  )
  expect_failure_of(
    anova(plain, update(varying, copula = "frank")), "not_nested"
  )
  expect_failure_of(anova(fixed, update(varying, rho = 0)), "not_nested")
  expect_failure_of(
    anova(varying, update(plain, sigma = ~ d + z)), "not_nested"
  )
  expect_failure_of(anova(varying, update(plain, rho = ~ d + z)), "not_nested")
  expect_false(any(grepl("No selection", diagnostics(fixed)$test)))
})

test_that("marginal effects follow a variable into the errors", {
  fit <- selection(
    s ~ x + z, y ~ x, d, copula = "frank", sigma = ~ x + d, rho = ~z
  )
  mean_with <- function(...) {
    mean(predict(fit, transform(d, ...), type = "conditional")[, 2])
  }
  expected <- c(
    x = (mean_with(x = x + 1e-4) - mean_with(x = x - 1e-4)) / 2e-4,
    z = (mean_with(z = z + 1e-4) - mean_with(z = z - 1e-4)) / 2e-4,
    d = mean_with(d = TRUE) - mean_with(d = FALSE)
  )
  effects <- marginal_effects(fit, "conditional")
  expect_equal(
    setNames(effects$estimate, effects$term), expected, tolerance = 1e-6
  )
  expect_identical(marginal_effects(fit)$term, "x")
})

test_that("effects row by row are those of the normal curve", {
  tuned <- selection(s ~ x + z, list(y ~ x, y ~ x), d)
  general <- update(tuned, sigma = ~1, rho = ~1)
  for (support in list(NULL, c(0.2, 0.7))) {
    expect_equal(
      treatment_effects(general, support), treatment_effects(tuned, support),
      tolerance = 1e-4
    )
    policy <- transform(d, z = z + 0.5)
    expect_equal(
      prte(general, policy, support), prte(tuned, policy, support),
      tolerance = 1e-3
    )
  }
  gaps <- transform(d, w = replace(z^2, s == 0, NA))
  partial <- function(fit) {
    fit <- update(fit, outcome = list(y ~ x, y ~ x + w), data = gaps)
    suppressWarnings(
      treatment_effects(fit), "selfselect_warning_not_identified"
    )
  }
  expect_equal(partial(general), partial(tuned), tolerance = 1e-3)
})

test_that("treatment effects recover the gains of a simulation", {
  big <- draw_joined(2, "frank", 2e4, spread = 0.3, parameters = c(-3, 6))
  fit <- selection(
    s ~ x + z, list(y ~ x, y ~ x), big, copula = "frank", sigma = ~x
  )
  gain <- big$y1 - big$y0
  truth <- c(mean(gain), mean(gain[big$s == 1]), mean(gain[big$s == 0]))
  effects <- treatment_effects(fit)[1:3, ]
  expect_lt(max(abs(effects$estimate - truth) / effects$std.error), 3)
  expect_gt(truth[2] - truth[3], 1)
})

test_that("a treatment may change its own errors", {
  switching <- selection(s ~ x + z, list(y ~ x, y ~ x), d, copula = "frank")
  fit <- treatReg(
    s ~ x + z, y ~ x * s, d, copula = "frank", sigma = ~s, rho = ~s
  )
  expect_equal(logLik(fit), logLik(switching))
  expect_equal(
    treatment_effects(fit), treatment_effects(switching), tolerance = 1e-6
  )
  drawn <- \(fit) treatment_effects(bootstrap_fit(fit, 20, seed = 1))
  expect_equal(drawn(fit), drawn(switching), tolerance = 5e-3)
})

test_that("the call keeps the errors' formulas, and no environment", {
  fit <- local({
    secret <- rnorm(1e5)
    spread <- list(~x, NULL)
    selection(s ~ x + z, list(y ~ x, y ~ x), d, sigma = spread, rho = c(0, 0.2))
  })
  expect_identical(fit$call$sigma, quote(list(~x, NULL)))
  expect_lt(length(serialize(fit, NULL)), 4e5)
  expect_same_fit(update(fit), fit)
  expect_same_fit(fit$twoStep, heckit(s ~ x + z, list(y ~ x, y ~ x), d))
})

test_that("errors that cannot be honoured are refused", {
  fit_with <- \(..., outcome = y ~ x) selection(s ~ x + z, outcome, d, ...)
  expect_failure_of(
    fit_with(copula = "frank90"), "argument", "`copula` must be"
  )
  expect_failure_of(
    fit_with(copula = c("frank", "normal")), "argument", "each outcome"
  )
  expect_failure_of(fit_with(rho = 1), "argument", "between -1 and 1")
  expect_failure_of(fit_with(sigma = 0), "argument", "above 0")
  expect_failure_of(fit_with(sigma = Inf), "argument", "above 0")
  expect_failure_of(fit_with(rho = NA), "argument", "a number, or a formula")
  expect_failure_of(
    fit_with(sigma = y ~ x), "argument", "a number, or a formula"
  )
  expect_failure_of(fit_with(sigma = ~ 0 + x), "argument", "intercept")
  expect_failure_of(fit_with(rho = ~ offset(x)), "argument", "offset")
  expect_failure_of(fit_with(rho = 0, maximum = "highest"), "argument", "fixed")
  expect_failure_of(fit_with(rho = 0, method = "2step"), "argument", "\"ml\"")
  expect_failure_of(heckit(s ~ x + z, y ~ x, d, copula = "frank"), "argument")
  expect_failure_of(
    fit_with(sigma = ~x, outcome = y > 1 ~ x), "outcome", "not continuous"
  )
  expect_failure_of(sigma(fit_with(sigma = ~x)), "unsupported", "by row")
})

test_that("the search finds a maximum at which a slope has the other sign", {
  fit <- suppressWarnings(
    selection(works, wage, mroz, rho = ~exper, maximum = "highest")
  )
  expect_equal(c(logLik(fit)), -836.59, tolerance = 1e-5)
  expect_gte(sum(!likelihood_modes(fit)$boundary), 2)
})

test_that("a formula for the errors keeps to the two-step's maximum", {
  choice <- inlf ~ age + agesq + faminc + kids + educ
  outcome <- wage ~ exper + I(exper^2) + educ + city
  expect_warning(
    fit <- selection(choice, outcome, women, sigma = ~city),
    "passed over", class = "selfselect_warning_maximum"
  )
  expect_lt(fit$rho, 0)
  expect_lt(chosen_rho(suppressWarnings(update(fit, rho = ~city))), 0.5)
})

test_that("each row's errors can be predicted", {
  fit <- selection(s ~ x + z, y ~ x, d, sigma = ~x, rho = ~z)
  p <- unname(coef(fit))
  expect_equal(unname(predict(fit, d, type = "scale")), exp(p[6] + p[7] * d$x))
  expect_equal(
    unname(predict(fit, d, type = "dependence")), tanh(p[8] + p[9] * d$z)
  )
  skip_if_not_installed("emmeans")
  means <- emmeans::emmeans(
    fit, ~x, at = list(x = 1), part = "sigma", type = "response"
  )
  expect_equal(summary(means)$sigma, exp(p[6] + p[7]))
})

test_that("independence gives effects of exactly 0", {
  for (copula in any_family_copulas) {
    fit <- selection(s ~ x + z, y ~ x, d, copula = copula, rho = 0)
    effect <- marginal_effects(fit, "conditional", variables = "z")
    expect_identical(c(effect$estimate, effect$p.value), c(0, NA))
  }
})

test_that("lmtest's comparisons know the errors", {
  skip_if_not_installed("lmtest")
  plain <- selection(s ~ x + z, y ~ x, d, vcov = "robust")
  expect_equal(
    lmtest::waldtest(update(plain, rho = 0), plain)$Chisq[2],
    diagnostics(plain)$statistic[1]
  )
  varying <- update(plain, sigma = ~x)
  expect_equal(
    lmtest::waldtest(plain, varying)$Chisq, anova(plain, varying)$Chisq
  )
  fit_with <- \(...) selection(s ~ x + z, y ~ x, d, ...)
  expect_failure_of(
    lmtest::lrtest(fit_with(copula = "frank"), fit_with(rho = ~z)), "not_nested"
  )
  expect_failure_of(
    anova(fit_with(), fit_with(sigma = ~ offset(z / 3) + x)), "not_nested"
  )
  expect_failure_of(
    update(fit_with(rho = 0.5), copula = "frank"), "argument", "again"
  )
  expect_failure_of(fit_with(sigma = ~y), "argument", "the outcome")
  expect_failure_of(
    selection(s ~ x + z, list(y ~ x, y ~ x), d, rho = c(rho2 = 0.3, rho1 = 0)),
    "argument", "by order"
  )
})
