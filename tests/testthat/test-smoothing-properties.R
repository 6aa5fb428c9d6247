# What must hold for every smoothing estimator and everything derived from it.

roy <- draw_roy(5, 1200)

mte_with <- function(...) {
  fixed <- list(...)
  function(data, ...) {
    do.call(mte, c(list(treated, y ~ x, data), fixed, list(...)))
  }
}

smoothers <- list(
  liv = mte_with(), ml = mte_with("normal", estimator = "ml"),
  two_step = mte_with("normal", "logit"), spline = mte_with("spline"),
  robinson = function(data, ...) robinson(y ~ x | z, data, trim = 0.05, ...),
  surface = function(data, ...) robinson(y ~ x | z + u, data, ...),
  selection = function(data, ...) {
    heckit(treated, y ~ x, data, "semiparametric", ...)
  }
)

# Figures that are in the outcome's units, and depend on no other units.
figures <- function(fit, data) {
  shown <- c("estimate", "std.error", "conf.low", "conf.high")
  if (!inherits(fit, "selfselect_mte")) {
    return(
      unlist(robinson_curve(fit, data[order(data$u)[c(300, 600)], ])[shown])
    )
  }
  policy <- transform(data, q = 1)
  unname(unlist(c(
    treatment_effects(fit)[shown], prte(fit, policy)[shown],
    mte_curve(fit, c(0.3, 0.6), band = "uniform")[shown],
    iv_estimates(fit, "P")[shown], ate_bounds(fit)[1:2],
    weight_integrals(mte_weights(fit, "OLS"))["effect", ]
  )))
}

for (name in names(smoothers)) {
  estimate <- smoothers[[name]]
  fit <- estimate(roy)
  expected <- figures(fit, roy)

  test_that(paste(name, "ignores units and the order of rows"), {
    scaled <- transform(roy, x = 1e6 * x + 1e8, z = (50 - z) / 1e5, y = 1e4 * y)
    expect_equal(
      figures(estimate(scaled), scaled) / 1e4, expected, tolerance = 1e-5
    )
    reversed <- roy[1200:1, ]
    expect_equal(
      figures(estimate(reversed), reversed), expected, tolerance = 1e-7
    )
  })

  test_that(paste(name, "treats frequencies as repeated rows"), {
    counts <- roy$copies - (roy$g == 1) * roy$copies
    weighted <- estimate(roy, weights = counts, weight_type = "frequency")
    repeated <- estimate(roy[rep(1:1200, counts), ])
    expect_same_fit(weighted, repeated, 1e-6)
    expect_equal(
      weighted[c("bw", "trimmed")], repeated[c("bw", "trimmed")],
      ignore_attr = TRUE
    )
    if (inherits(fit, "selfselect_mte")) {
      expect_equal(
        figures(weighted, roy), figures(repeated, roy[rep(1:1200, counts), ]),
        tolerance = 1e-5
      )
    }
    expect_same_fit(
      estimate(roy, weights = 1e3 * roy$copies),
      estimate(roy, weights = roy$copies)
    )
  })

  test_that(paste(name, "has every method, and stands alone"), {
    fit <- unserialize(serialize(fit, NULL))
    expect_output(print(fit), "Coefficients")
    expect_output(print(summary(fit)), "Diagnostics")
    expect_equal(tidy(fit, conf.int = TRUE)$conf.low, unname(confint(fit)[, 1]))
    expect_equal(
      c(glance(fit)$nobs, nrow(augment(fit)), nrow(model.frame(fit))),
      rep(1200, 3)
    )
    expect_true("x" %in% colnames(model.matrix(fit)))
    rows <- which(!is.na(fitted(fit)))[1:5]
    expect_equal(predict(fit, roy[rows, ]), fitted(fit)[rows])
    expect_equal(unname(fitted(fit) + residuals(fit))[rows], roy$y[rows])
    expect_true(all(predict(fit, roy[rows, ], se.fit = TRUE)$se.fit > 0))
  })
}

test_that("the thread count changes nothing, and no random number is drawn", {
  large <- draw_roy(6, 1.2e5)
  withr::local_seed(1)
  seed <- .Random.seed
  for (estimate in smoothers[c("liv", "spline", "robinson", "selection")]) {
    results <- lapply(c(1, 3), function(threads) {
      withr::local_options(selfselect.threads = threads)
      fit <- estimate(large)
      list(coef(fit), vcov(fit), if (!is.null(fit$support)) {
        list(treatment_effects(fit), mte_curve(fit, band = "uniform"))
      })
    })
    expect_identical(results[[1]], results[[2]])
  }
  expect_identical(.Random.seed, seed)
})

test_that("mte() handles offsets, aliases, missing values and no regressors", {
  for (method in c("liv", "normal", "polynomial")) {
    fit <- mte(treated, y ~ x, roy, method)
    effects <- treatment_effects(fit)
    expect_equal(
      treatment_effects(update(fit, ~ . + offset(x))), effects, tolerance = 1e-6
    )
    aliased <- update(fit, ~ . + I(2 * x))
    expect_equal(treatment_effects(aliased), effects)
    expect_equal(predict(aliased, se.fit = TRUE), predict(fit, se.fit = TRUE))
    gaps <- transform(roy, y = replace(y, 2, NA))
    expect_equal(
      figures(update(fit, data = gaps), gaps),
      figures(update(fit, data = roy[-2, ]), roy[-2, ])
    )
    for (bare in list(update(fit, ~1), update(fit, restricted = ~.))) {
      expect_false(anyNA(figures(bare, roy)))
      expect_equal(mte_curve(bare, 0.5, roy[1, ])[-1], mte_curve(bare, 0.5))
      expect_output(print(summary(bare)), "ATT")
    }
  }
})

