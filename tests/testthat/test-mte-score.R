# The propensity score's link, many instruments, and what identifies a curve.

# The MTE is 0.4 at x = 0, for any u.
draw_linked <- function(seed, link, n = 20000) {
  withr::local_seed(seed)
  d <- data.frame(x = rnorm(n), z = rnorm(n), u = runif(n))
  d$p <- link(0.4 * d$x + d$z)
  d$d <- as.integer(d$p > d$u)
  transform(d, y = x + u + d * (0.4 + 0.3 * x) + 0.2 * rnorm(n))
}

draw_judged <- function(seed, n = 2000, count = 50) {
  withr::local_seed(seed)
  d <- data.frame(judge = sample(count, n, TRUE), x = rnorm(n), v = rnorm(n))
  d$d <- as.integer(0.3 * qnorm(ppoints(count))[d$judge] + 0.3 * d$x > d$v)
  transform(
    d, judge = factor(judge), y = 0.3 * x - 0.6 * v + 0.8 * rnorm(n) + 0.3 * d
  )
}

heavy <- draw_linked(1, \(a) pcauchy(2 * a))

test_that("the link's test is the score test of two bends", {
  fit <- binaryChoice(d ~ x + z, heavy, link = "logit")
  small <- glm(d ~ x + z, binomial, heavy, epsilon = 1e-13)
  t <- 2 * pnorm(predict(small)) - 1
  large <- glm(d ~ x + z + t + I(t^2), binomial, heavy)
  tests <- diagnostics(fit)
  expect_equal(
    tests$statistic[tests$test == "Link"],
    anova(small, large, test = "Rao")$Rao[2], tolerance = 1e-5
  )
})

test_that("a wrong link is bent, and a right one is left", {
  fit <- mte(d ~ x + z, y ~ x, heavy)
  expect_output(print(fit), "bends")
  expect_lt(sd(fit$propensity - heavy$p), 0.01)
  curve <- mte_curve(fit, 2:8 / 10, data.frame(x = 0))
  expect_within(curve$estimate, 0.4, curve$std.error, 3)
  expect_equal(
    predict(fit, heavy[1:5, ], type = "response"), fit$propensity[1:5],
    ignore_attr = TRUE
  )
  plain <- mte(d ~ x + z, y ~ x, heavy, link = "probit")
  expect_gt(sd(plain$propensity - heavy$p), 0.03)
  normal <- draw_linked(1, pnorm)
  expect_same_fit(
    mte(d ~ x + z, y ~ x, normal),
    mte(d ~ x + z, y ~ x, normal, link = "probit")
  )
})

test_that("errors allow for the bends", {
  fit <- mte(d ~ x + z, y ~ x, heavy[1:4000, ], "polynomial")
  drawn <- bootstrap_fit(fit, 400, seed = 1)
  errors <- \(fit) c(stdEr(fit), treatment_effects(fit)$std.error)
  expect_within(errors(drawn) / errors(fit), 1, 1, 0.2)
})

test_that("a row's score leaves out its own choice", {
  data <- draw_judged(1)
  fit <- mte(d ~ x + judge, y ~ x, data)
  expect_output(print(fit), "leaves out")
  index <- \(rows, at) predict(probit(d ~ x + judge, data[rows, ]), data[at, ])
  moves <- vapply(1:30, \(i) index(-i, i) - index(TRUE, i), 1)
  expect_equal(fit$sample$extras$left_out[1:30], moves, tolerance = 0.06)
  kept <- mte(d ~ x + judge, y ~ x, data, leave_out = FALSE)
  expect_equal(
    kept$propensity, fitted(probit(d ~ x + judge, data)), ignore_attr = TRUE
  )
})

test_that("many instruments do not pull the effects toward least squares", {
  effects <- sapply(1:60, function(seed) {
    fit <- suppressWarnings(mte(d ~ x + judge, y ~ x, draw_judged(seed)))
    c(
      mte_curve(fit, 0.5)$estimate,
      iv_estimates(fit, c("all", "P"))$estimate[1:3]
    )
  })
  bias <- rowMeans(effects) - 0.3
  expect_gt(bias[[2]], 0.8)
  expect_within(bias[-2], 0, apply(effects[-2, ], 1, sd) / sqrt(60), 3)
})

