# Means with zeros for the unselected, and in levels.

d <- draw_selected(1)
rows <- data.frame(x = c(-1, 0.5), z = c(-1, 1))
in_levels <- function(fit, type, ...) {
  unname(predict(fit, rows, type = type, retransform = TRUE, ...))
}

test_that("Stata's effect on yexpected is reproduced", {
  fit <- selection(
    lfp ~ age + educ + kids5 + kids618 + nwifeinc, wage ~ educ + exper, Mroz87,
    maximum = "highest"
  )
  effect <- marginal_effects(fit, "expected", variables = "educ")
  expect_equal(
    round(c(effect$estimate, effect$std.error), 7), c(0.4157346, 0.0451094)
  )
})

test_that("means in levels match integrate()", {
  for (pair in list(c("normal", "normal"), c("skewed", "frank"))) {
    fit <- selection(s ~ x + z, y ~ x, d, family = pair[1], copula = pair[2])
    p <- unname(coef(fit))
    totals <- outer(1:2, 0:1, Vectorize(function(i, chosen) {
      plain_total(
        pair[1], pair[2], chosen, sum(p[1:3] * c(1, rows$x[i], rows$z[i])),
        p[4] + p[5] * rows$x[i], p[6], p[7:8], p[length(p)], exp
      )
    }))
    share <- unname(predict(fit, rows, type = "response"))
    expect_equal(
      in_levels(fit, "unconditional"), rowSums(totals), tolerance = 1e-7
    )
    expect_equal(in_levels(fit, "expected"), totals[, 2], tolerance = 1e-7)
    expect_equal(
      in_levels(fit, "conditional")[, 1], totals[, 1] / (1 - share),
      tolerance = 1e-7
    )
  }
})

test_that("a model of the log agrees with the lognormal family", {
  logs <- selection(s ~ x + z, y ~ x, d, sigma = ~z)
  levels <- update(logs, exp(y) ~ x, family = "lognormal")
  for (type in c("unconditional", "conditional", "expected")) {
    effects <- marginal_effects(logs, type, retransform = TRUE)
    expect_equal(effects$term, c("x", "z"))
    expect_equal(
      effects[3:4], marginal_effects(levels, type)[3:4], ignore_attr = TRUE
    )
  }
  expect_output(print(effects), "\"expected\", retransform = TRUE")
})

test_that("the two-part model is smeared, with errors that allow for it", {
  d$w <- rep(1:2, 250)
  fit <- selection(
    s ~ x + z, y ~ x, d, rho = 0, weights = w, small_sample = "stata"
  )
  z <- cbind(1, d$x, d$z)
  y <- ifelse(d$s == 1, d$y, 0)
  moments <- function(p) {
    index <- c(z %*% p[1:3])
    e <- y - p[4] - p[5] * d$x
    score <- (d$s - pnorm(index)) * dnorm(index) / pnorm(index) / pnorm(-index)
    d$w * cbind(z * score, d$s * e * z[, 1:2], d$s * (exp(e) - p[6]))
  }
  mean <- function(p) {
    pnorm(
      p[1] + p[2] * rows$x + p[3] * rows$z
    ) * exp(p[4] + p[5] * rows$x) * p[6]
  }
  p <- unname(coef(fit)[1:5])
  p[6] <- weighted.mean(exp(y - p[4] - p[5] * d$x), d$w * d$s)
  bread <- solve(numDeriv::jacobian(\(p) colSums(moments(p)), p))
  influence <- moments(p) %*% t(numDeriv::jacobian(mean, p) %*% bread)
  own <- predict(
    fit, rows, type = "expected", retransform = TRUE, se.fit = TRUE
  )
  expect_equal(unname(own$fit), mean(p))
  expect_equal(
    unname(own$se.fit), sqrt(colSums(influence^2) * 500 / 499), tolerance = 1e-6
  )
})

test_that("limited outcomes have their means in levels", {
  economy <- draw_economy(1)
  fit <- censored_reg(y ~ x, economy, left = 0, right = 3)
  m <- unname(predict(fit, rows))
  total <- \(m) integrate(\(y) exp(y) * dnorm(y, m, sigma(fit)), 0, 3)$value
  inside <- vapply(m, total, 1)
  below <- pnorm(0, m, sigma(fit))
  above <- 1 - pnorm(3, m, sigma(fit))
  expect_equal(in_levels(fit, "conditional"), inside / (1 - below - above))
  expect_equal(in_levels(fit, "censored"), inside + below + exp(3) * above)
})

