# Timing, and the report of each comparison.

# The median seconds of a call, over at least one run and about `budget`
# seconds. Garbage collection counts, as it does for a user.
seconds <- function(run, budget = 1.5) {
  once <- function() {
    start <- Sys.time()
    value <<- run()
    as.double(Sys.time() - start, units = "secs")
  }
  value <- NULL
  invisible(gc())
  first <- once()
  times <- if (first > budget) first else replicate(ceiling(budget / first), once())
  structure(median(times), value = value)
}

# The largest gap between two sets of estimates, in our standard errors.
gap <- function(fit, theirs, positions = seq_along(theirs)) {
  max(abs(coef(fit)[positions] - theirs) / stdEr(fit)[positions])
}

# Prints one row. Fails if the estimates differ by more than `tolerance`.
report <- function(job, rows, ours, peer, theirs, gap = NA, tolerance = 0.01) {
  cat(sprintf(
    "| %s | %s | %.3g | %s | %.4g | %.3g | %s |\n",
    job, format(rows, big.mark = ",", scientific = FALSE), 1000 * ours, peer,
    1000 * theirs, theirs / ours, if (is.na(gap)) "" else sprintf("%.0e", gap)
  ))
  if (isTRUE(gap > tolerance)) stop("The estimates differ from ", peer, "'s.")
}

# Times our call and a peer's, and compares the coefficients that `pick` takes.
race <- function(job, rows, ours, peer, theirs, pick = coef, ...) {
  if (is.function(ours)) ours <- seconds(ours)
  theirs <- seconds(theirs)
  difference <- if (!is.null(pick)) {
    gap(attr(ours, "value"), c(unclass(pick(attr(theirs, "value")))))
  }
  report(job, rows, ours, peer, theirs, c(difference, NA)[[1L]], ...)
}
