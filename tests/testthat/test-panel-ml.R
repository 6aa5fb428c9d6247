panel <- draw_panel(1)
truth <- c(0.2, 0.5, 1, 1, 1, 1, 0.5, 0.7, 0.8, 0.4)

value_at <- function(theta, data, points = 30) {
  suppressWarnings(panel_of(
    data, start = theta, iterlim = 0, points = points, add_points = FALSE
  ))$log_likelihood
}

test_that("the likelihood equals brute-force integration on every SIMD path", {
  small <- draw_panel(2, people = 30, periods = 3)
  expect_true(any(table(small$id) == 1))
  expect_true(any(tapply(small$s, small$id, sum) == 0))
  extreme <- replace(truth, 7:10, c(-0.8, 1.5, 1.5, -0.9))
  for (theta in list(truth, extreme)) {
    expected <- sum(brute_force_panel(theta, small, 0.1, 9))
    for (path in simd_paths()) {
      withr::local_options(selfselect.simd = path)
      expect_lt(abs(value_at(theta, small, 100) - expected), 1e-8)
    }
  }
  expected <- sum(brute_force_panel(truth, small))
  expect_lt(abs(value_at(truth, small, 15) - expected), 1e-6)
})

test_that("each kind of effects has the brute-force scores and Hessian", {
  small <- draw_panel(3, people = 60)
  for (kind in c("correlated", "independent", "outcome")) {
    fit <- panel_of(small, person_effects = kind, points = 25)
    expect_true(fit$converged)
    theta <- unname(coef(fit))
    scores <- numDeriv::jacobian(
      \(t) brute_force_panel(t, small, 0.4), theta, method.args = list(r = 2)
    )
    expect_lt(max(abs(colSums(scores) * stdEr(fit))), 1e-4)
    full <- \(t) c(t, 0, 0)[1:10] + c(numeric(8), 1e-9, 0)
    hessian <- numDeriv::hessian(
      \(t) value_at(full(t), small, 20), theta,
      method.args = list(d = 0.01, r = 2)
    )
    expect_close_matrix(vcov(fit), solve(-hessian), 1e-4)
    expect_close_matrix(
      vcov(
        panel_of(
          small, person_effects = kind, points = 25, vcov = "robust",
          small_sample = "stata"
        )
      ),
      crossprod(scores %*% vcov(fit)) * nrow(scores) / (nrow(scores) - 1), 1e-4
    )
  }
})

test_that("people with hundreds of rows have the right value and derivatives", {
  long <- draw_panel(4, people = 4, periods = 600)
  fit <- panel_of(long, person_effects = "independent")
  theta <- c(unname(coef(fit)), 0)
  one <- long[long$id == "p1", ]
  two <- rbind(one, transform(one, id = "p2"))
  expect_equal(
    value_at(truth, two), 2 * brute_force_panel(truth, one, 0.06, 2.5)[[1L]],
    tolerance = 1e-8
  )
  slopes <- numDeriv::genD(
    \(t) value_at(c(t, 0), long, 5), theta[1:9],
    method.args = list(d = 0.01, r = 2)
  )$D
  expect_lt(max(abs(slopes[1:9] * stdEr(fit))), 1e-4)
  information <- solve(vcov(fit))
  expect_equal(
    -slopes[-(1:9)], information[upper.tri(information, TRUE)], tolerance = 1e-4
  )
})

test_that("the estimates recover the truth", {
  fit <- panel_of(draw_panel(5, people = 3000))
  expect_named(coef(fit)[6:10], c(
    "sigma", "rho", "sd_outcome", "sd_selection", "cor_effects"
  ))
  expect_lt(max(abs(coef(fit) - truth) / stdEr(fit)), 3)
})

