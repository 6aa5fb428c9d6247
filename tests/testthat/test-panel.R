panel <- draw_panel(1)

variants <- list(
  ml = \(data, ...) panel_of(data, ...),
  mundlak = \(data, ...) panel_of(data, effects = "mundlak", ...),
  pooled = \(data, ...) panel_of(data, method = "2step", ...),
  wooldridge = function(data, ...) {
    panel_of(data, time = ~year, effects = "mundlak", method = "2step", ...)
  }
)

test_that("the two-step solves Wooldridge's moments, with their sandwich", {
  weights <- panel$copies
  means <- cbind(ave(panel$x, panel$id), ave(panel$z, panel$id))
  dummies <- model.matrix(~ 0 + factor(year), panel)
  z <- cbind(1, panel$x, panel$z, means)
  z <- z[, rep(1:5, 4)] * dummies[, rep(1:4, each = 5)]
  moments <- function(theta) {
    h <- plain_control(z %*% theta[1:20], panel$s)
    w <- cbind(1, panel$x, means, dummies[, -1], dummies * h)
    e <- ifelse(panel$s == 1, panel$y - w %*% theta[21:31], 0)
    weights * cbind(z * h, w * e)
  }
  fit <- variants$wooldridge(
    panel, weights = copies, cluster = ~town, small_sample = "stata"
  )
  expect_close_matrix(
    vcov(fit), stacked_covariance(moments, coef(fit), panel$town)
  )
  weights <- 1
  fit <- variants$wooldridge(panel)
  expect_close_matrix(
    vcov(fit), stacked_covariance(moments, coef(fit), panel$id)
  )
  expect_equal(model.matrix(fit, "selection"), z, ignore_attr = TRUE)
  expect_equal(
    c(model.matrix(fit) %*% coef(fit, "outcome")), unname(fitted(fit))
  )
})

test_that("each period's probit has its own coefficients on a factor", {
  panel <- draw_panel(2, people = 1500)
  panel$region <- factor(panel$town %% 10)
  fit <- heckit_panel(
    s ~ x + region + z, y ~ x + region, panel, ~id, ~year, method = "2step"
  )
  probits <- lapply(split(panel, panel$year), function(rows) {
    probit(s ~ x + region + z, rows)
  })
  expect_equal(
    coef(fit, "selection"), unlist(lapply(probits, coef)), ignore_attr = TRUE,
    tolerance = 1e-6
  )
  rows <- panel[panel$year == 2003, ]
  expect_equal(
    predict(fit, rows, type = "response"),
    predict(probits[["2003"]], rows, type = "response"), tolerance = 1e-6
  )
  expect_equal(
    marginal_effects(fit)$estimate, unname(coef(fit, "outcome")[2:11])
  )
})

test_that("each period has an intercept, so a trend is not selection", {
  on <- function(outcome, data = panel) {
    heckit_panel(s ~ x + z, outcome, data, ~id, ~year, method = "2step")
  }
  fit <- on(y ~ x)
  written <- on(y ~ x + factor(year))
  expect_equal(unname(coef(fit)), unname(coef(written)))
  expect_equal(predict(fit, panel[9:1, ]), predict(written, panel[9:1, ]))
  trending <- on(y ~ x, transform(panel, y = y + (year - 2000)^2))
  expect_equal(tail(coef(trending), 4), tail(coef(fit), 4))
  expect_warning(on(y ~ x + year), class = "selfselect_warning_trend")
  some <- on(y ~ x + I(year == max(year)))
  expect_equal(tail(coef(some), 4), tail(coef(fit), 4))
})

test_that("only Wooldridge's estimator has his name", {
  heading <- \(name) summary(variants[[name]](panel))$heading[[2]]
  expect_match(heading("pooled"), "pooled")
  expect_match(heading("wooldridge"), "Wooldridge")
})

test_that("without periods, the two-step is Heckman's, clustered by person", {
  fit <- variants$pooled(panel)
  heckman <- heckit(
    s ~ x + z, y ~ x, panel, cluster = ~id, small_sample = "stata"
  )
  expect_equal(coef(fit), coef(heckman)[1:6])
  expect_equal(vcov(fit), vcov(heckman)[1:6, 1:6])
})

