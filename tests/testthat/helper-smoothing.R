# Exact O(n^2) smoothing, and economies whose effects are known.

# The weights of a local polynomial's level at a point, or of its slope.
local_weights <- function(z, at, bw, degree, kernel = "gaussian", w = 1,
                          derivative = 0) {
  t <- sweep(sweep(as.matrix(z), 2, at), 2, bw, "/")
  heights <- if (kernel == "gaussian") dnorm(t) else pmax(1 - t^2, 0)
  k <- w * exp(rowSums(log(heights)))
  powers <- as.matrix(expand.grid(rep(list(0:degree), ncol(t))))
  powers <- powers[rowSums(powers) <= degree, , drop = FALSE]
  x <- apply(powers, 1, function(p) Reduce(`*`, Map(`^`, asplit(t, 2), p)))
  solve(crossprod(x, k * x), t(k * x))[1 + derivative, ] / bw[[1]]^derivative
}

smoother_matrix <- function(z, ..., at = z) {
  t(apply(as.matrix(at), 1, function(point) local_weights(z, point, ...)))
}

# The slopes, the residuals, and the matrix that maps y to the slopes.
exact_robinson <- function(y, x, z, ..., w = 1, twice = FALSE) {
  smoother <- smoother_matrix(z, ..., w = w)
  if (twice) smoother <- 2 * smoother - smoother %*% smoother
  x_left <- x - smoother %*% x
  y_left <- y - smoother %*% y
  map <- solve(crossprod(x_left, w * x_left), t(w * x_left))
  slopes <- drop(map %*% y_left)
  list(
    slopes = slopes, map = map, residuals = drop(y_left - x_left %*% slopes),
    leverages = diag(smoother)
  )
}

# The MTE at the mean x of the common support.
exact_local_iv <- function(data, p, u, bw, bw_residual, degree = 2) {
  ends <- c(max(tapply(p, data$d, min)), min(tapply(p, data$d, max)))
  kept <- p >= ends[[1]] & p <= ends[[2]]
  data <- data[kept, ]
  p <- p[kept]
  x <- cbind(data$x, p * data$x)
  slopes <- exact_robinson(data$y, x, p, bw_residual, 1)$slopes
  smoother <- smoother_matrix(p, bw, degree, derivative = 1, at = u)
  list(
    support = ends, slopes = slopes,
    curve = mean(data$x) * slopes[[2]] +
      drop(smoother %*% (data$y - x %*% slopes))
  )
}

draw_curved <- function(seed, n = 400) {
  withr::local_seed(seed)
  data <- data.frame(z1 = runif(n, -2, 2), z2 = runif(n), z3 = runif(n, 0, 9))
  data$x1 <- sin(data$z1) + data$z2 + rnorm(n)
  data$x2 <- rbinom(n, 1, plogis(data$z1))
  data$y <- data$x1 - 0.5 * data$x2 + cos(2 * data$z1) + (0.5 + 0.5 * data$x2) *
    rnorm(n)
  transform(data, copies = sample(3, n, TRUE), g = sample(40, n, TRUE))
}

# MTE(x, u) = 0.3 + 0.2 x + k(u), and E[U0 | u] = 0.3 qnorm(u).
draw_roy <- function(seed, n = 1500, k = function(u) 0.5 - u, strength = 1) {
  withr::local_seed(seed)
  data <- data.frame(
    x = rnorm(n), z = rnorm(n), q = rbinom(n, 1, 0.4), u = runif(n)
  )
  data$p <- pnorm(0.3 * data$x + strength * (data$z + 0.5 * data$q))
  data$d <- as.integer(data$p > data$u)
  data$gain <- 0.3 + 0.2 * data$x + k(data$u)
  data$y <- 1 + 0.5 * data$x + 0.3 * qnorm(data$u) + data$d * data$gain + 0.4 *
    rnorm(n)
  transform(data, copies = sample(3, n, TRUE), g = sample(50, n, TRUE))
}

treated <- d ~ x + z + q

expect_within <- function(actual, expected, errors, most) {
  testthat::expect_lt(max(abs(actual - expected) / errors), most)
}

weight_integrals <- function(weights) {
  groups <- split(weights, factor(weights$estimand, unique(weights$estimand)))
  vapply(groups, function(x) {
    c(total = sum(x$weight), effect = sum(x$weight * x$mte)) * diff(x$u[1:2])
  }, c(total = 0, effect = 0))
}
