leavers <- transform(
  selfselect::graduates[1:1200, ],
  copies = 1 + siblings %% 3, school = seq_along(college) %% 40
)
scores <- ~ math + reading + mechanical + dexterity
on_scores <- function(name) update(scores, paste(name, "~ ."))

schooling_of <- function(data, ...) {
  willis_rosen(
    college ~ father_educ + siblings, on_scores("initial"), on_scores("growth"),
    data, ...
  )
}
fit <- schooling_of(leavers, later = on_scores("later"), horizon = 20)

test_of <- function(fit, name) {
  tests <- diagnostics(fit)
  unlist(tests[startsWith(tests$test, name), -1L])
}

# Every moment of every stage, written plainly.
schooling_moments <- function(fit, d) {
  x <- lapply(
    c(initial = "initial", growth = "growth", later = "later"),
    \(name) model.matrix(terms(fit, name), d)
  )
  w <- model.matrix(terms(fit, "selection"), d)
  components <- tidy(fit)$component
  function(theta) {
    part <- function(name) theta[components == name]
    term <- function(...) theta[[paste0(...)]]
    index <- c(w %*% part("selection"))
    h <- plain_control(index, d$college)
    delta <- h * (h + index)
    mean <- \(name, s) c(x[[name]] %*% part(paste0(name, s)))
    e <- \(name, s) d[[name]] - mean(name, s) - term("lambda_", name, s) * h
    earnings <- function(name, s) {
      lambda <- term("lambda_", name, s)
      sigma <- term("sigma_", name, s)
      variance <- e(name, s)^2 + lambda^2 * delta - sigma^2
      (d$college == s) * cbind(
        cbind(x[[name]], h) * e(name, s), variance,
        variance + lambda - sigma * term("rho_", name, s)
      )
    }
    covariance <- function(s) {
      both <- term("lambda_initial", s) * term("lambda_growth", s)
      product <- e("initial", s) * e("growth", s) + both * delta
      (d$college == s) * (product - term("covariance", s))
    }
    structural <- function(name, level) {
      q <- cbind(
        1, mean(level, 1) - mean(level, 0), mean("growth", 1),
        mean("growth", 0), d$father_educ, d$siblings
      )
      q * plain_control(q %*% part(name), d$college)
    }
    do.call(cbind, c(
      list(w * h), Map(earnings, rep(names(x), each = 2L), 0:1),
      lapply(0:1, covariance),
      Map(
        structural, c("structural", "structural_later"), c("initial", "later")
      )
    ))
  }
}

test_that("the three stages solve their moments, with their sandwich", {
  fit <- willis_rosen(
    college ~ father_educ + siblings, initial ~ math + mechanical + siblings,
    growth ~ reading + dexterity + math, leavers, later = on_scores("later"),
    weights = copies, cluster = ~school, small_sample = "stata"
  )
  moments <- schooling_moments(fit, leavers)
  expect_close_matrix(vcov(fit), stacked_covariance(
    \(theta) leavers$copies * moments(theta), coef(fit), leavers$school
  ))
})

test_that("the second stage is the switching regression's", {
  roy <- heckit(
    formula(fit, "selection"), rep(list(on_scores("growth")), 2), leavers,
    vcov = "robust"
  )
  expect_equal(coef(fit, "growth1"), coef(roy)[roy$param$index$betaO2])
  first <- roy$param$index$betaO1
  expect_equal(vcov(fit, "growth0"), vcov(roy)[first, first])
  expect_equal(fitted(fit, "growth"), fitted(roy))
  expect_equal(residuals(fit, "growth"), residuals(roy))
  expect_equal(
    predict(fit, leavers, part = "growth", type = "conditional", se.fit = TRUE),
    predict(roy, leavers, type = "conditional", se.fit = TRUE),
    ignore_attr = TRUE
  )
  effects <- marginal_effects(fit, variables = "math")
  expect_equal(
    effects$std.error[effects$outcome == "E[growth1]"],
    stdEr(fit, "growth1")[["math"]]
  )
})

test_that("the structural coefficients recover the truth", {
  fit <- schooling_of(graduates)
  truth <- c(
    "(Intercept)" = -3.2, gain = 3, growth1 = 40, growth0 = -30,
    father_educ = 0.18, siblings = -0.2
  )
  expect_named(coef(fit, "structural"), names(truth))
  z <- (coef(fit, "structural") - truth) / stdEr(fit, "structural")
  expect_lt(max(abs(z)), 3)
})

test_that("over-identification is a Wald test of the implied reduced form", {
  blocks <- tidy(fit)$component
  gap <- function(theta) {
    slopes <- function(name) tail(theta[blocks == name], 4L)
    alpha <- coef(fit, "structural")[2:4]
    slopes("selection") - span(slopes) %*% alpha
  }
  span <- function(slopes) {
    cbind(
      slopes("initial1") - slopes("initial0"), slopes("growth1"),
      slopes("growth0")
    )
  }
  outside <- svd(span(\(name) coef(fit, name)[-1L]), nu = 4L)$u[, 4L]
  gradient <- numDeriv::grad(\(theta) sum(outside * gap(theta)), coef(fit))
  expect_equal(
    test_of(fit, "Over")[1:2],
    c(
      statistic = sum(outside * gap(coef(fit)))^2 /
        c(gradient %*% vcov(fit) %*% gradient),
      df = 1
    )
  )
  wrong <- willis_rosen(
    college ~ father_educ, update(scores, initial ~ . + siblings),
    on_scores("growth"), graduates
  )
  expect_lt(test_of(wrong, "Over")[["p.value"]], 1e-4)
  expect_length(
    test_of(update(fit, ~ . - dexterity, data = leavers), "Over"), 0L
  )
})

