roy <- draw_roy(1)
policy <- transform(roy, z = z + 0.3)

# The estimands of a quadratic MTE, from their definitions, in each row.
effect_terms <- function(b, range = 0:1) {
  index <- drop(cbind(1, roy$x, roy$z, roy$q) %*% b[1:4])
  p <- pnorm(index)
  level <- b[[7]] + b[[8]] * roy$x - b[[9]] / 2 - b[[10]] / 3
  up_to <- function(p) {
    p <- pmin(pmax(p, range[[1]]), range[[2]]) + 0 * level
    cbind(level * p + b[[9]] * p^2 / 2 + b[[10]] * p^3 / 3, p)
  }
  at_margin <- cbind(level + b[[9]] * p + b[[10]] * p^2, 1)
  list(
    up_to(1) - up_to(0), up_to(p) - up_to(0), up_to(1) - up_to(p),
    dnorm(index) * at_margin, at_margin, p * at_margin,
    up_to(pnorm(index + 0.3 * b[[3]])) - up_to(p)
  )
}

shared <- names(treatment_effects(mte(treated, y ~ x, roy)))

ratios <- function(terms) vapply(terms, \(x) sum(x[, 1]) / sum(x[, 2]), 1)

test_that("effects and their errors match the definitions", {
  skip_if_not_installed("numDeriv")
  fit <- mte(
    treated, y ~ x, roy, "polynomial", cluster = ~g, small_sample = "stata"
  )
  for (range in list(c(0, 1), c(0.25, 0.7))) {
    ours <- rbind(
      treatment_effects(fit, range), prte(fit, policy, range)[shared]
    )
    terms <- effect_terms(coef(fit), range)
    expect_within(ours$estimate, ratios(terms), ours$std.error, 1e-3)
    gradient <- numDeriv::jacobian(
      \(b) ratios(effect_terms(b, range)), coef(fit)
    )
    sampling <- unlist(Map(terms, ratios(terms), f = function(x, ratio) {
      sum(rowsum(x[, 1] - ratio * x[, 2], roy$g)^2) / sum(x[, 2])^2 * 50 / 49
    }))
    expected <- sqrt(diag(gradient %*% vcov(fit) %*% t(gradient)) + sampling)
    expect_within(ours$std.error, expected, expected, 1e-3)
  }
})

test_that("local IV's effects are means of its curve on the support", {
  fit <- mte(treated, y ~ x, roy)
  ends <- fit$support
  inside <- roy[fit$propensity >= ends[[1]] & fit$propensity <= ends[[2]], ]
  p <- fit$propensity[rownames(inside)]
  u <- fit$support[[1]] + diff(fit$support) * (1:2000 - 0.5) / 2000
  curve <- mte_curve(fit, u)$estimate
  effects <- outer(coef(fit, "gain") * (inside$x - mean(inside$x)), curve, "+")
  takes <- outer(p, u, ">=")
  margins <- mte_curve(fit, p)$estimate
  ours <- treatment_effects(fit)
  expected <- c(
    mean(effects), mean(effects[takes]), mean(effects[!takes]), mean(margins)
  )
  expect_within(ours$estimate[c(1:3, 5)], expected, ours$std.error[[1]], 1e-3)
  expect_identical(c(ours$u.low[[1]], ours$u.high[[1]]), fit$support)
  expect_warning(
    treatment_effects(fit, 0:1), class = "selfselect_warning_extrapolation"
  )
})

test_that("a treatment model's effects come from its interactions", {
  fit <- treatReg(treated, y ~ d * x, roy)
  b <- coef(fit, "outcome")
  p <- predict(fit, type = "response")
  expect_equal(
    treatment_effects(fit)$estimate[1:2],
    b[["d"]] + b[["d:x"]] * c(mean(roy$x), weighted.mean(roy$x, p)),
    tolerance = 1e-5
  )
  constant <- treatReg(treated, y ~ d + x, roy)
  expect_equal(mte_curve(constant, 0.2)$std.error, stdEr(constant)[["d"]])
})

test_that("weights integrate to one, and return each estimand", {
  for (method in c("liv", "normal", "spline")) {
    fit <- mte(treated, y ~ x, roy, method)
    effects <- rbind(treatment_effects(fit), prte(fit, policy)[shared])
    integrals <- weight_integrals(
      mte_weights(fit, effects$estimand, newdata = policy)
    )
    expect_within(integrals["total", ], 1, 1, 1e-10)
    expect_within(
      integrals["effect", ], effects$estimate, effects$std.error, 0.05
    )
  }
})

test_that("weights return linear IV and OLS in a large sample", {
  large <- draw_roy(2, 4e5, \(u) 1.5 - 2 * u)
  for (method in c("liv", "polynomial")) {
    fit <- if (method == "liv") {
      mte(treated, y ~ x, large, bw = 0.05)
    } else {
      mte(treated, y ~ x, large, method, degree = 6)
    }
    linear <- iv_estimates(fit, c("z", "q", "all", "P"))[1:5, ]
    integrals <- weight_integrals(mte_weights(fit, linear$estimand))
    expect_within(
      integrals["effect", linear$estimand], linear$estimate, 1, 0.025
    )
    expect_within(
      integrals["total", c("OLS_ATT", linear$estimand[-1])], 1, 1, 1e-10
    )
    bias <- coef(lm(I(y - d * gain) ~ d + x, large))[["d"]]
    expect_lt(bias, -0.2)
    expect_within(integrals["effect", "OLS_selection_bias"], bias, 1, 0.02)
  }
})

