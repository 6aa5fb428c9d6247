# Times selfselect beside its peers and prints a table. Arguments name the jobs
# to run, from bench/speed/; with none, all run.

library(selfselect)
source("bench/timing.R")
source("bench/simulate.R")

jobs <- commandArgs(trailingOnly = TRUE)
if (length(jobs) == 0L) jobs <- sub("[.]R$", "", list.files("bench/speed"))
cat(
  "| Job | Rows | selfselect (ms) | Peer | Peer (ms) | Ratio | Gap (s.e.) |",
  "|---|--:|--:|---|--:|--:|--:|",
  sep = "\n"
)
for (job in jobs) source(file.path("bench/speed", paste0(job, ".R")), new.env())
