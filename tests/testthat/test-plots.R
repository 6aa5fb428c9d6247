skip_if_not_installed("ggplot2")

test_that("the profile passes through the peaks", {
  expect_warning(fit <- selection(
    inlf ~ age + agesq + faminc + kids + educ,
    wage ~ exper + expersq + educ + city, women
  ), "passed over")
  curve <- ggplot2::layer_data(plot(fit), 1)
  peaks <- ggplot2::layer_data(plot(fit), 2)
  expect_equal(peaks$y, c(-1479.6539, -1581.2577), tolerance = 1e-7)
  expect_lt(max(abs(approx(curve$x, curve$y, peaks$x)$y - peaks$y)), 0.1)
  independent <- fit$maximum - diagnostics(fit)$statistic[2] / 2
  expect_lt(abs(approx(curve$x, curve$y, 0)$y - independent), 0.01)
})

test_that("the Mills ratio is drawn over the observed index", {
  fit <- heckit(works, wage, women)
  curve <- ggplot2::layer_data(plot(fit), 1)
  expect_equal(curve$y, dnorm(curve$x) / pnorm(curve$x))
  expect_equal(
    range(curve$x), range(predict(fit, type = "link")[1:428]), tolerance = 0.1
  )
  expect_failure_of(plot(fit, "profile"), "argument")
})

test_that("a switching model has a panel for each regime", {
  fit <- selection(s ~ x + z, list(y ~ x, y ~ x), draw_switching(1))
  for (type in c("profile", "mills")) {
    expect_equal(nlevels(ggplot2::layer_data(plot(fit, type))$PANEL), 2)
  }
})

for_estimators("plot() gives a ggplot", function(fit_to) {
  expect_gt(nrow(ggplot2::layer_data(plot(fit_to(draw_economy(1))))), 0)
})

test_that("every plot draws without a deprecation or other warning", {
  withr::local_options(lifecycle_verbosity = "error")
  withr::local_pdf(NULL)
  draw <- \(...) expect_silent(print(plot(...)))
  fit <- mte(attended ~ ability + nearby + tuition, lwage ~ ability, college)
  types <- c("mte", "propensity", "support", "outcome", "surface", "weights")
  for (type in types) draw(fit, type)
  for (type in c("profile", "mills")) draw(selection(works, wage, women), type)
  draw(probit(works, women))
  draw(robinson(lwage ~ educ | exper, women))
})
