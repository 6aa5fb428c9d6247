# Clustered errors (80 clusters of 40), and sampling weights (rows are sampled
# on their outcome, so unweighted estimates would be biased).

shared <- function(groups, share) {
  sqrt(share) * rnorm(max(groups))[groups] + sqrt(1 - share) *
    rnorm(length(groups))
}

draw <- function(n, share) {
  g <- rep_len(1:80, n)
  d <- list2DF(
    sapply(
      c("x", "z", "v", "a", "b"), \(name) shared(g, share), simplify = FALSE
    )
  )
  d$g <- g
  d$s <- 0.3 + 0.5 * d$x + d$z + d$v > 0
  d$y <- ifelse(
    d$s, 1 + d$x + d$v + sqrt(3) * d$a, 0.5 * d$x - 0.3 * d$v + sqrt(0.91) * d$b
  )
  d
}

surveyed <- function() {
  d <- draw(6000, 0)
  d$w <- 1 / (0.2 + 0.6 * plogis(d$y - 1))
  d[runif(6000) < 1 / d$w, ]
}

gamma <- c(0.3, 0.5, 1)
both <- list(y ~ x, y ~ x)
models <- list(
  "Two-step" = list(y ~ x, "2step", c(1, 1, 1, 2, 0.5)),
  "ML" = list(y ~ x, "ml", c(1, 1, 2, 0.5)),
  "Switching, two-step" = list(
    both, "2step", c(0, 0.5, 0.3, 1, -0.3, 1, 1, 1, 2, 0.5)
  ),
  "Switching, ML" = list(both, "ml", c(0, 0.5, 1, -0.3, 1, 1, 2, 0.5))
)
for (name in names(models)) {
  model <- models[[name]]
  fit <- function(...) {
    intervals(selection(s ~ x + z, model[[1]], method = model[[2]], ...))
  }
  truth <- c(gamma, model[[3]])
  study(
    paste(name, "with clusters", sep = ", "), truth,
    \() fit(draw(3200, 0.2), cluster = ~g)
  )
  study(
    paste(name, "with weights", sep = ", "), truth,
    \() fit(surveyed(), weights = w)
  )
}
truth <- c(gamma, models[["Two-step"]][[3]])
study("Two-step, bootstrap", truth, samples = 1000, function() {
  intervals(bootstrap_fit(heckit(s ~ x + z, y ~ x, draw(1000, 0)), 399))
})
