# One pass of the Heckman likelihood (value, gradient and Hessian) over 1e6
# rows, beside a pass that only sums each of its columns.

data <- simulate_economy(1e6)
climb <- function(iterations) {
  start <- replace(numeric(26L), 25L, 3)
  run <- runner(estimators$ML[[1L]], data, start = start, iterlim = iterations)
  suppressWarnings(seconds(run, 1))
}

# The screen for missing values sums complete columns, and does nothing more.
read <- function(columns) {
  machine <- selfselect:::machine()
  regimes <- rep(list(selfselect:::all_regimes), length(columns))
  seconds(
    \() selfselect:::cpp_screen_rows(NULL, 1, 1e6, columns, regimes, machine),
    0.5
  )
}

print_header(c("Threads", "Pass (ms)", "Reading (ms)", "Ratio"))
for (threads in 1:2) {
  rlang::with_options(selfselect.threads = threads, {
    pass <- (climb(4L) - climb(0L)) / 4
    reading <- read(data[c(attr(data, "terms"), "z1", "z2", "latent")]) -
      read(list())
  })
  print_row(c(threads, figure(c(1000 * pass, 1000 * reading, pass / reading))))
}
