women$town <- c("rural", "urban")[women$city + 1]
choice <- inlf ~ educ * town + poly(exper, 2) + log(faminc) + older + kids
outcome <- lwage ~ educ * town + exper + I(exper^2)
ml <- selection(choice, outcome, women)

expect_agreement <- function(fit, ours, theirs, group = NULL) {
  effects <- marginal_effects(fit, ours)
  peer <- suppressWarnings(
    marginaleffects::avg_slopes(
      fit, type = theirs, variables = unique(effects$term)
    ),
    "selfselect_warning_partner"
  )
  if (!is.null(group)) peer <- peer[peer$group == group, ]
  key <- \(table) tolower(paste(table$term, table$contrast))
  peer <- peer[match(key(effects), key(peer)), ]
  expect_equal(
    effects$estimate / effects$std.error, peer$estimate / effects$std.error,
    tolerance = 1e-4
  )
  expect_lt(max(abs(peer$std.error / effects$std.error - 1)), 5e-3)
}

test_that("marginaleffects agrees on estimates and errors", {
  local_partner("marginaleffects")
  for (fit in list(ml, heckit(choice, outcome, women, cluster = ~husage))) {
    expect_agreement(fit, "unconditional", "unconditional")
    expect_agreement(fit, "conditional", "conditional", "E[yo|ys=1]")
    expect_agreement(fit, "selection", "response")
  }
  expect_agreement(
    selection(works, wage > 4 ~ educ + town, women), "unconditional",
    "probability"
  )
  expect_agreement(
    censored_reg(hours ~ educ + older, women), "censored", "censored"
  )
  expect_agreement(probit(choice, women), "selection", "response")
})

test_that("effects follow the textbook formulas", {
  fit <- selection(works, wage, women)
  p <- unname(coef(fit))
  effect <- \(type) marginal_effects(fit, type, variables = "educ")
  expect_equal(
    unlist(effect("unconditional")[3:4]),
    c(estimate = p[8], std.error = stdEr(fit)[[8]])
  )
  expect_equal(
    effect("selection")$estimate,
    p[2] * mean(dnorm(predict(fit, type = "link")))
  )
  conditional <- function(p) {
    fit$estimate <- p
    index <- predict(fit, type = "link")
    mills <- dnorm(index) / pnorm(index)
    p[[8]] - p[[2]] * p[[10]] * p[[11]] * mean(mills * (mills + index))
  }
  gradient <- scaled_jacobian(conditional, p, stdEr(fit))
  expect_equal(effect("conditional")$estimate, conditional(p))
  expect_equal(
    effect("conditional")$std.error,
    sqrt(c(gradient %*% vcov(fit) %*% t(gradient))), tolerance = 1e-6
  )
})

test_that("each kind of variable gets its own change", {
  fit <- probit(
    inlf ~ town + kids + factor(copies) + I(age > 45) + educ, women
  )
  effects <- marginal_effects(fit)
  expect_equal(
    effects$term, c("town", "kids", rep("copies", 3), "age", "educ")
  )
  expect_equal(
    effects$contrast,
    c("urban - rural", "1 - 0", "2 - 1", "3 - 1", "4 - 1", "+1", "dy/dx")
  )
  expect_failure_of(
    marginal_effects(fit, variables = "wage"), "argument", "wage"
  )
})

test_that("weights and newdata set the rows of the average", {
  weighted <- update(ml, weights = copies, weight_type = "frequency")
  long <- women[rep(1:753, women$copies), ]
  expect_equal(
    marginal_effects(weighted, "conditional"),
    marginal_effects(update(ml, data = long), "conditional"),
    tolerance = 1e-6
  )
  expect_equal(
    marginal_effects(weighted, "selection"),
    marginal_effects(weighted, "selection", transform(long, copies = 1))
  )
})

test_that("a switching model has an effect on each outcome", {
  fit <- selection(s ~ x + z, list(y ~ x, y ~ x), draw_switching(1))
  expect_equal(marginal_effects(fit)$estimate, unname(coef(fit)[c(5, 9)]))
  expect_equal(
    marginal_effects(fit, "conditional")$outcome[1:2],
    c("E[yo1|ys=0]", "E[yo2|ys=1]")
  )
})

# Terms in I() take the general route, which predicts again for each change.
for_estimators("separate variables have the general effects", function(fit_to) {
  data <- transform(
    draw_economy(1, 900), dummy = as.integer(count > 2), many = gl(8, 3, 900)
  )
  plain <- fit_to(data, c("x", "dummy", "many"))
  general <- fit_to(data, c("I(x)", "I(dummy)", "I(many)"))
  for (type in names(effect_types(plain))) {
    expect_equal(
      marginal_effects(plain, type), marginal_effects(general, type),
      tolerance = 2e-5
    )
  }
})

test_that("a period's effect takes that period's probit and Mills ratio", {
  fit <- heckit_panel(
    works ~ educ + children + factor(year), lwage ~ educ + factor(year),
    workers, ~person, ~year, method = "2step"
  )
  types <- c(selection = "response", conditional = "conditional")
  for (type in names(types)) {
    means <- vapply(sort(unique(workers$year)), function(period) {
      values <- predict(
        fit, transform(workers, year = period), type = types[[type]]
      )
      mean(as.matrix(values)[, NCOL(values)])
    }, 1)
    expect_equal(
      marginal_effects(fit, type, variables = "year")$estimate,
      means[-1] - means[1]
    )
  }
})

test_that("wild rows or coefficients leave other effects alone", {
  data <- transform(draw_economy(1, 2000), twin = round(x, 6))
  coded <- data
  coded[1:200, c("x", "s")] <- list(999999, NA)
  for (fit in list(probit(s ~ z + x, coded), probit(s ~ z + x + twin, data))) {
    expect_equal(
      marginal_effects(fit, variables = "z")$estimate,
      coef(fit)[["z"]] * mean(dnorm(predict(fit)))
    )
  }
})
