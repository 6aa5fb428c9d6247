# A fit and its data, for every estimator.

economy <- draw_economy(1)

reloaded <- function(fit) unserialize(serialize(fit, NULL))

holds <- function(fit, value) {
  bytes <- if (is.character(value)) {
    value
  } else {
    writeBin(value, raw(), endian = "big")
  }
  length(grepRaw(bytes, serialize(fit, NULL), fixed = TRUE)) > 0L
}

for_estimators("a saved fit holds only what it used", function(fit_to) {
  data <- transform(
    economy, name = paste("Name", seq_along(x)), w = copies + person / 1000,
    town = factor(paste("Town", person %/% 5)),
    g = factor(replace(g, 1:4, "Refused Consent"))
  )
  data$count[9] <- NA
  half <- function(v) v / 2 # Its environment has the data.
  arguments <- list(
    data, c("x", "g", "half(count)"), subset = data$g != "Refused Consent",
    weights = data$w, cluster = ~town, env = environment()
  )
  fits <- list(
    do.call(fit_to, arguments),
    fit_to(
      data, c("x", "g", "half(count)"), subset = person > 0, weights = w,
      cluster = town, env = environment()
    )
  )
  for (fit in c(fits, lapply(fits, update, vcov = "robust"))) {
    expect_true(holds(fit, data$x[[20]]))
    secrets <- list("Name 77", "Town 7", "Refused", data$x[[1]], data$x[[9]])
    for (secret in secrets) expect_false(holds(fit, secret))
    expect_lt(sum(nchar(capture.output(fit$call))), 400)
    expect_equal(
      predict(reloaded(fit), data[20:21, ]), predict(fit, data[20:21, ])
    )
  }
})

for_estimators("data changed in place change no result", function(fit_to) {
  skip_if_not_installed("data.table")
  reports <- list(
    \(fit) fitted(fit), \(fit) predict(fit, se.fit = TRUE), model.matrix,
    marginal_effects, \(fit) coef(update(fit)), augment, model.frame,
    \(fit) vcov(bootstrap_fit(fit, 2, seed = 1))
  )
  edits <- list(
    \(data) data.table::setorderv(data, "a"),
    \(data) data.table::set(data, 7L, "x", 1),
    \(data) data.table::set(data, 1:50, "g", "west")
  )
  for (edit in edits) {
    data <- transform(draw_economy(1), g = factor(g))
    fit <- fit_to(data, c("x", "g"))
    before <- lapply(reports, \(report) report(fit))
    edit(data)
    after <- suppressWarnings(
      lapply(reports, \(report) report(fit)), "selfselect_warning_changed"
    )
    expect_equal(after, before)
  }
  # A large fit shares its columns, and notices.
  data <- transform(draw_economy(1, 20004), g = factor(g), y = pmax(y, -0.9))
  fit <- fit_to(data, c("x", "g"))
  expect_equal(fitted(reloaded(fit)), fitted(fit))
  for (edit in rev(edits)) {
    edit(data)
    for (report in reports) {
      expect_failure_of(report(fit), "changed", "in place")
    }
    expect_failure_of(fitted(reloaded(fit)), "changed")
  }
})

for_estimators("update() needs no workspace", function(fit_to) {
  make <- function(terms, ...) {
    data <- transform(
      draw_economy(1), x = replace(x, 9, NA), town = person %/% 5
    )
    power <- 2
    first <- 2
    fit_to(
      data, terms, subset = person >= first, weights = copies, ...,
      env = environment()
    )
  }
  terms <- c("x", "poly(count, power)", "g")
  fit <- reloaded(make(terms, cluster = ~town))
  expect_same_fit(update(fit), fit)
  expect_same_fit(update(fit, cluster = NULL), make(terms))
  expect_equal(update(fit)$call, fit$call)
  expect_equal(nobs(update(fit, ~ . + I(x^2))), nobs(fit))
  expect_failure_of(update(fit, subset = count > 0), "changed", "`data`")
  expect_error(update(fit, ~ . + hidden), "hidden", class = "selfselect_error")
  ranked <- reloaded(make(c("x", "rank(count)")))
  expect_failure_of(update(ranked), "changed", "rank")
})

