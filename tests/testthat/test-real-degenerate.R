# Degenerate designs and extreme scales, for every estimator.

economy <- draw_economy(1)
no_choice <- c("censored", "truncated", "robinson")

slopes <- function(fit, term = "x") {
  table <- tidy(fit)
  unname(as.matrix(table[table$term == term, c("estimate", "std.error")]))
}

for_estimators("aliased columns are dropped and named", function(fit_to) {
  plain <- fit_to(economy, c("x", "count"))
  fit <- fit_to(economy, c("x", "count", "I(x - 2 * count)"))
  known <- !is.na(coef(fit))
  expect_equal(coef(fit)[known], coef(plain))
  expect_equal(vcov(fit)[known, known], vcov(plain))
  expect_equal(
    predict(fit, economy, se.fit = TRUE), predict(plain, economy, se.fit = TRUE)
  )
  expect_equal(diagnostics(fit), diagnostics(plain))
  expect_output(print(fit), "collinear")
})

for_estimators("partial separation spares the rest", function(fit_to) {
  economy$barred <- economy$s == 0 & economy$count > 5
  expect_warning(
    fit <- fit_to(economy, c("x", "barred")), "barred",
    class = "selfselect_warning_separation"
  )
  expect_false(fit$converged)
  expect_true(all(is.finite(slopes(fit))))
  expect_true(is.na(slopes(fit, "barredTRUE")[1, 2]))
  # These refuse a gain from treatment for people who are never treated.
}, except = c(
  no_choice, "normal_mte", "normal_mte_ml", "spline_mte", "schooling"
))

for_estimators("complete separation is refused", function(fit_to) {
  expect_failure_of(fit_to(economy, c("x", "hours")), "separation", "`hours`")
}, except = c(no_choice, "type_3"))

for_estimators("everyone or no one selected is refused", function(fit_to) {
  expect_error(
    fit_to(economy, subset = s == 0), "`s`|`hours`", class = "selfselect_error"
  )
  expect_error(
    fit_to(economy, subset = s == 1), "`s`|`hours`", class = "selfselect_error"
  )
  expect_error(fit_to(economy, weights = 1 - s), class = "selfselect_error")
}, except = no_choice)

for_estimators("more parameters than rows are refused", function(fit_to) {
  terms <- c("x", "a", "b", "count", "I(x^2)", "I(a^2)", "I(b^2)", "x:a", "x:b")
  expect_error(fit_to(economy[1:8, ], terms), class = "selfselect_error")
})

for_estimators("a constant outcome is refused", function(fit_to) {
  expect_error(
    fit_to(transform(economy, y = 2)), "`.*y.*`", class = "selfselect_error"
  )
}, except = c("probit", "logit"))

for_estimators("infinite values are refused", function(fit_to) {
  economy$x[which(economy$y > 1)[1]] <- Inf
  expect_failure_of(fit_to(economy), "infinite", "`x`")
})

for_estimators("weights may be 0 or NA, but not negative", function(fit_to) {
  economy$w <- economy$person %% 3 + 1
  plain <- fit_to(economy[-(1:8), ], weights = w)
  expect_same_fit(fit_to(economy, weights = replace(w, 1:8, 0)), plain)
  expect_same_fit(fit_to(economy, weights = replace(w, 1:8, NA)), plain)
  expect_same_fit(fit_to(economy[-(1:8), ], weights = w * 1e-200), plain)
  expect_failure_of(fit_to(economy, weights = w - 2), "weights")
  expect_failure_of(fit_to(economy, weights = 0 * w), "weights")
  expect_failure_of(
    fit_to(economy, weights = w / (person > 0)), "infinite", "weights"
  )
})

for_estimators("one cluster is refused", function(fit_to) {
  expect_failure_of(
    fit_to(transform(economy, all = 1), cluster = ~all), "cluster", "`all`"
  )
})

for_estimators("units, shifts and row order change nothing", function(fit_to) {
  plain <- fit_to(economy, cluster = ~person)
  fit_with <- \(...) fit_to(transform(economy, ...), cluster = ~person)
  for (unit in c(1e-8, 1e8)) {
    expect_equal(
      slopes(fit_with(x = x * unit)) * unit, slopes(plain), tolerance = 1e-6
    )
  }
  shifted <- fit_with(x = x + 1e6)
  expect_equal(slopes(shifted), slopes(plain), tolerance = 1e-6)
  expect_equal(
    predict(shifted, transform(economy, x = x + 1e6), se.fit = TRUE),
    predict(plain, economy, se.fit = TRUE),
    tolerance = 1e-6
  )
  moved <- marginal_effects(shifted)
  effects <- marginal_effects(plain)
  expect_equal(moved$estimate, effects$estimate, tolerance = 1e-4)
  expect_equal(moved$std.error, effects$std.error, tolerance = 1e-3)
  expect_same_fit(
    fit_to(economy[order(economy$a), ], cluster = ~person), plain, 1e-6
  )
})

for_estimators("1% or 99% may be selected, at any index", function(fit_to) {
  for (share in c(0.01, 0.99)) {
    data <- draw_economy(3, 40000, share)
    data$z[which(data$s == 1)[1]] <- 300
    data$hours[which(data$s == 1)[1]] <- 300
    fit <- suppressWarnings(fit_to(data), "selfselect_warning_no_mean")
    expect_true(fit$converged)
    free <- fit$layout$standing != "fixed"
    expect_true(all(is.finite(vcov(fit)[free, free])))
  }
}, except = "spline_mte") # Its knots then crowd at one end, and it is refused.

for_estimators("too wide a design is refused at once", function(fit_to) {
  wide <- transform(draw_economy(1, 12000), g = factor(seq_along(x)))
  expect_failure_of(fit_to(wide, c("x", "g")), "limit", "`g`")
})

# Raw powers of a year leave a covariance with no digits for what follows.
for_estimators("a cubic in the year gives the same errors", function(fit_to) {
  cubic <- c("x", "I(x^2)", "I(x^3)")
  near <- transform(economy, x = round(10 * x))
  far <- transform(near, x = x + 2000)
  report <- function(fit, data) {
    list(
      predict(fit, data[1:20, ], se.fit = TRUE)$se.fit,
      marginal_effects(fit, variables = "x")$std.error,
      diagnostics(fit)$statistic,
      if (inherits(fit, "selfselect_mte")) {
        list(treatment_effects(fit), mte_curve(fit, 0.5, data[1:2, ]))
      }
    )
  }
  fits <- lapply(list(far, near), fit_to, cubic, cluster = ~person)
  expect_equal(
    report(fits[[1]], far), report(fits[[2]], near), tolerance = 1e-3
  )
  fits <- suppressWarnings(lapply(fits, bootstrap_fit, 30, seed = 1))
  expect_equal(
    report(fits[[1]], far), report(fits[[2]], near), tolerance = 1e-3
  )
})

test_that("one far value does not set the bandwidth", {
  data <- transform(draw_economy(1, 3000), x = x + sin(2 * z))
  data$y <- data$x + 3 * sin(2 * data$z) + data$a
  plain <- robinson(y ~ x | z, data)
  for (far in c(1000, 1e7)) {
    data$z[1] <- far
    fit <- robinson(y ~ x | z, data)
    expect_lt(abs(coef(fit) - coef(plain)) / stdEr(plain), 0.2)
  }
  expect_failure_of(robinson(y ~ x | z, data, bw = 0.1), "bandwidth", "`z`")
})
