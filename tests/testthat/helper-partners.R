# Current marginaleffects and modelsummary use R 4.4's `%||%` without importing
# it, so on an older R they must find it on the search path.
local_partner <- function(package, envir = parent.frame()) {
  testthat::skip_if_not_installed(package)
  if (getRversion() < "4.4") {
    withr::local_environment(
      list2env(list(`%||%` = rlang::`%||%`)),
      name = "null_operator", .local_envir = envir
    )
  }
}

# The sanitizers' runtimes do not survive a fork or a new process.
skip_if_sanitized <- function() {
  testthat::skip_if(nzchar(Sys.getenv("SELFSELECT_SANITIZED")), "sanitized")
}

# Runs code in a new R process, and returns what it prints.
in_new_process <- function(code) {
  skip_if_sanitized()
  script <- withr::local_tempfile(lines = deparse(code))
  withr::local_envvar(
    R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep)
  )
  system2(
    file.path(R.home("bin"), "Rscript"), script, stdout = TRUE, stderr = FALSE
  )
}
