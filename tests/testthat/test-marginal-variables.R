# marginal_effects() on variables as they come, for every estimator.

economy <- draw_economy(1)

numbers <- function(fit, type = NULL, ...) {
  table <- marginal_effects(fit, type, ...)
  unname(as.matrix(table[c("estimate", "std.error")]))
}

expect_same_effects <- function(fit, plain, tolerance = 1e-5) {
  for (type in names(effect_types(plain))) {
    expect_equal(
      numbers(fit, type), numbers(plain, type), tolerance = tolerance
    )
  }
}

for_estimators("any name has its effect", function(fit_to) {
  odd <- c("years of\nschool", "tab\there", "back\\slash", "tick`ed")
  data <- transform(economy, dummy = count > 2, w = sin(seq_along(x)))
  plain <- fit_to(data, c("x", "g", "dummy", "w"))
  names(data)[match(c("x", "g", "dummy", "w"), names(data))] <- odd
  terms <- vapply(odd, \(name) deparse(as.name(name), backtick = TRUE), "")
  fit <- fit_to(data, terms)
  expect_same_effects(fit, plain)
  expect_true(all(odd %in% marginal_effects(fit)$term))
})

for_estimators("dates and spells keep their class", function(fit_to) {
  data <- transform(
    economy, day = as.Date("2020-01-01") + count,
    spell = as.difftime(x, units = "weeks")
  )
  fit <- fit_to(
    data, c("as.numeric(spell, units = 'days')", "I(day >= '2020-01-04')")
  )
  expect_same_effects(
    fit, fit_to(data, c("I(7 * x / 7)", "I(count >= 3)")), 1e-4
  )
})

for_estimators("any factor gives its contrasts", function(fit_to) {
  skip_if_not_installed("haven")
  plain <- fit_to(economy, c("x", "factor(copies)"))
  data <- economy
  data$coded <- haven::labelled(data$copies, c(a = 1L, b = 2L, c = 3L))
  terms <- c(
    "haven::as_factor(coded)", "factor(copies, labels = c('a', 'b', 'c'))",
    "factor(copies, labels = 'level')", "as.character(copies)"
  )
  for (term in terms) expect_same_effects(fit_to(data, c("x", term)), plain)
})

for_estimators("stored squares and products move too", function(fit_to) {
  data <- transform(economy, income = exp(x / 2), dummy = as.integer(count > 2))
  data <- transform(
    data, square = signif(income^2 / 100, 8), product = dummy * income,
    logged = log(income)
  )
  fit <- fit_to(data, c("income", "dummy", "square", "logged", "product"))
  plain <- fit_to(
    data,
    c("income", "dummy", "I(income^2 / 100)", "log(income)", "income:dummy")
  )
  expect_same_effects(fit, plain, 1e-3)
  expect_output(print(marginal_effects(fit)), "`square` moves with `income`")
  expect_failure_of(marginal_effects(fit, variables = "square"), "argument")
})

test_that("experience on Mroz's data includes its stored square", {
  choice <- inlf ~ educ + exper + expersq + nwifeinc + age + kidslt6 + kidsge6
  fit <- selection(choice, lwage ~ educ + exper + expersq, women)
  slopes <- coef(fit, "outcome")
  expect_equal(
    marginal_effects(fit, variables = "exper")$estimate,
    slopes[["exper"]] + 2 * slopes[["expersq"]] * mean(women$exper)
  )
  far <- transform(
    women, year = 1975 - age, yearsq = (1975 - age)^2, mid = (educ - 12)^2
  )
  expect_equal(
    numbers(probit(inlf ~ year + educ + yearsq + mid, far)),
    numbers(probit(inlf ~ poly(year, 2) + poly(educ, 2), far)), tolerance = 1e-4
  )
})

test_that("a stored product follows the treatment, and a policy must keep it", {
  data <- transform(economy, s_x = s * x, zsq = z^2)
  expect_equal(
    treatment_effects(treatReg(s ~ x + z, y ~ x + s + s_x, data)),
    treatment_effects(treatReg(s ~ x + z, y ~ x * s, data))
  )
  fit <- mte(s ~ x + z + zsq, y ~ x, data, "polynomial")
  expect_failure_of(prte(fit, transform(data, z = z + 1)), "policy", "`zsq`")
  expect_equal(
    prte(fit, data.frame(z = data$z + 1)),
    prte(
      update(fit, selection = s ~ x + z + I(z^2)), transform(data, z = z + 1)
    )
  )
})

