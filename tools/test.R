# Runs the tests against the installed package. An argument filters the files.

Sys.setenv(NOT_CRAN = "true")
filter <- commandArgs(trailingOnly = TRUE)
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = if (length(filter) > 0L) filter,
  package = "selfselect", load_package = "installed",
  reporter = "check", stop_on_failure = FALSE
))
failed <- sum(results$failed, results$error, results$warning)
cat(sprintf(
  "%d passed, %d failed, %d skipped\n",
  sum(results$passed), failed, sum(results$skipped)
))
quit(status = as.integer(failed > 0L))
