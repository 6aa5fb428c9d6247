# Empty cells, separation and outliers, and tests that the data cannot support.

economy <- transform(draw_economy(1, 2000), town = person %/% 25)
without_treated <- subset(economy, g != "south" | s == 0)

test_that("a level with no treated rows has no gain to estimate", {
  data <- transform(without_treated, south = as.integer(g == "south"))
  for (method in c("polynomial", "spline", "normal")) {
    for (choice in list(s ~ x + z + g, s ~ x + z)) {
      expect_failure_of(
        suppressWarnings(mte(choice, y ~ x + south, data, method)),
        "not_identified", "`south`"
      )
    }
  }
  expect_failure_of(mte(s ~ x + z, y ~ x + g, data), "not_identified", "south")
  fit <- suppressWarnings(
    mte(s ~ x + z + g, y ~ x + g, data, "polynomial", restricted = ~g)
  )
  expect_lt(treatment_effects(fit)$std.error[[1]], 0.5)
})

test_that("a switching model gives the effect that is still identified", {
  data <- transform(
    without_treated, north = g == "north", south = as.integer(g == "south"),
    tenure = ifelse(s == 1, b, NA)
  )
  outcomes <- list(
    list(y ~ x + g, y ~ x + g), rep(list(y ~ x + north + south), 2),
    list(y ~ x, y ~ x + tenure)
  )
  for (outcome in outcomes) {
    fit <- selection(s ~ x + z, outcome, data)
    expect_warning(
      effects <- treatment_effects(fit), "Only the ATT",
      class = "selfselect_warning_not_identified"
    )
    att <- function(estimates) {
      fit$estimate <- estimates
      means <- predict(fit, data[data$s == 1, ], type = "conditional")
      mean(means[, "E[yo2|ys=1]"] - means[, "E[yo1|ys=1]"])
    }
    expect_equal(is.na(effects$estimate), effects$estimand != "ATT")
    expect_equal(effects$estimate[[2]], att(coef(fit)), tolerance = 1e-4)
    known <- !is.na(coef(fit))
    gradient <- numDeriv::grad(
      \(b) att(replace(coef(fit), known, b)), coef(fit)[known]
    )
    error <- sqrt(c(gradient %*% vcov(fit, complete = FALSE) %*% gradient))
    expect_equal(effects$std.error[[2]], error, tolerance = 0.05)
    expect_failure_of(mte_curve(fit), "missing", "unknown")
  }
})

for_estimators("an empty cell is not predicted", function(fit_to) {
  data <- transform(economy, f = count > 2, h = copies > 1)
  fit <- fit_to(subset(data, !f | !h), c("x", "f * h"))
  rows <- data[
    c(which(data$f & data$h)[1], which(!data$f & abs(data$z) < 0.2)[1]),
  ]
  expect_equal(
    unname(is.na(as.matrix(predict(fit, rows))[, 1])), c(TRUE, FALSE)
  )
  effects <- marginal_effects(fit, variables = c("x", "f"))
  expect_equal(is.na(effects$estimate), effects$term == "f")
})

test_that("a dummy that is 0 wherever the outcome is seen is not predicted", {
  data <- transform(economy, idle = (1 - s) * (count > 4))
  fit <- heckit(s ~ x + z, y ~ x + idle, data)
  expect_equal(unname(is.na(predict(fit, data))), data$idle == 1)
})

test_that("one-sided noncompliance keeps the errors of what is identified", {
  data <- transform(economy, offered = z > 0, s = s * (z > 0))
  fit <- suppressWarnings(treatReg(s ~ x + offered, y ~ x + s, data))
  expect_equal(treatment_effects(fit)$std.error, rep(stdEr(fit)[["s"]], 6))
  choice <- suppressWarnings(probit(s ~ x + offered, data))
  alone <- probit(s ~ x, data, subset = offered)
  rows <- data[data$offered, ][1:3, ]
  expect_equal(
    predict(choice, rows, type = "response", se.fit = TRUE),
    predict(alone, rows, type = "response", se.fit = TRUE), tolerance = 1e-6
  )
  fit <- suppressWarnings(selection(s ~ x + offered, list(y ~ x, y ~ x), data))
  expect_false(anyNA(treatment_effects(fit)$std.error))
})

