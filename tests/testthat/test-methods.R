two_step <- heckit(works, wage, women)
ml <- selection(works, wage, women)

test_that("fits print in sampleSelection's layout", {
  expect_snapshot({
    two_step
    summary(two_step)
    summary(ml)
    print(
      summary(heckit(inlf ~ educ + I(educ^2) + age, lwage ~ educ + age, women)),
      part = "outcome"
    )
    summary(probit(inlf ~ educ, women, weights = copies, cluster = ~county))
  })
})

test_that("parts and prefixes pick coefficients by position", {
  expect_named(
    coef(two_step, part = "outcome"),
    c("(Intercept)", "educ", "exper", "invMillsRatio")
  )
  expect_equal(coef(ml, part = "outcome"), coef(ml)[7:9])
  expect_equal(vcov(ml, part = "selection"), vcov(ml)[1:6, 1:6])
  expect_equal(
    names(coef(ml, prefix = TRUE))[c(2, 8, 11)], c("S:educ", "O:educ", "rho")
  )
  expect_equal(
    c(confint(ml, "O:educ")),
    coef(ml)[[8]] + c(-1, 1) * qnorm(0.975) * stdEr(ml)[[8]]
  )
  expect_failure_of(confint(ml, "educ"), "ambiguous", "S:educ")
  expect_equal(
    coef(summary(ml), part = "outcome")[, 2], stdEr(ml, part = "outcome")
  )
})

test_that("sampleSelection's fields are built on demand", {
  expect_false(any(c("lm", "probit", "invMillsRatio") %in% names(two_step)))
  expect_equal(coef(two_step$probit), coef(two_step, part = "selection"))
  expect_equal(
    two_step[["invMillsRatio"]], invMillsRatio(probit(works, women))$IMR1
  )
  expect_equal(summary(two_step$lm)$r.squared, summary(two_step)$rSquared$R2)
  expect_equal(
    c(sigma = two_step$sigma, rho = two_step$rho), coef(two_step)[11:12]
  )
  expect_equal(
    two_step$param[c("N0", "N1", "nParam", "df")],
    list(N0 = 325, N1 = 428, nParam = 12, df = 742)
  )
  expect_equal(coef(ml$twoStep), coef(two_step))
  expect_equal(ml$start, coef(two_step)[-10])
  expect_equal(ml$estimate, coef(ml))
  expect_equal(solve(-ml$hessian), vcov(ml))
  expect_lt(max(abs(ml$gradient)), 1e-6)
  expect_equal(unname(ml$ys), women$inlf)
  expect_equal(unname(ml$yo), women$lwage)
  expect_named(ml$mfo, c("lwage", "educ", "exper"))
  expect_null(ml$nothing)
})

test_that("predictions follow the model's formulas", {
  index <- drop(design_of(works, women) %*% coef(ml)[1:6])
  mean <- drop(design_of(wage, women) %*% coef(ml)[7:9])
  shift <- ml$rho * ml$sigma * dnorm(index)
  expect_equal(predict(ml, women), mean)
  expect_equal(predict(ml, type = "response"), pnorm(index))
  expect_equal(
    predict(ml, women, type = "conditional"),
    cbind(
      "E[yo|ys=0]" = mean - shift / pnorm(-index),
      "E[yo|ys=1]" = mean + shift / pnorm(index)
    )
  )
  expect_equal(predict(ml), replace(mean, 429:753, NA))
  expect_equal(residuals(ml), women$lwage - mean)
  expect_equal(fitted(two_step)[1:428], fitted(two_step$lm))
  expect_equal(
    predict(ml, list(educ = c(NA, 12), exper = c(1L, NA))),
    c("1" = NA_real_, "2" = NA)
  )
  expect_length(predict(ml, women[0, ]), 0)
})

test_that("prediction errors follow the delta method", {
  rows <- women[c(1, 500), ]
  for (fit in list(ml, two_step)) {
    for (type in c("unconditional", "conditional", "link", "response")) {
      expect_prediction_errors(fit, type, rows)
    }
  }
})

test_that("update() changes either equation", {
  expect_equal(
    coef(update(ml, ~ . + age)),
    coef(selection(works, lwage ~ educ + exper + age, women))
  )
  expect_equal(
    formula(update(ml, selection = ~ . - age), part = "selection"),
    update(works, ~ . - age), ignore_formula_env = TRUE
  )
  expect_equal(coef(update(two_step, method = "ml")), coef(ml))
})

