# Heckman ML with fixed effects in both equations.

loadNamespace("sampleSelection")
with_factors <- function(data, ..., estimator = selection) {
  estimator(
    update(choice, reformulate(c(".", ...))), outcome_of("y", ...), data
  )
}

data <- simulate_economy(1e6)
sizes <- c(state = 50, year = 20, county = 500)
data[names(sizes)] <- lapply(sizes, \(size) factor(sample(size, 1e6, TRUE)))
fewer <- data[1:1e5, ]
race(
  "ML, 50 states and 20 years", 1e5, \() with_factors(fewer, "state", "year"),
  "sampleSelection",
  \() coef(
    with_factors(fewer, "state", "year", estimator = sampleSelection::selection)
  ),
  identity
)
race(
  "ML, 500 levels", 1e6, \() with_factors(data, "county"),
  "selfselect without them", \() with_factors(data), NULL
)
