small <- selection(works, wage, women)
large <- selection(works, lwage ~ educ + exper + age, women)
t_age <- coef(summary(large))[[10, "t value"]]

test_that("lmtest tells the equations apart", {
  skip_if_not_installed("lmtest")
  table <- lmtest::coeftest(large)
  expect_equal(c(table), c(coef(summary(large))))
  expect_equal(table["educ", 1], coef(large)[[8]])
  expect_equal(lmtest::waldtest(small, large)$Chisq[2], t_age^2)
  expect_equal(lmtest::waldtest(large, . ~ . - age)$Chisq[2], t_age^2)
  expect_equal(
    lmtest::lrtest(small, large)$Chisq[2], anova(small, large)$Chisq[2]
  )
  expect_equal(
    c(lmtest::coefci(large, "O:age", df = Inf)), c(confint(large, "O:age"))
  )
  skip_if_not_installed("sandwich")
  aliased <- heckit(works, lwage ~ educ + I(2 * educ) + exper, women)
  expect_equal(
    unname(lmtest::coeftest(aliased, sandwich::vcovCL, cluster = ~age)[, 2]),
    unname(stdEr(update(aliased, cluster = ~age)))
  )
})

test_that("car takes prefixes, and refuses an ambiguous name", {
  skip_if_not_installed("car")
  test <- \(...) car::linearHypothesis(large, ...)$Chisq[2]
  expect_equal(test("O:age = 0"), t_age^2)
  expect_equal(test(diag(12)[10, ]), t_age^2)
  expect_equal(
    test(c("nwifeinc", "S:kidslt6")), diagnostics(large)$statistic[4]
  )
  gap <- c(0, 1, rep(0, 5), -2, rep(0, 4))
  expect_equal(
    test("S:educ - 2 * O:educ = 0.1"),
    c((gap %*% coef(large) - 0.1)^2 / gap %*% vcov(large) %*% gap)
  )
  expect_failure_of(test("educ = 0"), "ambiguous")
})

test_that("anova() uses the likelihood only where it is valid", {
  expect_equal(
    anova(small, large)$Chisq[2], 2 * (large$maximum - small$maximum)
  )
  robust <- lapply(list(large, small), update, cluster = ~age)
  expect_equal(
    anova(robust[[1]], robust[[2]])$Chisq[2], tidy(robust[[1]])$statistic[10]^2
  )
  expect_equal(anova(large)["O:age", "Chisq"], t_age^2)
  expect_equal(anova(update(small, ~ . + older))["O:older", "Df"], 3)
  expect_failure_of(
    anova(small, update(large, subset = age > 30)), "not_nested"
  )
  expect_failure_of(anova(small, update(large, wage ~ .)), "not_nested")
})
