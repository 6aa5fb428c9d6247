# An unbalanced, shuffled panel with character ids, and plain references.

draw_panel <- function(seed, people = 200, periods = 4, sd_selection = 0.8,
                       sd_outcome = 0.7, cor = 0.4, rho = 0.5) {
  withr::local_seed(seed)
  id <- rep(seq_len(people), each = periods)
  n <- length(id)
  correlated <- function(x, r) r * x + sqrt(1 - r^2) * rnorm(length(x))
  a <- rnorm(people)
  v <- rnorm(n)
  d <- data.frame(
    id = paste0("p", id), year = 2000 + seq_len(periods), x = rnorm(n),
    z = rnorm(n), copies = 1 + id %% 3, town = id %% 20
  )
  d$s <- as.integer(0.2 + 0.5 * d$x + d$z + sd_selection * a[id] + v > 0)
  d$y <- 1 + d$x + sd_outcome * correlated(a, cor)[id] + correlated(v, rho)
  d$y[d$s == 0] <- NA
  d[sample(n, 0.8 * n), ]
}

panel_of <- function(data, ...) {
  heckit_panel(s ~ x + z, y ~ x, data, id = ~id, ...)
}

# Each person's log likelihood, by the trapezoid rule on a fixed grid.
brute_force_panel <- function(theta, d, step = 0.25, reach = 7) {
  theta <- c(unname(theta), 0, 0)
  grid <- seq(-reach, reach, step)
  f <- rep(grid, length(grid))
  g <- rep(grid, each = length(grid))
  rho <- theta[[7]]
  b <- theta[[8]] * (theta[[10]] * f + sqrt(1 - theta[[10]]^2) * g)
  index <- outer(c(cbind(1, d$x, d$z) %*% theta[1:3]), theta[[9]] * f, "+")
  u <- outer(d$y - theta[[4]] - theta[[5]] * d$x, b, "-") / theta[[6]]
  seen <- d$s == 1
  rows <- index
  rows[!seen, ] <- pnorm(-index[!seen, ], log.p = TRUE)
  rows[seen, ] <- dnorm(u[seen, ], log = TRUE) - log(theta[[6]]) +
    pnorm((index + rho * u)[seen, ] / sqrt(1 - rho^2), log.p = TRUE)
  people <- rowsum(rows, d$id)
  top <- apply(people, 1L, max)
  top + log(exp(people - top) %*% (dnorm(f) * dnorm(g) * step^2))[, 1L]
}

# E[v | choice], which also multiplies a probit's regressors in its score.
plain_control <- function(index, choice) {
  sign <- 2 * choice - 1
  c(sign * dnorm(index) / pnorm(sign * index))
}

# Checks that `theta` solves the moments, and returns their sandwich.
stacked_covariance <- function(moments, theta, groups) {
  bread <- solve(numDeriv::jacobian(\(t) colSums(moments(t)), theta))
  sums <- rowsum(moments(theta), groups)
  testthat::expect_lt(max(abs(colSums(sums)) / sqrt(colSums(sums^2))), 1e-7)
  crossprod(sums %*% t(bread)) * nrow(sums) / (nrow(sums) - 1)
}

expect_close_matrix <- function(actual, expected, tolerance = 1e-6) {
  scale <- tcrossprod(sqrt(diag(expected)))
  testthat::expect_lt(max(abs(actual - expected) / scale), tolerance)
}
