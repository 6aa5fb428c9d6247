# The cells of test-crossed.R: each function that the manual names, beside the
# same number from coef(), vcov(), predict() and fits that are written out.
#
# A cell takes a `case`: the `fit`; `again(terms, ...)`, which fits it afresh;
# its `data`; and `slope`, the positions of the coefficients of `count` that
# leave with that term of the outcome. It returns what it got and what it
# should.

agree <- function(got, expected, tolerance = 1e-6) {
  plain <- \(x) as.vector(unname(unlist(x)))
  list(got = plain(got), expected = plain(expected), tolerance = tolerance)
}

errors_of <- function(fit) sqrt(diag(vcov(fit)))

plain_wald <- function(case, covariance = vcov(case$fit)) {
  estimates <- coef(case$fit)[case$slope]
  c(estimates %*% solve(covariance[case$slope, case$slope], estimates))
}

plain_ratio <- function(case) 2 * c(logLik(case$fit) - logLik(case$small))

# The likelihood ratio where there is one, and otherwise Wald's statistic.
plain_test <- function(case) {
  if (is.na(case$fit$log_likelihood)) plain_wald(case) else plain_ratio(case)
}

last_name <- function(case) {
  names(coef(case$fit, prefix = TRUE))[max(case$slope)]
}

last_row <- function(case) coef(summary(case$fit))[max(case$slope), 1:2]

# Robust errors are those of one cluster for each row, or each person.
fixed_as_known <- function(fit) {
  is_free <- fit$layout$standing != "fixed"
  ifelse(outer(is_free, is_free), vcov(fit), 0)
}

unit_covariance <- function(case) {
  is_panel <- inherits(case$fit, "selfselect_panel")
  fit <- if (is_panel) {
    case$again(cluster = ~person, small_sample = "stata")
  } else {
    case$again(cluster = ~row, small_sample = "stata")
  }
  fixed_as_known(fit) * (1 - 1 / fit$cluster_counts)
}

# The last column of the default prediction, less one unit of `count`.
plain_contrast <- function(case, rows) {
  means <- function(step) {
    as.matrix(predict(case$fit, transform(rows, count = count + step)))
  }
  colMeans(means(1) - means(0), na.rm = TRUE)
}

default_type <- function(case) prediction_types(case$fit)[[1]]

