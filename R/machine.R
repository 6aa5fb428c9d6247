# The threads and instruction set that the C++ core runs on.

hardware <- new.env(parent = emptyenv())

machine <- function() {
  threads <- getOption("selfselect.threads", min(hardware$cores, 8L))
  simd <- getOption("selfselect.simd", hardware$simd[[1L]])
  list(
    threads = check_count(threads, "selfselect.threads", 1L, 1024L),
    simd = check_choice(simd, hardware$simd, "selfselect.simd")
  )
}
