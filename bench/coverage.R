# Monte Carlo checks of bias and of the coverage of 95% intervals. Arguments
# name the jobs to run, from bench/coverage/; with none, all run.

library(selfselect)
options(selfselect.threads = 1)

# The results of `run()`, in the samples that no estimator refuses.
simulate_each <- function(samples, run) {
  draws <- parallel::mclapply(seq_len(samples), function(seed) {
    set.seed(seed)
    tryCatch(suppressWarnings(run()), selfselect_error = \(e) NULL)
  }, mc.cores = 2L)
  stopifnot(!vapply(draws, inherits, NA, "try-error"))
  Filter(Negate(is.null), draws)
}

# `run()` gives the p-value of a true null.
size_study <- function(name, run, samples = 2000) {
  p <- na.omit(unlist(simulate_each(samples, run)))
  cat(
    sprintf(
      "| %s | %d | 1 | | Rejects %.1f |\n", name, length(p),
      100 * mean(p < 0.05)
    )
  )
}

# `run()` simulates one sample, and returns a data frame with `estimate`,
# `conf.low` and `conf.high` for each entry of `truth`; NA entries are skipped.
study <- function(name, truth, run, samples = 2000) {
  draws <- simulate_each(samples, function() {
    as.matrix(run()[c("estimate", "conf.low", "conf.high")])
  })
  # A fit on a boundary warns, and has no intervals.
  draws <- Filter(\(x) !all(is.na(x[, 2L])), draws)
  samples <- length(draws)
  draws <- simplify2array(draws)[!is.na(truth), , , drop = FALSE]
  truth <- truth[!is.na(truth)]
  part <- function(j) matrix(draws[, j, ], length(truth))
  covered <- part(2L) <= truth & truth <= part(3L)
  coverage <- 100 * rowMeans(covered & !is.na(covered))
  bias <- (rowMeans(part(1L)) - truth) / apply(part(1L), 1L, sd)
  cat(sprintf(
    "| %s | %d | %d | %.2f | %.1f to %.1f |%s\n",
    name, samples, length(truth), max(abs(bias)), min(coverage), max(coverage),
    if (any(coverage < 93 | coverage > 97)) " OUTSIDE 93-97" else ""
  ))
  invisible(coverage)
}

intervals <- function(fit) tidy(fit, conf.int = TRUE)

jobs <- commandArgs(trailingOnly = TRUE)
if (length(jobs) == 0L) jobs <- sub("[.]R$", "", list.files("bench/coverage"))
cat(
  "| Estimator | Samples | Quantities | Largest bias (s.d.) | Coverage (%) |",
  "|---|--:|--:|--:|---|",
  sep = "\n"
)
for (job in jobs) {
  source(file.path("bench/coverage", paste0(job, ".R")), new.env())
}
