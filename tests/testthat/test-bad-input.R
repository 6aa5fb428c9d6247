test_that("bad arguments are named", {
  expect_snapshot(error = TRUE, {
    heckit(~educ, wage, women)
    heckit(works, wage, 1:3)
    heckit(works, wage, women, method = "mle")
    heckit(works, wage, women, wieghts = copies)
    heckit(works, wage, women, subset = nowhere == 1)
    heckit(works, wage, women, subset = age > 100)
    heckit(works, wage, women, weights = -copies)
    heckit(works, wage, women, weights = 1:3)
    heckit(works, wage, women, cluster = ~ rep(1, 753))
    withr::with_options(
      list(selfselect.threads = 0), heckit(works, wage, women)
    )
  })
})

test_that("bad variables are named", {
  commas <- transform(women, nwifeinc = chartr(".", ",", round(nwifeinc, 2)))
  dots <- transform(women, lwage = ifelse(inlf == 1, round(lwage, 2), "."))
  answers <- transform(
    women, inlf = c("no", "yes", "Yes")[1 + inlf + inlf * city]
  )
  expect_snapshot(error = TRUE, {
    heckit(works, lwage ~ schooling, women)
    heckit(works, lwage ~ time, women)
    heckit(works, lwage ~ log(exper), women)
    heckit(works, wage, commas)
    heckit(works, wage, dots)
    heckit(works, wage, answers)
    heckit(hours ~ educ, wage, women)
    heckit(works, wage, women[1:428, ])
    heckit(inlf ~ educ + wage, wage, women)
    heckit(works, I(0 * lwage + 3) ~ educ, women)
    heckit(
      inlf ~ educ, lwage ~ educ + exper + age + mtr,
      women[c(1, 5, 9, 740:753), ]
    )
    heckit(inlf ~ educ + hours, wage, women)
    heckit(works, lwage ~ I(educ * 1e200), women)
    probit(inlf ~ factor(faminc):factor(age), women)
  })
})

test_that("bad new data are named", {
  fit <- heckit(works, lwage ~ educ + older, women)
  expect_snapshot(error = TRUE, {
    predict(fit, women["educ"])
    predict(fit, data.frame(educ = 12, older = "9"))
    predict(fit, data.frame(educ = "twelve", older = "3"))
    predict(fit, type = "mean")
  })
})

test_that("errors and warnings have classes", {
  expect_error(heckit(hours ~ educ, wage, women), class = "selfselect_error")
  expect_failure_of(heckit(inlf ~ educ + hours, wage, women), "separation")
})

for (method in c("2step", "ml")) {
  test_that(paste("partial separation leaves the rest valid in", method), {
    women$barred <- as.numeric(women$inlf == 0 & women$age > 55)
    expect_warning(
      fit <- selection(
        update(works, ~ . + barred), wage, women, method = method
      ),
      "S:barred",
      class = "selfselect_warning_separation"
    )
    rest <- selection(works, wage, women[women$barred == 0, ], method = method)
    expect_false(fit$converged)
    expect_equal(coef(fit)[-7], coef(rest), tolerance = 1e-7)
    expect_equal(vcov(fit)[-7, -7], vcov(rest), tolerance = 1e-7)
    expect_true(is.na(stdEr(fit)[[7]]))
  })
}

test_that("a separated base level takes the intercept with it", {
  women$group <- ifelse(
    women$inlf == 1 & women$age < 32, "a", c("b", "c")[women$city + 1]
  )
  expect_warning(
    fit <- probit(inlf ~ educ + group, women),
    class = "selfselect_warning_separation"
  )
  rest <- probit(inlf ~ educ + group, women[women$group != "a", ])
  expect_equal(unname(is.na(stdEr(fit))), c(TRUE, FALSE, TRUE, TRUE))
  expect_equal(tidy(fit)[2, ][3:4], tidy(rest)[2, ][3:4], tolerance = 1e-7)
})

test_that("one far-out row is not separation", {
  women$nwifeinc[753] <- 1e7
  expect_true(expect_silent(probit(works, women))$converged)
})
