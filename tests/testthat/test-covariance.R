short <- inlf ~ educ + age + kidslt6

for (method in c("2step", "ml")) {
  fit_by <- function(..., data = women) {
    selection(short, wage, data, method = method, small_sample = "stata", ...)
  }
  moments <- if (method == "ml") {
    scores_of(heckman_rows(short, wage, women), fit_by())
  } else {
    two_step_rows(short, wage, women)
  }

  test_that(paste("robust and clustered errors are sandwiches in", method), {
    fit <- fit_by(vcov = "robust")
    expect_covariance(fit, numerical_sandwich(moments, fit))
    fit <- fit_by(cluster = ~age)
    expect_covariance(fit, numerical_sandwich(moments, fit, groups = women$age))
    fit <- fit_by(weights = copies)
    expect_covariance(fit, numerical_sandwich(moments, fit, women$copies))
  })

  test_that(paste("two-way clusters add and subtract in", method), {
    parts <- lapply(
      list(~age, ~exper, ~ paste(age, exper)), \(g) vcov(fit_by(cluster = g))
    )
    expect_equal(
      vcov(fit_by(cluster = ~ age + exper)),
      parts[[1]] + parts[[2]] - parts[[3]]
    )
    expect_equal(vcov(fit_by(cluster = age)), parts[[1]])
    expect_equal(vcov(fit_by(cluster = "age")), parts[[1]])
  })

  test_that(paste("frequency weights are repeated rows in", method), {
    women$copies[c(3, 600)] <- 0
    long <- women[rep(1:753, women$copies), ]
    for (more in list(list(), list(vcov = "robust"), list(cluster = ~age))) {
      weighted <- list(
        data = women, weights = women$copies, weight_type = "frequency"
      )
      fit <- do.call(fit_by, c(weighted, more))
      repeated <- do.call(fit_by, c(list(data = long), more))
      expect_same_fit(fit, repeated)
      expect_equal(glance(fit), glance(repeated))
      expect_equal(diagnostics(fit), diagnostics(repeated))
    }
  })

  test_that(paste("sampling weights have no scale in", method), {
    fit <- fit_by(weights = 1e6 * copies)
    expect_same_fit(fit, fit_by(weights = copies))
    expect_equal(glance(fit), glance(fit_by(weights = copies)))
    expect_same_fit(fit_by(weights = rep(3, 753)), fit_by(vcov = "robust"))
  })
}

test_that("clustered ML errors are gretl's", {
  # From gretl 2022c: heckit ... --cluster=age
  gretl <- c(
    0.3792419539, 0.01939956242, 0.007497913856, 0.1546580153,
    0.4204227279, 0.02225958483, 0.0036866752
  )
  fit <- selection(short, wage, women, cluster = ~age, small_sample = "stata")
  expect_equal(unname(stdEr(fit)[1:7]), gretl, tolerance = 1e-7)
})

test_that("an interaction is one way of clustering", {
  expect_equal(
    vcov(probit(short, women, cluster = ~ city:age)),
    vcov(probit(short, women, cluster = ~ paste(city, age)))
  )
})