for_estimators("codes in unselected rows count as missing", function(fit_to) {
  with_codes <- function(codes) {
    data <- transform(economy, p = ifelse(s == 1, exp(b / 2), codes))
    fit <- fit_to(data)
    more <- if (!is.null(fit$call$inst)) list(inst = ~ . + p + I(p^2))
    rlang::inject(update(fit, ~ . + p + I(p^2), !!!more))
  }
  plain <- numbers(with_codes(NA))
  for (codes in list(-99, 0, c(-9, -8, 999), c(99.99, 99.98))) {
    expect_warning(
      effects <- numbers(with_codes(codes)), "`p` is",
      class = "selfselect_warning_code"
    )
    expect_equal(effects, plain, tolerance = 1e-6)
  }
  expect_no_warning(numbers(with_codes(exp(economy$a / 2))))
}, only = with_unseen_outcome)

for_estimators("the heading has predict()'s name", function(fit_to) {
  fit <- fit_to(economy)
  rows <- economy[case.names(fit), ]
  for (type in names(effect_types(fit))) {
    effects <- marginal_effects(fit, type, variables = "x")
    name <- effects$type[[1]]
    expect_output(
      print(effects), sprintf("predict(type = \"%s\")", name), fixed = TRUE
    )
    expect_equal(marginal_effects(fit, name, variables = "x"), effects)
    mean_at <- function(step) {
      values <- as.matrix(
        predict(fit, transform(rows, x = x + step), type = name)
      )
      unname(
        values[
          , effects$outcome %||% attr(effects, "column") %||% 1, drop = FALSE
        ]
      )
    }
    slopes <- colMeans(mean_at(1e-5) - mean_at(-1e-5), na.rm = TRUE) / 2e-5
    expect_equal(effects$estimate, slopes, tolerance = 5e-3)
  }
})

test_that("a stored transform gives the effects of the same term, written", {
  data <- transform(
    women, town = factor(city), size = cut(huseduc, 3), pay = huswage
  )
  terms <- alist(
    log(exper + 1), asinh(exper), sqrt(exper + 1), exper / age, pay^3, age^4,
    (exper - 10) * (educ - 12), (town == "1") * (educ - 12), 1 / pay,
    (size == "(12.3,17]") * educ, educ * log(age), (town == "1") * age^2
  )
  base <- inlf ~ educ + exper + age + pay + town + size
  for (term in terms) {
    data$stored <- signif(eval(term, data), 8)
    expect_equal(
      expect_no_warning(numbers(probit(update(base, ~ . + stored), data))),
      numbers(probit(update(base, bquote(~ . + I(.(term)))), data)),
      tolerance = 2e-2, label = deparse1(term)
    )
  }
  data$sqrt_pay <- sqrt(data$pay)
  fit <- probit(inlf ~ sqrt_pay + pay, data)
  expect_equal(marginal_effects(fit)$term, "pay")
})

test_that("a stored transform of unknown form gets a warning", {
  for (term in alist(pmax(exper - 10, 0), round(exper^2 / 1000, 2))) {
    data <- transform(women, stored = eval(term, women))
    fit <- probit(inlf ~ educ + exper + stored, data)
    expect_warning(
      marginal_effects(fit), "`stored`", class = "selfselect_warning_tie"
    )
    expect_no_warning(marginal_effects(fit, variables = "educ"))
  }
  huge <- transform(economy, x = x * 1e150)
  expect_equal(nrow(marginal_effects(probit(s ~ x + z, huge))), 2)
})

test_that("any stored product of the treatment follows it, or is refused", {
  data <- transform(economy, d = as.integer(count > 2), p = exp(x / 4))
  effects <- function(outcome, ...) {
    treatment_effects(treatReg(s ~ x + z, outcome, transform(data, ...)))
  }
  expect_equal(
    effects(y ~ d + one + other, one = s * d, other = s * (1 - d)),
    effects(y ~ d * s), tolerance = 1e-6
  )
  expect_equal(
    effects(y ~ log(p) + s + w, w = s * log(p)), effects(y ~ log(p) * s),
    tolerance = 1e-6
  )
  expect_equal(
    effects(y ~ x + s + w, w = s * (x - 1)), effects(y ~ x * s),
    tolerance = 1e-6
  )
  expect_failure_of(effects(y ~ x + s + w, w = s * a), "variable", "`w` is 0")
})
