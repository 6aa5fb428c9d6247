# Figures that Stata, gretl and sampleSelection print for the Mroz data. Each
# must hold to its rounding, plus 1e-4 of a standard error: Stata stops early.

published <- read.csv(
  test_path("fixtures/mroz_published.csv"), colClasses = "character"
)

lecture <- list(
  inlf ~ age + educ + exper + expersq + kidslt6 + kidsge6,
  lwage ~ age + educ + exper + expersq
)
textbook <- inlf ~ educ + exper + expersq + nwifeinc + age + kidslt6 + kidsge6
fits <- list(
  censored_hours = censored_reg(update(textbook, hours ~ .), women),
  truncated_hours = truncated_reg(
    hours ~ kidslt6 + kidsge6 + age + educ, women[1:150, ], left = 0
  ),
  lecture_twostep = heckit(lecture[[1]], lecture[[2]], women),
  lecture_ml = selection(lecture[[1]], lecture[[2]], women),
  wooldridge_twostep = heckit(textbook, lwage ~ educ + exper + expersq, women),
  wooldridge_ml = selection(textbook, lwage ~ educ + exper + expersq, women),
  no_exclusion_twostep = heckit(textbook, update(textbook, lwage ~ .), women),
  gretl_twostep = heckit(
    inlf ~ mtr + age + kids + educ, log(wage) ~ educ + exper, women
  ),
  greene_twostep = heckit(
    inlf ~ age + agesq + faminc + educ + kids,
    wage ~ exper + expersq + educ + city, women
  )
)

half_last_digit <- function(text) {
  exponent <- if (grepl("e", text)) as.numeric(sub(".*e", "", text)) else 0
  0.5 * 10^(exponent - nchar(sub("e.*", "", sub(".*[.]", "", text))))
}

# The estimate and its standard error.
figure <- function(fit, component, term) {
  terms <- tidy(fit)
  if (component != "statistic") {
    return(
      unlist(terms[terms$component == component & terms$term == term, 3:4])
    )
  }
  tests <- diagnostics(fit)
  rownames(tests) <- tests$test
  errors <- c("sigma", "rho")
  slopes <- coef(fit)[rev(errors)]
  switch(term,
    logLik = c(logLik(fit), 0),
    lambda = c(
      prod(slopes), sqrt(slopes %*% vcov(fit)[errors, errors] %*% slopes)
    ),
    wald_chi2 = c(tests["Outcome equation (Wald)", "statistic"], 0),
    lr_independence_p = c(tests["No selection (LR)", "p.value"], 0),
    # Published from glm(), which stops about 1e-6 short.
    mills_r_squared = c(tests["Mills ratio R-squared", "statistic"], 0.01),
    mills_t = c(terms$statistic[terms$term == "invMillsRatio"], 0),
    r_squared = c(summary(fit)$rSquared$R2, 0),
    adj_r_squared = c(summary(fit)$rSquared$R2adj, 0)
  )
}

for (model in names(fits)) {
  test_that(paste(model, "matches its published figures"), {
    rows <- published[published$model == model, ]
    expect_gt(nrow(rows), 0)
    for (k in seq_len(nrow(rows))) {
      ours <- figure(fits[[model]], rows$component[k], rows$term[k])
      printed <- c(rows$estimate[k], rows$std.error[k])
      for (j in which(nzchar(printed))) {
        expect_lt(
          abs(ours[[j]] - as.numeric(printed[j])),
          half_last_digit(printed[j]) + 1e-4 * ours[[2]],
          label = paste(rows$component[k], rows$term[k], printed[j])
        )
      }
    }
  })
}

test_that("intervals for sigma and rho match Stata's", {
  limits <- confint(fits$lecture_ml, c("sigma", "rho"))
  expect_equal(
    c(limits), c(0.6203271, -0.3603511, 0.7095655, 0.3036427), tolerance = 1e-5
  )
})