test_that("later earnings test the restrictions that are not identities", {
  expect_gt(test_of(fit, "Later")[["p.value"]], 0.05)
  later <- on_scores("later")
  wrong <- schooling_of(leavers, later = later, horizon = 35)
  expect_lt(test_of(wrong, "Later")[["p.value"]], 0.001)
  expect_identical(
    test_of(schooling_of(leavers, later = later), "Later")[["df"]], 1
  )
  leavers$later <- with(leavers, initial + growth * (20 - 4 * college))
  exact <- schooling_of(leavers, later = later, horizon = 20)
  alpha <- coef(exact, "structural")[2:4]
  expect_equal(
    coef(exact, "structural_later")[2:4], alpha + c(0, -16, 20) * alpha[[1L]]
  )
  expect_length(test_of(exact, "Later"), 0L)
  expect_match(summary(exact)$notes, "cannot be tested")
})

test_that("counterfactuals match potential earnings, and tell the sorting", {
  withr::local_seed(1)
  d <- graduates[rep(1:3000, 4), ]
  v <- rnorm(12000)
  d$college <- with(d, 0.4 * (math + reading) - 0.3 * siblings + 0.6 + v > 0)
  potential <- cbind(d$mechanical / 4 + 0.3 * v, 0.2 + d$math / 2 + 0.5 * v) +
    rnorm(12000, sd = 0.4)
  d$initial <- ifelse(d$college, potential[, 2L], potential[, 1L])
  d$growth <- ifelse(d$college, d$reading, d$dexterity) + rnorm(12000)
  ability <- schooling_of(d)
  means <- counterfactuals(ability)[1:4, ]
  truth <- c(rowsum(potential, d$college) / c(table(d$college)))
  expect_lt(max(abs(means$estimate - truth) / means$std.error), 3)
  expect_equal(means$estimate[means$observed], truth[c(1, 4)])
  expect_identical(
    sorting(ability)$pattern[c(1, 3)], c("single ability", "undetermined")
  )
  expect_identical(sorting(fit)$pattern[[1L]], "comparative advantage")
})

test_that("the fit ignores order, units, shifts and threads", {
  plain <- schooling_of(leavers)
  expect_same_fit(schooling_of(leavers[1200:1, ]), plain)
  moved <- schooling_of(transform(
    leavers, math = math + 1e6, reading = reading * 1e-8, growth = growth * 1e8,
    siblings = siblings + 1e6
  ))
  slopes <- names(coef(plain)) != "(Intercept)"
  expect_equal(
    tidy(moved)$statistic[slopes], tidy(plain)$statistic[slopes],
    tolerance = 1e-6
  )
  expect_equal(diagnostics(moved), diagnostics(plain), tolerance = 1e-6)
  large <- graduates[rep(1:3000, 10), ]
  threaded <- vcov(schooling_of(large))
  withr::local_options(selfselect.threads = 1)
  expect_identical(vcov(schooling_of(large)), threaded)
})

test_that("frequency weights equal repeated rows", {
  weighted <- schooling_of(leavers, weights = copies, weight_type = "frequency")
  repeated <- schooling_of(leavers[rep(1:1200, leavers$copies), ])
  expect_same_fit(weighted, repeated)
  expect_equal(diagnostics(weighted), diagnostics(repeated))
  expect_equal(counterfactuals(weighted), counterfactuals(repeated))
})

test_that("offsets, dots and collinear columns leave the structure alone", {
  plain <- schooling_of(leavers)
  other <- willis_rosen(
    college ~ father_educ + siblings + offset(siblings),
    initial ~ . - father_educ - siblings + I(2 * math) + offset(reading),
    update(scores, growth ~ . + offset(math)), leavers[c(1:3, 5:10)]
  )
  expect_equal(
    coef(other, "structural"), coef(plain, "structural") - c(0, 0, 0, 0, 0, 1)
  )
  expect_close_matrix(vcov(other, "structural"), vcov(plain, "structural"))
  expect_equal(diagnostics(other), diagnostics(plain), tolerance = 1e-6)
})

test_that("the bootstrap repeats all three stages", {
  fit <- schooling_of(graduates)
  ratio <- stdEr(bootstrap_fit(fit, 300, seed = 1)) / stdEr(fit)
  expect_lt(max(abs(log(ratio))), 0.2)
})

test_that("a model that is not identified says what it needs", {
  refuses <- function(pattern, choice, initial, growth, data = leavers) {
    expect_failure_of(
      willis_rosen(choice, initial, growth, data), "not_identified", pattern
    )
  }
  initial <- on_scores("initial")
  growth <- on_scores("growth")
  refuses(
    "at least 3.*has 2: exclude 1", college ~ math + reading, initial, growth
  )
  refuses("has 2", college ~ I(2 * math) + I(math + reading), initial, growth)
  refuses(
    "`growth` needs at least 2", college ~ siblings, initial, growth ~ math
  )
  leavers$major <- leavers$college * leavers$math * leavers$reading
  refuses("`major`", college ~ siblings, update(initial, ~ . + major), growth)
  expect_failure_of(schooling_of(leavers, horizon = 20), "argument", "`later`")
  expect_failure_of(sorting(probit(college ~ math, leavers)), "argument")
})

test_that("the summary shows every stage", {
  expect_snapshot(print(summary(schooling_of(leavers)), digits = 3))
})

test_that("a comparison in parentheses is one term", {
  scores <- c("math", "reading", "mechanical", "dexterity")
  fit_with <- function(choice) {
    willis_rosen(
      choice, reformulate(scores, "initial"), reformulate(scores, "growth"),
      graduates
    )
  }
  expect_equal(
    unname(coef(fit_with(college ~ father_educ + (siblings > 2)))),
    unname(coef(fit_with(college ~ father_educ + I(siblings > 2))))
  )
})
