# Timing, and the report of each comparison.

# The median seconds of a call. One that is quicker than `budget` seconds is
# warmed up, then repeated for that long. Garbage collection counts.
seconds <- function(run, budget = 2) {
  invisible(gc())
  times <- numeric()
  while (sum(times[-1L]) < budget && !isTRUE(times[1L] > budget)) {
    start <- Sys.time()
    value <- run()
    times <- c(times, as.double(Sys.time() - start, units = "secs"))
  }
  structure(
    median(if (length(times) > 1L) times[-1L] else times), value = value
  )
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
