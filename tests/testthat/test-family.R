roy <- draw_switching(5, 400)
roy$w <- withr::with_seed(1, roy$x + 0.2 * roy$z + rnorm(400) / 2)
roy$hours <- withr::with_seed(2, pmax(1 + roy$z + roy$y + rnorm(400), 0))
z <- cbind(1, roy$x, roy$z)
x <- cbind(1, roy$x)
q <- 2 * roy$s - 1
both <- list(y ~ x, y ~ x)

seen_rows <- function(index, mean, sigma, rho) {
  u <- drop(roy$y - mean) / sigma
  dnorm(u, log = TRUE) - log(sigma) +
    pnorm(q * (drop(index) + rho * u) / sqrt(1 - rho^2), log.p = TRUE)
}

# P(selected, lower < u < upper) in each selected row, by mvtnorm.
interval_rows <- function(index, lower, upper, rho) {
  below <- function(a, b) {
    if (is.infinite(b)) {
      return(pnorm(a) * (b > 0))
    }
    correlation <- matrix(c(1, -rho, -rho, 1), 2)
    mvtnorm::pmvnorm(
      upper = c(a, b), corr = correlation, algorithm = mvtnorm::TVPACK(1e-14)
    )[[1]]
  }
  seen <- roy$s[seq_along(index)] == 1
  rows <- pnorm(-index, log.p = TRUE)
  rows[seen] <- log(
    mapply(below, index[seen], upper[seen]) -
      mapply(below, index[seen], lower[seen])
  )
  rows
}

test_that("switching ML maximises its likelihood", {
  fit <- selection(s ~ x + z, both, roy)
  rows <- function(p) {
    index <- z %*% p[1:3]
    ifelse(
      roy$s == 1, seen_rows(index, x %*% p[8:9], p[10], p[11]),
      seen_rows(index, x %*% p[4:5], p[6], p[7])
    )
  }
  expect_maximum_of(fit, rows)
  robust <- update(fit, vcov = "robust")
  expect_covariance(robust, numerical_sandwich(scores_of(rows, fit), fit))
  expect_equal(colnames(predict(fit)), c("E[yo1]", "E[yo2]"))
  expect_equal(unname(is.na(predict(fit)[, 1])), roy$s == 1)
  expect_prediction_errors(fit, "conditional", roy[1:3, ])
})

test_that("the switching two-step is a selection model on each side", {
  fit <- heckit(s ~ x + z, both, roy)
  sides <- list(
    heckit(1 - s ~ x + z, y ~ x, roy), heckit(s ~ x + z, y ~ x, roy)
  )
  expect_equal(
    unname(coef(fit)[-(1:3)]),
    unname(c(coef(sides[[1]])[4:8] * c(1, 1, 1, 1, -1), coef(sides[[2]])[4:8]))
  )
  expect_equal(
    unname(stdEr(fit)[-(1:3)]),
    unname(c(stdEr(sides[[1]])[4:8], stdEr(sides[[2]])[4:8]))
  )
  expect_equal(unname(coef(fit$lm1)), unname(coef(fit)[4:6]))
  own <- predict(fit, type = "conditional")[cbind(1:400, 1 + 3 * roy$s)]
  expect_equal(unname(fitted(fit)), own)
  large <- heckit(s ~ x + z, both, draw_switching(1, 2e5))
  errors <- coef(large)[c("sigma1", "rho1", "sigma2", "rho2")]
  expect_lt(max(abs(errors - c(1, -0.3, 1, 0.5))), 0.02)
})

test_that("treatment ML maximises its likelihood", {
  fit <- treatReg(s ~ x + z, y ~ x * s, roy)
  expect_maximum_of(fit, function(p) {
    seen_rows(z %*% p[1:3], cbind(x, x * roy$s) %*% p[4:7], p[8], p[9])
  })
})

test_that("the treatment two-step solves its moments", {
  fit <- treatReg(s ~ x + z, y ~ x + s, roy, method = "2step", vcov = "robust")
  moments <- function(p) {
    index <- drop(z %*% p[1:3])
    h <- q * dnorm(index) / pnorm(q * index)
    w <- cbind(x, roy$s, h)
    e <- drop(roy$y - w %*% p[4:7])
    cbind(
      z * h, w * e, e^2 + p[7]^2 * h * (h + index) - p[8]^2, p[7] - p[8] * p[9]
    )
  }
  expect_lt(max(abs(colMeans(moments(coef(fit))))), 1e-10)
  expect_covariance(fit, numerical_sandwich(moments, fit))
})