test_that("a period in which everyone is selected needs no correction", {
  first <- panel$year == 2001
  panel$s[first] <- 1
  panel$y[first] <- 1 + panel$x[first] + panel$z[first]
  fit <- heckit_panel(
    s ~ x + z + factor(year), y ~ x + factor(year), panel, id, year,
    method = "2step"
  )
  expect_true(fit$converged && !anyNA(vcov(fit)))
  expect_match(fit$notes, "no probit, in `year` = 2001")
  expect_true(all(predict(fit, panel[first, ], type = "response") == 1))
  expect_equal(mean(residuals(fit)[first]), 0)
})

test_that("person means use all of a person's rows, in both equations", {
  panel$fixed <- panel$town^2
  by_hand <- transform(panel, mx = ave(x, id), mz = ave(z, id))
  fit <- heckit_panel(
    s ~ x + z + poly(fixed, 2), y ~ x, panel, ~id, effects = "mundlak"
  )
  expected <- heckit_panel(
    s ~ x + z + poly(fixed, 2) + mx + mz, y ~ x + mx + mz, by_hand, ~id
  )
  expect_same_fit(fit, expected)
  means <- startsWith(names(coef(fit)), "mean(")
  tests <- diagnostics(fit)
  expect_equal(
    tests$statistic[tests$test == "Person means (Wald)"],
    sum(coef(fit)[means] * solve(vcov(fit)[means, means], coef(fit)[means]))
  )
  expect_equal(
    marginal_effects(fit, "conditional", variables = "x"),
    marginal_effects(expected, "conditional", variables = "x"), tolerance = 1e-6
  )
  expect_failure_of(predict(fit, transform(panel, id = "q")), "newdata", "`id`")
})

for (name in names(variants)) {
  estimator <- variants[[name]]
  fit <- estimator(panel)

  test_that(paste(name, "ignores order, ids, threads and dropped rows"), {
    sorted <- panel[order(panel$id, panel$year), ]
    expect_same_fit(estimator(transform(sorted, id = factor(id))), fit)
    spoilt <- rbind(
      transform(panel[1:9, ], x = NA), transform(panel[1:9, ], id = NA), panel
    )
    expect_same_fit(estimator(spoilt), fit)
    expect_same_fit(
      estimator(panel, subset = town > 2), estimator(panel[panel$town > 2, ])
    )
    withr::local_options(selfselect.threads = 1)
    expect_identical(vcov(estimator(panel)), vcov(fit))
  })

  test_that(paste(name, "ignores units and shifts"), {
    moved <- estimator(transform(panel, x = x + 1e6, z = z * 1e-8, y = y * 1e8))
    slopes <- !startsWith(names(coef(fit)), "(Intercept)")
    expect_equal(
      tidy(moved)$statistic[slopes], tidy(fit)$statistic[slopes],
      tolerance = 1e-6
    )
  })

  test_that(paste(name, "takes frequency weights as repeated people"), {
    repeated <- panel[rep(seq_len(nrow(panel)), panel$copies), ]
    repeated$id <- paste(repeated$id, sequence(panel$copies))
    for (more in list(NULL, list(vcov = "robust"), list(cluster = ~town))) {
      given <- list(panel, weights = ~copies, weight_type = "frequency")
      weighted <- do.call(estimator, c(given, more))
      expected <- do.call(estimator, c(list(repeated), more))
      expect_same_fit(weighted, expected)
      expect_equal(glance(weighted), glance(expected), tolerance = 1e-7)
    }
  })

  test_that(paste(name, "predicts alike on its own and on new data"), {
    seen <- which(panel$s == 1)[1:5]
    own <- predict(fit, type = "conditional", se.fit = TRUE)
    expect_equal(
      predict(fit, panel[seen, ], type = "conditional", se.fit = TRUE),
      lapply(own, \(x) x[seen, ])
    )
    slopes <- numDeriv::jacobian(function(theta) {
      fit$coefficients[] <- theta
      predict(fit, panel[seen, ], type = "conditional")[, 2L]
    }, coef(fit), method.args = list(r = 2))
    expect_equal(
      unname(own$se.fit[seen, 2L]),
      sqrt(rowSums(slopes %*% vcov(fit) * slopes)),
      tolerance = 1e-6
    )
    expect_identical(nrow(augment(fit)), nrow(model.frame(fit)))
    expect_identical(summary(unserialize(serialize(fit, NULL))), summary(fit))
  })
}

