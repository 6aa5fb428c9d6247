# Runs lintr. Only the package's own code is checked for undefined names: the
# scripts and tests share theirs through source() and helper files.

scripts <- list.files(
  c("bench", "data-raw", "tests", "tools"), "[.]R$",
  recursive = TRUE, full.names = TRUE
)
invisible(loadNamespace("selfselect"))
lints <- c(lintr::lint_dir("R"), unlist(lapply(scripts, lintr::lint), FALSE))
is_script <- vapply(
  lints, \(lint) basename(lint$filename) %in% basename(scripts), NA
)
is_usage <- vapply(lints, \(lint) lint$linter == "object_usage_linter", NA)
is_generated <- vapply(lints, \(lint) grepl("RcppExports", lint$filename), NA)
lints <- lints[!(is_script & is_usage) & !is_generated]
for (lint in lints) print(lint)
quit(status = as.integer(length(lints) > 0L))
