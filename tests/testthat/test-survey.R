# Survey designs as `data`.

skip_if_not_installed("survey")

economy <- transform(
  draw_economy(1, 1200), unit = person %/% 6, stratum = person %/% 60,
  population = 40
)
design_of_economy <- function(...) {
  survey::svydesign(~unit, weights = ~copies, data = economy, ...)
}
stratified <- design_of_economy(strata = ~stratum)

test_that("a logit has svyglm()'s errors under each kind of design", {
  designs <- list(
    stratified, design_of_economy(strata = ~stratum, fpc = ~population),
    subset(stratified, count > 1),
    survey::calibrate(stratified, ~g, c(2400, 800, 800)),
    survey::postStratify(
      stratified, ~period, data.frame(period = 1:4, Freq = 600)
    )
  )
  for (design in designs) {
    fit <- binaryChoice(s ~ x + z, design, link = "logit")
    theirs <- survey::svyglm(
      s ~ x + z, design, family = quasibinomial(), epsilon = 1e-14
    )
    expect_equal(coef(fit), coef(theirs), tolerance = 1e-7)
    expect_equal(vcov(fit), vcov(theirs), tolerance = 1e-6, ignore_attr = TRUE)
    expect_equal(reference_df(fit), survey::degf(design))
  }
})

test_that("replicate weights give the errors of refits", {
  design <- survey::as.svrepdesign(stratified)
  refits <- survey::withReplicates(design, function(weights, data) {
    coef(heckit(s ~ x + z, y ~ x, data, weights = weights))
  })
  expect_equal(
    stdEr(heckit(s ~ x + z, y ~ x, design)), survey::SE(refits),
    tolerance = 0.03, ignore_attr = TRUE
  )
})

for_estimators("a design of clusters is Stata's clustering", function(fit_to) {
  fit <- suppressWarnings(fit_to(design_of_economy(), small_sample = "stata"))
  plain <- suppressWarnings(
    fit_to(economy, weights = copies, cluster = ~unit, small_sample = "stata")
  )
  # The survey package centres the scores, and a smoother's sum only nearly to
  # 0.
  gap <- if (fit$spec$is_local_iv || inherits(fit, "selfselect_robinson")) {
    5e-3
  } else {
    1e-5
  }
  expect_same_fit(fit, plain, gap)
  expect_equal(confint(fit), confint(plain), tolerance = gap)
  expect_equal(marginal_effects(fit), marginal_effects(plain), tolerance = gap)
  expect_equal(
    diagnostics(fit)$statistic, diagnostics(plain)$statistic, tolerance = 0.02
  )
  if (inherits(fit, "selfselect_mte")) {
    expect_equal(
      treatment_effects(fit), treatment_effects(plain), tolerance = gap
    )
    expect_equal(mte_curve(fit, 0.5), mte_curve(plain, 0.5), tolerance = gap)
    expect_equal(iv_estimates(fit), iv_estimates(plain), tolerance = gap)
  }
  expect_match(summary(fit)$heading, "survey design", all = FALSE)
  saved <- unserialize(serialize(fit, NULL))
  expect_equal(marginal_effects(saved), marginal_effects(fit))
  expect_same_fit(
    suppressWarnings(update(fit, ~ . + count)),
    suppressWarnings(update(plain, ~ . + count)), gap
  )
})

test_that("`subset` and missing values are domains of the design", {
  on <- \(...) heckit(s ~ x + z, y ~ x, ...)
  domain <- on(subset(stratified, unit %% 7 > 0))
  expect_same_fit(on(stratified, subset = unit %% 7 > 0), domain)
  expect_same_fit(
    on(update(stratified, x = ifelse(unit %% 7 > 0, x, NA))), domain
  )
})

test_that("a design refuses what it has already", {
  on <- \(...) probit(s ~ x, stratified, ...)
  expect_failure_of(on(weights = copies), "argument", "own weights")
  expect_failure_of(on(cluster = ~unit), "argument", "own weights")
  expect_failure_of(bootstrap_fit(on()), "survey", "as.svrepdesign")
  lonely <- design_of_economy(strata = ~ pmin(unit, 1))
  expect_failure_of(probit(s ~ x, lonely), "survey", "only one PSU")
})

test_that("a design of few units is a warning, and its ids are not saved", {
  economy$unit <- paste(month.name[2], economy$unit %% 5)
  few <- survey::svydesign(~unit, weights = ~copies, data = economy)
  expect_warning(
    fit <- probit(s ~ x, few), class = "selfselect_warning_few_clusters"
  )
  expect_length(grepRaw(month.name[2], serialize(fit, NULL)), 0)
})