test_that("diagnostics match their definitions", {
  tests <- diagnostics(ml)
  apart <- logLik(probit(works, women)) + logLik(lm(wage, women))
  excluded <- coef(ml)[4:6]
  mills <- lm(two_step$invMillsRatio ~ educ + exper, women, inlf == 1)
  expect_equal(tests$statistic[2], 2 * c(logLik(ml) - apart))
  expect_equal(
    tests$statistic[4], c(excluded %*% solve(vcov(ml)[4:6, 4:6], excluded))
  )
  expect_equal(tests$statistic[5], summary(mills)$r.squared)
  expect_equal(tests$df, c(1, 1, 2, 3, NA, 2, 2, 2))
  expect_false(
    "No selection (LR)" %in% diagnostics(update(ml, vcov = "robust"))$test
  )
})

test_that("tidy(), glance() and augment() describe the fit", {
  terms <- tidy(two_step, conf.int = TRUE)
  expect_equal(
    terms$component, rep(c("selection", "outcome", "error"), c(6, 3, 3))
  )
  expect_equal(terms$conf.low, unname(confint(two_step)[, 1]))
  expect_equal(glance(ml)$AIC, 22 - 2 * ml$maximum)
  expect_equal(augment(ml)$.resid, unname(residuals(ml)))
  expect_equal(
    augment(ml, women)$.probability, unname(fitted(ml, part = "selection"))
  )
  expect_equal(
    augment(ml, newdata = women[700, ])$.fitted,
    unname(predict(ml, women[700, ]))
  )
  expect_equal(
    model.frame(ml), selection(works, wage, women, method = "model.frame")
  )
  expect_failure_of(logLik(two_step), "no_likelihood")
})

test_that("update() keeps to the data that were fitted", {
  rows <- women
  fit <- heckit(works, wage, rows, weights = copies, subset = age > 32)
  expect_same_fit(update(fit$probit), fit$probit)
  expect_same_fit(update(fit, cluster = NULL), fit)
  rows$new <- rows$city
  expect_same_fit(update(fit, ~ . + new), update(fit, ~ . + city))
  rows <- women[1:600, ]
  expect_warning(again <- update(fit), class = "selfselect_warning_changed")
  expect_same_fit(again, fit)
  expect_equal(nobs(update(fit, data = rows)), sum(rows$age > 32))
  through <- function(...) heckit(works, wage, ...)
  expect_same_fit(
    update(through(women, weights = copies, subset = age > 32)), fit
  )
  pair <- heckit5fit(s ~ z, y ~ 1, y ~ 1, draw_switching(1))
  expect_length(coef(update(pair, ~ . + x)), 12)
})

test_that("augment() aligns rows by position, and checks them", {
  older <- women[women$age > 40, ]
  fits <- list(
    heckit(works, wage, older), heckit(works, wage, women, subset = age > 40)
  )
  for (fit in fits) {
    rows <- augment(fit, data.frame(older, row.names = NULL))
    expect_equal(rows$.fitted + rows$.resid, rows$lwage)
    expect_failure_of(augment(fit, older[order(older$educ), ]), "argument")
  }
  expect_equal(is.na(augment(fit, women)$.probability), women$age <= 40)
})

test_that("arguments are honoured or refused, never ignored", {
  expect_equal(confint(ml, 2, part = "outcome"), confint(ml, "O:educ"))
  expect_equal(confint(ml, "educ", part = "outcome"), confint(ml, "O:educ"))
  expect_failure_of(vcov(ml, cluster = ~age), "argument", "cluster")
  expect_failure_of(summary(ml, vcov = "robust"), "argument", "vcov")
  expect_failure_of(predict(ml, interval = "confidence"), "argument")
  expect_same_fit(
    heckit2fit(works, wage, women, copies), update(two_step, weights = copies)
  )
  frame <- model.frame(censored_reg(hours ~ educ + offset(age), women))
  expect_equal(model.offset(frame), women$age)
})

test_that("anova() takes only nested fits", {
  with_terms <- \(...) selection(works, reformulate(c(...), "lwage"), women)
  expect_failure_of(anova(with_terms("age"), ml), "not_nested")
  expect_equal(
    anova(with_terms("exper"), with_terms("poly(exper, 3)"))$Df[2], 2
  )
  expect_equal(anova(with_terms("exper", "offset(educ / 9)"), ml)$Df[2], 1)
  worked <- women[1:428, ]
  expect_failure_of(
    anova(
      truncated_reg(hours ~ 1, worked, left = -1),
      truncated_reg(hours ~ educ, worked, left = 0)
    ),
    "not_nested"
  )
})