test_that("changed data are treated in one way, wherever they came from", {
  data <- women
  tables <- list(all = women)
  educ <- women$educ
  w <- women$copies
  fits <- list(
    heckit(works, wage, data), heckit(works, wage, tables$all),
    probit(inlf ~ educ, women[names(women) != "educ"]),
    heckit(works, wage, women, weights = w), probit(data$inlf ~ data$educ)
  )
  data$educ <- tables$all$educ <- educ <- rev(educ)
  w <- rev(w)
  for (fit in fits) {
    expect_warning(again <- update(fit), class = "selfselect_warning_changed")
    expect_same_fit(again, fit)
  }
  for (fit in fits[-4]) {
    expect_failure_of(update(fit, weights = data$copies), "changed", "`data`")
  }
  expect_same_fit(update(fits[[1]], data = data), heckit(works, wage, data))
})

test_that("values that were filled in since count as a change", {
  data <- transform(women, educ = replace(educ, 1:9, NA))
  fit <- heckit(works, wage, data)
  data$educ <- women$educ
  expect_warning(again <- update(fit), class = "selfselect_warning_changed")
  expect_equal(nobs(again), 744)
})

test_that("a variable named later is found, in rows that still match", {
  expected <- vcov(heckit(works, wage, women, cluster = ~huseduc))
  clustered <- \(fit) vcov(update(fit, cluster = ~huseduc))
  inside <- function() {
    local_rows <- women
    heckit(works, wage, local_rows)
  }
  expect_equal(clustered(inside()), expected)
  expect_equal(
    clustered(women |> transform(one = 1) |> heckit(works, wage, data = _)),
    expected
  )
  expect_equal(clustered(do.call(heckit, list(works, wage, women))), expected)
  expect_equal(clustered(reloaded(heckit(works, wage, women))), expected)
  expect_equal(
    clustered(reloaded(heckit(works, wage, subset(women, TRUE)))), expected
  )
  expect_failure_of(clustered(reloaded(inside())), "not_found", "huseduc")
  local_rows <- women[order(women$educ), ]
  expect_failure_of(clustered(reloaded(inside())), "changed", "huseduc")
})

test_that("update() calls this package, whatever else has the name", {
  fit <- heckit(works, wage, women, na.action = na.exclude)
  heckit <- selection <- function(...) stop("Another package's.")
  expect_same_fit(update(fit), fit)
  expect_same_fit(eval(update(fit, evaluate = FALSE)), fit)
  each <- lapply(list(works), selfselect::heckit, wage, women)
  expect_same_fit(update(each[[1]]), fit)
})

test_that("settings are kept by value", {
  width <- 2
  fit <- robinson(lwage ~ educ | exper, women, bw = width)
  width <- 9
  expect_equal(update(fit, ~ . + city)$bw, 2)
  expect_equal(update(fit, bw = width)$bw, 9)
})

test_that("a fit lets go of its data when it goes itself", {
  gc()
  before <- length(origins)
  for (k in 1:5) probit(works, women)
  gc()
  gc()
  expect_lte(length(origins), before + 1)
})

test_that("a factor with codes beyond its levels cannot crash R", {
  broken <- structure(rep_len(1:9, 753), levels = c("a", "b"), class = "factor")
  expect_error(probit(inlf ~ broken, women), "beyond its levels")
})

test_that("a table that a formula refers to is never saved", {
  data <- transform(economy, name = paste("Name", seq_along(x)))
  people <- transform(data, id = person)[!duplicated(data$person), ]
  first <- glm(s ~ z, binomial, data)
  scaled <- function(v) v / sd(data$z)
  data$tagged <- data$a
  listed <- as.list(data)
  names(listed$tagged) <- data$name
  expect_false(holds(probit(s ~ tagged, listed), "Name 77"))
  centred <- probit(s ~ I(z - mean(subset(data, g == "east")$z)), data)
  expect_false(holds(centred, "Name 77"))
  expect_equal(predict(reloaded(centred), data), predict(centred))
  formulas <- c(
    s ~ x + scaled(z), s ~ x + predict(first, data.frame(z = z)),
    s ~ x + people[match(person, people$id), "a"]
  )
  for (formula in formulas) {
    fit <- probit(formula, data)
    expect_false(holds(fit, "Name 77"))
    expect_equal(predict(fit, data[1:9, ]), predict(fit)[1:9])
    expect_same_fit(update(fit), fit)
    expect_equal(predict(reloaded(fit)), predict(fit))
  }
  expect_failure_of(
    predict(reloaded(probit(formulas[[2]], data)), data[1:9, ]), "unsaved",
    "`first`"
  )
})

