# The root mean squared error of local IV's curve, for u from 0.05 to 0.95, as
# the sample grows: with the default bandwidth, and with a fixed one.

library(selfselect)
options(selfselect.threads = 1)
source("bench/roy.R")
u <- 5:95 / 100
samples <- c("20,000" = 40, "200,000" = 12, "2,000,000" = 4)

squared_errors <- function(seed, rows, shape) {
  set.seed(seed)
  data <- draw_roy(rows, shape)
  vapply(list(NULL, 0.25), function(bw) {
    curve <- mte_curve(
      mte(d ~ x + z, y ~ x, data, bw = bw), u, data.frame(x = 0)
    )
    mean((curve$estimate - 0.3 - roy_shapes[[shape]](u))^2)
  }, 1)
}

cat(
  "| Economy | Rows | Samples | Error, default | Error, `bw = 0.25` |",
  "|---|--:|--:|--:|--:|", sep = "\n"
)
for (shape in names(roy_shapes)) {
  for (rows in names(samples)) {
    errors <- parallel::mclapply(
      seq_len(samples[[rows]]), squared_errors, as.double(gsub(",", "", rows)),
      shape, mc.cores = 2L
    )
    errors <- sqrt(rowMeans(simplify2array(errors)))
    cat(
      sprintf(
        "| %s | %s | %d | %.3f | %.3f |\n", shape, rows, samples[[rows]],
        errors[[1]], errors[[2]]
      )
    )
  }
}
