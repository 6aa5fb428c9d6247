# Each family of errors, in each model that takes it.

pairs <- list(
  c("t", "t"), c("t", "clayton90"), c("skewed", "normal"), c("skewed", "joe"),
  c("lognormal", "normal"), c("lognormal", "gumbel180"), c("gamma", "frank"),
  c("gamma", "joe270"), c("weibull", "normal"), c("weibull", "clayton")
)

# One outcome's coefficients, as family_row() takes them.
outcome_terms <- function(fit, p, x, number = "") {
  names(p) <- names(coef(fit, prefix = TRUE))
  own <- function(...) {
    unname(p[intersect(c(paste0(c(...), number), c(...)), names(p))])
  }
  slopes <- p[paste0("O", number, c(":(Intercept)", ":x"))]
  list(
    m = slopes[[1]] + slopes[[2]] * x, s = own("sigma"),
    k = own("df", "skew", "tails"), parameter = own("rho", "theta")
  )
}

for (pair in pairs) {
  family <- pair[[1]]
  copula <- pair[[2]]
  label <- paste(family, "with", copula)
  d <- draw_family(1, family, copula)
  fit <- selection(s ~ x + z, y ~ x, d, family = family, copula = copula)
  both <- update(fit, outcome = list(y ~ x, y ~ x))
  rows <- data.frame(x = c(-2, 0, 1.5), z = c(-1.5, 0.3, 2))
  total <- function(fit, chosen, row, number = "", ...) {
    p <- coef(fit)
    index <- sum(p[1:3] * c(1, row$x, row$z))
    terms <- outcome_terms(fit, p, row$x, number)
    rlang::inject(plain_total(family, copula, chosen, index, !!!terms, ...))
  }
  by_row <- \(f) vapply(split(rows, 1:3), f, 1, USE.NAMES = FALSE)

  test_that(paste("sample selection maximises the likelihood of", label), {
    expect_maximum_of(fit, function(p) {
      index <- p[1] + p[2] * d$x + p[3] * d$z
      terms <- outcome_terms(fit, p, d$x)
      seen <- rlang::inject(
        family_row(family, copula, 1, d$y1, index, !!!terms)
      )
      df <- if (copula == "t") terms$k else Inf
      ifelse(d$s == 1, seen, pt(-index, df, log.p = TRUE))
    }, 1e-4)
    shapes <- plain_families[[family]]$shapes
    truth <- c(0, 0.5, 1, 1, 0.5, 0.7, if (copula == "t") {
      c(0.6, shapes)
    } else {
      c(shapes, usual_parameter(copula))
    })
    expect_lt(max(abs(coef(fit) - truth) / stdEr(fit)), 3.5)
  })

  test_that(paste("switching maximises the likelihood of", label), {
    expect_maximum_of(both, function(p) {
      index <- p[1] + p[2] * d$x + p[3] * d$z
      unlist(lapply(0:1, function(chosen) {
        own <- d$s == chosen
        rlang::inject(family_row(
          family, copula, chosen, d$y[own], index[own],
          !!!outcome_terms(both, p, d$x[own], chosen + 1)
        ))
      }))
    }, 1e-3)
  })

  test_that(paste("means match integrate() under", label), {
    totals <- cbind(
      by_row(\(r) total(fit, 0, r)), by_row(\(r) total(fit, 1, r))
    )
    share <- by_row(\(r) total(fit, 1, r, of = \(y) 1))
    mean <- \(type) unname(predict(fit, rows, type = type))
    expect_equal(mean("response"), share, tolerance = 1e-7)
    expect_equal(mean("unconditional"), rowSums(totals), tolerance = 1e-6)
    expect_equal(mean("expected"), totals[, 2], tolerance = 1e-6)
    expect_equal(
      mean("conditional"), totals / cbind(1 - share, share, deparse.level = 0),
      tolerance = 1e-6
    )
    for (type in c("unconditional", "conditional", "expected")) {
      expect_prediction_errors(fit, type, rows)
    }
    many <- predict(
      fit, rows[rep(1:3, 400), ], type = "expected", se.fit = TRUE
    )
    few <- predict(fit, rows, type = "expected", se.fit = TRUE)
    expect_equal(lapply(many, `[`, 1:3), few, tolerance = 1e-7)
  })

  test_that(paste("marginal effects match integrate() under", label), {
    at <- \(step) mean(by_row(\(r) total(fit, 1, transform(r, x = x + step))))
    expect_equal(
      marginal_effects(fit, "expected", rows, "x")$estimate,
      (at(1e-3) - at(-1e-3)) / 2e-3, tolerance = 1e-5
    )
  })

  test_that(paste("treatment effects match integrate() under", label), {
    gain <- function(chosen, row) {
      total(both, chosen, row, 2) - total(both, chosen, row, 1)
    }
    # The same estimates, averaged over a few rows.
    some <- c(which(d$s == 0 & d$z > 0)[1:4], which(d$s == 1 & d$z < 0.5)[1:4])
    few <- both
    few$sample <- keep_rows(both$sample, seq_len(800) %in% some)
    people <- split(d[some, ], 1:8)
    sums <- vapply(0:1, \(k) sum(vapply(people, gain, 1, chosen = k)), 1)
    treated <- sum(predict(both, d[some, ], type = "response"))
    expect_equal(
      treatment_effects(few)$estimate[1:3],
      c(sum(sums) / 8, sums[2] / treated, sums[1] / (8 - treated)),
      tolerance = 1e-5
    )
    # The MTE is the gain of those whom a higher score adds.
    moved <- lapply(c(-1e-3, 1e-3), \(step) transform(rows[2, ], z = z + step))
    scores <- vapply(moved, \(r) predict(both, r, type = "response"), 1)
    expect_equal(
      mte_curve(both, mean(scores), rows[2, ])$estimate,
      diff(vapply(moved, gain, 1, chosen = 1)) / diff(scores), tolerance = 1e-4
    )
  })

  test_that(paste("the curve and its weights add up under", label), {
    effects <- treatment_effects(both, c(0.2, 0.7))
    curve <- mte_curve(both, 0.2 + ppoints(20, 0.5) / 2)
    expect_equal(mean(curve$estimate), effects$estimate[1], tolerance = 1e-3)
    for (k in 2:4) {
      own <- mte_weights(both, effects$estimand[k], support = c(0.2, 0.7))
      expect_equal(
        weighted.mean(own$mte, own$weight), effects$estimate[k],
        tolerance = 2e-3
      )
    }
    gradient <- scaled_jacobian(function(p) {
      both$estimate <- p
      mte_curve(both, c(0.1, 0.6), rows[1, ])$estimate
    }, coef(both), stdEr(both))
    expect_equal(
      mte_curve(both, c(0.1, 0.6), rows[1, ])$std.error,
      sqrt(rowSums(gradient %*% vcov(both) * gradient)), tolerance = 1e-5
    )
  })

  test_that(paste("simulated data refit to the same model under", label), {
    large <- update(fit, data = d[rep(1:800, 10), ])
    draw <- simulate(large, seed = 7)$sim_1
    again <- update(fit, data = cbind(draw, d[rep(1:800, 10), c("x", "z")]))
    expect_lt(max(abs(coef(again) - coef(fit)) / stdEr(again)), 3.5)
  })
}

