# The threads and instruction set that the C++ core runs on.

hardware <- new.env(parent = emptyenv())

# Up to 8, within any limit that the environment sets for threads.
default_threads <- function(cores) {
  limit <- strtoi(Sys.getenv("OMP_THREAD_LIMIT"), 10L)
  check <- tolower(Sys.getenv("_R_CHECK_LIMIT_CORES_"))
  is_checked <- !check %in% c("", "false")
  max(min(cores, limit, if (is_checked) 2L else 8L, na.rm = TRUE), 1L)
}

machine <- function() {
  threads <- getOption("selfselect.threads", hardware$threads)
  simd <- getOption("selfselect.simd", hardware$simd[[1L]])
  list(
    threads = check_count(threads, "selfselect.threads", 1L, 1024L),
    simd = check_choice(simd, hardware$simd, "selfselect.simd")
  )
}

# A list of what `run()` gives for successive batches of the `items`. Batches
# grow until each takes about a second, to move a progress bar.
in_batches <- function(items, run, label) {
  batches <- list()
  size <- 4L * machine()$threads
  bar <- NULL
  while (length(items) > 0L) {
    now <- utils::head(items, size)
    items <- items[-seq_along(now)]
    start <- proc.time()[["elapsed"]]
    batches <- c(batches, list(run(now)))
    seconds <- proc.time()[["elapsed"]] - start
    if (is.null(bar) && seconds > 0.2) {
      bar <- cli::cli_progress_bar(label, total = length(items) + length(now))
    }
    if (!is.null(bar)) cli::cli_progress_update(length(now), id = bar)
    if (seconds < 0.4) size <- 4L * size
  }
  batches
}
