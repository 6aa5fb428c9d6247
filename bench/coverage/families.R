# Families of errors: every coefficient, some effects, and the tests of
# normality and constant variance. The draws come from R's own distributions.

source("tests/testthat/helper-copulas.R", local = TRUE)
source("tests/testthat/helper-families.R", local = TRUE)

draw <- function(...) draw_family(sample.int(1e9, 1L), ..., n = 3000)
choice <- s ~ x + z

pairs <- list(
  c("t", "t"), c("t", "frank"), c("skewed", "normal"), c("lognormal", "gumbel"),
  c("gamma", "normal"), c("weibull", "clayton")
)
for (pair in pairs) {
  shapes <- plain_families[[pair[1]]]$shapes
  errors <- if (pair[2] == "t") {
    c(0.6, shapes)
  } else {
    c(shapes, usual_parameter(pair[2]))
  }
  name <- sprintf("Family %s, copula %s", pair[1], pair[2])
  study(name, c(0, 0.5, 1, 1, 0.5, 0.7, errors), function() {
    data <- draw(pair[1], pair[2])
    intervals(
      selection(choice, y ~ x, data, family = pair[1], copula = pair[2])
    )
  }, 1000)
}

for (pair in list(c("gamma", "frank"), c("t", "t"))) {
  everyone <- draw_family(1, pair[1], pair[2], 2e6)
  gain <- everyone$y1 - everyone$y0
  truth <- c(mean(gain), rev(tapply(gain, everyone$s, mean)), NA, NA, NA)
  name <- sprintf("Effects, family %s, copula %s", pair[1], pair[2])
  study(name, truth, function() {
    treatment_effects(selection(
      choice, list(y ~ x, y ~ x), draw(pair[1], pair[2]), family = pair[1],
      copula = pair[2]
    ))
  }, 1000)
}

# The outcome's own error is normal, gamma with some skewness, or t.
draw_errors <- function(n, rho = 0.5, strength = 0.5, own = rnorm, spread = 0) {
  data <- data.frame(x = rnorm(n), z = rnorm(n), v = rnorm(n))
  e <- (rho * data$v + sqrt(1 - rho^2) * own(n)) * exp(spread * data$x)
  transform(
    data, s = 0.3 + 0.8 * x + strength * z + v > 0, y = 1 + x + e,
    w = exp(rnorm(n) / 2), g = sample(50, n, TRUE)
  )
}
with_skewness <- function(skewness) {
  shape <- 4 / skewness^2
  \(n) (rgamma(n, shape) - shape) / sqrt(shape)
}

study("Two-part model with skewed errors, smeared mean", local({
  factor <- integrate(\(g) exp((g - 16) / 4) * dgamma(g, 16), 0, 400)$value
  pnorm(0.3) * exp(1) * factor
}), function() {
  data <- draw_errors(3000, 0, own = with_skewness(0.5))
  mean <- predict(
    selection(choice, y ~ x, data, rho = 0), data.frame(x = 0, z = 0),
    type = "expected", retransform = TRUE, se.fit = TRUE
  )
  with(mean, data.frame(
    estimate = fit, conf.low = fit - 1.96 * se.fit,
    conf.high = fit + 1.96 * se.fit
  ))
}, 1000)

test_study <- function(name, fit, tests = c("Normality", "Constant variance")) {
  for (test in tests) {
    size_study(paste0(name, ": ", tolower(test)), function() {
      table <- diagnostics(fit())
      table$p.value[table$test == test]
    }, 1000)
  }
}
null <- \() draw_errors(500, strength = 1)
test_study("Normal errors", \() selection(choice, y ~ x, null()))
test_study("With weights", \() selection(choice, y ~ x, null(), weights = w))
test_study("With clusters", \() selection(choice, y ~ x, null(), cluster = ~g))
test_study("Switching", \() selection(choice, list(y ~ x, y ~ x), null()))
test_study("Binary outcome", \() selection(choice, y > 1 ~ x, null()))
test_study("Censored", \() censored_reg(y ~ x, null(), left = 0.5))
test_study("Panel", function() {
  data <- transform(null(), person = rep(1:125, 4))
  data$y <- data$y + rnorm(125)
  heckit_panel(choice, y ~ x, data, id = ~person, person_effects = "outcome")
})

hard <- list(
  "Skewness 0.6" = \() draw_errors(1000, 0.3, own = with_skewness(0.6)),
  "Skewness 1" = \() draw_errors(1000, own = with_skewness(1)),
  "t on 3 df" = \() draw_errors(2000, own = \(n) rt(n, 3) / sqrt(3)),
  "Varying variance" = \() draw_errors(2000, spread = 0.3)
)
for (name in names(hard)) {
  varies <- name == "Varying variance"
  fit <- \(...) selection(choice, y ~ x, hard[[name]](), ...)
  test_study(name, fit, if (varies) "Constant variance" else "Normality")
  skewed <- list(family = "skewed")
  remedies <- c(
    list("normal ML" = list(), "two steps" = list(method = "2step")),
    if (varies) {
      list("`sigma = ~x`" = list(sigma = ~x))
    } else {
      list(skewed = skewed)
    },
    if (name == "t on 3 df") {
      list(
        "skewed, with robust errors" = c(skewed, vcov = "robust"),
        "skewed, with Frank's copula" = c(skewed, copula = "frank")
      )
    }
  )
  for (remedy in names(remedies)) {
    study(paste0(name, ": slope by ", remedy), 1, function() {
      intervals(do.call(fit, remedies[[remedy]]))[5, ]
    }, 1000)
  }
}
