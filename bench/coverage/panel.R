# Every coefficient of the panel estimators, on 1,000 people in up to 5 periods.

# With `mundlak`, both effects depend on the person's mean of x.
draw <- function(mundlak = 0, cor = 0.4, sd_selection = 0.8, people = 1000) {
  d <- expand.grid(year = 1:5, id = seq_len(people))
  d <- d[runif(nrow(d)) < 0.85, ]
  correlated <- function(x, r) r * x + sqrt(1 - r^2) * rnorm(length(x))
  a <- rnorm(people)
  v <- rnorm(nrow(d))
  d$x <- rnorm(nrow(d)) + rnorm(people, sd = 0.5)[d$id]
  d$z <- rnorm(nrow(d))
  d$weight <- runif(people, 0.5, 2)[d$id]
  d$town <- d$id %% 80
  level <- mundlak * ave(d$x, d$id)
  d$s <- 0.2 + 0.5 * d$x + d$z + level + sd_selection * a[d$id] + v > 0
  d$y <- 1 + d$x + level + 0.7 * correlated(a, cor)[d$id] + correlated(v, 0.5)
  d
}

check <- function(name, truth, data, ...) {
  study(paste("Panel,", name), truth, samples = 1500, function() {
    intervals(heckit_panel(s ~ x + z, y ~ x, data(), ~id, ...))
  })
}

gamma <- c(0.2, 0.5, 1)
errors <- c(1, 0.5, 0.7, 0.8, 0.4)
check("ML", c(gamma, 1, 1, errors), draw)
check(
  "ML, weights and 80 clusters", c(gamma, 1, 1, errors), draw,
  weights = ~weight, cluster = ~town
)
check(
  "ML, independent effects", c(gamma, 1, 1, errors[1:4]), \() draw(cor = 0),
  person_effects = "independent"
)
check(
  "ML, outcome effect only", c(gamma, 1, 1, errors[1:3]),
  \() draw(sd_selection = 0), person_effects = "outcome"
)
check(
  "ML, Mundlak", c(gamma, 0.3, 0, 1, 1, 0.3, 0, errors), \() draw(0.3),
  effects = "mundlak"
)

total <- sqrt(1 + 0.8^2)
lambda <- (0.5 + 0.4 * 0.7 * 0.8) / total
check("two-step", c(gamma / total, 1, 1, lambda), draw, method = "2step")
check(
  "Wooldridge",
  c(
    rep(c(gamma, 0.3, 0) / total, 5), 1, 1, 0.3, 0, numeric(4), rep(lambda, 5)
  ),
  \() draw(0.3), time = ~year, effects = "mundlak", method = "2step"
)