long_works <- inlf ~ educ + exper + expersq + nwifeinc + age + kidslt6 + kidsge6

test_that("GJRM's and ssmodels' fits to Mroz are reproduced", {
  # The log likelihood, and then educ, sigma and rho with their errors.
  peers <- list(
    lognormal = c(
      -1342.279254, 0.10835019, exp(-0.41038081), tanh(0.026613243), 0.014860706
    ),
    gamma = c(
      -1340.501412, 0.10612293, exp(-0.48708543), tanh(-0.1386565), 0.013509692
    ),
    t = c(-788.004771, 0.10846445, 0.44369522, -0.38256921, 0.01186086)
  )
  for (family in names(peers)) {
    response <- if (family == "t") "lwage" else "wage"
    outcome <- reformulate(c("educ", "exper", "expersq"), response)
    fit <- selection(long_works, outcome, mroz, family = family)
    theirs <- peers[[family]]
    expect_equal(c(logLik(fit)), theirs[1], tolerance = 1e-9)
    own <- c(10, 13, 14)
    expect_lt(max(abs(coef(fit)[own] - theirs[2:4]) / stdEr(fit)[own]), 1e-3)
    expect_equal(stdEr(fit)[[10]], theirs[5], tolerance = 1e-3)
  }
  expect_equal(fit$df, 3.0608134, tolerance = 1e-5)
})

