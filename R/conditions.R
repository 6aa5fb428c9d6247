# Classed errors and warnings, and the pieces of their messages.

# `message` is a format for sprintf(); a vector is joined with spaces.
fail <- function(kind, message, ...) {
  stop(errorCondition(
    phrase(message, ...),
    class = c(paste0("selfselect_error_", kind), "selfselect_error")
  ))
}

caution <- function(kind, message) {
  warning(warningCondition(
    message,
    class = c(paste0("selfselect_warning_", kind), "selfselect_warning")
  ))
}

phrase <- function(message, ...) {
  sprintf(paste(message, collapse = " "), ...)
}

listing <- function(items, most = 6L, last = "and") {
  count <- length(items)
  if (count > most) {
    items <- c(items[seq_len(most - 1L)], paste(count - most + 1L, "more"))
    count <- most
  }
  if (count < 2L) {
    return(paste(items, collapse = ""))
  }
  paste(paste(items[-count], collapse = ", "), last, items[count])
}

list_names <- function(names, ...) {
  listing(paste0("`", gsub("`", "", names, fixed = TRUE), "`"), ...)
}

list_values <- function(values, ...) {
  if (is.character(values)) values <- encodeString(values, quote = "\"")
  listing(as.character(values), ...)
}

# The name of an equation as a message speaks of it.
describe_equation <- function(name) {
  sub("^the (.*)(\\d) equation$", "\\1 equation \\2", phrase(
    "the %s equation", name
  ))
}