generic_cells <- list(
  coef = \(case) agree(coef(case$fit, complete = FALSE), case$fit$coefficients),
  vcov = \(case) agree(vcov(case$fit, complete = FALSE), case$fit$vcov),
  confint = function(case) {
    quantiles <- qt(c(0.05, 0.95), min(case$fit$cluster_counts - 1, Inf))
    row <- last_row(case)
    agree(
      confint(case$fit, last_name(case), 0.9), row[[1]] + quantiles * row[[2]]
    )
  },
  confint.default = function(case) {
    agree(
      confint.default(case$fit)[, 2],
      coef(case$fit) + qnorm(0.975) * errors_of(case$fit)
    )
  },
  nobs = \(case) agree(nobs(case$fit), nrow(case$rows)),
  case.names = \(case) agree(case.names(case$fit), rownames(case$rows)),
  na.action = function(case) {
    kept <- rownames(case$data)[case$data$person > 3]
    agree(names(na.action(case$fit)), setdiff(kept, rownames(case$rows)))
  },
  variable.names = function(case) {
    agree(length(unique(variable.names(case$fit))), length(coef(case$fit)))
  },
  labels = \(case) agree(labels(case$fit)[1:3], c("x", "g", "count")),
  df.residual = function(case) {
    agree(df.residual(case$small) - df.residual(case$fit), length(case$slope))
  },
  logLik = function(case) {
    agree(attr(logLik(case$fit), "df"), nobs(case$fit) - df.residual(case$fit))
  },
  AIC = function(case) {
    agree(
      AIC(case$small) - AIC(case$fit),
      plain_ratio(case) - 2 * length(case$slope)
    )
  },
  BIC = function(case) {
    penalty <- log(nrow(case$rows)) * length(case$slope)
    agree(BIC(case$small) - BIC(case$fit), plain_ratio(case) - penalty)
  },
  extractAIC = function(case) {
    agree(extractAIC(case$fit, k = 3)[[2]], AIC(case$fit, k = 3))
  },
  deviance = function(case) {
    agree(deviance(case$small) - deviance(case$fit), plain_ratio(case))
  },
  sigma = function(case) {
    is_sigma <- grepl("^sigma", names(coef(case$fit)))
    agree(
      sigma(case$fit),
      coef(case$fit)[is_sigma & !grepl("^sigmaS", names(coef(case$fit)))]
    )
  },
  family = function(case) {
    agree(family(case$fit)$linkinv(predict(case$fit)), fitted(case$fit))
  },
  residuals = function(case) {
    seen <- !is.na(fitted(case$fit))
    whole <- fitted(case$fit) + residuals(case$fit, type = "response")
    agree(whole[seen], as.double(eval(terms(case$fit)[[2]], case$rows))[seen])
  },
  predict = function(case) {
    agree(predict(case$fit, case$rows), predict(case$plain, case$rows))
  },
  model.frame = \(case) agree(model.frame(case$fit)$count, case$rows$count),
  model.matrix = function(case) {
    x <- model.matrix(case$fit)
    if (is.list(x)) x <- x[[1]]
    seen <- !is.na(x[, "count"])
    agree(
      x[seen, c("count", "gsouth")],
      with(case$rows[seen, ], c(count, g == "south"))
    )
  },
  weights = function(case) {
    agree(
      weights(case$again(weights = copies)),
      with(case$rows, copies / mean(copies))
    )
  },
  update = function(case) {
    agree(vcov(update(case$fit, cluster = ~town)), vcov(case$clustered))
  },
  anova = \(case) agree(anova(case$small, case$fit)$Chisq[2], plain_test(case)),
  drop1 = \(case) agree(drop1(case$fit, "count")$Chisq[2], plain_test(case)),
  add1 = function(case) {
    agree(add1(case$small, ~ . + count)$Chisq[2], plain_test(case))
  },
  step = function(case) {
    lower <- update(formula(case$small), ~.)
    chosen <- step(
      case$fit, list(lower = lower), direction = "backward", trace = 0, k = 9
    )
    agree(
      coef(chosen),
      coef(
        if (plain_ratio(case) < 9 * length(case$slope)) case$small else case$fit
      )
    )
  }
)

refused_generics <- c(
  "hatvalues", "influence", "cooks.distance", "rstandard", "rstudent", "dfbeta",
  "dfbetas", "alias", "dummy.coef", "effects", "proj", "profile"
)

