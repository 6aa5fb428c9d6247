test_that("the two-step solves its moments", {
  fit <- heckit(works, wage, women)
  moments <- two_step_rows(works, wage, women)(coef(fit))
  expect_lt(max(abs(colSums(moments)) / (1 + sqrt(colSums(moments^2)))), 1e-8)
})

test_that("the covariance is Heckman's, with its cross-equation block", {
  fit <- heckit(inlf ~ mtr + age + kids + educ, wage, women)
  seen <- women$inlf == 1
  z <- model.matrix(fit, part = "selection")[seen, ]
  w <- model.matrix(fit)[seen, ]
  delta <- fit$imrDelta[seen]
  bread <- solve(crossprod(w))
  response <- coef(fit)[["invMillsRatio"]] * bread %*% crossprod(w, delta * z)
  own <- fit$sigma^2 * bread %*% crossprod(
    w, (1 - fit$rho^2 * delta) * w
  ) %*% bread
  first <- vcov(fit$probit)
  expect_equal(
    vcov(fit, part = "outcome"), own + response %*% first %*% t(response)
  )
  expect_equal(vcov(fit)[6:9, 1:5], response %*% first)
  expect_gt(min(eigen(cov2cor(vcov(fit)))$values), -1e-10)
})

test_that("standard errors of sigma and rho match their sampling spread", {
  draws <- vapply(1:400, function(seed) {
    fit <- heckit(s ~ x + z, y ~ x, draw_selected(seed, 1500))
    c(coef(fit), stdEr(fit))
  }, numeric(16))
  ratios <- rowMeans(draws[9:16, ]) / apply(draws[1:8, ], 1, sd)
  expect_true(all(abs(ratios - 1) < 0.1))
  expect_equal(
    unname(rowMeans(draws[1:8, ])), c(0, 0.5, 1, 1, 1, 0.5, 1, 0.5),
    tolerance = 0.02
  )
})

test_that("rho outside [-1, 1] is truncated, with a warning", {
  expect_warning(
    fit <- heckit(s ~ x + z, y ~ x, draw_selected(20, 100, 0.9)),
    "1.166",
    class = "selfselect_warning_truncated_rho"
  )
  expect_equal(fit$rho, 1)
  expect_equal(fit$sigma, abs(coef(fit)[["invMillsRatio"]]))
  expect_equal(unname(is.na(stdEr(fit))), names(coef(fit)) == "rho")
})

test_that("a Mills ratio that the regressors explain is refused", {
  expect_failure_of(
    heckit(inlf ~ city, lwage ~ city, women), "not_identified", "lwage"
  )
})
