# Copulas and varying errors: every coefficient, and the treatment effects, on
# 3,000 rows. The draws come from the tests' textbook copulas.

source("tests/testthat/helper-copulas.R", local = TRUE)

draw <- function(...) draw_joined(sample.int(1e9, 1L), n = 3000, ...)
choice <- s ~ x + z
gamma <- c(0, 0.5, 1)

for (copula in setdiff(any_family_copulas, "normal")) {
  study(
    paste("Copula", copula), c(gamma, 1, 1, 1, usual_parameter(copula)),
    \() intervals(selection(choice, y ~ x, draw(copula), copula = copula)), 1000
  )
}

truth <- c(gamma, 1, 1, 0, 0.3, atanh(0.6), 0)
study("Varying sigma and rho", truth, function() {
  data <- draw("normal", spread = 0.3)
  intervals(selection(choice, y ~ x, data, sigma = ~x, rho = ~d))
}, 1000)

switching <- list(copula = "frank", spread = 0.3, parameters = c(-3, 6))
everyone <- do.call(draw_joined, c(switching, seed = 1, n = 2e6))
gain <- everyone$y1 - everyone$y0
truth <- c(mean(gain), rev(tapply(gain, everyone$s, mean)), NA, NA, NA)
study("Effects under Frank's copula and a varying sigma", truth, function() {
  treatment_effects(selection(
    choice, list(y ~ x, y ~ x), do.call(draw, switching), copula = "frank",
    sigma = ~x
  ))
}, 1000)
