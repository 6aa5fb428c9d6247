# R CMD check's analysis of the code and help pages, run on the installed
# package so that nothing is compiled again. Any finding fails.

findings <- c(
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
