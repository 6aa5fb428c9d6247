# The designs of bench/hard-designs.R, with every default. Where a design has
# several coefficients, the outcome's slopes are checked.

source("bench/hard-designs.R", local = TRUE)

slopes <- function(fit) {
  subset(intervals(fit), component == "outcome" & term %in% c("x", "w"))
}

weak <- list(
  "Weak instrument" = list(s ~ x + z, 0.5, 0.15),
  "Weak instrument, no selection" = list(s ~ x + z, 0, 0.15),
  "No instrument" = list(s ~ x, 0.5, 0)
)
for (name in names(weak)) {
  case <- weak[[name]]
  study(name, 1, function() {
    slopes(selection(case[[1]], y ~ x, draw_weak(500, case[[2]], case[[3]])))
  })
}
size_study("Weak instrument, test of no selection", function() {
  diagnostics(selection(s ~ x + z, y ~ x, draw_weak(500, 0, 0.15)))$p.value[1]
})
study("Weak instrument, binary outcome", 0.5, function() {
  slopes(selection(s ~ x + z, yes ~ x, draw_weak(500, 0.5, 0.15)))
}, 1000)
study("Very unequal weights", c(0.3, 0.8, 1, 1, 1, 1, 0.5), function() {
  intervals(selection(s ~ x + z, y ~ x, draw_weak(1000), weights = heavy))
})

clustered <- list("10 clusters" = c(10, 0), "30 unequal clusters" = c(30, 5))
for (name in names(clustered)) {
  on <- function(outcome) {
    data <- draw_clustered(clustered[[name]][1], clustered[[name]][2])
    heckit(s ~ x + z, outcome, data, cluster = ~g)
  }
  study(name, c(1, 0.5), \() slopes(on(y ~ x + w)))
  size_study(paste0(name, ", test of five slopes"), function() {
    anova(on(y ~ x + w + null))["O:null", "Pr(>Chisq)"]
  })
}

u <- 1:9 / 10
local_iv <- \(data) mte(d ~ x1 + x2 + z1 + z2, y ~ x1 + x2, data)
for (name in names(hard_curves)) {
  curve <- hard_curves[[name]]
  study(paste("Local IV,", name), 0.42 + curve(u), function() {
    mte_curve(local_iv(draw_curved(5000, curve)), u)
  })
}
links <- list(
  "complementary log-log" = \(a) 1 - exp(-exp(a - 0.37)),
  Cauchy = \(a) pcauchy(2 * a)
)
for (name in names(links)) {
  flat <- \() local_iv(draw_curved(20000, \(u) 0 * u, links[[name]]))
  label <- paste("Local IV,", name, "link")
  study(label, rep(0.42, 9), \() mte_curve(flat(), u), 1000)
  size_study(paste0(label, ", test of a flat curve"), function() {
    diagnostics(flat())$p.value[1]
  }, 1000)
}

study("100 judges: the MTE, and IV on all", c(0.3, 0.3), function() {
  fit <- mte(d ~ x + judge, y ~ x, draw_judges())
  shown <- c("estimate", "conf.low", "conf.high")
  rbind(mte_curve(fit, 0.5)[shown], iv_estimates(fit, "all")[2, shown])
}, 1000)
study("Normal MTE with skewed errors, ATT", 1.021, function() {
  treatment_effects(
    mte(s ~ x + z, y ~ x, draw_skewed_switching(), "normal")
  )[2, ]
})
study("Bounds on the ATE", 0.2, function() {
  bounds <- ate_bounds(mte(d ~ x + z, y ~ x, draw_bounded()), 0:1)
  transform(bounds, estimate = (lower + upper) / 2)
}, 1000)
study("Robinson, three rough variables", 1, function() {
  intervals(robinson(y ~ x | z1 + z2 + z3, draw_three_smoothed()))
}, 500)
study("Local IV, narrow instrument, omitted square: ATT", 0.3, function() {
  data <- draw_narrow_instrument(0.2 * rnorm(5000))
  treatment_effects(mte(d ~ x + z, y ~ x, data))[2, ]
}, 1000)
