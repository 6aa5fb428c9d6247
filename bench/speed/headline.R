# The main comparisons. Each runs to the end, and checks that the estimates
# agree. Their code is in bench/headline/.

print_header(c(
  "Job", "Rows", "selfselect (ms)", "Peer", "Peer (ms)", "Ratio", "Gap (s.e.)"
))
files <- c(
  "heckman", "bootstrap", "factors", "family", "errors", "mte", "robinson",
  "panel"
)
for (file in files) source(sprintf("bench/headline/%s.R", file), new.env())
