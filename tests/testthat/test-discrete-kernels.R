# The kernels of discrete outcomes and of choices among many, against R's own
# distributions and integrate().

kernel_values <- function(part, name, points, signs = c(1, 1, 1)) {
  is_it <- \(kernel) kernel$part == part && kernel$name == name
  number <- Find(is_it, cpp_kernels(machine()))$number
  run <- \(at) cpp_run_kernel(number, at, signs, machine())$value
  unname(apply(as.matrix(points), 1, run))
}

# The log of the integral of exp(f), for a concave f.
log_integral <- function(f, from = -40, to = 40) {
  top <- optimize(f, c(from, to), maximum = TRUE, tol = 1e-12)
  edges <- top$maximum + c(-1, 1) %o% 10^seq(-5, 2, 0.25)
  edges <- unique(pmin(pmax(sort(c(edges)), from), to))
  parts <- Map(function(a, b) {
    integrate(
      \(w) exp(f(w) - top$objective), a, b, rel.tol = 1e-12,
      stop.on.error = FALSE
    )$value
  }, edges[-length(edges)], edges[-1])
  top$objective + log(sum(unlist(parts)))
}

for (path in simd_paths()) {
  test_that(paste("the bivariate normal is accurate at any rho on", path), {
    withr::local_options(selfselect.simd = path)
    rho <- c(0, 0.29, 0.31, 0.74, 0.76, 0.924, 0.926, 0.97, 0.9999)
    cases <- expand.grid(
      z = c(-3, -0.7, 0.1, 2, 9), m = c(-3.5, -0.6, 0.1, 1.9),
      theta = atanh(c(rho, -rho))
    )
    exact <- .mapply(function(z, m, theta) {
      f <- function(u) {
        dnorm(u, log = TRUE) +
          pnorm(cosh(theta) * z + sinh(theta) * u, log.p = TRUE)
      }
      log_integral(f, -m)
    }, cases, NULL)
    own <- kernel_values("tuned", "selected_binary", cbind(cases, 1))
    expect_lt(max(abs(own - unlist(exact)) / pmax(1, abs(own))), 1e-11)
  })

  test_that(paste("the negative binomial is R's on", path), {
    withr::local_options(selfselect.simd = path)
    cases <- expand.grid(
      m = log(c(0.05, 1, 20, 500, 1e5)), s = c(0, 0.02, 0.3, 1, 4),
      y = c(0, 1, 2, 19, 480, 3000, 99000)
    )
    with_size <- \(f, ...) with(cases, f(y, 1 / s^2, mu = exp(m), ...))
    mass <- with_size(dnbinom, log = TRUE)
    expect_equal(
      kernel_values("density", "negbin", cases), mass, tolerance = 1e-11
    )
    tails <- suppressWarnings(
      lapply(
        c(TRUE, FALSE),
        \(side) with_size(pnbinom, lower.tail = side, log.p = TRUE)
      )
    )
    score <- ifelse(tails[[1]] < tails[[2]], 1, -1) * qnorm(
      do.call(pmin, tails), log.p = TRUE
    )
    is_near <- abs(score) < 25
    gaps <- kernel_values("score", "negbin", cases) - score
    expect_lt(max(abs(gaps[is_near])), 1e-9)
  })

  test_that(paste("the Poisson's quadrature is accurate on", path), {
    withr::local_options(selfselect.simd = path)
    cases <- expand.grid(
      m = c(-2, 3, 6), log_sigma = log(c(0.1, 0.7, 2.5)), z = c(-2, 1),
      theta = c(0, -1, 1.8, 2, -6), y = c(0, 1, 20, 500, 1e5)
    )
    exact <- .mapply(function(m, log_sigma, z, theta, y) {
      log_integral(function(w) {
        dnorm(w, log = TRUE) + dpois(y, exp(m + exp(log_sigma) * w), TRUE) +
          pnorm(cosh(theta) * z + sinh(theta) * w, log.p = TRUE)
      }, -150, 150)
    }, cases, NULL)
    own <- kernel_values("tuned", "selected_poisson", cases)
    gaps <- abs(own - unlist(exact)) / pmax(1, abs(own))
    expect_lt(max(gaps[cases$theta > -6]), 1e-8)
    expect_lt(max(gaps), 2e-7)
  })

  test_that(paste("a negative binomial's means are its sums on", path), {
    withr::local_options(selfselect.simd = path)
    cases <- expand.grid(
      z = c(-4, 0.3), m = log(c(0.1, 3, 500)), s = c(0, 0.3, 1.3),
      theta = c(-1.5, 0.4)
    )
    given <- function(v, m, s, theta) {
      w <- qnorm(pnbinom(0:4e4, 1 / s^2, mu = exp(m), lower.tail = FALSE))
      w <- w[w > -9]
      vapply(v, \(v) sum(pnorm(cosh(theta) * w + sinh(theta) * v)), 1)
    }
    exact <- .mapply(\(z, ...) given(-z, ...), cases, NULL)
    own <- exp(kernel_values("stage", "negbin_mean", cases, c(0, 1, 1)))
    expect_lt(max(abs(own - unlist(exact)) / exp(cases$m)), 1e-7)
    some <- subset(cases, m < 2)
    exact <- .mapply(function(z, ...) {
      integrate(
        \(v) given(v, ...) * dnorm(v), -z, 9, rel.tol = 1e-9
      )$value / pnorm(z)
    }, some, NULL)
    own <- exp(kernel_values("stage", "negbin_mean", some))
    expect_lt(max(abs(own - unlist(exact)) / exp(some$m)), 1e-7)
  })
}
