# Draws from each likelihood.

likelihoods <- c(
  "ml", "switching_ml", "treatment_ml", "frank", "varying_errors", "student",
  "gamma", "switching_copula", "switching_skewed", "fixed_rho", "binary",
  "interval", "normal_mte_ml", "panel_ml", "probit", "logit", "censored",
  "truncated"
)

for_estimators("a refit to the draws finds the same model", function(fit_to) {
  d <- draw_economy(1, 6000)
  fit <- suppressWarnings(fit_to(d))
  draw <- simulate(fit, seed = 7)$sim_1
  d <- d[rownames(simulate(fit, seed = 7)), ]
  if (is.data.frame(draw)) {
    d[c("s", "drawn")] <- draw
    outcome <- drawn ~ .
    again <- suppressWarnings(update(fit, outcome = outcome, data = d))
  } else {
    again <- update(fit, drawn ~ ., data = cbind(d, drawn = draw))
  }
  gaps <- abs(coef(again) - coef(fit)) / stdEr(again)
  expect_lt(max(gaps, na.rm = TRUE), 4)
}, only = likelihoods)

for_estimators("only likelihoods are simulated", function(fit_to) {
  expect_failure_of(simulate(fit_to(draw_economy(1))), "no_likelihood")
}, except = likelihoods)

test_that("a seed repeats the draws, and leaves the random state alone", {
  fit <- selection(works, wage, mroz)
  withr::local_seed(1)
  state <- .Random.seed
  draws <- simulate(fit, 2, seed = 3)
  expect_identical(.Random.seed, state)
  expect_identical(simulate(fit, 2, seed = 3), draws)
  expect_false(identical(draws$sim_1, draws$sim_2))
  expect_identical(withr::with_seed(3, simulate(fit, 2)), draws)
  expect_failure_of(simulate(fit, 0), "argument")
})

test_that("draws have the data's rows and codes", {
  d <- transform(draw_selected(1), s = factor(s, labels = c("no", "yes")))
  d$z[2:3] <- NA
  draw <- simulate(selection(s ~ x + z, y ~ x, d), seed = 1)$sim_1
  expect_identical(rownames(draw), rownames(d)[-(2:3)])
  expect_identical(levels(draw$s), c("no", "yes"))
  expect_identical(is.na(draw$y), draw$s == "no")
})

test_that("a binary outcome keeps its order, and na.exclude its rows", {
  d <- transform(draw_selected(1), y = factor(y > 1, labels = c("low", "high")))
  d$z[2] <- NA
  draw <- simulate(
    selection(s ~ x + z, y ~ x, d, na.action = na.exclude), seed = 7
  )$sim_1
  expect_identical(levels(draw$y), c("low", "high"))
  expect_identical(which(is.na(draw$s)), 2L)
})
