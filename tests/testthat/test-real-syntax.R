# Other tools' formula syntax, for every estimator.

economy <- draw_economy(1)

for_estimators("other tools' syntax is refused", function(fit_to) {
  skip_if_not_installed("survival")
  cluster <- survival::cluster
  foreign <- c(
    "x | person", "(1 | person)", "(x || person)", "cluster(person)",
    "survival::strata(g)", "s(count)", "lag(count)", "log(stats::lag(count))",
    "l(count, 1)", "count^2", "log(count + 1)^2", "count * count", "g^period",
    "(count - 3)^2", "count / 10", "stats::offset(count)", "Error(g)"
  )
  for (term in foreign) {
    expect_error(
      fit_to(economy, c("x", term), env = environment()), "`",
      class = if (term != "x | person") {
        "selfselect_error_syntax"
      } else {
        "selfselect_error"
      }
    )
  }
})

for_estimators("R's own syntax keeps its meaning", function(fit_to) {
  data <- transform(economy, either = x > 1 | count > 4, logged = log1p(count))
  l <- function(v) log1p(v)
  fit <- fit_to(
    data, c("(x + l(count))^2", "I(x > 1 | count > 4)"), env = environment()
  )
  expect_same_fit(fit, fit_to(data, c("x * logged", "either")))
})

test_that("a second tilde, and a bar in the response, are refused", {
  expect_failure_of(heckit(s ~ z, y ~ x | a ~ b, economy), "syntax", "`inst`")
  expect_failure_of(censored_reg(y | s ~ x, economy), "syntax", "response")
  fit <- heckit(s ~ x + z, y ~ x, economy)
  expect_failure_of(update(fit, ~ . + a^2), "syntax", "I\\(x\\^2\\)")
  expect_failure_of(update(fit, ~ . | g), "syntax", "factor")
})

test_that("a shift along the rows is plain R, but not in a panel", {
  skip_if_not_installed("data.table")
  outcome <- y ~ data.table::shift(x)
  economy$before <- c(NA, economy$x[-600])
  expect_same_fit(
    heckit(s ~ z, outcome, economy), heckit(s ~ z, y ~ before, economy)
  )
  expect_failure_of(
    heckit_panel(s ~ z, outcome, economy, ~person), "syntax", "each person"
  )
})

test_that("a setting that the method has no use for is refused", {
  refuses <- \(code, name) expect_failure_of(code, "argument", name)
  refuses(estimators$two_step(economy, start = 1:9), "`start`")
  refuses(estimators$two_step(economy, finalHessian = "BHHH"), "finalHessian")
  refuses(estimators$ml(economy, finalHessian = FALSE), "finalHessian")
  refuses(estimators$local_iv(economy, knots = 3), "`knots`")
  refuses(estimators$normal_mte(economy, degree = 3), "`degree`")
  refuses(estimators$spline_mte(economy, maximum = "highest"), "`maximum`")
  refuses(estimators$panel_two_step(economy, points = 9), "`points`")
  refuses(estimators$probit(economy, cdfLower = plogis), "`cdfLower`")
})

for_estimators("no method ignores an argument", function(fit_to) {
  fit <- fit_to(economy)
  methods <- list(
    coef, vcov, confint, nobs, predict, fitted, residuals, summary, tidy,
    glance,
    augment, model.frame, model.matrix, weights, sigma, drop1
  )
  for (method in methods) {
    expect_failure_of(method(fit, typo = 1), "argument", "`typo`")
  }
  expect_failure_of(predict(fit, u = 0.5), "argument", "mte_curve")
  expect_failure_of(model.matrix(fit, data = economy[1:3, ]), "argument")
})