test_that("conditional predictions include the treatment's effect", {
  roy$group <- c("control", "treated")[roy$s + 1]
  plain <- treatReg(s ~ x + z, y ~ x * s, roy)
  p <- coef(plain)
  index <- drop(z %*% p[1:3])
  means <- predict(plain, type = "conditional")
  sorting <- p[[8]] * p[[9]] * dnorm(index) / (pnorm(index) * pnorm(-index))
  expect_equal(unname(means[, 2] - means[, 1]), drop(x %*% p[6:7]) + sorting)
  recoded <- treatReg(s ~ x + z, y ~ x * group, roy)
  expect_equal(predict(recoded, roy[c("x", "z")], type = "conditional"), means)
  expect_prediction_errors(plain, "conditional", roy[1:3, ])
})

test_that("a treatment model drops log(0), and says so", {
  roy$earnings <- replace(exp(roy$y), 1:2, 0)
  expect_warning(
    fit <- treatReg(s ~ x + z, log(earnings) ~ x + s, roy),
    class = "selfselect_warning_infinite"
  )
  expect_same_fit(fit, treatReg(s ~ x + z, y ~ x + s, roy[-(1:2), ]))
})

test_that("a binary outcome maximises its likelihood", {
  skip_if_not_installed("mvtnorm")
  few <- roy[1:120, ]
  fit <- selection(s ~ x + z, y > 1 ~ x, few)
  expect_maximum_of(fit, function(p) {
    m <- drop(x[1:120, ] %*% p[4:5])
    high <- few$y > 1
    interval_rows(
      drop(z[1:120, ] %*% p[1:3]), ifelse(high, -m, -Inf),
      ifelse(high, Inf, -m), p[6]
    )
  })
  expect_same_fit(
    selection(s ~ x + z, ifelse(y > 1, "yes", "no") ~ x, few), fit
  )
  selected <- predict(fit, few, type = "response")
  expect_equal(
    rowSums(
      predict(fit, few, type = "conditional") * cbind(1 - selected, selected)
    ),
    predict(fit, few, type = "probability")
  )
  expect_prediction_errors(fit, "conditional", roy[1:3, ])
  expect_equal(residuals(fit, type = "response"), (few$y > 1) - fitted(fit))
})

test_that("an interval outcome maximises its likelihood", {
  skip_if_not_installed("mvtnorm")
  limits <- c(-Inf, 0.5, 1.5, 2.5, Inf)
  few <- transform(roy[1:120, ], band = findInterval(y, limits) * s)
  fit <- selection(s ~ x + z, band ~ x, few, boundaries = limits)
  expect_same_fit(update(fit, cut(y, limits) ~ .), fit)
  expect_same_fit(update(fit, start = coef(fit)[1:7] * 0.9), fit)
  expect_equal(attr(logLik(fit), "df"), 7)
  expect_equal(solve(-fit$hessian[1:7, 1:7]), vcov(fit)[1:7, 1:7])
  expect_equal(coef(fit)[["sigmaSq"]], exp(2 * coef(fit)[["logSigma"]]))
  expect_equal(stdEr(fit)[["sigma"]], fit$sigma * stdEr(fit)[["logSigma"]])
  expect_maximum_of(fit, free = 1:7, function(p) {
    at <- \(k) drop(limits[k] - x[1:120, ] %*% p[4:5]) / exp(p[6])
    band <- pmax(few$band, 1)
    interval_rows(
      drop(z[1:120, ] %*% p[1:3]), at(band), at(band + 1), tanh(p[7])
    )
  })
})