for_estimators("a bootstrap allows clusters' dummies", function(fit_to) {
  fit <- fit_to(economy, c("x", "factor(town)"), cluster = ~town)
  drawn <- suppressWarnings(bootstrap_fit(fit, 60, seed = 1))
  expect_gt(nrow(drawn$bootstrap$replicates), 50)
  slopes <- names(coef(fit)) == "x"
  expect_equal(stdEr(drawn)[slopes], stdEr(fit)[slopes], tolerance = 0.4)
  expect_match(summary(drawn)$heading, "random weights", all = FALSE)
}, except = c("panel_ml", "panel_periods", "schooling"))

test_that("random weights count a frequency as that many rows", {
  data <- transform(economy[1:400, ], many = factor(person %% 10))
  fit <- censored_reg(
    y ~ x + many, data, weights = copies, weight_type = "frequency"
  )
  request <- replace(bootstrap_request(fit, NULL, 1), "reweights", TRUE)
  slopes <- run_replicates(fit, request, 1:400)$replicates[, 2]
  expect_equal(
    sd(slopes), stdEr(update(fit, vcov = "robust"))[["x"]], tolerance = 0.15
  )
})

for_estimators("one huge regressor does not stop the climb", function(fit_to) {
  row <- which(economy$s == 1 & economy$y > 1)[1]
  with_huge <- function(value) {
    fit <- fit_to(transform(economy, z2 = replace(z2, row, value)))
    if (is.null(fit$call$selection)) update(fit, ~ . + z2) else fit
  }
  plain <- with_huge(50)
  for (value in c(1e10, 1e16, 1e60)) {
    fit <- with_huge(value)
    expect_true(fit$converged)
    expect_same_fit(fit, plain, 1e-4)
  }
}, except = c("instrumented", "type_3", "semiparametric", "robinson",
"schooling", "censored", "truncated"))

test_that("a huge regressor that contradicts the rest holds its slope at 0", {
  data <- transform(economy, x = replace(x, which(s == 0)[1], 1e16))
  expect_equal(
    c(logLik(probit(s ~ x + z, data))),
    c(logLik(probit(s ~ z, data, subset = x < 9))), tolerance = 1e-6
  )
})

for_estimators("too many restrictions have no test", function(fit_to) {
  fit <- fit_to(economy, c("x", "factor(town)"), cluster = ~town)
  tests <- diagnostics(fit)
  expect_true(all(is.na(tests$statistic[which(tests$df > 18)])))
  terms <- anova(fit)
  expect_equal(is.na(terms$Chisq), terms$Df > 18)
  expect_output(print(terms), "20 clusters cannot")
  skip_if_not_installed("lmtest")
  # Among the instruments, the dummies move the score, and a spline's knots.
  kind <- if (length(fit$controls$knots) > 0) "not_nested" else "restrictions"
  expect_failure_of(lmtest::waldtest(fit, "factor(town)"), kind)
}, except = c("panel_ml", "schooling"))

test_that("some of the clusters' dummies have no joint test either", {
  skip_if_not_installed("car")
  fit <- heckit(
    s ~ x + z, y ~ factor(town), economy, cluster = ~town,
    small_sample = "stata"
  )
  test <- \(count) car::linearHypothesis(fit, paste0("factor(town)", 1:count))
  expect_failure_of(test(10), "restrictions", "dummies")
  expect_failure_of(
    probit(s ~ factor(town), economy, cluster = ~town), "cluster", "exactly"
  )
  few <- bootstrap_fit(
    heckit(s ~ x + z, y ~ factor(town), economy), 10, seed = 1
  )
  expect_output(print(summary(few)), "too few\\s+replicates")
})

