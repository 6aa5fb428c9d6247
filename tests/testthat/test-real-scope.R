# Scope and state, and prediction, for every estimator.

economy <- draw_economy(1)

everything <- function(fit) {
  list(
    capture.output(summary(fit)), tidy(fit, conf.int = TRUE), glance(fit),
    augment(fit),
    predict(fit, economy[1:5, ], se.fit = TRUE), fitted(fit), model.frame(fit),
    model.matrix(fit), diagnostics(fit), marginal_effects(fit)
  )
}

for_estimators("the way of calling does not matter", function(fit_to) {
  plain <- fit_to(economy, weights = copies, subset = count < 7)
  most <- 7
  fits <- c(
    lapply(
      list(economy),
      \(rows) fit_to(rows, weights = copies, subset = count < most)
    ),
    list(
      do.call(
        fit_to,
        list(economy, weights = economy$copies, subset = economy$count < 7)
      ),
      economy |> subset(count < 7) |> fit_to(weights = copies),
      with(
        economy, fit_to(environment(), weights = copies, subset = count < most)
      )
    )
  )
  for (fit in fits) expect_same_fit(fit, plain)
})

for_estimators("a fit outlives changes to its data", function(fit_to) {
  skip_if_not_installed("data.table")
  table <- data.table::as.data.table(economy)
  fit <- fit_to(table, c("x", "g"))
  before <- everything(fit)
  data.table::setorderv(table, "y")
  data.table::set(table, 1:300, "x", 0)
  rm(table)
  expect_identical(everything(fit), before)
  expect_equal(everything(unserialize(serialize(fit, NULL))), before)
  expect_failure_of(bootstrap_fit(fit, cluster = ~copies), "changed")
})

for_estimators("data and random state are left alone", function(fit_to) {
  withr::local_seed(1)
  before <- list(.Random.seed, rlang::duplicate(economy))
  everything(fit_to(economy, weights = copies))
  expect_identical(list(.Random.seed, economy), before)
})

for_estimators("a saved fit holds its data about once", function(fit_to) {
  large <- draw_economy(1, 20000)
  size <- \(x) length(serialize(x, NULL))
  expect_lt(size(fit_to(large, c("x", "count"))), 1.6 * size(large))
})

for_estimators("prediction keeps bases and levels", function(fit_to) {
  fit <- fit_to(economy, c("poly(x, 2)", "scale(count)", "g"))
  whole <- predict(fit, economy)
  expect_equal(predict(fit, economy[7, ]), take_rows(whole, 7))
  rows <- transform(
    economy[1:3, ], g = factor(g, c("south", "west", "north", "east"))
  )
  expect_equal(predict(fit, rows), take_rows(whole, 1:3))
  withr::local_options(contrasts = c("contr.sum", "contr.poly"))
  expect_equal(predict(fit, economy), whole)
  rows$x[2] <- NA
  expect_equal(
    unname(is.na(as.matrix(predict(fit, rows))[, 1])), c(FALSE, TRUE, FALSE)
  )
  rows$g[1] <- "west"
  expect_failure_of(predict(fit, rows), "newdata", "west")
})

for_estimators("na.exclude pads to the data's rows", function(fit_to) {
  holes <- transform(economy, x = replace(x, 3:4, NA))
  fit <- fit_to(holes, na.action = na.exclude)
  expect_same_fit(fit, fit_to(economy[-(3:4), ]))
  expect_equal(unname(fitted(fit)[c("3", "4")]), c(NA_real_, NA))
  expect_length(fitted(fit), nrow(economy))
})

test_that("forked workers give the same fits", {
  skip_on_cran()
  skip_on_os("windows")
  skip_if_sanitized()
  large <- draw_economy(2, 30000)
  run <- \(fit_to) coef(fit_to(large))
  expected <- lapply(estimators, run)
  expect_identical(parallel::mclapply(estimators, run, mc.cores = 2), expected)
})

test_that("arguments may come from the dots of an enclosing function", {
  wrapper <- function(...) lapply(1, \(k) probit(works, women, ...))[[1]]
  expect_equal(wrapper(cluster = ~age)$call$cluster, quote(~age))
})
