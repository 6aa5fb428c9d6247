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
  expected <- vcov(heckit(works, wage, women, cluster = ~county))
  clustered <- \(fit) vcov(update(fit, cluster = ~county))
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
  expect_failure_of(clustered(reloaded(inside())), "not_found", "county")
  local_rows <- women[order(women$educ), ]
  expect_failure_of(clustered(reloaded(inside())), "changed", "county")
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
