# The tests of normality and of constant variance.

tested <- c("Normality", "Constant variance")
error_rows <- \(fit) diagnostics(fit)[match(tested, diagnostics(fit)$test), ]

normal_likelihoods <- c(
  "ml", "switching_ml", "treatment_ml", "fixed_rho", "binary", "interval",
  "normal_mte_ml", "panel_ml", "censored", "truncated"
)

test_that("the statistics are those of a plain stacked sandwich", {
  d <- draw_selected(1, rho = 0.3)
  fit <- selection(s ~ x + z, y ~ x, d, rho = 0.3, vcov = "robust")
  seen <- d$s == 1
  rows <- heckman_rows(s ~ x + z, y ~ x, d)
  bump <- \(e) exp(-e^2 / 2 / 0.9^2)
  grid <- seq(-8, 8, 0.05)
  moments <- function(p) {
    index <- p[1] + p[2] * d$x + p[3] * d$z
    e <- ifelse(seen, (d$y - p[4] - p[5] * d$x) / p[6], 0)
    density <- pnorm(outer(index, 0.3 * grid, "+") / sqrt(1 - 0.3^2)) *
      rep(dnorm(grid), each = 500)
    centred <- \(f) seen * (f(e) - c(density %*% f(grid)) / rowSums(density))
    even <- centred(bump)
    cbind(centred(\(e) e * bump(e)), even, even * (d$x - mean(d$x[seen])))
  }
  p <- coef(fit)[1:6]
  scale <- stdEr(fit)[1:6]
  scores <- \(p) scaled_jacobian(\(q) rows(c(q, 0.3)), p, scale)
  slopes <- \(f) scaled_jacobian(\(q) colSums(f(q)), p, scale)
  sums <- colSums(moments(p))
  influence <- moments(p) - outer(seen, sums / sum(seen)) -
    scores(p) %*% solve(t(slopes(scores)), t(slopes(moments)))
  covariance <- crossprod(influence) * 500 / 499
  wald <- \(k) c(sums[k] %*% solve(covariance[k, k], sums[k]))
  expect_equal(
    vapply(unname(moment_tests(fit)[1:2]), `[[`, 1, 1), c(wald(1:2), wald(3)),
    tolerance = 1e-4
  )
})

for_estimators("normal errors pass, and others fail", function(fit_to) {
  d <- draw_economy(4, 4000)
  withr::local_seed(7)
  noise <- \(e) fit_to(transform(d, y = 1.5 + x + e))
  expect_gt(min(error_rows(noise(rnorm(4000)))$p.value), 0.005)
  expect_lt(error_rows(noise(rnorm(4000) * exp(0.7 * d$x)))$p.value[2], 1e-3)
  expect_lt(
    error_rows(suppressWarnings(noise(2 * rexp(4000) - 2)))$p.value[1], 1e-3
  )
}, only = setdiff(normal_likelihoods, c("panel_ml", "fixed_rho")))

for_estimators("units, order and repetition do not matter", function(fit_to) {
  d <- draw_economy(1)
  weighted <- fit_to(d, weights = copies, weight_type = "frequency")
  copy <- sequence(d$copies)
  long <- transform(d[rep(1:600, d$copies), ], person = 3 * person + copy)
  repeated <- fit_to(transform(long, x = 1e4 * x + 1e5)[rev(seq_along(copy)), ])
  expect_equal(
    error_rows(repeated), error_rows(weighted), tolerance = 1e-4,
    ignore_attr = TRUE
  )
}, only = normal_likelihoods)

for_estimators("other models have no such tests", function(fit_to) {
  expect_false(
    "Constant variance" %in% diagnostics(fit_to(draw_economy(1)))$test
  )
}, except = normal_likelihoods)

test_that("many slopes are tested along the indexes", {
  d <- transform(draw_selected(1), f = factor(rep_len(1:20, 500)))
  expect_equal(error_rows(selection(s ~ x + z, y ~ x + f, d))$df, c(2, 2))
  expect_equal(error_rows(selection(s ~ x + z, y ~ 1, d))$df, c(2, NA))
})

test_that("summary() says what to fit instead", {
  fit <- selection(works, wage, mroz)
  expect_match(summary(fit)$notes, "`family = \"skewed\"`", all = FALSE)
  d <- transform(draw_selected(1, 2000), a = sin(1:2000) * 1.5)
  d$y <- d$x + (d$y - d$x - 1) * exp(0.4 * d$a)
  varying <- selection(s ~ x + z, y ~ x + a, d)
  expect_match(summary(varying)$notes, "`sigma = ~ a`", all = FALSE)
  expect_null(attr(diagnostics(update(varying, sigma = ~a)), "advice"))
})

test_that("normality is the likelihood ratio against the skewed family", {
  d <- draw_family(1, "gamma", "normal")
  fit <- selection(
    s ~ x + z, y ~ x, d, family = "lognormal", small_sample = "stata"
  )
  logs <- update(fit, log(y) ~ x, family = NULL)
  ratio <- anova(logs, update(logs, family = "skewed"))$Chisq[2]
  expect_equal(error_rows(fit)$statistic[1], ratio, tolerance = 1e-6)
  twice <- update(fit, data = rbind(d, d), cluster = rep(1:800, 2))
  expect_equal(
    error_rows(twice)$statistic,
    error_rows(update(fit, cluster = 1:800))$statistic,
    tolerance = 1e-5
  )
})
