# Terms that depend on the other rows, or have no derivative.

economy <- transform(draw_economy(1), income = exp(a + 9) * (count > 1))
fit_with <- function(term, ...) {
  heckit(s ~ x + z, reformulate(c("x", term), "y"), economy, ...)
}
effect <- function(fit, name) {
  marginal_effects(fit, variables = name)[c("contrast", "estimate")]
}

test_that("summaries inside a term keep the fit's values", {
  plain <- fit_with("a", subset = count > 0)
  for (term in c("I(a - mean(a))", "as.numeric(scale(a))", "I(a / sd(a))")) {
    fit <- fit_with(term, subset = count > 0)
    expect_equal(predict(fit, economy[1:2, ]), predict(plain, economy[1:2, ]))
    expect_equal(effect(fit, "a"), effect(plain, "a"))
  }
  fit <- fit_with("relevel(factor(copies), '2')")
  expect_equal(predict(fit, economy[1, ]), predict(fit, economy)[1])
  expect_equal(
    effect(fit, "copies"), effect(fit_with("factor(copies)"), "copies")
  )
})

test_that("a term that needs the other rows is refused for new ones", {
  for (term in c("rank(a)", "ave(a, g)", "cumsum(a)")) {
    fit <- fit_with(term)
    expect_failure_of(predict(fit, economy[1:9, ]), "newdata", "other rows")
    expect_equal(effect(fit, "x")$estimate, coef(fit)[[5]])
  }
})

test_that("a term with jumps is not differentiated", {
  expected <- effect(fit_with("I(count > 2)"), "count")
  expect_equal(expected$contrast, "+1")
  above <- function(k) as.numeric(k > 2)
  terms <- c("ifelse(count > 2, 1, 0)", "factor(count > 2)")
  for (term in terms) expect_equal(effect(fit_with(term), "count"), expected)
  expect_equal(
    effect(heckit(s ~ x + z, y ~ x + above(count), economy), "count"), expected
  )
  expect_equal(effect(fit_with("sqrt(count)"), "count")$contrast, "+1")
})

test_that("steps suit a term's curvature, and offsets count", {
  fit <- fit_with("log(income + 1)")
  expected <- coef(fit)[[6]] * mean(1 / (economy$income + 1))
  expect_equal(effect(fit, "income")$estimate / expected, 1, tolerance = 1e-3)
  expect_equal(effect(fit_with("offset(a / 3)"), "a")$estimate, 1 / 3)
  economy$twice <- 2 * economy$x
  fit <- heckit(s ~ x + z, y ~ x + twice, economy)
  expect_warning(
    aliased <- effect(fit, "twice"), class = "selfselect_warning_tie"
  )
  expect_equal(aliased$estimate, NA_real_)
})

test_that("empty new data give nothing, or an error", {
  fit <- fit_with("offset(a)")
  expect_length(predict(fit, economy[0, ], se.fit = TRUE)$se.fit, 0)
  expect_failure_of(marginal_effects(fit, newdata = economy[0, ]), "no_rows")
  expect_failure_of(predict(fit, list(x = 1:2, a = 1)), "length")
})

test_that("a treatment inside a table is switched, or refused", {
  plain <- treatReg(s ~ x + z, y ~ x + s, economy)
  rows <- economy[c("x", "s")]
  fit <- treatReg(s ~ x + z, y ~ x + rows$s, economy)
  expect_equal(treatment_effects(fit), treatment_effects(plain))
  fit <- treatReg(s ~ x + z, y ~ x + rows[seq_along(x), "s"], economy)
  expect_failure_of(predict(fit, type = "conditional"), "variable", "rows")
})

# Each hides from a look at a few rows that it reads them all.
impute <- function(v) ifelse(is.na(v), mean(v, na.rm = TRUE), v)
whole_column_terms <- list(
  impute = impute,
  winsorise = \(v) pmin(impute(v), quantile(v, 0.995, na.rm = TRUE)),
  lead = \(v) c(is.na(v)[-1], FALSE),
  top = \(v) !is.na(v) & rank(-v) <= 30,
  bins = \(v) cut(replace(v, is.na(v), 0), 3),
  by_block = \(v) ave(is.na(v) + 0, seq_along(v) %/% 50)
)

for_estimators("a prediction is right, or is refused", function(fit_to) {
  data <- transform(economy, m = replace(b, 101:140, NA), y = pmax(y, -0.9))
  for (read in whole_column_terms) {
    fit <- suppressWarnings(
      fit_to(data, c("x", "read(m)"), env = environment())
    )
    data$made <- read(data$m)
    right <- predict(suppressWarnings(fit_to(data, c("x", "made"))), data)
    expect_equal(predict(fit, data), right)
    for (rows in list(7, 91:120, c(140, 100, 3), 1:300)) {
      got <- tryCatch(predict(fit, data[rows, ]), selfselect_error = identity)
      if (inherits(got, "error")) {
        expect_match(conditionMessage(got), "other rows")
      } else {
        expect_equal(got, take_rows(right, rows))
      }
    }
  }
})

test_that("a function that treats rows alone serves any of them", {
  soften <- function(v) sign(v) * log1p(abs(v))
  fit <- heckit(s ~ x + z, y ~ soften(a), economy, subset = count > 1)
  rm(soften)
  rows <- data.frame(a = c(-9, 0, 50))
  expected <- coef(fit)[[4]] + coef(fit)[[5]] * sign(rows$a) *
    log1p(abs(rows$a))
  expect_equal(unname(predict(fit, rows)), expected)
})

test_that("new data are read in the fit's codes and units", {
  data <- transform(
    economy, f = factor(g), spell = as.difftime(count, units = "weeks"),
    day = as.Date("2020-01-01") + count
  )
  fit <- heckit(
    s ~ x + z, y ~ as.integer(f) + spell + I(day > "2020-01-03"), data
  )
  rows <- droplevels(data[data$g == "south", ][1:3, ])
  units(rows$spell) <- "days"
  expect_equal(predict(fit, rows), predict(fit, data)[rownames(rows)])
  rows$day <- as.POSIXct(rows$day)
  expect_failure_of(predict(fit, rows), "newdata", "`day` was of class Date")
})
