# Peak memory of a fit beyond its data, from the kernel's count (Linux only).
# Arguments: the method and the number of rows.

library(selfselect)
source("bench/simulate.R")

megabytes <- function(field) {
  line <- grep(field, readLines("/proc/self/status"), value = TRUE)
  as.double(gsub("\\D", "", line)) / 1024
}

arguments <- commandArgs(trailingOnly = TRUE)
file <- tempfile()
# A child makes the data, so that no freed memory here can hide the fit's.
invisible(parallel::mccollect(parallel::mcparallel({
  data <- simulate_economy(as.double(arguments[[2L]]))
  saveRDS(data[names(data) != "latent"], file, compress = FALSE)
})))
data <- readRDS(file)
before <- megabytes("VmRSS")
fit <- selection(choice, outcome_of("y"), data, method = arguments[[1L]])
extra <- megabytes("VmHWM") - before
size <- as.double(object.size(data)) / 2^20
cat(
  sprintf(
    "%.0f MB beyond %.0f MB of data: %.2f times\n", extra, size, extra / size
  )
)
