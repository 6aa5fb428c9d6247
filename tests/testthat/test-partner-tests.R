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
    unname(stdEr(update(aliased, cluster = ~age, small_sample = "stata")))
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

test_that("waldtest() takes each of lmtest's ways to name a model", {
  skip_if_not_installed("lmtest")
  statistics <- \(...) lmtest::waldtest(...)$Chisq[-1]
  expect_equal(statistics(large, "age"), t_age^2)
  expect_equal(statistics(large, 3), t_age^2)
  expect_equal(statistics(large), diagnostics(large)$statistic[3])
  expect_equal(
    statistics(large, . ~ . - age, . ~ . - exper),
    c(t_age^2, tidy(small)$statistic[9]^2)
  )
  expect_equal(statistics(large, small, vcov = 4 * vcov(large)), t_age^2 / 4)
  expect_failure_of(statistics(large, "kidslt6"), "argument")
  expect_identical(attr(lmtest::coeftest(large, save = TRUE), "object"), large)
})

test_that("waldtest() finds a coefficient that follows an aliased one", {
  skip_if_not_installed("lmtest")
  fit <- selection(works, lwage ~ educ + I(2 * educ) + exper + age, women)
  expect_equal(lmtest::waldtest(fit, "age")$Chisq[2], t_age^2)
})

test_that("F tests of a clustered fit agree with its t tests", {
  skip_if_not_installed("lmtest")
  skip_if_not_installed("car")
  fit <- update(large, cluster = ~age)
  p <- tidy(fit)$p.value[10]
  expect_equal(lmtest::waldtest(fit, "age", test = "F")[2, "Pr(>F)"], p)
  expect_equal(car::linearHypothesis(fit, "O:age", test = "F")[2, "Pr(>F)"], p)
})

test_that("car's Anova() tests each term in its own equation", {
  skip_if_not_installed("car")
  expect_equal(car::Anova(large)["O:age", "Chisq"], t_age^2)
  wider <- car::Anova(large, vcov. = 4 * vcov(large))
  expect_equal(wider["O:age", "Chisq"], t_age^2 / 4)
  crossed <- update(large, ~ . + educ:age)
  expect_failure_of(car::Anova(crossed), "argument", "III")
  expect_equal(car::Anova(crossed, type = 3), anova(crossed))
})

test_that("car's deltaMethod() takes prefixes, and refuses an ambiguous name", {
  skip_if_not_installed("car")
  delta <- \(g) unname(unlist(car::deltaMethod(large, g)[1:2]))
  table <- unname(coef(summary(large)))
  times <- 100
  expect_equal(delta("times * `O:educ`"), times * table[8, 1:2])
  expect_equal(delta("`O:(Intercept)`"), table[7, 1:2])
  expect_equal(delta("rho * sigma")[1], prod(table[11:12, 1]))
  expect_failure_of(delta("100 * educ"), "ambiguous")
})