test_cells <- list(
  "simulate" = function(case) {
    agree(dim(simulate(case$fit, 2, seed = 1)), c(nobs(case$fit), 2))
  },
  "car::linearHypothesis" = function(case) {
    hypotheses <- names(coef(case$fit, prefix = TRUE))[case$slope]
    agree(
      car::linearHypothesis(case$fit, hypotheses)$Chisq[2], plain_wald(case)
    )
  },
  "car::deltaMethod" = function(case) {
    agree(
      car::deltaMethod(case$fit, sprintf("3 * `%s`", last_name(case)))[1:2],
      3 * last_row(case)
    )
  },
  "car::Anova" = function(case) {
    table <- car::Anova(case$fit, vcov. = vcov(case$clustered))
    z <- coef(case$fit) / errors_of(case$clustered)
    name <- names(coef(case$fit, prefix = TRUE))[case$outcome]
    agree(table[name, "Chisq"], z[[case$outcome]]^2)
  },
  "car::vif" = function(case) {
    got <- car::vif(case$fit)
    x <- model.matrix(case$fit)
    if (is.list(x)) {
      got <- got[[1]]
      x <- x[[1]]
    }
    weights <- if (identical(case$fit$method, "liv")) {
      as.double(on_support(case$fit, case$fit$propensity))
    } else if (inherits(case$fit, "binaryChoice")) {
      weights(
        glm(formula(case$fit), family(case$fit), case$rows, epsilon = 1e-13),
        "working"
      )
    }
    others <- lm(x[, "count"] ~ x[, colnames(x) != "count"], weights = weights)
    agree(got["count", "GVIF"], 1 / (1 - summary(others)$r.squared))
  },
  "lmtest::coeftest" = function(case) {
    agree(lmtest::coeftest(case$fit)[, 1:4], coef(summary(case$fit)))
  },
  "lmtest::coefci" = function(case) {
    row <- last_row(case)
    agree(
      lmtest::coefci(case$fit, last_name(case), df = 5),
      row[[1]] + qt(c(0.025, 0.975), 5) * row[[2]]
    )
  },
  "lmtest::waldtest" = function(case) {
    covariance <- vcov(case$clustered)
    agree(
      lmtest::waldtest(case$fit, "count", vcov = covariance)$Chisq[2],
      plain_wald(case, covariance)
    )
  },
  "lmtest::lrtest" = function(case) {
    agree(lmtest::lrtest(case$fit, "count")$Chisq[2], plain_ratio(case))
  },
  "sandwich::sandwich" = function(case) {
    agree(sandwich::sandwich(case$fit), unit_covariance(case), 1e-5)
  },
  "sandwich::vcovHC" = function(case) {
    agree(sandwich::vcovHC(case$fit), unit_covariance(case), 1e-5)
  },
  "sandwich::vcovCL" = function(case) {
    stata <- case$again(cluster = ~town, small_sample = "stata")
    agree(sandwich::vcovCL(case$fit, ~town), fixed_as_known(stata), 1e-5)
  },
  "sandwich::vcovOPG" = function(case) {
    got <- sandwich::vcovOPG(case$fit)
    agree(
      got, vcov(case$fit) %*% solve(unit_covariance(case), vcov(case$fit)), 1e-4
    )
  },
  "sandwich::vcovBS" = function(case) {
    agree(
      withr::with_seed(1, sandwich::vcovBS(case$fit, ~town, R = 8)),
      withr::with_seed(1, vcov(bootstrap_fit(case$plain, 8, ~town))), 1e-3
    )
  },
  "mice::pool" = function(case) {
    pooled <- mice::pool(case$imputed$fit)$pooled
    estimates <- sapply(case$imputed$fit$analyses, coef)
    within <- rowMeans(sapply(case$imputed$fit$analyses, errors_of)^2)
    agree(sort(pooled$t), sort(within + apply(estimates, 1, var) * 4 / 3))
  },
  "mice::D1" = function(case) {
    fits <- case$imputed$fit$analyses
    estimates <- do.call(rbind, lapply(fits, \(fit) coef(fit)[case$slope]))
    within <- Reduce(
      `+`, lapply(fits, \(fit) vcov(fit)[case$slope, case$slope, drop = FALSE])
    ) / 3
    count <- length(case$slope)
    increase <- 4 / 3 * sum(diag(solve(within, var(estimates)))) / count
    mean <- colMeans(estimates)
    agree(
      mice::D1(case$imputed$fit, case$imputed$small)$result[1:2],
      c(mean %*% solve(within, mean) / (count * (1 + increase)), count)
    )
  }
)

effect_cells <- list(
  "marginaleffects::predictions" = function(case) {
    rows <- case$central
    got <- marginaleffects::predictions(
      case$fit, rows, type = default_type(case)
    )
    agree(
      got[c("estimate", "std.error")], predict(case$fit, rows, se.fit = TRUE),
      5e-3
    )
  },
  "marginaleffects::avg_slopes" = function(case) {
    ours <- marginal_effects(
      case$clustered, variables = "x", newdata = case$central
    )
    got <- marginaleffects::avg_slopes(
      case$fit, variables = "x", type = ours$type[[1]], vcov = ~town,
      newdata = case$central
    )
    sorted <- \(table) table[order(table$estimate), c("estimate", "std.error")]
    agree(sorted(got), sorted(ours), 5e-3)
  },
  "marginaleffects::hypotheses" = function(case) {
    got <- marginaleffects::hypotheses(
      case$fit, sprintf("2 * b%d = 0", max(case$slope))
    )
    agree(got[c("estimate", "std.error")], 2 * last_row(case), 1e-4)
  },
  "marginaleffects::inferences" = function(case) {
    plain <- rlang::inject(marginaleffects::avg_comparisons(
      case$fit, variables = "count", type = !!default_type(case),
      newdata = !!case$central, vcov = FALSE
    ))
    drawn <- withr::with_seed(
      1, marginaleffects::inferences(plain, "boot", R = 3)
    )
    draws <- marginaleffects::components(drawn, "inferences")
    rows <- withr::with_preserve_seed(
      boot::boot.array(draws, indices = TRUE)[2, ]
    )
    # A refit stays on the fit's maximum.
    stay <- if (!is.null(case$fit$modes)) list(maximum = chosen_rho(case$fit))
    case$fit <- rlang::inject(case$again(data = case$rows[rows, ], !!!stay))
    agree(sort(draws$t[2, ]), sort(plain_contrast(case, case$central)), 1e-4)
  },
  "emmeans::emmeans" = function(case) {
    name <- part_equations(case$fit, NULL)[[1]]
    means <- emmeans::emmeans(case$fit, "g", part = name)
    got <- summary(emmeans::contrast(means, "trt.vs.ctrl"))
    rows <- intersect(
      case$fit$layout$positions[[name]], grep("^g", names(coef(case$fit)))
    )
    agree(got[c("estimate", "SE")], coef(summary(case$fit))[rows, 1:2])
  }
)