test_that("a curve is refused if only the outcome's form would trace it", {
  data <- draw_roy(1, 5000)
  expect_failure_of(mte(d ~ x + q, y ~ x, data), "support", "1 local average")
  expect_warning(
    mte(d ~ x + q, y ~ x, data, "polynomial"),
    class = "selfselect_warning_functional_form"
  )
  bent <- transform(
    draw_roy(1, 20000, strength = 0.1), y = y + x^2 + (abs(x) > 1)
  )
  expect_failure_of(mte(treated, y ~ x, bent), "not_identified", "not linear")
})

test_that("a regressor that the choice lacks is reported", {
  expect_warning(
    fit <- mte(d ~ z + q, y ~ x, draw_roy(1)), "`x`",
    class = "selfselect_warning_missing_regressor"
  )
  tests <- diagnostics(fit)
  expect_lt(
    tests$p.value[tests$test == "Regressors missing from the choice"], 1e-6
  )
})

test_that("the bounds' interval runs from one tail to two as they meet", {
  expect_equal(bounds_interval(c(0, 0), c(1, 1), 0.95), qnorm(c(0.025, 0.975)))
  expect_equal(
    bounds_interval(c(0, 50), c(1, 2), 0.95), c(0, 50) + qnorm(0.95) * c(-1, 2)
  )
  bounds <- ate_bounds(mte(treated, y ~ x, draw_roy(1)))
  expect_true(bounds$conf.low < bounds$lower && bounds$upper < bounds$conf.high)
})

test_that("leaving rows out does not shrink another instrument's effect", {
  data <- transform(draw_judged(2, 4000, 150), z = sin(seq_along(x)))
  data$d <- with(data, as.integer(0.15 * sin(as.integer(judge)) + 0.4 * z > v))
  fit <- mte(d ~ x + judge + z, y ~ x, data, "normal")
  plain <- update(fit, leave_out = FALSE)
  effects <- function(fit) {
    marginal_effects(fit, "selection")[c("estimate", "std.error")]
  }
  expect_equal(effects(fit), effects(plain), tolerance = 1e-6)
  moved <- \(fit) prte(fit, transform(data, z = z + 0.5))$moved
  expect_equal(moved(fit), moved(plain), tolerance = 0.1)
})

test_that("a cluster's rows are left out together, unless they are a judge's", {
  data <- transform(draw_judged(1, 1000, 25), case = seq_along(x))
  once <- mte(d ~ x + judge, y ~ x, data, "normal")
  thrice <- update(once, data = data[rep(1:1000, 3), ], cluster = ~case)
  expect_equal(coef(thrice), coef(once), tolerance = 1e-6)
  expect_equal(iv_estimates(thrice)$estimate, iv_estimates(once)$estimate)
  expect_equal(coef(update(once, cluster = ~judge)), coef(once))
})

test_that("an instrument is counted as it enters the choice", {
  data <- transform(draw_roy(1, 5000), both = q * x, square = x^2)
  for (
    choice in c(
      d ~ x + I(z > 0), d ~ x + cut(z, 3), d ~ x * q, d ~ x + q + both,
      d ~ x + q + square
    )
  ) {
    expect_failure_of(mte(choice, y ~ x, data), "support", "instruments take")
  }
  expect_warning(
    mte(d ~ x + I(sin(copies + g)), y ~ x, data, "normal"), "do not predict"
  )
})

test_that("the bounds' interval allows for sampling the regressors", {
  data <- transform(draw_roy(1, strength = 2), y = d * x + sin(g) / 50)
  fit <- mte(treated, y ~ x, data, "normal")
  bounds <- ate_bounds(fit)
  expect_gt(bounds$lower - bounds$conf.low, 1.6 / sqrt(1500))
})
