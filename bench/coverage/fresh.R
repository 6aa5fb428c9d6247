# Ten designs that a model wrote after the constants were fixed, without sight
# of them.

correlated <- function(v, rho) rho * v + sqrt(1 - rho^2) * rnorm(length(v))

rows <- function(fit, component, terms) {
  table <- tidy(fit, conf.int = TRUE)
  table[match(paste(component, terms), paste(table$component, table$term)), ]
}

limits <- function(...) {
  keep <- c("estimate", "std.error", "conf.low", "conf.high")
  do.call(rbind, lapply(list(...), function(x) as.data.frame(x)[keep]))
}

# 1. Union and non-union wages; the instrument's first-stage F is about 5.
study(
  "Switching model, weak instrument",
  c(ate = 0.15, slope0 = 0.3, slope1 = 0.2, rho0 = -0.2, rho1 = 0.5),
  function() {
    n <- 1200
    d <- data.frame(x = rnorm(n), z = rbinom(n, 1, 0.4))
    v <- rnorm(n)
    d$s <- as.integer(-0.5 + 0.5 * d$x + 0.18 * d$z + v > 0)
    d$y <- ifelse(
      d$s == 1,
      2.15 + 0.2 * d$x + 0.4 * correlated(v, 0.5),
      2 + 0.3 * d$x + 0.5 * correlated(v, -0.2)
    )
    fit <- selection(s ~ x + z, list(y ~ x, y ~ x), d)
    limits(
      treatment_effects(fit)[1, ],
      rows(fit, c("outcome1", "outcome2"), "x"),
      rows(fit, "error", c("rho1", "rho2"))
    )
  },
  samples = 500
)

# 2. Training in 14 states of Zipf sizes, five of them with a state policy.
study(
  "Treatment model, 14 unequal clusters",
  c(x = 0.5, policy = 0.3, s = 1, rho = 0.4),
  function() {
    state <- rep(1:14, round(600 / 1:14))
    n <- length(state)
    shared <- function(icc) {
      sqrt(icc) * rnorm(14)[state] + sqrt(1 - icc) * rnorm(n)
    }
    d <- data.frame(state, x = shared(0.2), z = shared(0.3))
    d$policy <- as.integer(state %in% c(2, 5, 8, 11, 14))
    v <- shared(0.1)
    d$s <- as.integer(0.4 * d$x + 0.8 * d$z + v > 0)
    d$y <- 0.5 * d$x + 0.3 * d$policy + d$s + 0.4 * v + sqrt(0.84) * shared(0.1)
    fit <- treatReg(s ~ x + z, y ~ x + policy + s, d, cluster = ~state)
    limits(
      rows(fit, "outcome", c("x", "policy", "s")), rows(fit, "error", "rho")
    )
  },
  samples = 1000
)

# 3. A wealth survey that oversamples high x; Kish's n is about a tenth of n.
study(
  "Two steps, very unequal weights",
  c(intercept = 1, x = 0.6, female = -0.2, mills = 0.5),
  function() {
    n <- 2000
    d <- data.frame(x = rnorm(n), female = rbinom(n, 1, 0.5), z = rnorm(n))
    d$w <- exp(-0.7 * d$x + 1.4 * rnorm(n))
    v <- rnorm(n)
    d$s <- as.integer(0.5 + 0.4 * d$x - 0.3 * d$female + 0.8 * d$z + v > 0)
    d$y <- 1 + 0.6 * d$x - 0.2 * d$female + correlated(v, 0.5)
    fit <- heckit(s ~ x + female + z, y ~ x + female, d, weights = d$w)
    limits(
      rows(fit, "outcome", c("(Intercept)", "x", "female")),
      rows(fit, "error", "invMillsRatio")
    )
  },
  samples = 1000
)

# 4. Like NHANES: 15 strata of two PSUs, and an oversampled minority.
study(
  "Stratified survey, two PSUs a stratum",
  c(intercept = 1, x = 0.5, minority = -0.3, rho = -0.5),
  function() {
    psu <- rep(1:30, sample(40:120, 30, replace = TRUE))
    n <- length(psu)
    shared <- function(icc) {
      sqrt(icc) * rnorm(30)[psu] + sqrt(1 - icc) * rnorm(n)
    }
    d <- data.frame(psu, stratum = (psu + 1) %/% 2, z = shared(0.1))
    d$x <- shared(0.1) + (d$stratum - 8) / 10
    d$minority <- rbinom(n, 1, rbeta(30, 1, 2)[psu])
    d$w <- ifelse(d$minority == 1, 1, 4) * (1 + d$stratum / 8) *
      exp(0.4 * rnorm(n))
    v <- shared(0.05)
    d$s <- as.integer(0.4 + 0.3 * d$x + 0.7 * d$z + v > 0)
    d$y <- 1 + 0.5 * d$x - 0.3 * d$minority - 0.5 * v +
      sqrt(0.75) * shared(0.05)
    design <- survey::svydesign(~psu, strata = ~stratum, weights = ~w, data = d)
    fit <- selection(s ~ x + minority + z, y ~ x + minority, design)
    limits(
      rows(fit, "outcome", c("(Intercept)", "x", "minority")),
      rows(fit, "error", "rho")
    )
  },
  samples = 1000
)