test_that("points are added until the estimates stop moving", {
  hard <- draw_panel(6, people = 300, sd_selection = 2.5)
  exact <- panel_of(hard, points = 50)
  gap <- function(fit) max(abs(coef(fit) - coef(exact)) / stdEr(exact))
  expect_gt(gap(panel_of(hard, points = 7, add_points = FALSE)), 0.05)
  fit <- panel_of(hard, points = 3)
  expect_gt(fit$points[["selection"]], 7)
  expect_lt(gap(fit), 0.02)
  expect_equal(stdEr(fit), stdEr(exact), tolerance = 0.01)
})

test_that("a term on its boundary warns, and the others keep their errors", {
  none <- draw_panel(2, sd_outcome = 0)
  expect_warning(
    fit <- panel_of(none, person_effects = "outcome"), "sd_outcome = 0",
    class = "selfselect_warning_boundary"
  )
  expect_false(fit$converged)
  pooled <- selection(s ~ x + z, y ~ x, none)
  expect_equal(coef(fit)[1:7], coef(pooled), tolerance = 1e-6)
  expect_equal(stdEr(fit), c(stdEr(pooled), sd_outcome = NA), tolerance = 1e-5)
  expect_warning(
    fit <- panel_of(draw_panel(2, cor = 1)), "cor_effects = 1",
    class = "selfselect_warning_boundary"
  )
  expect_identical(unname(which(is.na(stdEr(fit)))), 10L)
  expect_identical(
    nrow(bootstrap_fit(fit, 5, seed = 1)$bootstrap$replicates), 5L
  )
})

test_that("person effects may dwarf the period errors", {
  fit <- panel_of(draw_panel(1, sd_outcome = 100))
  expect_true(fit$converged)
  expect_lt(max(abs(coef(fit) - replace(truth, 8, 100)) / stdEr(fit)), 3)
})

test_that("a rho at 1, or too few points, is not passed off as an estimate", {
  expect_warning(
    fit <- panel_of(draw_panel(1, people = 100, rho = 0.95)),
    class = "selfselect_warning_boundary"
  )
  expect_true(!fit$converged && all(is.na(vcov(fit))))
  expect_warning(
    fit <- panel_of(draw_panel(1, sd_selection = 8)),
    class = "selfselect_warning_quadrature"
  )
  expect_false(fit$converged)
})

test_that("running out of iterations is reported", {
  expect_warning(
    fit <- panel_of(panel, iterlim = 1),
    class = "selfselect_warning_convergence"
  )
  expect_false(fit$converged)
  expect_true(all(is.na(vcov(fit))))
})

test_that("predictions average over the person effects", {
  fit <- panel_of(panel)
  fit$coefficients[] <- truth
  large <- draw_panel(7, people = 50000)
  expect_equal(
    mean(predict(fit, large, type = "response")[large$z > 1]),
    mean(large$s[large$z > 1]), tolerance = 0.005
  )
  errors <- large$y - predict(fit, large, type = "conditional")[, 2L]
  expect_lt(abs(mean(errors, na.rm = TRUE)), 0.015)
  expect_equal(
    residuals(fit, "selection", "response"), panel$s - fitted(fit, "selection")
  )
})

test_that("intervals stay in range, and nested fits compare", {
  fit <- panel_of(panel)
  limits <- confint(fit, c("sd_outcome", "cor_effects"))
  expect_equal(exp(mean(log(limits[1L, ]))), fit$sd_outcome)
  expect_equal(tanh(mean(atanh(limits[2L, ]))), fit$cor_effects)
  apart <- panel_of(panel, person_effects = "independent")
  expect_equal(
    anova(apart, fit)$Chisq[[2L]], 2 * c(logLik(fit) - logLik(apart))
  )
})

test_that("the fit converges on a real panel", {
  skip_if_not_installed("wooldridge")
  expect_warning(class = "selfselect_warning_maximum", {
    fit <- heckit_panel(
      married ~ educ + exper + black + rur, lwage ~ educ + exper + black,
      wooldridge::wagepan, id = ~nr
    )
  })
  expect_true(fit$converged)
  expect_warning(apart <- update(fit, person_effects = "independent"), "passed")
  expect_gt(logLik(fit), logLik(apart))
})
