# R CMD check's analysis of the code and help pages, run on the installed
# package so that nothing is compiled again. Any finding fails.

# R would silently keep the later of two definitions.
assigned <- Filter(
  \(x) is.call(x) && x[[1L]] == "<-",
  unlist(lapply(Sys.glob("R/*.R"), \(file) as.list(parse(file))))
)
defined <- vapply(assigned, \(x) deparse(x[[2L]]), "")

findings <- c(
  sprintf("%s is defined twice", defined[duplicated(defined)]),
  capture.output(codetools::checkUsageEnv(
    asNamespace("selfselect"),
    skipWith = TRUE, suppressPartialMatchArgs = FALSE
  )),
  unlist(lapply(
    list(
      tools::undoc, tools::codoc, tools::checkDocFiles, tools::checkDocStyle,
      tools::checkS3methods, tools::checkReplaceFuns, tools::checkFF
    ),
    function(check) format(check("selfselect"))
  )),
  unlist(
    lapply(
      Sys.glob("man/*.Rd"), \(page) format(tools::checkRd(page), minlevel = -1)
    )
  )
)
writeLines(findings)
quit(status = as.integer(length(findings) > 0L))
