# The jackknife of clusters and weights, beside refits that leave each one out.

economy <- draw_economy(1, 2400)
economy$town <- cut(
  economy$person, c(-1, 120, 200, 260, seq(300, 600, 20)), labels = FALSE
)

refitted_errors <- function(fit, refit, groups) {
  moves <- sapply(unique(groups), \(g) coef(refit(groups != g)) - coef(fit))
  sqrt(rowSums(rbind(moves)^2) * (1 - 1 / length(unique(groups))))
}

for_estimators("the jackknife is that of refits", function(fit_to) {
  fit <- fit_to(economy, cluster = ~town)
  held <- if (fit$spec$is_local_iv) fit[c("bw", "bw_residual")]
  refit <- function(rows) {
    suppressWarnings(rlang::inject(fit_to(economy[rows, ], !!!held)))
  }
  exact <- refitted_errors(fit, refit, economy$town)
  slopes <- names(coef(fit)) %in% c("x", "z", "z2")
  expect_equal(
    stdEr(fit)[slopes], exact[slopes], ignore_attr = TRUE, tolerance = 0.1
  )
  expect_match(summary(fit)$heading, "by the jackknife", all = FALSE)
  stata <- update(fit, small_sample = "stata")
  expect_match(summary(stata)$heading, "as in Stata", all = FALSE)
})

test_that("it is exact for least squares, when each cluster has leverage", {
  data <- transform(economy, town = person %% 9)
  fit <- mte(s ~ x + z, y ~ x, data, cluster = ~town)
  slope <- \(rows) coef(lm(y ~ x + s, data[rows, ]))[["s"]]
  moves <- sapply(0:8, \(g) slope(data$town != g) - slope(TRUE))
  expect_equal(
    iv_estimates(fit)$std.error[1], sqrt(sum(moves^2) * 8 / 9), tolerance = 1e-5
  )
})

test_that("very unequal weights are jackknifed by row", {
  data <- transform(economy[1:300, ], w = exp(1.5 * a))
  fit <- probit(s ~ x + z, data, weights = w)
  refit <- \(rows) probit(s ~ x + z, data[rows, ], weights = w)
  expect_equal(stdEr(fit), refitted_errors(fit, refit, 1:300), tolerance = 0.1)
  expect_lt(reference_df(fit), 30)
})

test_that("many even clusters give Stata's errors, nearly", {
  fit <- heckit(s ~ x + z, y ~ x, economy, cluster = ~person)
  stata <- update(fit, small_sample = "stata")
  expect_equal(stdEr(fit), stdEr(stata), tolerance = 0.01)
})

test_that("the jackknife does not depend on the threads", {
  on <- function(threads) {
    withr::local_options(selfselect.threads = threads)
    vcov(selection(s ~ x + z, y ~ x, economy, cluster = ~town))
  }
  expect_identical(on(1), on(2))
})

for_estimators("only the clusters' dummies lack errors", function(fit_to) {
  fit <- suppressWarnings(
    fit_to(economy, c("x", "factor(town)"), cluster = ~town)
  )
  lost <- names(which(is.na(stdEr(fit))))
  expect_true("factor(town)2" %in% lost)
  expect_false(any(c("x", "z", "sigma") %in% lost))
}, except = c("panel_ml", "panel_periods", "schooling"))

test_that("a coefficient that rests on one cluster has no error or test", {
  data <- transform(economy, treated = town == 3)
  fit <- heckit(s ~ x + z, y ~ x + treated, data, cluster = ~town)
  expect_equal(names(which(is.na(stdEr(fit)))), "treatedTRUE")
  expect_output(print(fit), "rests on a single\\s+cluster")
  expect_true(is.na(anova(fit)["O:treated", "Chisq"]))
  expect_equal(is.na(marginal_effects(fit)$std.error), c(FALSE, TRUE))
  errors <- predict(fit, data, se.fit = TRUE)$se.fit
  expect_equal(unname(is.na(errors)), data$treated)
  both <- heckit(
    s ~ x + z, rep(list(y ~ x + factor(person %% 30)), 2), data,
    cluster = ~ I(person %% 30)
  )
  expect_false(anyNA(treatment_effects(both)$std.error))
})

test_that("few clusters set the degrees of freedom, and fewer are a warning", {
  expect_warning(
    fit <- probit(works, women, cluster = ~county, small_sample = "stata"),
    "`county` has only 7", class = "selfselect_warning_few_clusters"
  )
  terms <- tidy(fit)
  expect_equal(terms$p.value, 2 * pt(-abs(terms$statistic), 6))
  lopsided <- transform(economy, town = pmax(person - 580, 0))
  expect_warning(probit(s ~ x + z, lopsided, cluster = ~town), "so unequal")
})

test_that("joint tests hold their size with ten clusters", {
  p <- vapply(1:300, function(seed) {
    withr::local_seed(seed)
    g <- rep(1:10, 40)
    shared <- \(...) rnorm(10)[g] / 2 + rnorm(400)
    fit <- probit(
      s ~ x, list(s = shared() > 0, x = sapply(1:5, shared)), cluster = g
    )
    diagnostics(fit)$p.value[1]
  }, 1)
  expect_within(mean(p < 0.05), 0.05, 1, 0.035)
})

test_that("two ways are no smaller than either, and dummies spread no fault", {
  on <- function(cluster, ...) {
    fit <- heckit(
      s ~ x + z, y ~ x + factor(count %% 3) + factor(person %% 12), economy,
      cluster = cluster, ...
    )
    stdEr(fit)[names(coef(fit)) %in% c("x", "z")]
  }
  ways <- list(~ I(person %% 12), ~town)
  expect_true(
    all(on(~ I(person %% 12) + town) >= do.call(pmax, lapply(ways, on)) - 1e-12)
  )
  parts <- lapply(
    c(ways, ~ paste(person %% 12, town)), on, small_sample = "stata"
  )
  expect_equal(
    on(~ I(person %% 12) + town, small_sample = "stata")^2,
    parts[[1]]^2 + parts[[2]]^2 - parts[[3]]^2
  )
})

test_that("a likelihood that is not concave has the jackknife of refits", {
  withr::local_seed(60)
  d <- data.frame(g = rep(1:12, each = 60), x = rnorm(720))
  d <- transform(d, x = x + rnorm(12)[g], z = rnorm(720), v = rnorm(720))
  d$s <- 0.3 + 0.5 * d$x + 0.6 * d$z + d$v > 0
  d$y <- 1 + d$x + 0.5 * d$v + rnorm(720) + 0.5 * rnorm(12)[d$g]
  fit <- selection(s ~ x + z, y ~ x, d, cluster = ~g)
  exact <- refitted_errors(
    fit, \(rows) selection(s ~ x + z, y ~ x, d[rows, ]), d$g
  )
  expect_within(stdEr(fit), exact, exact, 0.3)
})

test_that("vcov() of two ways keeps an intercept tied to its slope", {
  data <- transform(economy, x = x + 50)
  fit <- probit(s ~ x + z, data, cluster = ~ town + I(person %% 12))
  row <- c(1, 50, 0)
  expect_equal(
    sqrt(c(row %*% vcov(fit) %*% row)),
    unname(predict(fit, list(x = 50, z = 0), se.fit = TRUE)$se.fit),
    tolerance = 0.3
  )
})
