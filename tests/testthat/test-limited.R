draws <- withr::with_seed(4, transform(
  data.frame(x = rnorm(300), low = runif(300, -1, 0)),
  y = 1 + x + 2 * rnorm(300), high = c(3, Inf)
))
x <- cbind(1, draws$x)

for (path in simd_paths()) {
  test_that(paste("both maximise their likelihood on", path), {
    withr::local_options(selfselect.simd = path)
    fit <- censored_reg(y ~ x, draws, left = low, right = high)
    expect_maximum_of(fit, function(p) {
      m <- drop(x %*% p[1:2])
      with(draws, ifelse(
        y <= low, pnorm(low, m, p[3], log.p = TRUE),
        ifelse(
          y >= high, pnorm(high, m, p[3], FALSE, TRUE), dnorm(y, m, p[3], TRUE)
        )
      ))
    })
    fit <- truncated_reg(y ~ x, draws, left = low, right = high)
    expect_maximum_of(fit, tolerance = 1e-4, function(p) {
      m <- drop(x %*% p[1:2])
      rows <- with(
        draws,
        dnorm(y, m, p[3], TRUE) - log(
          pnorm(high, m, p[3]) - pnorm(low, m, p[3])
        )
      )
      rows[draws$y > draws$low & draws$y < draws$high]
    })
  })
}

test_that("with a limit out of reach, truncation is least squares", {
  plain <- lm(y ~ x + offset(low), draws)
  fit <- truncated_reg(y ~ x + offset(low), draws, left = -1e3)
  expect_equal(coef(fit, part = "outcome"), coef(plain))
  expect_equal(c(logLik(fit)), c(logLik(plain)))
  expect_equal(residuals(fit), residuals(plain))
})

test_that("limits that touch nothing are refused", {
  expect_failure_of(truncated_reg(y ~ x, draws), "limits", "`left` or `right`")
  expect_failure_of(censored_reg(y ~ x, draws, left = -50), "limits", "reaches")
  # log(5) in single precision, beside a limit that is reached.
  stored <- transform(draws, y = pmin(pmax(y, 1.60943794250488), 2))
  for (estimator in list(truncated_reg, censored_reg)) {
    expect_failure_of(
      estimator(y ~ x, stored, left = log(5), right = 2), "limits", "1.60943794"
    )
  }
})

test_that("a limit for each row is computed on new rows as it was", {
  fit <- censored_reg(y ~ x, draws, left = draws$low)
  expect_equal(
    predict(fit, draws[3:1, ], type = "censored"),
    predict(fit, type = "censored")[3:1]
  )
  fit <- censored_reg(y ~ x, draws, left = ave(low, x > 0))
  expect_failure_of(predict(fit, draws[1:3, ], type = "censored"), "newdata")
})

test_that("predictions are the integrals that they stand for", {
  fit <- censored_reg(y ~ x, draws, left = low, right = high)
  rows <- draws[1:2, ]
  for (k in 1:2) {
    density <- \(y) dnorm(y, predict(fit)[[k]], fit$sigma)
    area <- function(f, ...) {
      integrate(\(y) f(y) * density(y), ..., rel.tol = 1e-10)$value
    }
    inside <- area(\(y) 1, rows$low[k], rows$high[k])
    expected <- c(
      probability = inside,
      conditional = area(identity, rows$low[k], rows$high[k]) / inside,
      censored = area(\(y) pmin(pmax(y, rows$low[k]), rows$high[k]), -20, 20)
    )
    for (type in names(expected)) {
      expect_equal(
        predict(fit, type = type)[[k]], expected[[type]], tolerance = 1e-7
      )
      expect_prediction_errors(fit, type, rows)
    }
  }
  expect_failure_of(
    predict(fit, rows["x"], type = "censored"), "newdata", "low"
  )
})

test_that("a dummy that is always censored is separation", {
  women$barred <- as.numeric(women$hours == 0 & women$age > 55)
  expect_warning(
    fit <- censored_reg(hours ~ educ + barred, women), "barred",
    class = "selfselect_warning_separation"
  )
  rest <- censored_reg(hours ~ educ, women, subset = barred == 0)
  expect_equal(coef(fit)[-3], coef(rest), tolerance = 1e-7)
  expect_equal(vcov(fit)[-3, -3], vcov(rest), tolerance = 1e-7)
})

test_that("summaries and errors name the limits", {
  expect_snapshot({
    summary(censored_reg(hours ~ educ, women))
    summary(truncated_reg(hours ~ educ, women, left = 0, right = 5000 + age))
  })
  expect_snapshot(error = TRUE, {
    censored_reg(hours ~ educ, women, left = 1, right = 0)
    censored_reg(hours ~ educ, women, left = 1e5)
    truncated_reg(hours ~ educ, women, left = 1:2)
    truncated_reg(hours ~ educ, women, left = NA)
  })
})