test_that("thin tails give the normal model, and say so", {
  d <- transform(draw_selected(2), y = pmin(pmax(y, x - 1), x + 3))
  normal <- selection(s ~ x + z, y ~ x, d)
  for (copula in c("t", "normal")) {
    expect_warning(
      fit <- update(normal, family = "t", copula = copula), "`df` is infinite",
      class = "selfselect_warning_boundary"
    )
    own <- names(coef(fit)) != "df"
    expect_true(fit$converged)
    expect_identical(coef(fit)[["df"]], Inf)
    expect_equal(coef(fit)[own], coef(normal), tolerance = 1e-6)
    expect_equal(vcov(fit)[own, own], vcov(normal), tolerance = 1e-5)
    for (type in c("conditional", "expected", "response")) {
      expect_equal(
        predict(fit, d[1:5, ], type = type, se.fit = TRUE),
        predict(normal, d[1:5, ], type = type, se.fit = TRUE), tolerance = 1e-5
      )
    }
    resampled <- bootstrap_fit(fit, 30, seed = 1)
    expect_equal(stdEr(resampled)[own], stdEr(normal), tolerance = 0.3)
  }
})

test_that("the interval for df may reach infinity, and has no test", {
  d <- draw_family(3, "t", "t", 150)
  fit <- suppressWarnings(selection(s ~ x + z, y ~ x, d, family = "t"))
  row <- subset(tidy(fit, conf.int = TRUE, conf.level = 0.9999), term == "df")
  expect_true(row$conf.low > 0 && row$conf.high == Inf && is.na(row$p.value))
  resampled <- suppressWarnings(bootstrap_fit(fit, 200, seed = 1))
  expect_true(Inf %in% resampled$bootstrap$replicates[, "df"])
  expect_true(all(is.finite(stdEr(resampled))))
})

test_that("a positive family names the rows outside its support", {
  d <- draw_family(1, "gamma", "normal")
  rows <- which(d$s == 1)[c(2, 5)]
  d$y[rows] <- c(0, -1)
  d$y[d$s == 0] <- 0
  for (family in c("lognormal", "gamma", "weibull")) {
    expect_failure_of(
      selection(s ~ x + z, y ~ x, d, family = family), "support",
      sprintf("`y` is 0 or less in rows %d and %d", rows[1], rows[2])
    )
  }
  weighted <- selection(
    s ~ x + z, y ~ x, d, family = "gamma", weights = 1 - (1:800 %in% rows),
    weight_type = "frequency"
  )
  expect_same_fit(
    weighted, selection(s ~ x + z, y ~ x, d[-rows, ], family = "gamma")
  )
})

test_that("a family changes with the outcome's units as it should", {
  for (family in names(plain_families)) {
    d <- draw_family(2, family, "normal")
    fit <- selection(s ~ x + z, y ~ x, d, family = family, copula = "normal")
    scaled <- update(fit, data = transform(d, y = 1e6 * y))
    expect_equal(c(logLik(scaled)), c(logLik(fit)) - sum(d$s) * log(1e6))
    expect_equal(
      predict(scaled, type = "expected"), 1e6 * predict(fit, type = "expected"),
      tolerance = 1e-6
    )
  }
})