for_estimators("means match those of simulated data", function(fit_to) {
  fit <- fit_to(draw_economy(1))
  draws <- lapply(simulate(fit, 300, seed = 7), `[[`, 2)
  expect_near <- function(f, ...) {
    means <- vapply(draws, \(y) sum(f(y), na.rm = TRUE) / 600, 1)
    gap <- mean(predict(fit, type = "expected", ...)) - mean(means)
    expect_lt(abs(gap) / sd(means) * sqrt(300), 3.5)
  }
  expect_near(as.double)
  if (fit$spec$family == "normal" && has_normal_errors(fit)) {
    expect_near(exp, retransform = TRUE)
  }
}, only = c(
  "ml", "switching_ml", "treatment_ml", "frank", "varying_errors", "gamma",
  "switching_copula", "switching_skewed", "student", "panel_ml"
))

with_levels <- c(
  "two_step", "ml", "switching_two_step", "switching_ml", "treatment_two_step",
  "treatment_ml", "frank", "varying_errors", "switching_copula", "fixed_rho",
  "switching_skewed", "interval", "type_3", "panel_ml", "censored", "truncated"
)

for_estimators("a mean in levels exceeds the exponential", function(fit_to) {
  fit <- fit_to(draw_economy(1))
  gaps <- predict(fit, retransform = TRUE) - exp(predict(fit))
  expect_gt(min(gaps, na.rm = TRUE), 0)
  expect_failure_of(predict(fit, retransform = NA), "argument")
}, only = with_levels)

for_estimators("`retransform` is refused", function(fit_to) {
  fit <- fit_to(draw_economy(1))
  expect_error(predict(fit, retransform = TRUE), class = "selfselect_error")
}, except = with_levels)

test_that("smearing recovers mean spending in the RAND experiment", {
  skip_if_not_installed("sampleSelection")
  data("RandHIE", package = "sampleSelection", envir = environment())
  year <- subset(RandHIE, year == 2 & !is.na(educdec))
  terms <- ~ logc + idp + lpi + physlm + disea + linc + xage + female + child
  fit <- selection(
    update(terms, binexp ~ .), update(terms, lnmeddol ~ .), year, rho = 0
  )
  spending <- predict(fit, type = "expected", retransform = TRUE)
  expect_equal(mean(spending), mean(year$meddol), tolerance = 0.03)
})

test_that("effects in levels are those of the lognormal family", {
  logs <- selection(s ~ x + z, list(y ~ x, y ~ x), draw_switching(1))
  levels <- update(logs, exp(y) ~ x, family = "lognormal")
  expect_equal(
    treatment_effects(logs, retransform = TRUE), treatment_effects(levels),
    tolerance = 1e-6
  )
  expect_equal(
    mte_curve(logs, 0.3, retransform = TRUE), mte_curve(levels, 0.3),
    tolerance = 1e-6
  )
  bhhh <- update(levels, finalHessian = "BHHH")
  expect_equal(
    treatment_effects(bhhh)$std.error, treatment_effects(levels)$std.error,
    tolerance = 0.2
  )
})

test_that("an outcome that is no natural log is not retransformed", {
  for (outcome in c(log10(wage) ~ educ, hours ~ educ)) {
    fit <- suppressWarnings(selection(works, outcome, mroz))
    expect_failure_of(
      predict(fit, retransform = TRUE), "argument", "natural log"
    )
  }
  fit <- heckit(works, wage ~ educ, mroz)
  expect_warning(
    predict(fit, retransform = TRUE), class = "selfselect_warning_retransform"
  )
})

test_that("the expected outcome needs the regressors of the unselected", {
  d$a <- ifelse(d$s == 1, sin(1:500), -99)
  coded <- selection(s ~ x + z, y ~ x + a, d)
  expect_warning(
    means <- predict(coded, type = "expected"),
    class = "selfselect_warning_code"
  )
  expect_identical(unname(is.na(means)), d$s == 0)
  absent <- update(coded, data = transform(d, a = ifelse(s == 1, a, NA)))
  expect_failure_of(marginal_effects(absent, "expected"), "missing", "newdata")
  d$a <- replace(sin(1:500), which(d$s == 0)[1:3], NA)
  expect_warning(
    marginal_effects(update(coded, data = d), "expected"), "3 rows"
  )
})

test_that("what has no mean in levels is refused", {
  fit <- selection(s ~ x + z, sinh(y) ~ x, d, family = "t")
  expect_failure_of(predict(fit, retransform = TRUE), "no_mean")
  expect_failure_of(predict(fit, type = "link", retransform = TRUE), "argument")
  gamma <- selection(s ~ x + z, exp(y) ~ x, d, family = "gamma")
  expect_failure_of(predict(gamma, retransform = TRUE), "argument", "already")
})