# 5. Two types of student: returns fall from one plateau to another.
plateaus <- function(u) 0.2 + 1.2 * plogis((0.4 - u) / 0.07)
points <- c(0.15, 0.3, 0.4, 0.5, 0.65, 0.85)
study(
  "Local IV, two plateaus",
  setNames(plateaus(points), paste0("u", points)),
  function() {
    n <- 5000
    d <- data.frame(x = rnorm(n), z = rnorm(n))
    u <- runif(n)
    d$s <- as.integer(0.3 * d$x + d$z > qnorm(u))
    d$y <- 0.4 * d$x + 0.3 * (u - 0.5) + 0.5 * rnorm(n) +
      d$s * (plateaus(u) + 0.2 * d$x + 0.2 * rnorm(n))
    limits(mte_curve(mte(s ~ x + z, y ~ x, d), points, data.frame(x = 0)))
  },
  samples = 500
)

# 6. Take-up follows a complementary log-log in the log of a skewed subsidy,
# and the analyst enters the subsidy in levels.
falling <- function(u) 1.5 - 2 * u
middle <- c(0.25, 0.4, 0.55, 0.7)
study(
  "Local IV, wrong link and wrong scale",
  setNames(falling(middle), paste0("u", middle)),
  function() {
    n <- 4000
    d <- data.frame(x = rnorm(n), z = exp(0.7 * rnorm(n)))
    u <- runif(n)
    d$s <- as.integer(1 - exp(-exp(-0.5 + 0.3 * d$x + 1.4 * log(d$z))) > u)
    d$y <- 0.5 * d$x + 0.5 * (u - 0.5) + 0.5 * rnorm(n) + d$s * falling(u)
    limits(mte_curve(mte(s ~ x + z, y ~ x, d), middle, data.frame(x = 0)))
  },
  samples = 500
)

# 7. Sixty examiners with 15 to 90 cases each, and a constant effect.
study(
  "Examiner dummies",
  c(iv_all = 0.4, iv_p = 0.4, ate = 0.4),
  function() {
    judge <- rep(1:60, round(seq(15, 90, length.out = 60)))
    n <- length(judge)
    d <- data.frame(judge = factor(judge), x = rnorm(n))
    v <- rnorm(n)
    d$s <- as.integer(0.3 * d$x + rnorm(60, 0, 0.35)[judge] + v > 0)
    d$y <- 0.5 * d$x + 0.4 * d$s + correlated(v, 0.6)
    fit <- mte(s ~ x + judge, y ~ x, d, method = "normal")
    iv <- iv_estimates(fit)
    limits(
      iv[match(c("IV_all", "IV_P"), iv$estimand), ],
      treatment_effects(fit)[1, ]
    )
  },
  samples = 400
)

# 8. House prices: smooth in two coordinates and a skewed age.
study(
  "robinson(), three smoothed variables",
  c(pollution = -0.5, garage = 0.3),
  function() {
    n <- 1000
    d <- data.frame(z1 = runif(n, -2, 2), z2 = rnorm(n), z3 = rgamma(n, 3, 2))
    centre <- exp(-(d$z1^2 + d$z2^2) / 2)
    d$pollution <- 2 * centre + 0.4 * sin(2 * d$z3) + 0.6 * rnorm(n)
    d$garage <- rbinom(n, 1, plogis(1.5 - 2 * centre - 0.5 * d$z3))
    d$y <- -0.5 * d$pollution + 0.3 * d$garage + 3 * centre - log(d$z3) +
      0.3 * d$z1 * d$z3 + (0.4 + 0.3 * centre) * rnorm(n)
    fit <- robinson(y ~ pollution + garage | z1 + z2 + z3, d)
    limits(rows(fit, "outcome", c("pollution", "garage")))
  },
  samples = 400
)

# 9. Employment. Always-takers would never work untreated and never-takers
# always would if treated, so the ATE sits at the upper bound: the worst case.
work0 <- function(u) 0.5 * pmin(pmax((u - 0.25) / 0.5, 0), 1)
work1 <- function(u) 0.5 + work0(u)
study(
  "ATE bounds, truth at the edge",
  c(ate = 0.5),
  function() {
    n <- 3000
    d <- data.frame(x = rnorm(n), z = runif(n, -0.8, 0.8))
    u <- runif(n)
    d$s <- as.integer(0.05 * d$x + d$z > qnorm(u))
    d$y <- rbinom(n, 1, ifelse(d$s == 1, work1(u), work0(u)))
    bounds <- ate_bounds(mte(s ~ x + z, y ~ x, d), c(0, 1))
    data.frame(estimate = bounds$upper, bounds[c("conf.low", "conf.high")])
  },
  samples = 500
)

# 10. Five irrelevant regressors, two of them regional, in 18 unequal regions.
size_study(
  "Joint test, 18 unequal clusters",
  function() {
    region <- rep(1:18, round(30 * 1.14^(0:17)))
    n <- length(region)
    shared <- function(icc) {
      sqrt(icc) * rnorm(18)[region] + sqrt(1 - icc) * rnorm(n)
    }
    d <- data.frame(
      region, x = shared(0.2), z = shared(0.2), a = shared(1), b = shared(1),
      c = shared(0.5), e = shared(0.2), f = shared(0)
    )
    v <- shared(0.1)
    d$s <- as.integer(0.3 + 0.4 * d$x + 0.8 * d$z + v > 0)
    d$y <- 1 + 0.5 * d$x + 0.5 * v + sqrt(0.75) * shared(0.1)
    small <- selection(s ~ x + z, y ~ x, d, cluster = ~region)
    large <- selection(
      s ~ x + z, y ~ x + a + b + c + e + f, d, cluster = ~region
    )
    table <- anova(small, large)
    table[2, ncol(table)]
  },
  samples = 1000
)
