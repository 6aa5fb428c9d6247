roy <- draw_roy(1)

test_that("local IV is within 0.01 s.e. of exact smoothing", {
  for (link in c("probit", "logit")) {
    p <- fitted(glm(treated, binomial(link), roy, epsilon = 1e-14))
    bw <- if (link == "logit") 0.05
    fit <- mte(treated, y ~ x, roy, link = link, bw = bw)
    u <- c(0.07, 0.2, 0.333, 0.5, 0.71, 0.94)
    exact <- exact_local_iv(roy, p, u, fit$bw, fit$bw_residual)
    expect_equal(fit$propensity, p, tolerance = 1e-7)
    expect_equal(fit$support, exact$support, tolerance = 1e-7)
    expect_equal(
      fit$trimmed, sum(p < exact$support[[1]] | p > exact$support[[2]])
    )
    expect_within(coef(fit)[5:6], exact$slopes, stdEr(fit)[5:6], 0.01)
    curve <- mte_curve(fit, u)
    expect_within(curve$estimate, exact$curve, curve$std.error, 0.01)
  }
})

test_that("local IV's interval is that of the next degree", {
  fit <- mte(treated, y ~ x, roy, bw = 0.2)
  cubic <- mte_curve(update(fit, degree = 3), 0.4)
  curve <- mte_curve(fit, 0.4)
  expect_equal(
    c(curve$conf.low, curve$conf.high),
    cubic$estimate + qnorm(c(0.025, 0.975)) * cubic$std.error, tolerance = 0.01
  )
})

test_that("polynomials and splines are least squares on the score", {
  p <- roy$p <- fitted(probit(treated, roy))
  bases <- list(
    polynomial = \(p) cbind(p^2, p^3),
    spline = \(p) cbind(p^2, p^3, pmax(p - 0.4, 0)^3)
  )
  for (method in names(bases)) {
    knots <- if (method == "spline") 0.4 else 2
    fit <- mte(treated, y ~ x + g, roy, method, knots = knots, restricted = ~g)
    plain <- lm(y ~ x * p + g + bases[[method]](p), roy)
    expect_equal(fitted(fit), fitted(plain))
    mean_at <- \(p) unname(predict(plain, data.frame(x = 1, g = 1, p)))
    u <- c(0.2, 0.7)
    expect_equal(
      mte_curve(fit, u, data.frame(x = 1, g = 1))$estimate,
      (mean_at(u + 1e-5) - mean_at(u - 1e-5)) / 2e-5
    )
    expect_equal(
      predict(fit, data.frame(x = 1, g = 1), type = "gain")[[1]],
      diff(mean_at(0:1))
    )
  }
  knots <- mte(treated, y ~ x, roy, "spline", knots = 3)$controls$knots
  expect_equal(knots, unname(quantile(p, 1:3 / 4)), tolerance = 0.003)
})

test_that("the normal model is the switching model", {
  for (method in c("ml", "2step")) {
    fit <- mte(treated, y ~ x, roy, "normal", estimator = method, cluster = ~g)
    switching <- selection(
      treated, list(y ~ x, y ~ x), roy, method = method, cluster = ~g
    )
    ours <- treatment_effects(fit)
    theirs <- treatment_effects(switching)
    expect_equal(ours$estimate, theirs$estimate)
    expect_equal(ours$std.error, theirs$std.error, tolerance = 0.01)
    expect_equal(mte_curve(fit)$estimate, mte_curve(switching)$estimate)
    expect_equal(fit$log_likelihood, switching$log_likelihood)
  }
  fit <- mte(treated, y ~ x, roy, "normal", "logit")
  p <- fit$propensity
  control <- dnorm(qnorm(p)) / ifelse(roy$d == 1, p, p - 1)
  plain <- lm(y ~ x * d + I(control * (1 - d)) + I(control * d), roy)
  expect_equal(unname(coef(fit)[-(1:4)]), unname(coef(plain)[c(1:3, 6, 4:5)]))
})

# A row's influence is the derivative of the estimates in its weight, but for
# terms of mean zero.
test_that("influence values follow the estimates as a row's weight changes", {
  data <- draw_roy(2, 4000, \(u) -3 * qnorm(u))
  fits <- list(
    \(w) mte(treated, y ~ x, data, bw = 0.1, bw_residual = 0.05, weights = w),
    \(w) mte(treated, y ~ x, data, "polynomial", degree = 3, weights = w),
    \(w) mte(treated, y ~ x, data, "normal", "logit", weights = w),
    \(w) mte(treated, y ~ x, data, "normal", weights = w)
  )
  for (fit_with in fits) {
    fit <- fit_with(rep(1, 4000))
    influence <- selfselect:::influence_values(fit)
    moved <- t(vapply(1:12, function(g) {
      (coef(fit_with(1 + 0.01 * (data$g == g))) - coef(fit)) / 0.01
    }, coef(fit)))
    gap <- moved - rowsum(influence, data$g)[1:12, ]
    expect_lt(max(sqrt(colSums(gap^2) / colSums(moved^2))), 0.15)
  }
})

