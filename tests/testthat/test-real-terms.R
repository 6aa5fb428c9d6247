# Terms that depend on the other rows, or have no derivative.

economy <- transform(draw_economy(1), income = exp(a + 9) * (count > 1))
fit_with <- function(term, ...) {
  heckit(s ~ x + z, reformulate(c("x", term), "y"), economy, ...)
}
effect <- function(fit, name) {
  marginal_effects(fit, variables = name)[c("contrast", "estimate")]
}

test_that("summaries inside a term keep the fit's values", {
  plain <- fit_with("a", subset = count > 0)
  for (term in c("I(a - mean(a))", "as.numeric(scale(a))", "I(a / sd(a))")) {
    fit <- fit_with(term, subset = count > 0)
    expect_equal(predict(fit, economy[1:2, ]), predict(plain, economy[1:2, ]))
    expect_equal(effect(fit, "a"), effect(plain, "a"))
  }
  fit <- fit_with("relevel(factor(copies), '2')")
  expect_equal(predict(fit, economy[1, ]), predict(fit, economy)[1])
  expect_equal(
    effect(fit, "copies"), effect(fit_with("factor(copies)"), "copies")
  )
})

test_that("a term that needs the other rows is refused for new ones", {
  for (term in c("rank(a)", "ave(a, g)", "cut(a, 3)")) {
    fit <- fit_with(term)
    expect_failure_of(predict(fit, economy[1:9, ]), "newdata", "other rows")
    expect_equal(effect(fit, "x")$estimate, coef(fit)[[5]])
  }
})

test_that("a term with jumps is not differentiated", {
  expected <- effect(fit_with("I(count > 2)"), "count")
  expect_equal(expected$contrast, "+1")
  above <- function(k) as.numeric(k > 2)
  terms <- c("ifelse(count > 2, 1, 0)", "factor(count > 2)")
  for (term in terms) expect_equal(effect(fit_with(term), "count"), expected)
  expect_equal(
    effect(heckit(s ~ x + z, y ~ x + above(count), economy), "count"), expected
  )
  expect_equal(effect(fit_with("sqrt(count)"), "count")$contrast, "+1")
})

test_that("steps suit a term's curvature, and offsets count", {
  fit <- fit_with("log(income + 1)")
  expected <- coef(fit)[[6]] * mean(1 / (economy$income + 1))
  expect_equal(effect(fit, "income")$estimate / expected, 1, tolerance = 1e-3)
  expect_equal(effect(fit_with("offset(a / 3)"), "a")$estimate, 1 / 3)
  economy$twice <- 2 * economy$x
  expect_equal(
    effect(heckit(s ~ x + z, y ~ x + twice, economy), "twice")$estimate,
    NA_real_
  )
})

test_that("empty new data give nothing, or an error", {
  fit <- fit_with("offset(a)")
  expect_length(predict(fit, economy[0, ], se.fit = TRUE)$se.fit, 0)
  expect_failure_of(marginal_effects(fit, newdata = economy[0, ]), "no_rows")
  expect_failure_of(predict(fit, list(x = 1:2, a = 1)), "length")
})

test_that("a treatment inside a table is not switched silently", {
  fit <- treatReg(s ~ x + z, y ~ x + economy$s, economy)
  expect_failure_of(predict(fit, type = "conditional"), "variable", "economy")
})
