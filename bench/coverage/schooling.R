# The Willis-Rosen model on 4,000 rows: every coefficient, and its tests' size.

betas <- list(
  initial0 = c(10, 0.02, 0, 0.12, 0.06, 0),
  initial1 = c(10.2, 0.15, 0.03, 0, 0.02, 0.05),
  growth0 = c(0.02, 0, 0, -0.002, 0.008, 0),
  growth1 = c(0.035, 0.002, 0.01, 0, 0, -0.002)
)
sigmas <- c(0.25, 0.3, 0.012, 0.015)
rhos <- c(-0.4, 0.5, -0.3, 0.3)
alpha <- c(-1.4, 3, 40, -30, 0.6)
slopes <- alpha[[2]] * (betas$initial1 - betas$initial0) +
  alpha[[3]] * betas$growth1 + alpha[[4]] * betas$growth0

fit_one <- function(n = 4000) {
  d <- data.frame(x = matrix(rnorm(5 * n), n), z = rnorm(n))
  x <- cbind(1, as.matrix(d[1:5]))
  v <- rnorm(n)
  d$s <- c(alpha[[1]] + x %*% slopes + alpha[[5]] * d$z + v > 0)
  y <- Map(function(beta, sigma, rho) {
    c(x %*% beta) + sigma * (rho * v + sqrt(1 - rho^2) * rnorm(n))
  }, betas, sigmas, rhos)
  d$initial <- ifelse(d$s, y$initial1, y$initial0)
  d$growth <- ifelse(d$s, y$growth1, y$growth0)
  d$later <- d$initial + (20 - 4 * d$s) * d$growth + rnorm(n, sd = 0.15)
  willis_rosen(
    s ~ z, initial ~ . - z, growth ~ . - z, d, later ~ . - z, horizon = 20
  )
}

lambdas <- sigmas * rhos
covariances <- lambdas[1:2] * lambdas[3:4]
later <- Map(years = c(20, 16), s = 1:2, function(years, s) {
  lambda <- lambdas[[s]] + years * lambdas[[s + 2]]
  sigma <- sqrt(
    sigmas[[s]]^2 + (years * sigmas[[s + 2]])^2 + 2 * years * covariances[[s]] +
      0.15^2
  )
  c(betas[[s]] + years * betas[[s + 2]], lambda, sigma, lambda / sigma)
})
truth <- c(
  alpha[[1]] + slopes[[1]], alpha[[5]], slopes[-1],
  unlist(Map(c, betas, lambdas, sigmas, rhos)), unlist(later), covariances,
  alpha, alpha + c(0, 0, -16, 20, 0) * alpha[[2]]
)
study("Willis-Rosen", truth, \() intervals(fit_one()), samples = 3000)

# A test accepts if its statistic's interval, as built here, includes its mean.
study("Willis-Rosen, over-identification and later tests", c(2, 3), function() {
  tests <- tail(diagnostics(fit_one()), 2L)
  data.frame(
    estimate = tests$statistic, conf.high = Inf,
    conf.low = tests$df + tests$statistic - qchisq(0.95, tests$df)
  )
})
