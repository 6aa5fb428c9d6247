curved <- draw_curved(1)
slopes <- as.matrix(curved[c("x1", "x2")])

test_that("every degree and kernel is within 0.01 s.e. of exact smoothing", {
  at <- data.frame(z1 = c(-1.9, -0.5, 0.3, 1.7))
  for (kernel in c("gaussian", "epanechnikov")) {
    for (degree in 0:3) {
      bw <- if (kernel == "gaussian") 0.2 else 0.5
      fit <- robinson(y ~ x1 + x2 | z1, curved, bw, degree, kernel)
      exact <- exact_robinson(curved$y, slopes, curved$z1, bw, degree, kernel)
      expect_within(coef(fit), exact$slopes, stdEr(fit), 0.01)
      smoother <- smoother_matrix(curved$z1, bw, degree, kernel, at = at)
      g <- drop(smoother %*% (curved$y - slopes %*% exact$slopes))
      curve <- robinson_curve(fit, at)
      expect_within(
        curve$estimate, g + sum(colMeans(slopes) * exact$slopes),
        curve$std.error, 0.01
      )
      mean <- predict(fit, cbind(at, x1 = 0, x2 = 0), se.fit = TRUE)
      expect_within(mean$fit, g, mean$se.fit, 0.01)
    }
  }
})

test_that("so are two and three variables, weights and default bandwidths", {
  formulas <- list(
    y ~ x1 + x2 | z1, y ~ x1 + x2 | z1 + z2, y ~ x1 + x2 | z1 + z2 + z3
  )
  for (size in 1:3) {
    fit <- robinson(formulas[[size]], curved, weights = copies)
    z <- curved[seq_len(size)]
    exact <- exact_robinson(
      curved$y, slopes, z, fit$bw, 1, w = curved$copies, twice = size == 3
    )
    expect_within(coef(fit), exact$slopes, stdEr(fit), 0.01)
    smoother <- smoother_matrix(
      z, fit$bw_curve, 1, w = curved$copies, at = z[1:5, , drop = FALSE]
    )
    fitted <- slopes[1:5, ] %*% exact$slopes +
      smoother %*% (curved$y - slopes %*% exact$slopes)
    mean <- predict(fit, curved[1:5, ], se.fit = TRUE)
    expect_within(mean$fit, drop(fitted), mean$se.fit, 0.01)
  }
})

test_that("errors are the exact sandwich, with or without clusters", {
  exact <- exact_robinson(curved$y, slopes, curved$z1, 0.2, 1)
  variance <- sum(exact$residuals^2) / (400 - sum(exact$leverages))
  errors <- sign(exact$residuals) *
    sqrt(exact$residuals^2 + exact$leverages * variance)
  level <- local_weights(curved$z1, 0.5, 0.2, 1)
  level <- level + drop((c(1, 0) - level %*% slopes) %*% exact$map)
  influence <- cbind(t(exact$map), level) * errors
  for (cluster in list(NULL, curved$g)) {
    fit <- robinson(
      y ~ x1 + x2 | z1, curved, bw = 0.2, cluster = cluster,
      small_sample = "stata"
    )
    totals <- rowsum(influence, if (is.null(cluster)) 1:400 else cluster)
    expected <- sqrt(colSums(totals^2) * nrow(totals) / (nrow(totals) - 1))
    mean <- predict(fit, data.frame(x1 = 1, x2 = 0, z1 = 0.5), se.fit = TRUE)
    expect_within(c(stdEr(fit), mean$se.fit), expected, expected, 0.005)
  }
  all_rows <- predict(fit, se.fit = TRUE)$se.fit[1:20]
  expect_equal(
    all_rows, predict(fit, curved[1:20, ], se.fit = TRUE)$se.fit,
    tolerance = 0.01
  )
})

test_that("ties act as dummies, and isolated rows change nothing", {
  data <- transform(curved, z1 = round(z1))
  fit <- robinson(y ~ x1 + x2 | z1, data, bw = 0.05, degree = 2)
  expect_equal(coef(fit), coef(lm(y ~ x1 + x2 + factor(z1), data))[2:3])
  expect_true(is.na(predict(fit, data.frame(x1 = 0, x2 = 0, z1 = 0.5))))
  far <- rbind(curved, transform(curved[1:2, ], z1 = c(30, 55), y = 100))
  near <- robinson(y ~ x1 + x2 | z1, curved, bw = 0.2)
  expect_within(coef(update(near, data = far)), coef(near), stdEr(near), 0.01)
})

