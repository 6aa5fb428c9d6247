# log P(v > -a, u > -b), integrated in logs about the integrand's peak.
log_orthant <- function(a, b, rho) {
  log_f <- function(u) {
    dnorm(u, log = TRUE) + pnorm((a + rho * u) / sqrt(1 - rho^2), log.p = TRUE)
  }
  peak <- optimize(
    log_f, c(-b, abs(b) + 60), maximum = TRUE, tol = 1e-12
  )$maximum
  steps <- c(0, 1, -1) %o% 3^(-12:3)
  cuts <- sort(unique(pmax(c(peak + steps, -a / rho + steps[, 1:13]), -b)))
  pieces <- vapply(seq_along(cuts)[-1], function(k) {
    integrate(
      \(u) exp(log_f(u) - log_f(peak)), cuts[k - 1], cuts[k],
      rel.tol = 1e-12, abs.tol = 1e-18, stop.on.error = FALSE
    )$value
  }, 1)
  log_f(peak) + log(sum(pieces))
}

points <- expand.grid(a = c(-30, -6, -1, 0, 2, 9), b = c(-25, -4, 0, 0.7, 8))
rhos <- c(-0.9999, -0.95, -0.5, 0.01, 0.7, 0.99, 0.999999)
exact <- lapply(rhos, \(rho) mapply(log_orthant, points$a, points$b, rho))

for (path in simd_paths()) {
  test_that(paste("bivariate tails keep relative accuracy on", path), {
    withr::local_options(selfselect.simd = path)
    for (k in seq_along(rhos)) {
      ours <- log_joint_choice(points$a, points$b, rhos[k], 1, 1)$value
      expect_lt(max(abs(ours - exact[[k]]) / pmax(abs(exact[[k]]), 1)), 1e-11)
      turned <- log_joint_choice(-points$a, -points$b, rhos[k], 0, 0)$value
      expect_equal(turned, ours, tolerance = 1e-12)
    }
    apart <- pnorm(points$a, log.p = TRUE) + pnorm(points$b, log.p = TRUE)
    ours <- log_joint_choice(points$a, points$b, 0, 1, 1)$value
    expect_equal(ours, apart, tolerance = 1e-12)
  })
}

test_that("bivariate Mills ratios are derivatives of log probabilities", {
  skip_if_not_installed("VGAM")
  data <- draw_switching(1)
  fit <- VGAM::vglm(cbind(s, y > 0.5) ~ x + z, VGAM::binom2.rho, data)
  ratios <- invMillsRatio(fit, all = TRUE)
  at <- fit@predictors[1, ]
  log_p <- \(index) log_orthant(index[1], -index[2], -tanh(at[[3]] / 2))
  expect_equal(
    c(ratios$IMR10a[1], ratios$IMR10b[1]), numDeriv::grad(log_p, at[1:2]),
    tolerance = 1e-6
  )
  expect_equal(ratios$IMR0X[1], -dnorm(at[[1]]) / pnorm(-at[[1]]))
  expect_equal(is.na(invMillsRatio(fit)$IMR01a), data$s == 1 | data$y <= 0.5)
})
