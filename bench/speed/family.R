# The rest of the selection family.

for (peer in c("sampleSelection", "truncreg", "AER")) loadNamespace(peer)
data <- simulate_economy(1e5)
data$both <- ifelse(data$s == 1, data$latent, 0.5 * data$x1 + rnorm(1e5))
data$treated <- data$latent + data$s
data$hours <- pmax(data$latent, 0)
working <- transform(simulate_economy(1.4e5), hours = latent)
working <- working[working$hours > 0, ][1:1e5, ]
pair <- list(outcome_of("both"), outcome_of("both"))

race(
  "Switching ML", 1e5, \() selection(choice, pair, data),
  "sampleSelection", \() coef(sampleSelection::selection(choice, pair, data)),
  identity
)
race(
  "Treatment ML", 1e5, \() treatReg(choice, outcome_of("treated", "s"), data),
  "sampleSelection",
  \() coef(sampleSelection::treatReg(choice, outcome_of("treated", "s"), data)),
  identity
)
race(
  "Truncated", nrow(working),
  \() truncated_reg(outcome_of("hours"), working, left = 0),
  "truncreg", \() truncreg::truncreg(outcome_of("hours"), working),
  tolerance = 0.1
)
race(
  "Censored", 1e5, \() censored_reg(outcome_of("hours"), data),
  "`AER::tobit()`", \() AER::tobit(outcome_of("hours"), data = data)
)
race(
  "Probit", 1e5, \() probit(choice, data),
  "`glm()`", \() glm(choice, binomial("probit"), data)
)

data <- simulate_economy(2000)
limits <- c(-Inf, 0, 1, 2, Inf)
data$binary <- data$y > 1
data$interval <- cut(data$y, limits)
race(
  "Binary outcome", 2000, \() selection(choice, outcome_of("binary"), data),
  "sampleSelection",
  \() sampleSelection::selection(choice, outcome_of("binary"), data)
)
race(
  "Interval outcome", 2000,
  \() selection(choice, outcome_of("interval"), data, boundaries = limits),
  "sampleSelection",
  \() sampleSelection::selection(
    choice, outcome_of("interval"), data, boundaries = limits
  )
)
