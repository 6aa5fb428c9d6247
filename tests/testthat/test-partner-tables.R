ols <- lm(wage, women)
two_step <- heckit(works, wage, women)
ml <- selection(works, wage, women)

test_that("modelsummary keeps the equations apart, beside OLS", {
  local_partner("modelsummary")
  cells <- function(term, ...) {
    table <- modelsummary::modelsummary(
      list(ols, two_step, ml), "data.frame", fmt = 6, ...
    )
    values <- as.matrix(table[table$term == term, -(1:3)])
    matrix(as.numeric(gsub("[()]", "", values)), nrow(values))
  }
  expected <- function(k) {
    cbind(coef(summary(two_step))[k, 1:2], coef(summary(ml))[k, 1:2])
  }
  expect_equal(
    cells("educ"),
    unname(round(cbind(coef(summary(ols))[2, 1:2], expected(8)), 6))
  )
  expect_equal(
    cells("educ (selection)"), unname(round(cbind(NA, expected(2)), 6))
  )
  clustered <- stdEr(update(ml, cluster = ~age, small_sample = "stata"))
  expect_equal(cells("educ", vcov = ~age)[2, 3], round(clustered[[8]], 6))
})

test_that("texreg prefixes the equations", {
  skip_if_not_installed("texreg")
  table <- texreg::extract(ml)
  expect_equal(table@coef.names[c(2, 8, 11)], c("S: educ", "O: educ", "rho"))
  expect_equal(table@se, unname(stdEr(ml)))
  expect_length(texreg::extract(two_step, include.selection = FALSE)@coef, 6)
  both <- texreg::screenreg(list(two_step, censored_reg(hours ~ educ, women)))
  expect_match(both, "Log Likelihood")
})

test_that("stargazer prints either equation", {
  skip_if_not_installed("stargazer")
  row <- function(...) {
    lines <- capture.output(
      stargazer::stargazer(two_step, ml, type = "text", ...)
    )
    paste(grep("^educ|lwage", lines, value = TRUE), collapse = "")
  }
  expect_match(row(), "lwage.*0.109.*0.109")
  expect_match(row(selection.equation = TRUE), "0.132.*0.131")
})

test_that("broom's generics are ours", {
  skip_if_not_installed("broom")
  expect_equal(broom::tidy(ml), tidy(ml))
  expect_equal(broom::glance(ml)$nobs, 753)
  expect_equal(nrow(broom::augment(two_step)), 753)
})

test_that("mice pools each equation's terms by Rubin's rules", {
  skip_if_not_installed("mice")
  few <- women[c("inlf", "educ", "age", "kidslt6", "hours", "motheduc")]
  few$educ[seq(1, 753, by = 9)] <- NA
  imputed <- mice::mice(few, m = 3, maxit = 1, printFlag = FALSE, seed = 1)
  fits <- with(
    imputed, heckit(inlf ~ educ + age + kidslt6, log(hours) ~ educ + age)
  )
  pooled <- mice::pool(fits)$pooled
  estimates <- sapply(fits$analyses, coef)
  within <- rowMeans(sapply(fits$analyses, stdEr)^2)
  order <- order(pooled$estimate)[rank(rowMeans(estimates))]
  expect_equal(pooled$estimate[order], unname(rowMeans(estimates)))
  expect_equal(
    pooled$t[order], unname(within + apply(estimates, 1, var) * 4 / 3)
  )
})

test_that("sampleSelection and selfselect work side by side, in either order", {
  skip_on_cran()
  skip_if_not_installed("sampleSelection")
  packages <- c("selfselect", "sampleSelection")
  for (order in list(packages, rev(packages))) {
    printed <- in_new_process(bquote({
      for (package in .(order)) library(package, character.only = TRUE)
      data <- selfselect::mroz
      use <- function(package) {
        fit <- getExportedValue(package, "selection")(
          inlf ~ educ + kidslt6, lwage ~ educ, data
        )
        first <- getExportedValue(package, "probit")(inlf ~ educ, data = data)
        capture.output(fit, summary(fit), summary(first))
        unname(c(
          coef(fit), stdEr(fit), nObs(fit), logLik(fit), predict(fit, data),
          residuals(fit),
          linearPredictors(first), invMillsRatio(first)$IMR1
        ))
      }
      cat(
        all.equal(use("selfselect"), use("sampleSelection"), tolerance = 1e-6),
        "\n"
      )
    }))
    expect_equal(trimws(printed), "TRUE")
  }
})

test_that("parameters reports the degrees of freedom of its p-values", {
  skip_if_not_installed("parameters")
  clustered <- update(ml, cluster = ~age)
  drawn <- bootstrap_fit(two_step, 20, cluster = ~age, seed = 1)
  for (fit in list(ml, clustered, drawn)) {
    table <- parameters::model_parameters(fit)
    expect_equal(table$p, tidy(fit)$p.value)
  }
  slopes <- parameters::model_parameters(clustered)[1:9, ]
  expect_equal(slopes$p, 2 * pt(-abs(slopes$t), slopes$df_error))
  expect_equal(table$df_error[1], length(unique(women$age)) - 1)
})

test_that("parameters can keep, drop and exponentiate", {
  skip_if_not_installed("parameters")
  table <- \(...) parameters::model_parameters(ml, ...)
  expect_equal(
    table(keep = c("educ", "rho"), drop = "selection")$Parameter,
    c("educ", "rho")
  )
  raised <- table(exponentiate = TRUE)
  estimates <- unname(coef(ml))
  expect_equal(raised$Coefficient, c(exp(estimates[1:9]), estimates[10:11]))
  expect_equal(raised$SE[8], exp(coef(ml)[[8]]) * stdEr(ml)[[8]])
})

test_that("hypotheses() tells the equations apart, past an aliased column", {
  local_partner("marginaleffects")
  fits <- list(
    heckit(works, lwage ~ educ + I(2 * educ) + exper, women),
    heckit(works, wage, women, method = "semiparametric")
  )
  for (fit in fits) {
    gap <- marginaleffects::hypotheses(fit, "outcome_exper = selection_exper")
    terms <- c("O:exper", "S:exper")
    signs <- c(1, -1)
    variance <- signs %*% vcov(fit, prefix = TRUE)[terms, terms] %*% signs
    expect_equal(c(gap$estimate), sum(signs * coef(fit, prefix = TRUE)[terms]))
    expect_equal(gap$std.error, sqrt(c(variance)), tolerance = 1e-4)
  }
  single <- probit(works, women)
  slope <- marginaleffects::hypotheses(single, "educ = 0")
  expect_equal(c(slope$estimate), coef(single)[[2]])
})

test_that("an MTE fit's tables end with its average effects", {
  local_partner("texreg")
  local_partner("parameters")
  fit <- mte(treated, y ~ x, draw_roy(1))
  effects <- treatment_effects(fit)[1:3, ]
  extracted <- texreg::extract(fit)
  labels <- paste(effects$estimand, "(u from 0.011 to 0.980)")
  expect_equal(tail(extracted@coef.names, 4), c("G: x", labels))
  whole <- texreg::extract(update(fit, method = "polynomial"))
  expect_equal(tail(whole@coef.names, 3), effects$estimand)
  expect_equal(tail(extracted@se, 3), effects$std.error)
  expect_true("Treated" %in% extracted@gof.names)
  table <- tail(parameters::model_parameters(fit), 3)
  expect_equal(table$Parameter, labels)
  expect_equal(table$CI_low, effects$conf.low)
})