test_that("each regime may have its own family", {
  d <- draw_family(1, "gamma", "normal")
  pair <- list(y ~ x, y ~ x)
  fit <- selection(s ~ x + z, pair, d, family = c("weibull", "gamma"))
  p <- coef(fit)
  index <- p[1] + p[2] * d$x + p[3] * d$z
  rows <- Map(function(family, chosen) {
    terms <- outcome_terms(fit, p, d$x, chosen + 1)
    all <- rlang::inject(
      family_row(family, "normal", chosen, d$y, index, !!!terms)
    )
    all[d$s == chosen]
  }, c("weibull", "gamma"), 0:1)
  expect_equal(c(logLik(fit)), sum(unlist(rows)))
  expect_failure_of(
    selection(s ~ x + z, pair, d, family = c("t", "gamma")), "argument",
    "both regimes"
  )
})

test_that("anova() tests the normal inside the skewed family, and no other", {
  d <- draw_family(1, "skewed", "normal")
  normal <- suppressWarnings(selection(s ~ x + z, y ~ x, d))
  skewed <- update(normal, family = "skewed")
  expect_equal(
    anova(normal, skewed)$Chisq[2], 2 * c(logLik(skewed) - logLik(normal))
  )
  robust <- update(skewed, vcov = "robust")
  shapes <- coef(robust)[c("skew", "tails")]
  gap <- c(shapes[1], shapes[2] * log(shapes[2]))
  expect_equal(
    anova(suppressWarnings(update(normal, vcov = "robust")), robust)$Chisq[2],
    c(gap %*% solve(vcov(robust)[7:8, 7:8], gap))
  )
  student <- suppressWarnings(update(normal, family = "t"))
  expect_failure_of(anova(normal, student), "not_nested")
})

test_that("families are refused where they cannot be honoured", {
  d <- draw_selected(1)
  refuse <- function(kind, pattern, ..., outcome = y ~ x) {
    expect_failure_of(selection(s ~ x + z, outcome, d, ...), kind, pattern)
  }
  refuse("argument", "`family` must be", family = "laplace")
  refuse("argument", "`family` must be", family = Gamma)
  refuse("argument", "method", family = "t", method = "2step")
  refuse("argument", "is for `family", copula = "t")
  refuse(
    "outcome", "not continuous", family = "t", boundaries = c(-Inf, 0, 1, Inf),
    outcome = findInterval(y, 0:1) + 1 ~ x
  )
})

test_that("a heap is named, and an endless skew is a limiting model", {
  d <- draw_selected(1)
  expect_failure_of(
    selection(s ~ x + z, pmax(y, 1.5) ~ 1, d, family = "skewed"), "no_maximum",
    "1.5 in"
  )
  d$y <- d$x + withr::with_seed(7, rexp(500))
  expect_warning(
    fit <- selection(s ~ x + z, y ~ x, d, family = "skewed", rho = 0),
    "`skew` is endless"
  )
  expect_identical(names(which(is.na(stdEr(fit)))), c("skew", "rho"))
  expect_lt(abs(coef(fit)[[5]] - 1), 3 * stdEr(fit)[[5]])
})

test_that("a t without a mean says so, and keeps its coefficients", {
  d <- transform(
    draw_switching(1), y = x + s + withr::with_seed(7, rt(500, 0.6))
  )
  expect_warning(
    fit <- treatReg(s ~ x + z, y ~ x + s, d, family = "t"),
    class = "selfselect_warning_no_mean"
  )
  expect_failure_of(treatment_effects(fit), "no_mean")
  path <- sensitivity(fit, 0)
  expect_identical(is.na(path$estimate), path$term %in% c("ATE", "ATT", "ATU"))
})