test_that("a factor equals its dummies", {
  panel <- draw_panel(9, people = 600)
  panel$job <- factor(seq_len(nrow(panel)) %% 7)
  panel$dummies <- model.matrix(~job, panel)[, -1L]
  for (method in c("ml", "2step")) {
    fit_on <- function(term) {
      heckit_panel(
        reformulate(c("z", term), "s"), reformulate(c("x", term), "y"),
        panel, ~id, ~year, "mundlak", method, vcov = "robust"
      )
    }
    expect_same_fit(fit_on("job"), fit_on("dummies"), 1e-6)
  }
})

test_that("offsets shift their coefficients", {
  for (method in c("ml", "2step")) {
    fit <- heckit_panel(
      s ~ x + z + offset(z / 2), y ~ x + offset(2 * x), panel, "id",
      method = method
    )
    fit$coefficients[c(3, 5)] <- coef(fit)[c(3, 5)] + c(0.5, 2)
    expect_same_fit(fit, panel_of(panel, method = method), 1e-6)
  }
})

test_that("the bootstrap and sandwich treat people, not rows, as independent", {
  tied <- draw_panel(8, people = 400, sd_outcome = 3, rho = 0)
  for (estimator in variants[c("ml", "wooldridge")]) {
    fit <- estimator(tied, vcov = "robust")
    ratio <- stdEr(bootstrap_fit(estimator(tied), 200, seed = 1)) / stdEr(fit)
    expect_lt(max(abs(log(ratio))), 0.3)
  }
  weighted <- variants$pooled(
    tied, weights = 3 * copies, weight_type = "frequency"
  )
  ratio <- stdEr(bootstrap_fit(weighted, 300, seed = 1)) / stdEr(weighted)
  expect_lt(max(abs(log(ratio))), 0.2)
  expect_failure_of(bootstrap_fit(fit, cluster = ~year), "cluster", "`year`")
  skip_if_not_installed("sandwich")
  people <- length(unique(tied$id))
  expect_close_matrix(sandwich::vcovHC(fit) * people / (people - 1), vcov(fit))
})

test_that("bad panels get errors that name the cause", {
  refuses <- function(kind, pattern, data = panel, ...) {
    expect_failure_of(panel_of(data, ...), kind, pattern)
  }
  refuses("weights", "constant within a person", weights = year)
  refuses("cluster", "`year` varies in `id`", cluster = ~year)
  refuses("argument", "from 3 to 100", points = 1e9)
  refuses("argument", "`time` must name one", time = ~ year + town)
  refuses("argument", "`cor_effects`", start = replace(rep(0.5, 10), 10, 2))
  refuses("argument", "needs `method", method = "2step", start = 1)
  refuses("cluster", "one person", transform(panel, id = 1))
  refuses("not_identified", "two selected", transform(panel, id = seq_along(x)))
  refuses(
    "not_identified", "never changes", transform(panel, id = paste(id, s))
  )
  refuses("indicator", "within each `s`", time = ~s, method = "2step")
  expect_failure_of(heckit_panel(s ~ z, y ~ x, panel), "argument", "`id`")
  expect_failure_of(heckit_panel(s ~ z, y ~ x, panel, ~who), "not_found", "who")
  panel$tenure <- ifelse(panel$s == 1, panel$year, NA)
  expect_failure_of(
    heckit_panel(s ~ z, y ~ tenure, panel, ~id, effects = "mundlak"),
    "missing", "`tenure`"
  )
  expect_failure_of(
    heckit_panel(s ~ town, y ~ 1, panel, ~id, effects = "mundlak"),
    "argument", "varies"
  )
})

test_that("the summary describes the panel", {
  expect_snapshot(print(summary(variants$mundlak(panel)), digits = 3))
})
