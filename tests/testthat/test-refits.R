# compare_errors() and sensitivity(): each row is a fit that one could make.

shown <- c("estimate", "std.error", "conf.low", "conf.high")
roy <- transform(draw_switching(1), g = rep_len(1:50, 500), w = rep(1:2, 250))

expect_row_of <- function(row, fit, position) {
  own <- if (is.character(position)) {
    subset(treatment_effects(fit), estimand == position)
  } else {
    tidy(fit, conf.int = TRUE)[position, ]
  }
  expect_equal(unlist(row[shown]), unlist(own[shown]), tolerance = 1e-6)
  expect_equal(row$logLik, c(logLik(fit)))
}

test_that("each row of a comparison is that refit", {
  fit <- selection(s ~ x + z, y ~ x, roy, weights = w, cluster = ~g, sigma = ~x)
  table <- compare_errors(fit, copula = c("t", "frank", "joe90", "normal"))
  expect_identical(nrow(table), 10L)
  expect_false(is.unsorted(table$AIC + 1e-5 * 1:10))
  for (k in 1:10) {
    own <- suppressWarnings(
      update(fit, family = table$family[k], copula = table$copula[k])
    )
    expect_row_of(table[k, ], own, 5)
    expect_equal(
      unlist(table[k, c("AIC", "BIC", "tau")]),
      unlist(glance(own)[c("AIC", "BIC", "tau")])
    )
  }
  expect_match(table$note[table$copula == "joe90"], "independence")
  withr::local_options(selfselect.threads = 1)
  expect_identical(
    compare_errors(fit, copula = c("t", "frank", "joe90", "normal")), table
  )
})

test_that("a switching model compares its effects", {
  fit <- selection(s ~ x + z, list(y ~ x, y ~ x), roy)
  frank <- update(fit, copula = "frank")
  expect_row_of(compare_errors(fit, "normal", "frank"), frank, "ATE")
  expect_row_of(compare_errors(fit, "normal", "frank", "x (s = 1)"), frank, 9)
})

test_that("a fit stands for its own errors, on its own maximum", {
  fit <- selection(
    inlf ~ age + I(age^2) + faminc + I(kidslt6 + kidsge6 > 0) + educ,
    wage ~ exper + I(exper^2) + educ + city, mroz, maximum = "highest"
  )
  expect_row_of(compare_errors(fit, "normal", "normal"), fit, 8)
})

test_that("comparisons refuse what they cannot do", {
  fit <- selection(s ~ x + z, y ~ x, roy)
  expect_failure_of(compare_errors(update(fit, method = "2step")), "argument")
  expect_failure_of(compare_errors(fit, term = "z"), "argument", "`term`")
  expect_failure_of(compare_errors(fit, "gamma"), "support")
  expect_failure_of(compare_errors(fit, c("gamma", "t")), "argument", "in logs")
  expect_failure_of(compare_errors(fit, copula = character()), "argument")
  fixed <- update(fit, rho = 0.2)
  expect_failure_of(
    compare_errors(fixed, copula = "frank"), "argument", "fixed"
  )
  expect_identical(compare_errors(fixed)$copula, rep("normal", 3))
})

for_estimators("each row of a sensitivity is that refit", function(fit_to) {
  fit <- fit_to(draw_economy(1))
  table <- sensitivity(fit, c(0.5, -0.3, 0))
  expect_identical(unique(table$rho), c(-0.3, 0, 0.5))
  errors <- selfselect:::errors_of(
    fit$sample, outcome_names(fit$sample$equations)[[1]]
  )
  own <- update(fit, rho = parameter_at(0.5, errors))
  expect_equal(unname(kendall_taus(own))[[1]], 2 / pi * asin(0.5))
  rows <- table[table$rho == 0.5, ]
  expect_row_of(rows[nrow(rows), ], own, max(own$layout$parts$outcome))
  if (has_treatment_effects(fit)) expect_row_of(rows[2, ], own, "ATT")
}, only = c(
  "ml", "switching_ml", "treatment_ml", "frank", "varying_errors", "student",
  "gamma", "switching_copula", "fixed_rho", "binary", "interval"
))

test_that("one regime's rho may move alone", {
  fit <- selection(s ~ x + z, list(y ~ x, y ~ x), roy)
  for (other in list(NULL, 0.2)) {
    table <- sensitivity(fit, list(other, c(-0.5, 0.5)))
    expect_row_of(table[1, ], update(fit, rho = list(other, -0.5)), "ATE")
  }
  expect_failure_of(sensitivity(fit, list(0, 0)), "argument")
  expect_failure_of(sensitivity(fit, 1), "argument", "between")
})

test_that("a copula with one sign has half the range", {
  fit <- selection(s ~ x + z, y ~ x, draw_joined(1, "joe90"), copula = "joe90")
  expect_identical(range(sensitivity(fit)$rho), c(-0.99, 0))
  expect_failure_of(sensitivity(fit, 0.5), "argument", "no positive")
})

test_that("a conclusion changes where its interval reaches 0", {
  fit <- treatReg(city ~ educ + unem + huswage, lwage ~ city + educ, mroz)
  changes <- subset(summary(sensitivity(fit)), term == "city")
  expect_identical(changes$below, c("positive", "not significant"))
  expect_identical(changes$above, c("not significant", "negative"))
  for (rho in changes$rho) {
    expect_equal(
      tidy(update(fit, rho = rho))$p.value[6], 0.05, tolerance = 0.02
    )
  }
})

test_that("both results plot what they hold", {
  skip_if_not_installed("ggplot2")
  fit <- selection(works, wage, mroz)
  table <- compare_errors(fit, c("normal", "t"), c("normal", "frank"))
  points <- ggplot2::layer_data(plot(table), 2)
  expect_setequal(points$x, table$estimate)
  path <- sensitivity(fit)
  figure <- plot(path, "exper")
  marks <- ggplot2::layer_data(figure, length(figure$layers))
  expect_equal(marks$xintercept, subset(summary(path), term == "exper")$rho)
  expect_no_error(ggplot2::ggplot_build(plot(sensitivity(fit, 0:1 / 2))))
})

test_that("any table of estimates can be followed, past a family that fails", {
  fit <- selection(s ~ x + z, y ~ x, roy)
  effect <- \(own) marginal_effects(own, "expected")
  table <- compare_errors(fit, c("gamma", "normal"), "frank", effect)
  expect_equal(
    table[1:2, shown], effect(update(fit, copula = "frank"))[shown],
    ignore_attr = TRUE
  )
  expect_match(table$note[3], "positive outcome")
  expect_identical(sensitivity(fit, 0.1, "O:x")$term, "x")
})

test_that("a fixed rho keeps its copula", {
  fit <- selection(
    s ~ x + z, list(y ~ x, y ~ x), roy, copula = c("normal", "frank"),
    rho = list(0.3, 0.9)
  )
  expect_equal(
    compare_errors(fit, c("normal", "skewed"))$tau2, rep(glance(fit)$tau2, 2)
  )
})

test_that("shading is measured from the fit", {
  skip_if_not_installed("ggplot2")
  path <- sensitivity(selection(s ~ x + z, y ~ x, draw_selected(1)), -18:0 / 20)
  grey <- ggplot2::layer_data(plot(subset(path, rho < -0.2)), 1)
  expect_equal(c(grey$xmin, grey$xmax), c(-0.9, -0.25))
  expect_s3_class(path[c("rho", "estimate")], "data.frame", exact = TRUE)
})
