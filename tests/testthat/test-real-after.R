# What is asked of a fit afterwards, in the corners of each model.

d <- draw_economy(1, 1200)

test_that("a curve is not drawn with a term of its variable held still", {
  fit <- robinson(y ~ x + x:z | z, d)
  expect_failure_of(robinson_curve(fit), "unsupported", "`x:z` moves")
})

test_that("named bandwidths go to their variables", {
  fit_with <- \(bw) robinson(y ~ x | z + a, d, bw = bw)
  expect_same_fit(fit_with(c(a = 2, z = 0.5)), fit_with(c(0.5, 2)))
  expect_failure_of(fit_with(c(b = 2, z = 0.5)), "argument", "names of `bw`")
})

test_that("a person's mean takes in no code from unselected rows", {
  for (code in c(0, -99)) {
    d$tenure <- ifelse(d$s == 1, exp(d$a), code)
    expect_failure_of(
      heckit_panel(s ~ x + z, y ~ x + tenure, d, ~person, effects = "mundlak"),
      "missing", "`tenure` is .* measure selection"
    )
  }
})

test_that("a variable that the periods absorb has no effect on the choice", {
  d$rate <- c(3, 7, 5, 4)[d$period]
  fit <- heckit_panel(
    s ~ x + z + rate, y ~ x, d, ~person, ~period, method = "2step"
  )
  for (type in c("selection", "conditional")) {
    effects <- marginal_effects(fit, type)
    expect_identical(is.na(effects$estimate), effects$term == "rate")
  }
})

for_estimators("effects on new rows keep their weights", function(fit_to) {
  fit <- fit_to(d, weights = copies)
  type <- utils::tail(names(effect_types(fit)), 1)
  rows <- d[1:100, ]
  expect_equal(
    marginal_effects(fit, type, rows, "x")$estimate,
    marginal_effects(
      fit, type, transform(rows[rep(1:100, rows$copies), ], copies = 1), "x"
    )$estimate,
    tolerance = 1e-6
  )
  rows$copies <- NULL
  expect_output(print(marginal_effects(fit, type, rows, "x")), "count equally")
})

test_that("an effect follows a variable into a limit", {
  fit <- censored_reg(
    pmin(y, 1 + x / 2) ~ x + a, d, left = -Inf, right = 1 + x / 2
  )
  mean_at <- function(by) {
    mean(predict(fit, transform(d, x = x + by), type = "censored"))
  }
  expect_equal(
    marginal_effects(fit, "censored")$estimate[1],
    (mean_at(1e-4) - mean_at(-1e-4)) / 2e-4, tolerance = 1e-6
  )
})

test_that("intervals are not taken in alphabetical order", {
  limits <- c(-Inf, 0, 1, 2, Inf)
  fit_to <- function(labels, as = factor) {
    d$band <- as(labels[findInterval(d$y, limits)])
    selection(s ~ x + z, band ~ x, d, boundaries = limits)
  }
  right <- fit_to(1:4, identity)
  dollars <- c("0-25", "25-500", "500-1,000", "1,000+")
  expect_failure_of(fit_to(dollars), "outcome", "alphabetical")
  expect_failure_of(
    fit_to(c("none", "low", "mid", "high")), "outcome", "alphabetical"
  )
  expect_same_fit(fit_to(dollars, \(x) factor(x, dollars)), right)
  expect_same_fit(fit_to(c("0-9", "10-19", "20-29", "30+")), right)
  expect_same_fit(fit_to(letters[1:4], ordered), right)
})

test_that("splines are compared by where their knots are", {
  spline <- \(knots) mte(s ~ x + z + z2, y ~ x, d, "spline", knots = knots)
  large <- spline(c(0.25, 0.5, 0.75))
  added <- match(c("knot1", "knot3"), names(coef(large)))
  expect_equal(
    anova(spline(0.5), large)$Chisq[2],
    c(
      coef(large)[added] %*% solve(
        vcov(large)[added, added], coef(large)[added]
      )
    )
  )
  expect_failure_of(anova(spline(0.4), large), "not_nested", "special case")
})

test_that("fits with different curves or people are not compared", {
  expect_failure_of(
    anova(robinson(y ~ x | z, d), robinson(y ~ x + b | z + a, d)), "not_nested"
  )
  panel <- function(outcome, id) {
    heckit_panel(s ~ x + z, outcome, d, id, method = "2step")
  }
  expect_failure_of(
    anova(panel(y ~ x, ~ I(person %/% 2)), panel(y ~ x + a, ~person)),
    "not_nested"
  )
})

test_that("a shifter of schooling is one restriction", {
  small <- estimators$schooling(d)
  large <- update(small, choice = ~ . + count)
  expect_equal(
    unlist(anova(small, large)[2, c("Df", "Chisq")]),
    c(
      Df = 1, Chisq = (coef(large, prefix = TRUE) / stdEr(large))[["C:count"]]^2
    )
  )
})

test_that("emmeans gives a panel's probability", {
  skip_if_not_installed("emmeans")
  fit <- heckit_panel(s ~ z, y ~ x, d, ~person)
  means <- summary(emmeans::emmeans(
    fit, ~z, at = list(z = 0:1), part = "selection", type = "response"
  ))
  expected <- predict(
    fit, data.frame(z = 0:1), type = "response", se.fit = TRUE
  )
  expect_equal(list(means$prob, means$SE), expected, ignore_attr = TRUE)
})

test_that("marginaleffects does not find that a choice has no effect", {
  local_partner("marginaleffects")
  for (fit_to in estimators[c("normal_mte", "switching_ml")]) {
    expect_failure_of(
      marginaleffects::avg_comparisons(fit_to(d), variables = "s"), "argument",
      "treatment_effects"
    )
  }
})

test_that("a treatment in another coding is not left unswitched", {
  d$group <- interaction(d$s, d$g)
  for (outcome in list(y ~ x + I(hours > 0), y ~ x + group)) {
    fit <- treatReg(s ~ x + z, outcome, d)
    expect_failure_of(treatment_effects(fit), "variable", "treat")
  }
  fit <- treatReg(
    s ~ x + z, y ~ x + s, d, rho = ~ I(group %in% "1.east" | hours > 0)
  )
  expect_failure_of(predict(fit, type = "conditional"), "variable", "treat")
})

test_that("the Hessian holds when regressors are nearly collinear", {
  d$far <- 1e4 + d$x
  near <- selection(s ~ x + z, y ~ x + I(x^2), d)
  far <- selection(s ~ x + z, y ~ far + I(far^2), d)
  expect_equal(far$hessian[4, 4], near$hessian[4, 4], tolerance = 1e-5)
})
