# Data as people import it, for every estimator.

for (package in c("bit64", "data.table", "haven", "tibble")) {
  skip_if_not_installed(package)
}
economy <- draw_economy(1)
terms <- c("x", "count", "g")

for_estimators("tables and column classes do not matter", function(fit_to) {
  plain <- fit_to(economy, terms, weights = copies)
  imports <- list(
    tibble::as_tibble(economy), data.table::as.data.table(economy),
    as.list(economy),
    transform(economy, g = factor(g, c("east", "unused", "north", "south"))),
    transform(
      economy, count = bit64::as.integer64(count),
      copies = bit64::as.integer64(copies)
    ),
    transform(
      economy, count = as.Date("1970-01-01") + count,
      x = as.difftime(x, units = "days")
    ),
    transform(
      economy,
      s = haven::labelled(s, c(no = 0L, yes = 1L)),
      y = haven::labelled(y, c(refused = -99)),
      count = haven::labelled(count, c(none = 0L)),
      copies = haven::labelled(copies)
    )
  )
  for (data in imports) {
    fit <- fit_to(data, terms, weights = copies)
    expect_same_fit(fit, plain)
    expect_equal(predict(fit, data), predict(plain, economy))
    expect_equal(
      marginal_effects(fit)$estimate, marginal_effects(plain)$estimate,
      tolerance = 1e-6
    )
  }
})

for_estimators("tagged and declared NAs are missing", function(fit_to) {
  plain <- fit_to(economy[-(1:2), ])
  tagged <- haven::labelled(replace(economy$x, 1:2, haven::tagged_na("a", "b")))
  expect_same_fit(fit_to(transform(economy, x = tagged)), plain)
  declared <- haven::labelled_spss(
    replace(economy$x, 1:2, -99), na_values = -99
  )
  expect_same_fit(fit_to(transform(economy, x = declared)), plain)
  expect_same_fit(fit_to(transform(economy, x = declared), "I(x + 0)"), plain)
})

for_estimators("columns read from a table are decoded", function(fit_to) {
  plain <- fit_to(economy[-(1:2), ], c("x", "count"))
  survey <- data.frame(
    x = haven::labelled_spss(replace(economy$x, 1:2, -99), na_values = -99),
    count = bit64::as.integer64(economy$count), name = "Unused Name"
  )
  fit <- fit_to(
    economy[setdiff(names(economy), names(survey))],
    c("survey$x", "survey[['count']]"), env = environment()
  )
  expect_same_fit(fit, plain)
  expect_equal(marginal_effects(fit)$estimate, marginal_effects(plain)$estimate)
  expect_length(grepRaw("Unused Name", serialize(fit, NULL)), 0)
})

for_estimators("long ids stay apart, or are refused", function(fit_to) {
  plain <- fit_to(economy, c("x", "factor(copies)"), cluster = ~person)
  long <- \(x) bit64::as.integer64("202001010000000000") + x
  data <- transform(economy, person = long(person), copies = long(copies))
  expect_same_fit(
    fit_to(data, c("x", "factor(copies)"), cluster = ~person), plain
  )
  data <- transform(economy, person = 2e17 + person, copies = 1e15 + copies)
  expect_failure_of(fit_to(data, cluster = ~person), "digits", "`person`")
  data$person <- economy$person
  expect_failure_of(fit_to(data, "factor(copies)"), "digits", "`copies`")
})

for_estimators("a matrix may share a name with a column", function(fit_to) {
  data <- transform(economy, M1 = replace(count, 1:2, NA))
  data$M <- cbind(replace(economy$x, 3:4, NA), economy$x^2)
  fit <- fit_to(data, c("M", "M1"))
  expect_same_fit(fit, fit_to(economy[-(1:4), ], c("x", "I(x^2)", "count")))
  expect_false(anyDuplicated(names(coef(fit, prefix = TRUE))) > 0)
})

for_estimators("the spelling of categories does not matter", function(fit_to) {
  plain <- fit_to(economy, c("x", "g"))
  level <- as.integer(factor(economy$g))
  latin <- c("Bern", "Gen\xe8ve", "Z\xfcrich")[level]
  spellings <- list(
    latin, factor(latin, unique(latin[order(level)])),
    `Encoding<-`(latin, "latin1"),
    paste(level, 10), factor(paste(1, level, 2, sep = ".")),
    factor(level, 1:50000)
  )
  for (spelling in spellings) {
    data <- transform(economy, g = spelling)
    fit <- fit_to(data, c("x", "g"), subset = TRUE)
    expect_same_fit(fit, plain)
    expect_equal(predict(fit, data[9:1, ]), predict(plain, economy[9:1, ]))
  }
})

