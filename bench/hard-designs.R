# Designs like those of real papers, on which textbook intervals fall short.

# The slopes are 1, and 0.5 for the binary outcome.
draw_weak <- function(n, rho = 0.5, strength = 1) {
  x <- rnorm(n)
  z <- rnorm(n)
  v <- rnorm(n)
  e <- rho * v + sqrt(1 - rho^2) * rnorm(n)
  s <- 0.3 + 0.8 * x + strength * z + v > 0
  data.frame(
    s, x, z, y = ifelse(s, 1 + x + e, NA),
    yes = ifelse(s, 0.3 + 0.5 * x + e > 0, NA),
    heavy = exp(1.5 * rnorm(n))
  )
}

# The gains are constant, and the errors skewed. The ATT is 1.021.
draw_skewed_switching <- function(n = 1000) {
  x <- rnorm(n)
  z <- rnorm(n)
  v <- rnorm(n)
  s <- 0.5 * x + 0.5 * z + v > 0
  own <- (rgamma(n, 8) - 8) / sqrt(8)
  errors <- ifelse(
    s, 0.5 + 0.5 * v + sqrt(0.75) * own, sqrt(0.91) * own - 0.3 * v
  )
  data.frame(s, x, z, y = x + errors)
}

# The largest cluster is exp(`spread`) times the smallest. `w`, whose slope is
# 0.5, varies only between clusters; `null` has five columns with slopes of 0.
draw_clustered <- function(count, spread = 0, n = 1500) {
  sizes <- exp(spread * seq_len(count) / count)
  g <- rep(seq_len(count), pmax(round(n * sizes / sum(sizes)), 4))
  shared <- \(...) sqrt(0.2) * rnorm(count)[g] + sqrt(0.8) * rnorm(length(g))
  d <- data.frame(g, x = shared(), z = shared(), w = rnorm(count)[g])
  v <- shared()
  d$s <- 0.3 + 0.5 * d$x + d$z + v > 0
  d$y <- ifelse(d$s, 1 + d$x + 0.5 * d$w + 0.5 * v + sqrt(0.75) * shared(), NA)
  d$null <- sapply(1:5, shared)
  d
}

# The MTE at the mean regressors is 0.42 + curve(u).
draw_curved <- function(n, curve, link = pnorm) {
  d <- data.frame(
    x1 = rnorm(n), x2 = rbinom(n, 1, 0.4), z1 = rnorm(n), z2 = runif(n, -1, 1)
  )
  u <- runif(n)
  d$d <- link(0.1 + 0.4 * d$x1 - 0.3 * d$x2 + 0.9 * d$z1 + 0.6 * d$z2) >= u
  gain <- 0.5 + 0.3 * d$x1 - 0.2 * d$x2 + curve(u) + 0.2 * rnorm(n)
  d$y <- 0.5 * d$x1 + 0.2 * d$x2 + 0.8 * u + 0.3 * rexp(n) + d$d * gain
  d
}

hard_curves <- list(
  wave = \(u) -1.2 * (u - 0.5) + 0.35 * sin(2 * pi * u),
  "steep ends" = \(u) 1.5 * (exp(-10 * u) - exp(-10 * (1 - u))),
  step = \(u) -0.4 * tanh(10 * (u - 0.4)),
  "narrow bump" = \(u) 0.5 * exp(-(u - 0.5)^2 / 0.02)
)

# Every effect is 0.3.
draw_judges <- function(n = 5000, count = 100) {
  judge <- sample(count, n, TRUE)
  x <- rnorm(n)
  v <- rnorm(n)
  d <- 0.3 * qnorm(ppoints(count))[judge] + 0.3 * x > v
  data.frame(
    d, x, judge = factor(judge),
    y = 0.3 * x - 0.6 * v + 0.8 * rnorm(n) + 0.3 * d
  )
}

# Every effect is 0.3, and the outcome bends in x.
draw_narrow_instrument <- function(z) {
  x <- rnorm(length(z))
  v <- rnorm(length(z))
  d <- 0.5 * x + z > v
  data.frame(
    d, x, z,
    y = 0.3 * x + 0.1 * x^2 + 0.3 * d - 0.2 * v + 0.5 * rnorm(length(z))
  )
}

# The ATE is 0.2.
draw_bounded <- function(n = 5000) {
  x <- rbinom(n, 1, 0.5)
  z <- rnorm(n)
  u <- runif(n)
  d <- pnorm(0.3 * x + 0.35 * z) > u
  data.frame(
    x, z, d, y = rbinom(n, 1, 0.2 + 0.1 * x + 0.2 * u + d * (0.35 - 0.3 * u))
  )
}

# The slope is 1.
draw_three_smoothed <- function(n = 1000) {
  z <- matrix(rnorm(n * 3), n, dimnames = list(NULL, paste0("z", 1:3)))
  curve <- rowSums(sin(2 * z)) + z[, 1] * z[, 3]
  x <- curve + rnorm(n)
  data.frame(y = x + curve + rnorm(n), x, z)
}
