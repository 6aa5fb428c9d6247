#' @section Options:
#' * `selfselect.threads`: the number of threads. The default is the number of
#'   cores, up to 8. Results do not depend on it.
#' * `selfselect.simd`: the instruction set, `"avx512"`, `"avx2"` or
#'   `"baseline"`. The default is the fastest that the processor has. The paths
#'   differ only in rounding.
#'
#' @section Conditions:
#' Errors inherit from `selfselect_error` and warnings from
#' `selfselect_warning`. A more specific class comes first, such as
#' `selfselect_error_indicator` or `selfselect_warning_boundary`.
#'
#' @keywords internal
#' @useDynLib selfselect, .registration = TRUE
#' @importFrom Rcpp evalCpp
#' @importFrom rlang %||% .data enquo
#' @import stats
"_PACKAGE"