test_that("a closure keeps what it captured", {
  cap_at <- function(share) {
    function(v) {
      share <- share / 100
      pmin(v, qnorm(share))
    }
  }
  share <- 50
  functions <- list(
    cap_at(90), splinefun(-5:5, (-5:5)^3), (\(...) \(v) pmin(v, ...))(0.5)
  )
  for (f in functions) {
    fit <- expect_no_warning(probit(s ~ x + f(z), economy))
    expect_equal(predict(reloaded(fit), economy[1:9, ]), predict(fit)[1:9])
    expect_same_fit(expect_no_warning(update(fit)), fit)
  }
})

test_that("a constant, a limit or a subset that moved on is not read again", {
  k <- 0
  bend <- function(v) v^3
  fits <- list(
    probit(s ~ x + I(z > k), economy), probit(s ~ x + bend(z), economy),
    censored_reg(y ~ x, economy, left = k),
    truncated_reg(y ~ x, economy, left = k + a / 9),
    heckit(s ~ x + z, y ~ x, economy, subset = b > k),
    heckit(s ~ x + z, y ~ x, economy, weights = copies + k)
  )
  k <- 0.5
  bend <- function(v) v^2
  for (fit in fits) {
    expect_warning(again <- update(fit), class = "selfselect_warning_changed")
    expect_same_fit(again, fit)
    expect_same_fit(update(fit, data = economy), eval(fit$call))
    expect_no_error(bootstrap_fit(fit, 9, ~person, seed = 1))
  }
  drawn <- withr::with_seed(
    1, probit(s ~ x, economy, subset = sample(600, 400))
  )
  withr::local_seed(2)
  before <- .Random.seed
  expect_same_fit(suppressWarnings(update(drawn)), drawn)
  expect_identical(.Random.seed, before)
  each <- lapply(split(economy, economy$g), probit, formula = s ~ x)
  expect_no_warning(update(each[[1]], ~ . + z))
  expect_length(coef(update(probit(s ~ x, list2env(economy)), ~ . + z)), 3)
})

test_that("a fit without its data does not pass fewer rows off as all", {
  make <- function(estimator, ...) {
    data <- transform(draw_economy(1), w = replace(copies, 1:9, NA))
    reloaded(estimator(y ~ x, data, left = 1, ...))
  }
  expect_failure_of(update(make(truncated_reg), left = 0), "changed", "limits")
  expect_same_fit(
    update(make(truncated_reg), left = 2),
    truncated_reg(y ~ x, economy, left = 2)
  )
  expect_warning(
    update(make(censored_reg, weights = w), weights = NULL), "`weights`",
    class = "selfselect_warning_changed"
  )
})

test_that("settings stay unless the method changes", {
  fit <- mte(s ~ x + z, y ~ x, economy, bw = 0.3)
  expect_same_fit(update(fit, method = "liv"), fit)
  expect_null(update(fit, method = "polynomial")$call$bw)
  fit <- heckit_panel(
    s ~ x + z, y ~ x, economy, ~person, person_effects = "independent"
  )
  expect_same_fit(update(fit, method = "ml"), fit)
})

test_that("a refit of a bootstrapped fit is bootstrapped alike", {
  resample <- \(fit) bootstrap_fit(fit, 50, ~person, seed = 1)
  small <- resample(heckit(s ~ x + z, y ~ x, economy))
  large <- resample(heckit(s ~ x + z, y ~ x + a, economy))
  expect_equal(vcov(update(small, ~ . + a)), vcov(large))
  expect_equal(vcov(update(small, ~ . + a, data = economy)), vcov(large))
  expect_equal(add1(small, "a")$Chisq[[2]], anova(small, large)$Chisq[[2]])
  expect_null(update(small, vcov = "robust")$bootstrap)
})

test_that("a column may be a table, a list or a POSIXlt", {
  data <- economy
  data$inner <- data.frame(u = data$a)
  data$listed <- as.list(data$b)
  data$time <- as.POSIXlt(as.Date("2020-01-01") + 40 * data$count)
  fit <- probit(s ~ inner$u + unlist(listed) + time$mon, data)
  expect_equal(predict(fit, data[5:9, ]), predict(fit)[5:9])
  expect_equal(nrow(marginal_effects(fit)), 3)
  expect_same_fit(expect_no_warning(update(fit)), fit)
})

test_that("a small edit to a shared integer column with gaps is noticed", {
  skip_if_not_installed("data.table")
  data <- draw_economy(1, 30000)
  data$y <- ifelse(data$s == 1, as.integer(10 * data$y), NA)
  fit <- heckit(s ~ x + z, y ~ x, data)
  row <- match(1, data$s)
  data.table::set(data, row, "y", data$y[[row]] + 1L)
  expect_failure_of(residuals(fit), "changed")
})
