# Makes data/college.rda: a simulated economy shaped like the sample of
# Carneiro, Heckman and Vytlacil (2011). R/data-college.R states the model.

set.seed(2011)
n <- 5000
ability <- round(rnorm(n), 2)
mother <- pmin(pmax(round(12 + ability + 2 * rnorm(n)), 4), 20)
exper <- round(runif(n, 2, 16), 1)
nearby <- rbinom(n, 1, 0.5)
tuition <- round(rlnorm(n, log(2), 0.35), 2)
local_wage <- round(rnorm(n, 0, 0.15), 3)

index <- -0.25 + 0.5 * ability + 0.08 * mother + 0.5 * nearby - 0.45 * tuition -
  3 * local_wage
resistance <- runif(n)
attended <- as.integer(pnorm(index) > resistance)

untreated <- 1.6 + 0.08 * ability + 0.015 * mother + 0.06 * exper -
  0.002 * exper^2 + 0.3 * (resistance - 0.5) + rnorm(n, sd = 0.3)
curve <- -1.1 * (resistance - 0.5) + 1.2 * ((resistance - 0.5)^2 - 1 / 12)
gain <- 0.35 + 0.12 * ability + curve + 0.1 * (rexp(n) - 1)

college <- data.frame(
  lwage = round(untreated + attended * gain, 4), attended, ability, mother,
  exper, nearby, tuition, local_wage, true_gain = round(gain, 4),
  true_resistance = round(resistance, 4)
)
save(college, file = "data/college.rda", compress = "xz", version = 2)