test_that("every plot draws", {
  skip_if_not_installed("ggplot2")
  fit <- smoothers$liv(roy)
  types <- c("mte", "propensity", "support", "outcome", "surface", "weights")
  plots <- c(
    lapply(types, plot, x = fit), list(plot(fit, "weights", estimand = "OLS")),
    lapply(
      smoothers[c("surface", "selection")], \(estimate) plot(estimate(roy))
    )
  )
  for (plot in plots) {
    expect_silent(built <- ggplot2::ggplot_build(plot))
    expect_gt(max(vapply(built$data, nrow, 1L)), 20)
  }
  expect_equal(plots[[1]]$data, mte_curve(fit))
})

test_that("the bootstrap agrees with the analytic errors, and replaces them", {
  data <- draw_roy(7, 2500)
  errors <- function(fit) {
    if (!inherits(fit, "selfselect_mte")) {
      return(
        c(
          stdEr(fit), robinson_curve(fit, data[order(data$p)[1500], ])$std.error
        )
      )
    }
    c(
      stdEr(fit), treatment_effects(fit)$std.error,
      mte_curve(fit, 0.5)$std.error,
      marginal_effects(fit, "gain")$std.error, iv_estimates(fit, "z")$std.error
    )
  }
  for (estimate in smoothers[names(smoothers) != "surface"]) {
    fit <- estimate(data, cluster = ~g)
    again <- bootstrap_fit(estimate(data), 250, cluster = ~g, seed = 1)
    ratios <- errors(again) / errors(fit)
    # A resample's support is narrower, so local IV's ends vary more in it.
    expect_within(ratios, 1, 1, if (fit$spec$is_local_iv) 0.4 else 0.2)
    expect_true(all(ratios != 1))
  }
})

test_that("bootstrap intervals are percentiles of the replicates", {
  fit <- bootstrap_fit(mte(treated, y ~ x, roy, "polynomial"), 199, seed = 1)
  draws <- fit$bootstrap$replicates[, 7:10] %*% c(
    1, 2, 0.3 - 1 / 2, 0.09 - 1 / 3
  )
  curve <- mte_curve(fit, 0.3, data.frame(x = 2))
  expect_equal(c(curve$conf.low, curve$conf.high), sort(draws)[c(5, 195)])
  expect_false(
    anyNA(figures(bootstrap_fit(smoothers$liv(roy), 50, seed = 1), roy))
  )
})

test_that("average derivatives are those of each equation", {
  fit <- mte(treated, y ~ x + I(x^2), roy, "polynomial")
  b <- coef(fit, "gain")
  gain <- marginal_effects(fit, "gain")
  slopes <- c(0, 1, 2 * mean(roy$x))
  expect_equal(gain$estimate, sum(b * slopes))
  expect_equal(gain$std.error^2, drop(slopes %*% vcov(fit, "gain") %*% slopes))
  expect_equal(
    marginal_effects(fit, "untreated")$estimate,
    sum(coef(fit, "outcome") * slopes)
  )
  choice <- marginal_effects(fit, "selection")
  expect_equal(choice, marginal_effects(probit(treated, roy, vcov = "robust")))
  # An instrument moves the mean outcome by the marginal person's effect.
  expect_equal(
    marginal_effects(fit, variables = "z")$estimate / choice$estimate[[2]],
    treatment_effects(fit)$estimate[[4]], tolerance = 1e-4
  )
  local <- update(fit, method = "liv")
  marginal <- treatment_effects(local)[4, ]
  expect_equal(
    marginal_effects(local, variables = "z")$std.error / choice$estimate[[2]],
    (marginal$conf.high - marginal$conf.low) / 3.92, tolerance = 0.15
  )
  curved <- robinson(y ~ x + x:z | z, roy)
  expect_identical(marginal_effects(curved)$term, "x")
})

test_that("sandwich's clustered covariance is the fit's own", {
  skip_if_not_installed("sandwich")
  for (estimate in smoothers) {
    expect_equal(
      sandwich::vcovCL(estimate(roy), cluster = roy$g, type = "HC0"),
      vcov(estimate(roy, cluster = ~g, small_sample = "stata")),
      tolerance = 1e-6, ignore_attr = TRUE
    )
  }
})

test_that("the smoothing estimators print and refuse in one voice", {
  choice <- attended ~ ability + nearby + tuition + local_wage
  expect_snapshot(summary(mte(choice, lwage ~ ability, college)))
  expect_snapshot(summary(mte(choice, lwage ~ ability, college, "spline")))
  expect_snapshot(summary(robinson(lwage ~ educ + city | faminc, mroz)))
  expect_snapshot(
    summary(heckit(works, wage, women, method = "semiparametric"))
  )
  expect_snapshot(error = TRUE, {
    mte(attended ~ nearby, lwage ~ 1, college)
    mte(choice, lwage ~ attended + ability, college)
    robinson(lwage ~ educ | exper, mroz, bw = 1e-6)
    robinson(lwage ~ expersq | exper, mroz)
  })
})
