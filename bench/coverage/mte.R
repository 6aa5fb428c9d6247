# Treatment effects and the MTE curve, on 5,000 rows. The support differs from
# sample to sample, so each run subtracts its own truth.

source("bench/roy.R", local = TRUE)
margins <- c(0.2, 0.35, 0.5, 0.65, 0.8)
shown <- c("estimate", "conf.low", "conf.high")

effect_errors <- function(fit, data, shape) {
  range <- if (fit$method == "liv") fit$support else 0:1
  policy <- prte(fit, transform(data, z = z + 0.3))
  rbind(treatment_effects(fit)[shown], policy[shown]) -
    roy_effects(shape, range, range)
}

curve_errors <- function(fit, data, shape) {
  mte_curve(fit, margins, data.frame(x = 0))[shown] - 0.3 -
    roy_shapes[[shape]](margins)
}

# One row, which holds 0 only if the band holds the whole curve.
band_errors <- function(fit, data, shape) {
  u <- 10:90 / 100
  band <- mte_curve(fit, u, data.frame(x = 0), "uniform")[shown] - 0.3 -
    roy_shapes[[shape]](u)
  data.frame(
    estimate = mean(band$estimate), conf.low = max(band$conf.low),
    conf.high = min(band$conf.high)
  )
}

check <- function(name, shape, fit = \(d) mte(d ~ x + z, y ~ x, d), ...) {
  parts <- list(
    averages = list(7, effect_errors), curve = list(5, curve_errors),
    "uniform band" = list(1, band_errors)
  )
  for (part in names(parts)) {
    study(paste0(name, ", ", part), numeric(parts[[part]][[1]]), function() {
      data <- draw_roy(5000, shape, ...)
      parts[[part]][[2]](fit(data), data, shape)
    }, samples = if (part == "averages") 2000 else 1000)
  }
}

for (shape in names(roy_shapes)) check(paste("Local IV,", shape), shape)
check(
  "Local IV, 80 clusters", "U-shaped",
  \(d) mte(d ~ x + z, y ~ x, d, cluster = ~g), clusters = 80
)
check(
  "Local IV, sampling weights", "U-shaped",
  \(d) mte(d ~ x + z, y ~ x, d, weights = w), sampled = TRUE
)
for (estimator in c("ml", "2step")) {
  check(paste("Normal MTE,", estimator), "normal", function(d) {
    mte(d ~ x + z, y ~ x, d, method = "normal", estimator = estimator)
  })
}
for (method in c("polynomial", "spline")) {
  check(
    paste("MTE,", method), "U-shaped", \(d) mte(d ~ x + z, y ~ x, d, method)
  )
}
