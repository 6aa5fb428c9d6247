# Intervals from the profile likelihood, beside profiles that are fitted
# exactly.

weak <- draw_selected(3, strength = 0.15)
fit <- without_modes(selection(s ~ x + z, y ~ x, weak))
deviance_of <- \(held) 2 * c(logLik(fit) - logLik(held))

test_that("a weak instrument gets the profile's limits", {
  expect_match(summary(fit)$heading, "profile likelihood", all = FALSE)
  for (rho in confint(fit, "rho")) {
    expect_equal(deviance_of(update(fit, rho = rho)), 3.841, tolerance = 0.02)
  }
  for (slope in confint(fit, "O:x")) {
    held <- without_modes(selection(
      s ~ x + z, y ~ offset(shift), transform(weak, shift = slope * x),
      maximum = "highest"
    ))
    expect_equal(deviance_of(held), 3.841, tolerance = 0.12)
  }
  ratio <- diagnostics(fit)[1, ]
  expect_equal(ratio$test, "No selection (LR)")
  expect_equal(tail(tidy(fit)$p.value, 1), ratio$p.value, tolerance = 0.02)
})

test_that("`method` picks the kind of interval", {
  expect_equal(confint(fit, method = "profile"), confint(fit))
  expect_equal(
    confint(fit, method = "wald", prefix = TRUE)[1:5, ],
    confint.default(fit)[1:5, ]
  )
  strong <- selection(s ~ x + z, y ~ x, draw_selected(1, 5000))
  expect_equal(confint(strong), confint(strong, method = "wald"))
  expect_equal(
    confint(strong, method = "profile"), confint(strong), tolerance = 0.003
  )
  expect_failure_of(
    confint(heckit(works, wage, women), method = "profile"), "argument"
  )
})

test_that("derived effects take the same profile", {
  data <- transform(draw_switching(2, strength = 0.15), y = y - s * x / 2)
  treated <- without_modes(treatReg(s ~ x + z, y ~ x + s, data))
  expect_false(is.null(treated$profile))
  effect <- treatment_effects(treated)[1, ]
  expect_equal(c(effect$conf.low, effect$conf.high), c(confint(treated, "s")))
  slope <- marginal_effects(fit, "unconditional", variables = "x")
  expect_equal(c(slope$conf.low, slope$conf.high), c(confint(fit, "O:x")))
})

test_that("weights of one size, and frequencies, leave the profile as it is", {
  weak$copies <- rep(1:2, 250)
  counted <- without_modes(
    update(fit, data = weak, weights = copies, weight_type = "frequency")
  )
  repeated <- without_modes(update(fit, data = weak[rep(1:500, weak$copies), ]))
  expect_equal(confint(counted), confint(repeated), tolerance = 1e-4)
  on <- function(scale) {
    confint(
      without_modes(
        selection(s ~ x + z, y ~ x, weak, weights = scale * weak$copies)
      )
    )
  }
  expect_equal(on(1000), on(1), tolerance = 1e-5)
})

expect_agreement <- function(table, level) {
  null <- grepl("^tails", table[["term"]] %||% "")
  excludes <- table$conf.low > null | table$conf.high < null
  known <- !is.na(excludes)
  expect_equal((table$p.value < 1 - level)[known], excludes[known])
}

for_estimators("each row's p-value and interval agree", function(fit_to) {
  data <- transform(draw_economy(2), z = z / 2 + a, town = person %/% 10)
  plain <- suppressWarnings(fit_to(data, c("x", "g", "count")))
  fits <- suppressWarnings(list(
    plain, fit_to(data, c("x", "g", "count"), cluster = ~town),
    bootstrap_fit(plain, 99, seed = 1)
  ))
  for (fit in fits) {
    for (level in c(0.9, 0.95)) {
      table <- tidy(fit, conf.int = TRUE, conf.level = level)
      expect_agreement(table[!grepl("^(sigma|sd_|df)", table$term), ], level)
      if (inherits(fit, "selfselect_mte")) {
        expect_agreement(treatment_effects(fit, level = level), level)
      }
    }
  }
})

test_that("`small_sample = \"stata\"` has Wald's intervals in every table", {
  stata <- without_modes(update(fit, small_sample = "stata"))
  expect_equal(confint(stata), confint(fit, method = "wald"))
})

test_that("partners show the profile's intervals, or say that they do not", {
  for (
    package in c("texreg", "lmtest", "emmeans", "stargazer")
  ) skip_if_not_installed(package)
  limits <- sprintf("%.2f", confint(fit, "rho", 0.9))
  table <- texreg::screenreg(fit, ci.force = TRUE, ci.force.level = 0.9)
  expect_match(table, paste(limits, collapse = "; +"))
  expect_equal(c(confint(lmtest::coeftest(fit))), c(confint(fit)))
  expect_warning(
    emmeans::emmeans(fit, "x"), class = "selfselect_warning_partner"
  )
  withr::local_options(warn = getOption("warn"))
  expect_failure_of(
    stargazer::stargazer(fit, ci = TRUE), "unsupported", "ci.custom"
  )
})
