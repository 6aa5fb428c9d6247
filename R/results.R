# Tables of results. Each is a data frame, with attributes that serve its
# methods.

new_result <- function(table, class, ...) {
  structure(table, class = c(class, "selfselect_result", "data.frame"), ...)
}

# Some of its rows are still that result, but some of its columns are not.
#' @export
`[.selfselect_result` <- function(x, ...) {
  part <- NextMethod()
  if (!is.data.frame(part)) {
    return(part)
  }
  own <- attributes(x)[!names(attributes(x)) %in% c("names", "row.names")]
  if (!identical(names(part), names(x))) {
    own <- c(
      lapply(own[names(own) != "class"], \(x) NULL), class = "data.frame"
    )
  }
  for (name in names(own)) attr(part, name) <- own[[name]]
  part
}