for_estimators("unused levels cost nothing", function(fit_to) {
  data <- transform(economy, f = 1 + (count > 2), h = 1 + (copies > 1))
  plain <- fit_to(
    transform(data, f = factor(f), h = factor(h)), c("x", "f * h")
  )
  data <- transform(data, f = factor(f, 1:1e5), h = factor(h, 1:1e5))
  fit <- fit_to(data, c("x", "f * h"))
  expect_same_fit(fit, plain)
  expect_lt(length(serialize(fit, NULL)), 1.3 * length(serialize(plain, NULL)))
})

test_that("a yes/no outcome may be anything where it is not seen", {
  plain <- selection(s ~ x + z, y > 1.5 ~ x, economy)
  for (unseen in c("", "not asked")) {
    answer <- with(
      economy, ifelse(s == 1, ifelse(y > 1.5, "yes", "no"), unseen)
    )
    expect_same_fit(selection(s ~ x + z, answer ~ x, economy), plain)
    expect_same_fit(selection(s ~ x + z, factor(answer) ~ x, economy), plain)
  }
})

test_that("a condition on numbers that arrived as text is refused", {
  text <- transform(economy, count = as.character(5 * count))
  expect_failure_of(probit(s ~ x, text, subset = count > 9), "text", "`count`")
})

for_estimators("any column name works", function(fit_to) {
  odd <- economy
  names(odd)[match(c("x", "g"), names(odd))] <- c(
    "a\u00f1os (net) %", "r\u00e9gion 2"
  )
  fit <- fit_to(odd, c("`a\u00f1os (net) %`", "`r\u00e9gion 2`"))
  plain <- fit_to(economy, c("x", "g"))
  expect_same_fit(fit, plain)
  expect_equal(predict(fit, odd), predict(plain, economy))
  expect_equal(marginal_effects(fit)$estimate, marginal_effects(plain)$estimate)
  expect_output(print(summary(fit)), "net")
})

for_estimators("every coding of the choice gives one fit", function(fit_to) {
  plain <- tidy(fit_to(economy))
  slopes <- plain$term == "x"
  codes <- list(
    c(FALSE, TRUE), 1:2, c("no", "Yes"), factor(c("out", "in"), c("out", "in"))
  )
  for (code in codes) {
    fit <- fit_to(transform(economy, s = code[s + 1]))
    expect_equal(tidy(fit)[slopes, 3:4], plain[slopes, 3:4], tolerance = 1e-7)
    expect_output(print(summary(fit)), paste("s =", code[2]))
  }
  answers <- transform(economy, s = c("no", "yes", "Yes")[1 + s + s * (x > 0)])
  expect_failure_of(fit_to(answers), "indicator", "`s`.*\"Yes\" and \"yes\"")
}, except = c("type_3", "censored", "truncated", "robinson"))

for_estimators("numbers that arrived as text are refused", function(fit_to) {
  text <- format(round(economy$x, 3))
  forms <- list(
    chartr(".", ",", text), replace(text, 5, "."), paste0("$", text),
    paste0(text, "%"),
    format(round(1e6 * economy$x), big.mark = ","), replace(text, 5, "refused")
  )
  for (form in c(forms, lapply(forms, factor), list(text))) {
    expect_failure_of(fit_to(transform(economy, x = form)), "text", "`x`.*\"")
    expect_failure_of(
      fit_to(transform(economy, x = form), "log(x + 9)"), "text", "`x`.*\""
    )
  }
})

for_estimators("an outcome that arrived as text is refused", function(fit_to) {
  dots <- transform(economy, y = replace(as.character(y), 5, "."))
  expect_failure_of(fit_to(dots), "text", "`y`.*\"[.]\"")
}, except = c("probit", "logit"))

for_estimators("blank and respelled levels are refused", function(fit_to) {
  row <- which(economy$s == 1 & economy$y > 1)[1]
  for (level in c("North", "north ", "")) {
    economy$g[row] <- level
    expect_failure_of(fit_to(economy, c("x", "g")), "text", "`g`")
  }
})