test_that("two-way clusters give no negative statistic", {
  expect_equal(wald_statistic(c(1, -1), matrix(c(1, 1.2, 1.2, 1), 2)), NA_real_)
})

for_estimators("a year's powers can be tested", function(fit_to) {
  skip_if_not_installed("car")
  near <- transform(economy, year = count - 3)
  fits <- lapply(
    list(transform(near, year = year + 2000), near), fit_to,
    c("x", "year", "I(year^2)", "I(year^3)")
  )
  powers <- \(fit) diag(length(coef(fit)))[grepl("year\\^", names(coef(fit))), ]
  tests <- lapply(fits, \(fit) car::linearHypothesis(fit, powers(fit))$Chisq)
  expect_equal(tests[[1]], tests[[2]], tolerance = 1e-3)
  fit <- fits[[1]]
  slopes <- grepl("^([A-Z]\\d?:)?x$", rownames(anova(fit)))
  expect_equal(
    100 * car::Anova(fit, vcov. = 100 * vcov(fit))$Chisq[slopes],
    anova(fit)$Chisq[slopes], tolerance = 1e-6
  )
})

for_estimators("weights and clusters have no LR test", function(fit_to) {
  skip_if_not_installed("lmtest")
  fits <- list(
    fit_to(economy[1:600, ], c("x", "count"), weights = copies),
    fit_to(economy[1:600, ], c("x", "count"), cluster = ~person)
  )
  for (fit in fits) {
    kind <- if (has_likelihood(fit)) "likelihood_ratio" else "no_likelihood"
    expect_failure_of(lmtest::lrtest(fit, "count"), kind)
  }
  expect_failure_of(step(fits[[1]]), "no_likelihood")
})

for_estimators("regimes are printed by the choice's levels", function(fit_to) {
  data <- transform(economy, s = factor(s, labels = c("out", "in")))
  fit <- fit_to(data)
  terms <- tidy(fit)
  rhos <- terms[grepl("^rho(_initial)?\\d", terms$term), ]
  expect_equal(rhos$regime, c("s = out", "s = in"))
  printed <- capture.output(summary(fit))
  for (label in sprintf("%s (%s)", rhos$term, rhos$regime)) {
    expect_match(printed, label, fixed = TRUE, all = FALSE)
  }
  expect_output(print(fit), "is s = out")
  expect_match(table_names(fit), "^rho(_initial)? \\(s = in\\)$", all = FALSE)
}, only = c("switching_two_step", "switching_ml", "normal_mte_ml", "schooling"))

test_that("one label means one regime, in either model", {
  by_label <- function(fit) {
    setNames(coef(fit), table_names(fit))[paste0("rho (s = ", 0:1, ")")]
  }
  expect_equal(
    by_label(estimators$normal_mte_ml(economy)),
    by_label(estimators$switching_ml(economy))
  )
})

test_that("partners' tests that do not apply are refused", {
  skip_if_not_installed("lmtest")
  skip_if_not_installed("marginaleffects")
  fit <- selection(works, wage, women)
  for (test in c("resettest", "dwtest", "bgtest", "gqtest", "bptest")) {
    expect_failure_of(getExportedValue("lmtest", test)(fit), "unsupported")
  }
  expect_warning(
    few <- probit(
      inlf ~ educ + exper + age + huseduc, women, cluster = ~kidslt6
    ),
    "only 4 clusters", class = "selfselect_warning_few_clusters"
  )
  expect_failure_of(
    marginaleffects::hypotheses(few, joint = 2:5), "restrictions"
  )
  more <- update(few, cluster = ~kidsge6, small_sample = "stata")
  expect_equal(
    marginaleffects::hypotheses(more, joint = 4:5)$p.value,
    lmtest::waldtest(more, c("age", "huseduc"), test = "F")[2, "Pr(>F)"]
  )
})

test_that("drop1() covers the terms of every outcome", {
  fit <- heckit(s ~ x + z, list(y ~ x, y ~ x + a), draw_economy(1))
  expect_equal(drop1(fit)$Df, c(NA, 2, 1))
})
