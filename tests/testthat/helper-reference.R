# Slow, plain versions of the estimators, written from the textbook formulas.

design_of <- function(formula, data) {
  model.matrix(formula[-2], model.frame(formula[-2], data, na.action = na.pass))
}

# The log likelihood of each row, given gamma, beta, sigma and rho.
heckman_rows <- function(selection, outcome, data) {
  z <- design_of(selection, data)
  x <- design_of(outcome, data)
  s <- eval(selection[[2]], data)
  y <- eval(outcome[[2]], data)
  function(p) {
    index <- drop(z %*% p[seq_len(ncol(z))])
    sigma <- p[[length(p) - 1]]
    rho <- p[[length(p)]]
    u <- drop(y - x %*% p[ncol(z) + seq_len(ncol(x))]) / sigma
    seen <- dnorm(u, log = TRUE) - log(sigma) +
      pnorm((index + rho * u) / sqrt(1 - rho^2), log.p = TRUE)
    ifelse(s == 1, seen, pnorm(-index, log.p = TRUE))
  }
}

# Each row's moments, given gamma, beta, lambda, sigma and rho.
two_step_rows <- function(selection, outcome, data) {
  z <- design_of(selection, data)
  x <- design_of(outcome, data)
  s <- eval(selection[[2]], data)
  y <- ifelse(s == 1, eval(outcome[[2]], data), 0)
  function(p) {
    index <- drop(z %*% p[seq_len(ncol(z))])
    errors <- utils::tail(p, 3)
    q <- 2 * s - 1
    h <- q * dnorm(index) / pnorm(q * index)
    e <- drop(y - cbind(x, h) %*% p[ncol(z) + seq_len(ncol(x) + 1)])
    variance <- e^2 + errors[[1]]^2 * h * (h + index) - errors[[2]]^2
    identity <- errors[[1]] - errors[[2]] * errors[[3]]
    cbind(z * h, s * cbind(x * e, h * e, variance, identity))
  }
}

# Derivatives are taken in units of the standard errors.
scaled_jacobian <- function(f, at, scale) {
  jacobian <- numDeriv::jacobian(
    function(step) f(at + step * scale), 0 * at,
    method.args = list(eps = 0.01, r = 3)
  )
  sweep(jacobian, 2, scale, "/")
}

scores_of <- function(rows, fit) {
  function(p) scaled_jacobian(rows, p, stdEr(fit))
}

numerical_sandwich <- function(moments, fit, weights = 1, groups = NULL) {
  sums <- function(p) colSums(weights * moments(p))
  bread <- solve(scaled_jacobian(sums, coef(fit), stdEr(fit)), tol = 0)
  totals <- weights * moments(coef(fit))
  if (!is.null(groups)) totals <- rowsum(totals, groups)
  crossprod(totals %*% t(bread)) * nrow(totals) / (nrow(totals) - 1)
}

expect_covariance <- function(fit, expected, tolerance = 1e-5) {
  scale <- tcrossprod(stdEr(fit))
  testthat::expect_lt(max(abs(vcov(fit) - expected) / scale), tolerance)
}

# The fit is a stationary point of `rows`, and has its value and curvature.
expect_maximum_of <- function(fit, rows, tolerance = 1e-5, free = TRUE) {
  at <- coef(fit)[free]
  total <- function(step) sum(rows(at + step * stdEr(fit)[free]))
  testthat::expect_equal(c(logLik(fit)), total(0), tolerance = 1e-10)
  testthat::expect_lt(max(abs(scaled_jacobian(total, 0 * at, 1))), 1e-5)
  settings <- list(eps = 0.02, r = 2)
  hessian <- numDeriv::hessian(total, 0 * at, method.args = settings)
  gap <- solve(-hessian) - cov2cor(vcov(fit)[free, free])
  testthat::expect_lt(max(abs(gap)), tolerance)
}

expect_prediction_errors <- function(fit, type, rows) {
  gradient <- scaled_jacobian(function(p) {
    fit$estimate <- p
    c(predict(fit, rows, type = type))
  }, coef(fit), stdEr(fit))
  testthat::expect_equal(
    unname(c(predict(fit, rows, type = type, se.fit = TRUE)$se.fit)),
    sqrt(rowSums(gradient %*% vcov(fit) * gradient)),
    tolerance = 1e-7
  )
}
