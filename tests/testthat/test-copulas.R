# Each copula and rotation, in each model that takes it.

for (copula in any_family_copulas) {
  d <- draw_joined(1, copula)

  test_that(paste("sample selection maximises the", copula, "likelihood"), {
    fit <- selection(s ~ x + z, y ~ x, d, copula = copula)
    expect_maximum_of(fit, function(p) {
      index <- p[1] + p[2] * d$x + p[3] * d$z
      seen <- copula_row(
        copula, 1 + 0 * d$s, d$y1, index, p[4] + p[5] * d$x, p[6], p[7]
      )
      ifelse(d$s == 1, seen, pnorm(-index, log.p = TRUE))
    })
    truth <- c(0, 0.5, 1, 1, 1, 1, usual_parameter(copula))
    expect_lt(max(abs(coef(fit) - truth) / stdEr(fit)), 3.5)
    scores <- withr::with_seed(1, draw_scores(3000, copula, coef(fit)[[7]]))
    tau <- cor(scores[[1]], scores[[2]], method = "kendall")
    expect_lt(abs(glance(fit)$tau - tau), 0.03)
  })

  test_that(paste("a switching model maximises the", copula, "likelihood"), {
    fit <- selection(s ~ x + z, list(y ~ x, y ~ x), d, copula = copula)
    expect_maximum_of(fit, function(p) {
      own <- matrix(p[4:11], 4)[, d$s + 1]
      copula_row(
        copula, d$s, d$y, p[1] + p[2] * d$x + p[3] * d$z,
        own[1, ] + own[2, ] * d$x, own[3, ], own[4, ]
      )
    })
  })

  test_that(paste("conditional means match integrate() under", copula), {
    fit <- treatReg(s ~ x + z, y1 + s ~ x + s, d, copula = copula)
    p <- unname(coef(fit))
    rows <- data.frame(x = c(-2, 0, 1, 2), z = c(-2, 0.3, 0, 2.5), s = 0)
    index <- p[1] + p[2] * rows$x + p[3] * rows$z
    expected <- vapply(0:1, function(choice) {
      p[4] + p[5] * rows$x + p[6] * choice +
        p[7] * plain_score_mean(copula, index, p[8], choice)
    }, index)
    means <- predict(fit, rows, type = "conditional")
    expect_equal(unname(means), expected, tolerance = 1e-8)
    expect_prediction_errors(fit, "conditional", rows)

    # Many rows are read from a table.
    many <- predict(
      fit, rows[rep(1:4, 300), ], type = "conditional", se.fit = TRUE
    )
    few <- predict(fit, rows, type = "conditional", se.fit = TRUE)
    expect_equal(lapply(many, \(x) x[1:4, ]), few, tolerance = 1e-7)
  })

  test_that(paste("score means hold at any strength of", copula), {
    errors <- error_model(NULL, copula, NULL, NULL)
    link <- plain_copulas[[errors$copula]]$link
    index <- c(-6, -2, 0, 0.7, 5)
    for (parameter in cpp_gauge_values(link, c(0, 0.01, 1, 3, 6))) {
      mean <- function(at, choice) {
        state <- c(
          errors, parameter = parameter, size = 5L, is_exponential = FALSE
        )
        values_of(standard_mean(state, at, choice), 5L)
      }
      # The two choices' means average to 0.
      expect_equal(
        pnorm(index) * mean(index, 1L), -pnorm(-index) * mean(index, 0L),
        tolerance = 1e-7
      )
      # Those who are indifferent are the ones whom a higher index adds.
      total <- \(at) -pnorm(-at) * mean(at, 0L)
      expect_equal(
        (total(index + 1e-4) - total(index - 1e-4))[-1] / 2e-4,
        (dnorm(index) * mean(index, NULL))[-1], tolerance = 1e-6
      )
    }
  })
}

long_works <- update(
  works, ~ educ + exper + expersq + nwifeinc + age + kidslt6 + kidsge6
)
long_wage <- update(wage, ~ . + expersq)

# The outcome's coefficients, log(sigma) and the copula's index, by GJRM
# 0.2-6.9.
gjrm <- list(
  clayton180 = list(
    log_likelihood = -831.650593,
    estimates = c(
      -0.68616911, 0.11284852, 0.048794377, -0.0009629416, -0.42572545,
      -1.8651625
    ),
    errors = c(
      0.23141805, 0.014705591, 0.01405222, 0.0004053356, 0.034506475, 0.82352198
    )
  ),
  frank = list(
    log_likelihood = -829.208472,
    estimates = c(
      -1.0743406, 0.12474438, 0.060731924, -0.0011826081, -0.37346233, 3.1703575
    ),
    errors = c(
      0.23245525, 0.014543958, 0.013645356, 0.00039670409, 0.040179643,
      0.90735889
    )
  ),
  gumbel = list(
    log_likelihood = -831.29202,
    estimates = c(
      -0.71456549, 0.11380002, 0.049718257, -0.00098217545, -0.42090307,
      -2.3424431
    ),
    errors = c(
      0.24824674, 0.014999631, 0.014432633, 0.00041075931, 0.03402966,
      0.92120523
    )
  )
)

