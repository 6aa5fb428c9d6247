# Heckman's model, on Mroz and on a million rows.

works <- inlf ~ educ + exper + expersq + nwifeinc + age + kidslt6 + kidsge6
wage <- lwage ~ educ + exper + expersq
loadNamespace("sampleSelection")
methods <- c("Two-step" = "2step", "ML" = "ml")

for (job in names(methods)) {
  race(
    paste(job, "on Mroz"), 753,
    \() selection(works, wage, mroz, method = methods[[job]]),
    "sampleSelection",
    \() sampleSelection::selection(works, wage, mroz, method = methods[[job]])
  )
}

# gretl times its own command, so reading the data does not count.
run_gretl <- function(data) {
  files <- tempfile(fileext = c(".csv", ".inp"))
  on.exit(unlink(files))
  write.csv(data, files[[1L]], row.names = FALSE)
  x <- paste(regressors, collapse = " ")
  timed <- c(
    "set stopwatch", paste("heckit y const", x, "; s const", x, "z1 z2 -q %s"),
    "printf \"RESULT %%.6f\", $stopwatch", "printf \"%%20.12g\", $coeff[1:11]'",
    "printf \"\\n\""
  )
  timed <- paste(timed, collapse = "\n")
  writeLines(
    c(
      paste("open", files[[1L]], "--quiet"),
      sprintf(timed, c("--two-step", "--ml"))
    ),
    files[[2L]]
  )
  output <- system2("gretlcli", c("-b", files[[2L]]), stdout = TRUE)
  lines <- sub("RESULT", "", grep("^RESULT", output, value = TRUE))
  setNames(
    lapply(lines, \(line) scan(text = line, quiet = TRUE)), names(methods)
  )
}

data <- simulate_economy(1e6)
outcome <- outcome_of("y")
gretl <- if (nzchar(Sys.which("gretlcli"))) run_gretl(data)
for (job in names(methods)) {
  ours <- seconds(\() selection(choice, outcome, data, method = methods[[job]]))
  race(job, 1e6, ours, "sampleSelection", function() {
    coef(
      sampleSelection::selection(choice, outcome, data, method = methods[[job]])
    )
  }, pick = identity)
  if (!is.null(gretl)) {
    difference <- gap(attr(ours, "value"), gretl[[job]][-1L], 14:24)
    report(job, 1e6, ours, "gretl", gretl[[job]][[1L]], difference)
  }
}
race("ML", 1e6, ours, "`lm()`", \() coef(lm(outcome_of("latent"), data)), NULL)