test_that("instruments give two-stage least squares, with full errors", {
  fit <- heckit(s ~ x + z, y ~ w, roy, inst = ~ x + z, vcov = "robust")
  mills <- function(p) drop(dnorm(z %*% p[1:3]) / pnorm(z %*% p[1:3]))
  seen <- roy$s == 1
  h <- mills(coef(fit))
  slopes <- qr.coef(qr(cbind(z, h)[seen, ]), cbind(1, roy$w, h)[seen, ])
  moments <- function(p) {
    h <- mills(p)
    index <- drop(z %*% p[1:3])
    e <- drop(roy$y - cbind(1, roy$w, h) %*% p[4:6])
    variance <- e^2 + p[6]^2 * h * (h + index) - p[7]^2
    second <- cbind(cbind(z, h) %*% slopes * e, variance, p[6] - p[7] * p[8])
    cbind(z * q * dnorm(index) / pnorm(q * index), seen * second)
  }
  expect_lt(max(abs(colMeans(moments(coef(fit))))), 1e-10)
  expect_covariance(fit, numerical_sandwich(moments, fit))
  expect_same_fit(
    heckit(s ~ x + z, y ~ x, roy, inst = ~x), heckit(s ~ x + z, y ~ x, roy)
  )
})

test_that("type 3 controls for the Tobit residual", {
  fit <- selection(hours ~ x + z, y ~ x, roy, type = 3, vcov = "robust")
  seen <- roy$hours > 0
  moments <- function(p) {
    v <- drop(roy$hours - z %*% p[1:3])
    u <- v / p[4]
    h <- ifelse(seen, u, -dnorm(u) / pnorm(u))
    e <- drop(roy$y - cbind(x, v) %*% p[5:7])
    lambda <- p[7] * p[4]
    second <- cbind(x * e, v * e, e^2 + lambda^2 - p[8]^2, lambda - p[8] * p[9])
    cbind(z * h, h * u - seen, seen * second)
  }
  expect_lt(max(abs(colMeans(moments(coef(fit))))), 1e-10)
  expect_covariance(fit, numerical_sandwich(moments, fit))
  expect_equal(fitted(fit)[seen], fitted(fit$lm))
  expect_prediction_errors(fit, "conditional", roy[1:3, ])
})

test_that("the family's summaries name their model", {
  expect_snapshot({
    summary(heckit(s ~ x + z, both, roy))
    summary(treatReg(s ~ x + z, y ~ x + s, roy))
    summary(selection(s ~ x + z, y > 1 ~ x, roy))
    summary(
      selection(
        s ~ x + z, cut(y, c(-9, 0, 1, 9)) ~ x, roy,
        boundaries = c(-Inf, 0, 1, Inf)
      )
    )
    summary(heckit(s ~ x + z, y ~ w, roy, inst = ~ x + z))
    summary(selection(hours ~ x + z, y ~ x, roy, type = 3))
  })
})

test_that("arguments that do not fit the model are refused", {
  expect_snapshot(error = TRUE, {
    selection(s ~ x + z, y ~ x, roy, type = 5)
    selection(s ~ x + z, y ~ w, roy, inst = ~z)
    heckit(s ~ x + z, y ~ x + w, roy, inst = ~x)
    heckit(s ~ x + z, y ~ x, roy, boundaries = 1:3)
    selection(s ~ x + z, y ~ x, roy, boundaries = c(-Inf, 0, Inf))
    selection(s ~ x + z, y ~ x, roy, boundaries = 1:4)
    treatReg(s ~ x + z, y > 0 ~ x + s, roy)
    binaryChoice(s ~ x, roy, cdfLower = pcauchy)
  })
})

test_that("sampleSelection's other entry points work", {
  expect_same_fit(
    heckit5fit(s ~ x + z, y ~ x, y ~ x, roy), heckit(s ~ x + z, both, roy)
  )
  expect_same_fit(
    heckit2fit(s ~ x + z, y ~ x, roy), heckit(s ~ x + z, y ~ x, roy)
  )
  expect_equal(heckitTfit(s ~ x + z, y ~ x + s, roy)$tobitType, "treatment")
  expect_output(
    selection(
      s ~ x + z, y ~ x, roy, maxMethod = "BHHH", tol = 1e-6, print.level = 1
    ),
    "chosen"
  )
  logit <- binaryChoice(s ~ x + z, roy, cdfLower = plogis, pdf = dlogis)
  peer <- glm(s ~ x + z, binomial, roy, control = list(epsilon = 1e-14))
  expect_equal(
    coef(summary(logit))[, 1:2], coef(summary(peer))[, 1:2], tolerance = 1e-7
  )
  expect_equal(fitted(logit), fitted(peer))
  expect_equal(residuals(logit), residuals(peer))
})