test_that("trimming drops the sparsest rows from the regression", {
  data <- transform(curved, z1 = z1^3)
  fit <- robinson(y ~ x1 + x2 | z1, data, bw = 0.5, trim = 0.1)
  smoother <- smoother_matrix(data$z1, 0.5, 1)
  kept <- rank(colSums(dnorm(outer(data$z1, data$z1, "-") / 0.5))) > 40
  left <- function(v) (v - smoother %*% v)[kept, ]
  expect_identical(fit$trimmed, 40L)
  expect_within(
    coef(fit), coef(lm(left(data$y) ~ 0 + left(slopes))), stdEr(fit), 0.01
  )
  expect_false(anyNA(robinson_curve(fit)))
})

test_that("the bandwidth follows the curve's roughness", {
  data <- draw_curved(2, 20000)
  data$x1 <- data$x1 + sin(25 * data$z1)
  data$y <- data$y + 3 * sin(25 * data$z1)
  fit <- robinson(y ~ x1 + x2 | z1, data)
  expect_lt(fit$bw, 0.02)
  expect_within(coef(fit), c(1, -0.5), stdEr(fit), 3)
})

test_that("a regressor that z explains is named", {
  data <- transform(
    curved, square = z1^2, wave = sin(2 * z1), rest = z1 - x1, one = 1
  )
  explained <- function(formula, name) {
    expect_failure_of(robinson(formula, data), "not_identified", name)
  }
  explained(y ~ x1 + z1 | z1, "`z1`")
  explained(y ~ x1 + I(z1 > 0) | z1, "z1 > 0")
  explained(y ~ square + x1 | z1, "`square`")
  explained(y ~ x1 + wave | z1, "`wave`")
  explained(y ~ x1 + square | z1 + z2, "`square`")
  explained(y ~ x1 + rest | z1, "`rest`")
  expect_failure_of(robinson(y ~ x1 | one, data), "constant", "`one`")
  expect_failure_of(robinson(one ~ x1 | z1, data), "perfect_fit", "`one`")
  expect_failure_of(robinson(y ~ x1 | factor(x2), data), "variable", "x2")
  expect_failure_of(robinson(y ~ x1, data), "argument", "bar")
  expect_failure_of(
    robinson(y ~ x1 | z1 + z2 + z3 + x2, data), "argument", "three"
  )
  expect_failure_of(robinson(y ~ x1 | z1, data, bw = -1), "argument", "`bw`")
  expect_failure_of(robinson(y ~ x1 | z1, data, bw = 1e-9), "bandwidth", "`z1`")
  expect_failure_of(robinson(y ~ x1 | z1, data[1:4, ]), "too_few_rows")
})

test_that("formulas, offsets and missing values work as in lm()", {
  fit <- robinson(y ~ x1 + x2 | z1, curved)
  expect_equal(
    coef(robinson(y ~ . | z1, curved[c("y", "x1", "x2", "z1")])), coef(fit)
  )
  expect_equal(
    unname(coef(robinson(y ~ 0 + x1 + factor(x2) | z1, curved))),
    unname(coef(fit))
  )
  shifted <- update(fit, ~ . + offset(2 * x1))
  expect_equal(coef(shifted), coef(fit) - c(2, 0))
  expect_equal(robinson_curve(shifted), robinson_curve(fit))
  expect_equal(
    formula(update(fit, ~ . - x2 | . + z2)), y ~ x1 | z1 + z2,
    ignore_attr = TRUE
  )
  aliased <- update(fit, ~ . + I(2 * x1))
  expect_equal(coef(aliased), c(coef(fit), "I(2 * x1)" = NA))
  expect_equal(predict(aliased, se.fit = TRUE), predict(fit, se.fit = TRUE))
  gaps <- transform(curved, z1 = replace(z1, 3, NA))
  excluded <- update(fit, data = gaps, na.action = na.exclude)
  expect_equal(coef(excluded), coef(update(fit, subset = -3)))
  expect_identical(which(is.na(residuals(excluded))), c("3" = 3L))
  alone <- robinson(y ~ 1 | z1, curved)
  expect_false(anyNA(robinson_curve(alone)))
  expect_false(anyNA(predict(alone, se.fit = TRUE)$se.fit))
})

