data <- transform(
  draw_switching(1, 1500), g = seq_along(x) %/% 10, copies = 1:3
)
two_step <- heckit(s ~ x + z, y ~ x, data)
replicates <- function(fit, ..., seed = 1) {
  bootstrap_fit(fit, 40, ..., seed = seed)$bootstrap$replicates
}

test_that("every estimator's bootstrap errors are near its robust ones", {
  fits <- list(
    two_step, selection(s ~ x + z, y ~ x, data), probit(s ~ x + z, data),
    heckit(s ~ x + z, list(y ~ x, y ~ x), data, weights = copies),
    selection(s ~ x + z, y > 1 ~ x, data), censored_reg(y ~ x, data),
    selection(pmax(y, 0) ~ x, z ~ x, data, type = 3),
    treatReg(s ~ x + z, y ~ x + s, data, cluster = ~g)
  )
  for (fit in fits) {
    drawn <- bootstrap_fit(fit, 400, seed = 1)
    expect_equal(coef(drawn), coef(fit))
    expect_lt(
      max(abs(stdEr(drawn) / stdEr(update(fit, vcov = "robust")) - 1)), 0.15
    )
    expect_lt(
      max(abs(colMeans(drawn$bootstrap$replicates) - coef(fit)) / stdEr(fit)),
      0.25
    )
  }
})

test_that("a replicate re-estimates every step on whole clusters", {
  data$half <- data$g %% 2
  drawn <- replicates(heckit(s ~ x + z, y ~ x, data), cluster = ~half)
  possible <- sapply(
    list(0, 1, 0:1),
    \(k) coef(heckit(s ~ x + z, y ~ x, data, subset = half %in% k))
  )
  nearest <- apply(drawn, 1, \(row) min(colSums(abs(possible - row))))
  expect_lt(max(nearest), 1e-7)
  expect_equal(nrow(unique(round(drawn, 5))), 3)
})

test_that("the seed alone fixes the replicates", {
  withr::local_seed(5)
  before <- .Random.seed
  first <- replicates(two_step)
  expect_identical(.Random.seed, before)
  expect_identical(
    withr::with_options(list(selfselect.threads = 1), replicates(two_step)),
    first
  )
  expect_false(identical(replicates(two_step, seed = 2), first))
  from_state <- function(seed) {
    withr::with_seed(seed, replicates(two_step, seed = NULL))
  }
  expect_identical(from_state(3), from_state(3))
  expect_false(identical(from_state(3), from_state(4)))
})

test_that("frequency weights are resampled as repeated rows", {
  weighted <- update(two_step, weights = copies, weight_type = "frequency")
  long <- update(two_step, data = data[rep(1:1500, data$copies), ])
  expect_equal(replicates(weighted), replicates(long), tolerance = 1e-7)
})

test_that("worker processes give the same replicates as threads", {
  skip_on_cran()
  skip_if_not_installed("future")
  skip_if_sanitized()
  old <- future::plan("multisession", workers = 2)
  withr::defer(future::plan(old))
  withr::local_seed(1)
  before <- .Random.seed
  expect_identical(
    replicates(two_step, engine = "future"), replicates(two_step)
  )
  expect_identical(
    replicates(two_step, cluster = ~g, engine = "future"),
    replicates(two_step, cluster = ~g)
  )
  expect_identical(.Random.seed, before)
})

test_that("failed replicates are counted and reported", {
  data$rare <- seq_len(1500) %in% which(data$s == 1)[1:2]
  fit <- heckit(s ~ x + z, y ~ x + rare, data)
  expect_warning(
    drawn <- bootstrap_fit(fit, 100, seed = 1), "collinearity",
    class = "selfselect_warning_bootstrap"
  )
  expect_equal(
    nrow(drawn$bootstrap$replicates) + sum(drawn$bootstrap$failures), 100
  )
  expect_output(print(summary(drawn)), "of 100 replicates failed")
})

test_that("what follows a bootstrap uses its replicates", {
  drawn <- bootstrap_fit(two_step, 199, seed = 1)
  slope <- sort(drawn$bootstrap$replicates[, 5])
  expect_equal(c(confint(drawn, "O:x")), slope[c(5, 195)])
  expect_equal(tidy(drawn)$std.error[5], sd(slope))
  expect_equal(
    unlist(
      marginal_effects(drawn)[c("conf.low", "conf.high")], use.names = FALSE
    ),
    slope[c(5, 195)]
  )
})

test_that("clusters are found in the fit's own data", {
  fit <- local({
    gone <- data
    heckit(s ~ x + z, y ~ x, gone, subset = x > -1)
  })
  expect_equal(
    replicates(fit, cluster = ~g),
    replicates(heckit(s ~ x + z, y ~ x, data[data$x > -1, ], cluster = ~g))
  )
  expect_failure_of(replicates(fit, cluster = ~ g + copies), "cluster")
})