test_that("the default curve converges, and beats a fixed bandwidth", {
  wavy <- function(u) 0.5 * sin(3 * pi * u)
  u <- 10:90 / 100
  error <- function(fit) {
    sqrt(
      mean((mte_curve(fit, u, data.frame(x = 0))$estimate - 0.3 - wavy(u))^2)
    )
  }
  small <- mte(treated, y ~ x, draw_roy(3, 1e4, wavy))
  large <- mte(treated, y ~ x, draw_roy(3, 2e5, wavy))
  expect_lt(large$bw, small$bw)
  expect_lt(error(large), error(small))
  expect_lt(error(large), error(update(large, bw = 0.25)) / 2)
})

test_that("the curve is NA only off the support, and its bands nest", {
  fit <- mte(treated, y ~ x, roy)
  expect_identical(
    is.na(mte_curve(fit, c(0, 0.5, 1))$estimate), c(TRUE, FALSE, TRUE)
  )
  expect_equal(
    mte_curve(fit, 0:1, support = "full")$estimate,
    mte_curve(fit, fit$support)$estimate
  )
  people <- mte_curve(fit, c(0.3, 0.6), data.frame(x = c(0, 2, NA)))
  expect_equal(
    people$estimate[3:6] - people$estimate[1:2],
    c(2, 2, NA, NA) * coef(fit, "gain"), ignore_attr = TRUE
  )
  pointwise <- mte_curve(fit)
  uniform <- mte_curve(fit, band = "uniform")
  expect_true(all(uniform$conf.low < pointwise$conf.low))
  expect_equal(mte_curve(fit, 0.5, band = "uniform"), mte_curve(fit, 0.5))
  expect_true(is.na(mte_curve(update(fit, method = "normal"), 0)$estimate))
})

test_that("a uniform band holds simulated errors 95% of the time", {
  fit <- mte(treated, y ~ x, roy, "polynomial")
  u <- 1:99 / 100
  band <- mte_curve(fit, u, data.frame(x = 0), "uniform")
  own <- c(7, 9, 10)
  draws <- withr::with_seed(1, matrix(rnorm(6e4), 3))
  errors <- cbind(
    1, u - 1 / 2, u^2 - 1 / 3
  ) %*% t(chol(vcov(fit)[own, own])) %*% draws
  held <- mean(colSums(abs(errors) > band$conf.high - band$estimate) == 0)
  expect_within(held, 0.953, 1, 0.008)
})

test_that("diagnostics find selection on gains, and not its absence", {
  for (method in c("liv", "normal", "polynomial", "spline")) {
    tests <- function(k) {
      diagnostics(mte(treated, y ~ x + g, draw_roy(4, 20000, k), method))
    }
    expect_gt(tests(\(u) 0 * u)$p.value[[1]], 0.01)
    expect_lt(max(tests(\(u) -qnorm(u))$p.value[1:3]), 1e-4)
  }
})

test_that("models that identify nothing are refused", {
  expect_failure_of(
    mte(d ~ x + I(x^2), y ~ x, roy), "not_identified", "instrument"
  )
  expect_failure_of(
    mte(d ~ x + copy, y ~ x, transform(roy, copy = 2 * x), "normal"),
    "not_identified", "collinear"
  )
  expect_failure_of(mte(d ~ q, y ~ 1, roy), "support", "only 2 values")
  expect_failure_of(
    suppressWarnings(mte(d ~ q, y ~ 1, roy, "polynomial", degree = 1)),
    "support", "only 2"
  )
  expect_true(mte(d ~ q, y ~ 1, roy, "normal", estimator = "2step")$converged)
  expect_failure_of(mte(treated, y ~ x + d, roy), "argument", "`d`")
  expect_failure_of(
    mte(treated, y ~ x, roy, restricted = ~z), "argument", "`z`"
  )
  expect_failure_of(
    mte(treated, y ~ x, roy, "spline", bw = 0.1), "argument", "`bw`"
  )
  expect_failure_of(
    mte(treated, y ~ x, roy, "normal", "logit", estimator = "ml"), "argument",
    "probit"
  )
  only_treated <- transform(roy, rare = d * (g == 1))
  for (estimator in c("ml", "2step")) {
    expect_failure_of(
      mte(treated, y ~ x + rare, only_treated, "normal", estimator = estimator),
      "not_identified", "`rare`"
    )
  }
  expect_failure_of(mte_curve(mte(treated, y ~ x, roy), 2), "argument", "`u`")
  expect_failure_of(mte_curve(mte(treated, y ~ x, roy), 1:2e4 / 2e4), "limit")
  expect_failure_of(treatment_effects(probit(treated, roy)), "argument", "mte")
})
