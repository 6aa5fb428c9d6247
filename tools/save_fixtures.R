# Saves one fit of each estimator, with what it reports, for the test that old
# fits still open. Run it once for each new format version; never overwrite a
# released one.

library(selfselect)
source("tests/testthat/helper-estimators.R")

data <- draw_economy(1, 240)
saved <- lapply(estimators, function(fit_to) {
  fit <- fit_to(data, c("x", "g"))
  list(fit = fit, report = saved_report(fit, data))
})
version <- saved[[1L]]$fit$format_version
saveRDS(
  list(data = data, saved = saved),
  sprintf("tests/testthat/fixtures/fits-format-%d.rds", version),
  compress = "xz", version = 3
)