for (copula in names(gjrm)) {
  test_that(paste("GJRM's fit to Mroz is reproduced under", copula), {
    fit <- selection(
      long_works, long_wage, mroz, copula = copula, sigma = ~1, rho = ~1
    )
    theirs <- gjrm[[copula]]
    expect_equal(c(logLik(fit)), theirs$log_likelihood, tolerance = 1e-9)
    expect_lt(
      max(abs(coef(fit)[9:14] - theirs$estimates) / theirs$errors), 1e-3
    )
    expect_lt(max(abs(stdEr(fit)[9:14] / theirs$errors - 1)), 1e-3)
  })
}

floored <- with(copula_names(), copula[rotation == 90])

for (copula in floored) {
  test_that(paste(copula, "at independence is the two-part model"), {
    d <- draw_selected(1, rho = -0.6)
    expect_warning(
      fit <- selection(s ~ x + z, y ~ x, d, copula = copula),
      "limiting model", class = "selfselect_warning_boundary"
    )
    parts <- selection(s ~ x + z, y ~ x, d, rho = 0)
    expect_true(fit$converged)
    expect_identical(glance(fit)$tau, 0)
    expect_equal(coef(fit)[1:6], coef(parts)[1:6])
    expect_equal(unname(vcov(fit)), unname(vcov(parts)))
    for (errors in list(list(vcov = "robust"), list(finalHessian = "BHHH"))) {
      again <- \(x) suppressWarnings(rlang::inject(update(x, !!!errors)))
      expect_equal(unname(vcov(again(fit))), unname(vcov(again(parts))))
    }
    expect_equal(
      predict(fit, type = "conditional", se.fit = TRUE),
      predict(parts, type = "conditional", se.fit = TRUE)
    )
    expect_identical(diagnostics(fit)$p.value[1:2], c(1, 1))
    expect_length(bootstrap_fit(fit, 20, seed = 1)$bootstrap$failures, 0)
    expect_failure_of(anova(parts, fit), "not_nested", "end of this copula")
  })

  test_that(paste("a test of", copula, "is one-sided"), {
    on <- function(...) {
      selection(s ~ x + z, y ~ x, draw_selected(1, ...), copula = copula)
    }
    fit <- on(n = 5000, rho = 0.6)
    tests <- diagnostics(fit)[1:2, ]
    expect_equal(coef(summary(fit))[7, 3]^2, tests$statistic[1])
    near_floor <- on(rho = 0.3)
    tests <- rbind(tests, diagnostics(near_floor)[1, ])
    expect_match(tests$test, "No selection.*one-sided")
    expect_equal(tests$p.value, pnorm(-sqrt(tests$statistic)))
    expect_lt(confint(near_floor, "theta", 0.9999)[2], 3)
  })

  test_that(paste(copula, "may reach independence in one group"), {
    d <- rbind(
      transform(draw_joined(1, copula), d = TRUE),
      transform(draw_joined(2, paste0(copula, 90)), d = FALSE)
    )
    for (rho in list(~d, ~ I(!d))) {
      expect_warning(
        fit <- selection(s ~ x + z, y ~ x, d, copula = copula, rho = rho),
        "some or all rows", class = "selfselect_warning_boundary"
      )
      is_level_lost <- identical(rho[[2]], quote(d))
      expect_identical(unname(is.na(stdEr(fit))), 1:8 > 7 - is_level_lost)
      means <- predict(fit, d[c(1, 801), ], type = "conditional")
      expect_gt(diff(means[1, ]), 0.5)
      expect_lt(diff(means[2, ]), 1e-3)
    }
  })
}

test_that("each regime may have its own copula", {
  d <- draw_joined(1, "frank")
  fit <- selection(
    s ~ x + z, list(y ~ x, y ~ x), d, copula = c("normal", "frank")
  )
  expect_named(coef(fit)[c(7, 11)], c("rho1", "theta2"))
  expect_named(glance(fit)[5:6], c("tau1", "tau2"))
  expect_output(print(summary(fit)), "Copula \\(s = 1\\): frank")
  skip_if_not_installed("ggplot2")
  drawn <- ggplot2::layer_data(plot(fit), 2)
  expect_equal(drawn$x, unlist(glance(fit)[5:6]), ignore_attr = TRUE)
})

test_that("a large sample's search finds the maximum of all its rows", {
  for (copula in c("frank", floored)) {
    d <- draw_joined(3, copula, 3e4)
    fit <- selection(s ~ x + z, y ~ x, d, copula = copula)
    expect_same_fit(fit, update(fit, start = "2step"), 1e-5)
    withr::with_options(
      list(selfselect.threads = 1),
      expect_identical(coef(update(fit)), coef(fit))
    )
  }
})
