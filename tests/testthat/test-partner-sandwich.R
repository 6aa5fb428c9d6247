skip_if_not_installed("sandwich")

holes <- transform(women, educ = replace(educ, c(2, 600), NA))
fits <- list(
  two_step = heckit(works, lwage ~ educ + I(2 * educ) + exper, holes),
  ml = selection(works, wage, holes, weights = copies),
  switching = heckit(
    s ~ x + z, list(y ~ x, y ~ x),
    transform(draw_switching(1), age = round(3 * z))
  ),
  probit = probit(works, holes),
  padded = heckit(works, wage, holes, na.action = na.exclude),
  truncated = truncated_reg(hours ~ educ, holes, left = 0),
  censored = censored_reg(hours ~ educ + exper, holes)
)

for (name in names(fits)) {
  test_that(paste("sandwich agrees with our errors for", name), {
    fit <- update(fits[[name]], small_sample = "stata")
    kept <- !is.na(coef(fit))
    expect_equal(
      sandwich::vcovCL(fit, cluster = ~age),
      vcov(update(fit, cluster = ~age))[kept, kept]
    )
    robust <- vcov(update(fit, vcov = "robust"))[kept, kept] *
      (1 - 1 / nobs(fit))
    expect_equal(sandwich::sandwich(fit), robust)
    expect_equal(sandwich::vcovHC(fit), robust)
    expect_equal(
      sandwich::vcovHC(fit, "HC1"), robust * nobs(fit) / df.residual(fit)
    )
  })
}

test_that("a likelihood's estfun() is its scores", {
  logit <- binaryChoice(works, women, link = "logit")
  peer <- glm(works, binomial, women, control = list(epsilon = 1e-14))
  expect_equal(
    c(sandwich::estfun(logit)), c(sandwich::estfun(peer)), tolerance = 1e-6
  )
  expect_failure_of(sandwich::vcovHC(logit, "HC3"), "argument")
})

test_that("vcovHC() counts frequency weights as rows", {
  fit <- heckit(works, wage, women, weights = copies, weight_type = "frequency")
  long <- heckit(works, wage, women[rep(1:753, women$copies), ])
  expect_equal(sandwich::vcovHC(fit), sandwich::vcovHC(long))
})

test_that("vcovHC() takes sandwich's other arguments", {
  for (fit in fits[c("two_step", "ml")]) {
    expect_equal(sandwich::vcovHC(fit, "HC"), sandwich::vcovHC(fit, "HC0"))
    expect_equal(sandwich::vcovHC(fit, sandwich = FALSE), sandwich::meat(fit))
  }
})

test_that("covariances go by the names that insight and marginaleffects use", {
  fit <- selection(works, wage, women, small_sample = "stata")
  named <- \(...) vcov(with_requested_covariance(fit, ...))
  expect_equal(named("stata"), sandwich::vcovHC(fit, "HC1"))
  expect_equal(named("vcovHC", list(type = "HC1")), named("HC1"))
  expect_equal(named("KernHAC"), sandwich::kernHAC(fit))
  expect_equal(named("NeweyWest"), sandwich::NeweyWest(fit))
  expect_equal(named("OPG"), sandwich::vcovOPG(fit))
  expect_equal(named(sandwich::vcovCL, list(cluster = ~age)), named(~age))
  for (name in c("HC3", "robust", "vcovBS", "CR2")) {
    expect_failure_of(named(name), "argument", "bootstrap_fit")
  }
  expect_failure_of(
    with_requested_covariance(fits$two_step, "OPG"), "argument"
  )
  expect_failure_of(covariance_for(fit, diag(2)), "argument", "11 by 11")
})

test_that("a year and its square keep their scores; a cubic is refused", {
  local_partner("sandwich")
  square <- probit(inlf ~ poly(age + 1950, 2, raw = TRUE), women)
  centred <- probit(inlf ~ poly(age, 2, raw = TRUE), women)
  expect_equal(
    sandwich::vcovOPG(square)[3, 3], sandwich::vcovOPG(centred)[3, 3],
    tolerance = 1e-3
  )
  cubic <- probit(inlf ~ poly(age + 1950, 3, raw = TRUE), women)
  expect_failure_of(sandwich::estfun(cubic), "conditioning", "Centre")
})
