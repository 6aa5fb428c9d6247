fit <- probit(works, women)
peer <- glm(
  works, binomial("probit"), women, control = list(epsilon = 1e-15, maxit = 99)
)

test_that("probit matches glm()", {
  expect_equal(coef(fit), coef(peer), tolerance = 1e-7)
  expect_equal(logLik(fit), logLik(peer), ignore_attr = "nobs")
  expect_equal(fitted(fit), fitted(peer), tolerance = 1e-7)
  expect_equal(fit$LRT, list(LRT = peer$null.deviance - peer$deviance, df = 5))
  for (type in c("deviance", "pearson", "response")) {
    expect_equal(
      residuals(fit, type = type), residuals(peer, type), tolerance = 1e-7
    )
  }
})

test_that("its covariance is the inverse Hessian", {
  z <- design_of(works, women)
  expect_maximum_of(
    fit, \(p) pnorm((2 * women$inlf - 1) * z %*% p, log.p = TRUE)
  )
})

test_that("Mills ratios and deltas are the truncated normal's moments", {
  ratios <- invMillsRatio(fit)
  index <- linearPredictors(fit)
  expect_equal(index, predict(peer), tolerance = 1e-7)
  expect_equal(invMillsRatio(peer), ratios, tolerance = 1e-7)
  moment <- function(k, lower, upper) {
    integrate(\(v) v^k * dnorm(v), lower, upper)$value /
      diff(pnorm(c(lower, upper)))
  }
  above <- vapply(1:2, moment, 1, -index[[1]], Inf)
  below <- vapply(1:2, moment, 1, -Inf, -index[[1]])
  expect_equal(
    unlist(ratios[1, ], use.names = FALSE),
    c(
      above[1], 1 - above[2] + above[1]^2, -below[1], 1 - below[2] + below[1]^2
    ),
    tolerance = 1e-6
  )
  expect_failure_of(invMillsRatio(glm(works, binomial, women)), "argument")
})
