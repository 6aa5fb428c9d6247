# Copulas, and the likelihoods that they give, from the textbook formulas.

# P(A < a | B = b) for two uniforms, and parameters at which to try it.
plain_copulas <- list(
  normal = list(
    given = \(a, b, rho) pnorm((qnorm(a) - rho * qnorm(b)) / sqrt(1 - rho^2)),
    link = "atanh", parameters = c(0.6, -0.9, 0, 0.99)
  ),
  clayton = list(
    given = \(a, b, theta) (1 + b^theta * (a^-theta - 1))^(-1 - 1 / theta),
    link = "log", parameters = c(1.5, 0.01, 8)
  ),
  frank = list(
    given = function(a, b, theta) {
      rise <- expm1(-theta * a)
      exp(-theta * b) * rise / (expm1(-theta) + rise * expm1(-theta * b))
    },
    link = "identity", parameters = c(4, -12, 0.01, 0.3)
  ),
  gumbel = list(
    given = function(a, b, theta) {
      total <- ((-log(a))^theta + (-log(b))^theta)^(1 / theta)
      exp(-total) / b * (-log(b) / total)^(theta - 1)
    },
    link = "log_above_one", parameters = c(1.75, 1.01, 5)
  ),
  joe = list(
    given = function(a, b, theta) {
      own <- (1 - a)^theta
      other <- (1 - b)^theta
      (own + other - own * other)^(1 / theta - 1) * (1 - own) * other / (1 - b)
    },
    link = "log_above_one", parameters = c(2.2, 1.01, 4)
  )
)

any_family_copulas <- setdiff(selfselect:::copula_names()$name, "t")

# P(V < v | W = w) for two normal scores, under a copula such as "clayton90".
plain_below <- function(copula, v, w, parameter) {
  rotation <- sub("\\D*", "", copula)
  given <- plain_copulas[[sub("\\d+", "", copula)]]$given
  b <- pnorm(if (rotation %in% c("180", "270")) -w else w)
  if (rotation %in% c("90", "180")) {
    1 - given(pnorm(-v), b, parameter)
  } else {
    given(pnorm(v), b, parameter)
  }
}

usual_parameter <- function(copula) {
  plain_copulas[[sub("\\d+", "", copula)]]$parameters[[1]]
}

copula_row <- function(copula, s, y, index, mean, sigma, parameter) {
  w <- (y - mean) / sigma
  below <- plain_below(copula, -index, w, parameter)
  dnorm(w, log = TRUE) - log(sigma) + log(ifelse(s == 1, 1 - below, below))
}

# E[W | choice], by adaptive quadrature.
plain_score_mean <- function(copula, index, parameter, choice) {
  mapply(function(index, parameter) {
    moment <- function(w) {
      below <- plain_below(copula, -index, w, parameter)
      w * dnorm(w) * if (choice == 1) 1 - below else below
    }
    halves <- integrate(moment, -8, 0, rel.tol = 1e-11)$value +
      integrate(moment, 0, 8, rel.tol = 1e-11)$value
    halves / pnorm((2 * choice - 1) * index)
  }, index, parameter)
}

# The choice's error, and an outcome's score for each of the `parameters`. The
# copulas are symmetric, so each score is found from V by bisection.
draw_scores <- function(n, copula, parameters) {
  v <- rnorm(n)
  turned <- switch(sub("\\D*", "", copula),
    "90" = sub("90", "270", copula), "270" = sub("270", "90", copula), copula
  )
  scores <- lapply(parameters, function(parameter) {
    target <- runif(n)
    w <- numeric(n)
    for (step in 4 / 2^(0:30)) {
      w <- w + step * sign(target - plain_below(turned, w, v, parameter))
    }
    w
  })
  c(list(v), scores)
}

# `y` is seen in both regimes, with the outcome `y0` or `y1`.
draw_joined <- function(seed, copula, n = 800, spread = 0,
                        parameters = rep(usual_parameter(copula), 2)) {
  withr::local_seed(seed)
  x <- rnorm(n)
  z <- rnorm(n)
  e <- draw_scores(n, copula, parameters)
  s <- as.integer(0.5 * x + z + e[[1]] > 0)
  y0 <- 0.5 * x + 0.5 * e[[2]]
  y1 <- 1 + x + exp(spread * x) * e[[3]]
  data.frame(s, y = ifelse(s == 1, y1, y0), y0, y1, x, z, d = runif(n) < 0.5)
}