shown <- function(case) sprintf("%.4f", last_row(case))

table_cells <- list(
  "broom::tidy" = function(case) {
    got <- broom::tidy(
      case$fit, conf.int = TRUE, exponentiate = TRUE
    )[case$outcome, ]
    expected <- c(
      coef(case$fit)[[case$outcome]], confint(case$fit)[case$outcome, ]
    )
    agree(got[c("estimate", "conf.low", "conf.high")], exp(expected))
  },
  "broom::glance" = function(case) {
    agree(broom::glance(case$fit)$nobs, nrow(case$rows))
  },
  "broom::augment" = function(case) {
    agree(
      broom::augment(case$fit, case$data)[rownames(case$rows), ".fitted"],
      fitted(case$plain)
    )
  },
  "parameters::model_parameters" = function(case) {
    got <- parameters::model_parameters(case$fit, vcov = ~town)
    agree(
      got[seq_along(coef(case$fit)), c("Coefficient", "SE", "p")],
      coef(summary(case$clustered))[, -3]
    )
  },
  "modelsummary::modelsummary" = function(case) {
    table <- modelsummary::modelsummary(
      case$fit, "data.frame", fmt = 4, gof_map = NA
    )
    cells <- table[table$term == table_names(case$fit)[max(case$slope)], 4]
    agree(gsub("[()]", "", cells), shown(case))
  },
  "texreg::screenreg" = function(case) {
    text <- texreg::screenreg(case$fit, digits = 4)
    agree(vapply(shown(case), grepl, NA, text, fixed = TRUE), c(TRUE, TRUE))
  },
  "stargazer::stargazer" = function(case) {
    fit <- case$fit
    withr::local_options(warn = getOption("warn")) # An error leaves it at -1.
    text <- capture.output(stargazer::stargazer(fit, type = "text", digits = 4))
    row <- max(grep("^count", text))
    agree(
      mapply(grepl, shown(case), text[row + 0:1], fixed = TRUE), c(TRUE, TRUE)
    )
  }
)

accessor_cells <- list(
  "maxLik::maxValue" = function(case) {
    agree(maxLik::maxValue(case$fit), c(logLik(case$fit)))
  },
  "maxLik::returnCode" = \(case) agree(maxLik::returnCode(case$fit), 1),
  "maxLik::returnMessage" = function(case) {
    agree(maxLik::returnMessage(case$fit), "gradient close to zero")
  },
  "maxLik::nIter" = \(case) agree(maxLik::nIter(case$fit), case$fit$iterations),
  "maxLik::gradient" = function(case) {
    agree(
      1 + maxLik::gradient(case$fit) * sqrt(diag(fixed_as_known(case$fit))),
      rep(1, length(coef(case$fit))), 1e-3
    )
  },
  "maxLik::hessian" = function(case) {
    hessian <- maxLik::hessian(case$fit)
    free <- diag(hessian) != 0
    agree(solve(-hessian[free, free]), vcov(case$fit)[free, free], 1e-5)
  },
  "maxLik::activePar" = function(case) {
    agree(sum(maxLik::activePar(case$fit)), sum(!is.na(errors_of(case$fit))))
  },
  "miscTools::stdEr" = function(case) {
    agree(miscTools::stdEr(case$fit), errors_of(case$fit))
  },
  "miscTools::nObs" = \(case) agree(miscTools::nObs(case$fit), nrow(case$rows)),
  "miscTools::nParam" = function(case) {
    agree(
      miscTools::nParam(case$fit, free = TRUE),
      nobs(case$fit) - df.residual(case$fit)
    )
  }
)

crossed_cells <- c(
  generic_cells, test_cells, effect_cells, table_cells, accessor_cells,
  sapply(
    refused_generics, \(name) \(case) agree(get(name)(case$fit), "a refusal")
  )
)
