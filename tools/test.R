# Runs the tests against the installed package. An argument filters the files.

# The sanitizers' runtimes do not survive a new process.
is_parallel <- !nzchar(Sys.getenv("SELFSELECT_SANITIZED"))
Sys.setenv(
  NOT_CRAN = "true", TESTTHAT_PARALLEL = is_parallel, TESTTHAT_CPUS = 2
)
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