test_that("semiparametric selection adds the probit's error to Robinson's", {
  data <- draw_selected(3, 3000, rho = 0.9)
  fit <- heckit(s ~ x + z, y ~ x, data, method = "semiparametric", bw = 0.3)
  first <- probit(s ~ x + z, data, vcov = "robust")
  given <- function(gamma) {
    data$index <- drop(cbind(1, data$x, data$z) %*% gamma)
    robinson(y ~ x | index, data, bw = 0.3)
  }
  second <- given(coef(first))
  expect_equal(coef(fit), c(coef(first), coef(second)))
  # The probit's scores and the outcome's errors are uncorrelated.
  slope <- vapply(1:3, function(j) {
    step <- 0.02 * (1:3 == j)
    (coef(given(coef(first) + step)) - coef(given(coef(first) - step))) / 0.04
  }, 1)
  expected <- vcov(second) + slope %*% vcov(first) %*% slope
  expect_gt(expected / vcov(second), 1.1)
  expect_within(vcov(fit)[4, 4], expected, expected, 0.05)
  expect_failure_of(
    heckit(s ~ x, y ~ x, data, method = "semiparametric"), "not_identified",
    "instrument"
  )
})

test_that("a skewed variable, or one with a mass at zero, leaves no bias", {
  withr::local_seed(1)
  wealth <- data.frame(z = rlnorm(5000, 0, 2))
  wealth$g <- log(wealth$z)
  sales <- data.frame(z = rbinom(5000, 1, 0.4) * rlnorm(5000, 8, 1.2))
  sales$g <- log1p(sales$z)
  for (data in list(wealth, sales)) {
    data$x <- data$g + rnorm(5000, sd = 0.3)
    data$y <- data$x + data$g + rnorm(5000)
    data$copies <- sample(3, 5000, TRUE)
    fit <- robinson(y ~ x | z, data)
    expect_within(coef(fit), 1, stdEr(fit), 2.5)
    expect_output(print(summary(fit)), "stretched scale: z")
    expect_lt(sd(fitted(fit) - data$x - data$g), 0.12)
    expect_equal(predict(fit, data), fitted(fit))
    middle <- data[order(data$z)[c(3500, 4500)], ]
    curve <- robinson_curve(fit, middle)
    expect_within(curve$estimate, mean(data$x) + middle$g, curve$std.error, 3)
    expect_same_fit(
      update(fit, weights = copies, weight_type = "frequency"),
      update(fit, data = data[rep(1:5000, data$copies), ])
    )
  }
})

test_that("the curve's error is right where one row decides it", {
  withr::local_seed(1)
  data <- data.frame(z = c(1, rep(8:16, 50)), x = rnorm(451))
  data$y <- data$x + sin(data$z / 2) + rnorm(451, sd = 0.4)
  fit <- robinson(y ~ x | z, data, bw = 0.3)
  alone <- predict(fit, data[1, ], se.fit = TRUE)
  expect_equal(alone$fit[[1]], data$y[1], tolerance = 1e-3)
  expect_equal(alone$se.fit[[1]], 0.4, tolerance = 0.1)
})

test_that("update() with a formula keeps the data and `na.action`", {
  data <- transform(curved, z2 = replace(z2, 1:9, NA))
  fit <- robinson(y ~ x1 | z1, data, na.action = na.exclude)
  expected <- robinson(y ~ x1 + z2 | z1, data, na.action = na.exclude)
  data$y <- 100 * data$y
  expect_warning(
    updated <- update(fit, ~ . + z2), class = "selfselect_warning_changed"
  )
  expect_equal(fitted(updated), fitted(expected))
})

test_that("stretching keeps a line in the variable's own units", {
  withr::local_seed(1)
  data <- data.frame(z = rlnorm(10000, 0, 2))
  data$x <- data$z + rnorm(10000)
  data$y <- data$x + data$z + rnorm(10000)
  fit <- robinson(y ~ x | z, data)
  expect_within(coef(fit), 1, stdEr(fit), 2)
  expect_failure_of(
    robinson(lwage ~ educ + inc | faminc, transform(mroz, inc = faminc / 1000)),
    "not_identified", "`inc`"
  )
})

test_that("a row's error does not depend on the rows predicted with it", {
  data <- transform(draw_curved(2, 1300), skewed = exp(2 * z1))
  fits <- list(
    robinson(y ~ x1 | z1, data, bw = 0.1, kernel = "epanechnikov"),
    robinson(y ~ x1 | skewed, data)
  )
  for (fit in fits) {
    alone <- predict(fit, data[1:100, ], se.fit = TRUE)$se.fit
    expect_within(predict(fit, se.fit = TRUE)$se.fit[1:100], alone, alone, 0.02)
  }
})

test_that("a curve may stand alone", {
  fit <- robinson(y ~ 1 | z1, curved, cluster = ~g)
  expect_length(coef(fit), 0)
  expect_true(all(predict(fit, se.fit = TRUE)$se.fit > 0))
})
