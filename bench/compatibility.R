# Runs the examples and vignettes of the installed sampleSelection with our
# functions. Each fit is made by both packages, compared, and ours is passed on.

options(warn = 1)
grDevices::pdf(NULL)
estimators <- c("selection", "heckit", "treatReg", "probit")

compare <- function(ours, theirs) {
  estimate <- c(unclass(coef(theirs)))
  error <- selfselect::stdEr(ours)
  known <- !is.na(error)
  gain <- tryCatch(c(logLik(ours)) - c(logLik(theirs)), error = \(e) NA)
  their_error <- suppressWarnings(sqrt(diag(vcov(theirs))))[seq_along(error)]
  sprintf(
    "gap %.0e s.e., errors within %.0e, log likelihood %+.2g%s",
    max(0, abs(coef(ours) - estimate)[known] / error[known]),
    max(0, abs(their_error / error - 1), na.rm = TRUE), gain,
    paste0("\n      ", ours$notes, collapse = "", recycle0 = TRUE)
  )
}

# sampleSelection often stops short, BHHH above all. Newton's method, from its
# own estimates and at a tight tolerance, shows where it was going.
polished <- function(call, theirs, where) {
  call <- match.call(eval(call[[1L]]), call)
  call[c("maxMethod", "reltol", "tol", "gradtol")] <- list("NR", 0, 0, 1e-9)
  call$start <- theirs$estimate
  call$parscale <- NULL
  eval(call, where)
}

both <- function(name) {
  function(...) {
    call <- sys.call()
    where <- parent.frame()
    message("  ", substr(deparse1(call), 1L, 70L))
    call[[1L]] <- getExportedValue("selfselect", name)
    ours <- suppressWarnings(eval(call, where))
    ours$call <- match.call(call[[1L]], sys.call())
    call[[1L]] <- getExportedValue("sampleSelection", name)
    if (is.null(ours$call$data)) call$data <- where
    suppressWarnings(try({
      theirs <- eval(call, where)
      verdict <- compare(ours, theirs)
      message("    ", verdict)
      gap <- as.double(strsplit(verdict, " ")[[1L]][[2L]])
      if (gap > 1e-4 && ours$method == "ml") {
        message("    polished: ", compare(ours, polished(call, theirs, where)))
      }
    }))
    ours
  }
}

run_script <- function(name, file) {
  message(name)
  scope <- mget(
    getNamespaceExports("selfselect"), asNamespace("selfselect"),
    inherits = TRUE
  )
  scope[estimators] <- lapply(estimators, both)
  scope <- new.env(parent = list2env(scope))
  set.seed(1)
  for (expression in parse(file)) {
    tryCatch(
      capture.output(
        source(exprs = expression, local = scope, print.eval = TRUE)
      ),
      error = function(e) {
        message("  FAILED ", deparse1(expression), ": ", conditionMessage(e))
      }
    )
  }
}

suppressPackageStartupMessages(library(sampleSelection)) # For its data sets.
pages <- tools::Rd_db("sampleSelection")
for (name in names(pages)) {
  file <- tempfile()
  tools::Rd2ex(pages[[name]], file)
  if (file.exists(file)) run_script(name, file)
}
vignettes <- system.file("doc", package = "sampleSelection")
for (file in Sys.glob(file.path(vignettes, "*.R"))) {
  run_script(basename(file), file)
}