test_that("an instrument that is not monotone has flagged negative weights", {
  fit <- mte(treated, y ~ x, roy)
  expect_warning(
    weights <- mte_weights(fit, instrument = ~ I(z > -1 & z < 0.3)),
    class = "selfselect_warning_negative_weights"
  )
  expect_true(any(weights$negative))
  expect_false(any(mte_weights(fit, instrument = "P")$weight < -0.01))
})

test_that("linear estimates are textbook 2SLS", {
  fit <- mte(treated, y ~ x, roy, cluster = ~g, small_sample = "stata")
  two_stage <- function(y, x, z) {
    fits <- qr.fitted(qr(z), x)
    map <- solve(crossprod(fits), t(fits))
    b <- drop(map %*% y)
    totals <- rowsum(t(map) * drop(y - x %*% b), roy$g)
    list(b = b, errors = sqrt(colSums(totals^2) * 50 / 49))
  }
  with_x <- function(...) unname(cbind(1, roy$x, ...))
  ours <- iv_estimates(fit)
  expect_identical(
    ours$estimand[1:5], c("OLS", "IV_z", "IV_q", "IV_all", "IV_P")
  )
  instruments <- list(roy$d, roy$z, roy$q, cbind(roy$z, roy$q), fit$propensity)
  for (k in 1:5) {
    plain <- two_stage(roy$y, with_x(roy$d), with_x(instruments[[k]]))
    expect_equal(
      c(ours$estimate[[k]], ours$std.error[[k]]),
      c(plain$b[[3]], plain$errors[[3]])
    )
  }
  first <- two_stage(roy$d, with_x(roy$z), with_x(roy$z))
  expect_equal(ours$first_stage_f[[2]], (first$b[[3]] / first$errors[[3]])^2)
  centred <- roy$x - mean(roy$x)
  expect_equal(ours$estimate[[6]], coef(lm(y ~ d * centred, roy))[["d"]])
  stage <- fitted(lm(d ~ x + z, roy))
  plain <- two_stage(
    roy$y, with_x(roy$d, roy$d * centred), with_x(roy$z, stage * centred)
  )
  expect_equal(ours$estimate[[7]], plain$b[[3]])
  expect_failure_of(iv_estimates(fit, "x"), "not_identified", "`x`")
  expect_failure_of(iv_estimates(fit, "absent"), "argument", "`absent`")
})

test_that("bounds are those of the true potential outcomes", {
  data <- draw_roy(3, 2e5, strength = 0.3)
  data <- subset(data, p > 0.25 & p < 0.7)
  untreated <- data$y - data$d * data$gain
  fit <- mte(treated, y ~ x, data)
  ends <- fit$support
  seen <- mean(
    (untreated + data$gain) * (data$u <= ends[[2]]) - untreated *
      (data$u > ends[[1]])
  )
  expected <- seen + (1 - ends[[2]]) * c(-4, 6) - ends[[1]] * c(6, -4)
  bounds <- ate_bounds(fit, c(-4, 6))
  expect_within(c(bounds$lower, bounds$upper), expected, 1, 0.03)
  expect_warning(
    ate_bounds(fit, 0:1), class = "selfselect_warning_outcome_range"
  )
})

test_that("a policy follows the fit's rows, and changes only instruments", {
  fit <- mte(treated, y ~ x, roy, subset = g > 10)
  alone <- mte(treated, y ~ x, roy[roy$g > 10, ])
  expect_equal(prte(fit, policy), prte(alone, policy[roy$g > 10, ]))
  expect_failure_of(prte(fit, roy), "policy", "nobody")
  expect_failure_of(prte(fit, transform(policy, x = x + 1)), "policy", "`x`")
  expect_failure_of(prte(fit, policy[1:9, ]), "newdata", "rows")
  expect_failure_of(prte(fit, transform(roy, z = NA)), "newdata", "missing")
})

test_that("a level that only rows off the support have gets no effect", {
  data <- transform(draw_roy(1, 3000), f = gl(3, 1, 3000))
  for (level in c("1", "3")) {
    data$chose <- data$d == 1 | data$f == level
    fit <- suppressWarnings(mte(chose ~ x + z + f, y ~ x + f, data))
    people <- data.frame(x = 0, z = 0, f = c("2", level))
    expect_equal(is.na(mte_curve(fit, 0.5, people)$estimate), c(FALSE, TRUE))
    for (type in c("gain", "untreated")) {
      expect_equal(
        unname(is.na(predict(fit, people, type = type))), c(FALSE, TRUE)
      )
    }
    expect_true(all(is.finite(treatment_effects(fit)$estimate)))
  }
})

test_that("clustered intervals all use the t distribution", {
  data <- transform(draw_roy(1), region = g %% 9)
  fit <- mte(treated, y ~ x, data, "polynomial", cluster = ~region)
  tables <- list(
    treatment_effects(fit), mte_curve(fit, 0.5), iv_estimates(fit, "z"),
    prte(fit, transform(data, q = 1)), marginal_effects(fit)
  )
  for (table in tables) {
    reach <- (table$conf.high - table$estimate) / table$std.error
    expect_equal(reach, rep(qt(0.975, 8), nrow(table)))
  }
})
