# The families, from R's own distributions. Each has the outcome's `cdf`,
# `density` and `quantile` at the index `m`, the scale `s` and the shapes `k`.

arcsinh_moments <- function(k) {
  moment <- function(power) {
    f <- \(w) sinh(k[1] + k[2] * asinh(w))^power * dnorm(w)
    integrate(f, -20, 20, rel.tol = 1e-13)$value
  }
  c(moment(1), sqrt(moment(2) - moment(1)^2))
}

arcsinh_score <- function(y, m, s, k) {
  own <- arcsinh_moments(k)
  x <- own[1] + own[2] * (y - m) / s
  angle <- (asinh(x) - k[1]) / k[2]
  list(w = sinh(angle), slope = cosh(angle) / k[2] / sqrt(1 + x^2) * own[2] / s)
}

from_stats <- function(name, arguments) {
  call <- \(prefix) \(y, m, s, k) {
    do.call(paste0(prefix, name), c(list(y), arguments(m, s)))
  }
  list(cdf = call("p"), density = call("d"), quantile = call("q"))
}

plain_families <- list(
  normal = from_stats("norm", list),
  t = list(
    cdf = \(y, m, s, k) pt((y - m) / s, k),
    density = \(y, m, s, k) dt((y - m) / s, k) / s,
    quantile = \(p, m, s, k) m + s * qt(p, k), shapes = 4
  ),
  skewed = list(
    cdf = \(y, m, s, k) pnorm(arcsinh_score(y, m, s, k)$w),
    density = \(y, m, s, k) with(arcsinh_score(y, m, s, k), dnorm(w) * slope),
    quantile = function(p, m, s, k) {
      own <- arcsinh_moments(k)
      m + s * (sinh(k[1] + k[2] * asinh(qnorm(p))) - own[1]) / own[2]
    },
    shapes = c(0.5, 1.2)
  ),
  lognormal = from_stats("lnorm", list),
  gamma = from_stats("gamma", \(m, s) list(s^-2, s^-2 / exp(m))),
  weibull = from_stats("weibull", \(m, s) list(1 / s, exp(m) / gamma(1 + s)))
)

# The log likelihood of an outcome `y` that is seen with the choice `chosen`.
family_row <- function(family, copula, chosen, y, index, m, s, k, parameter) {
  own <- plain_families[[family]]
  if (copula == "t") {
    e <- (y - m) / s
    given <- (index + parameter * e) * sqrt(
      (k + 1) / (k + e^2) / (1 - parameter^2)
    )
    share <- pt((2 * chosen - 1) * given, k + 1)
  } else {
    below <- plain_below(copula, -index, qnorm(own$cdf(y, m, s, k)), parameter)
    share <- chosen * (1 - below) + (1 - chosen) * below
  }
  log(own$density(y, m, s, k) * share)
}

# E[f(y); choice], by adaptive quadrature over the outcome's normal score.
plain_total <- function(family, copula, chosen, index, m, s, k, parameter,
                        of = identity) {
  own <- plain_families[[family]]
  integrand <- function(w) {
    y <- own$quantile(pnorm(w), m, s, k)
    row <- family_row(family, copula, chosen, y, index, m, s, k, parameter)
    of(y) * exp(row) / own$density(y, m, s, k) * dnorm(w)
  }
  integrate(integrand, -7.5, 0, rel.tol = 1e-9)$value +
    integrate(integrand, 0, 7.5, rel.tol = 1e-9)$value
}

draw_family <- function(seed, family, copula, n = 800) {
  withr::local_seed(seed)
  own <- plain_families[[family]]
  is_joint <- copula == "t"
  if (is_joint) copula <- "normal"
  e <- draw_scores(n, copula, rep(usual_parameter(copula), 2))
  stretch <- if (is_joint) sqrt(4 / rchisq(n, 4)) else 1
  outcome <- function(w, m, s) {
    if (is_joint) {
      m + s * stretch * w
    } else {
      own$quantile(pnorm(w), m, s, own$shapes)
    }
  }
  d <- data.frame(x = rnorm(n), z = rnorm(n))
  d$s <- as.integer(0.5 * d$x + d$z + stretch * e[[1]] > 0)
  d$y1 <- outcome(e[[3]], 1 + 0.5 * d$x, 0.7)
  d$y0 <- outcome(e[[2]], 0.3 * d$x, 0.5)
  d$y <- ifelse(d$s == 1, d$y1, d$y0)
  d
}
