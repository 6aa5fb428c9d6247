# Where an outcome is not seen, its regressors may hold a code such as -99 in
# place of a missing value. Estimation never reads them, but an average over
# everyone would.

# Whether each row holds such a code in one of the named equations' inputs. It
# calls `report()` with a description of each code.
coded_rows <- function(sample, names, report = warn_code) {
  inputs <- lapply(sample$equations, \(x) regressor_inputs(x$terms))
  regimes <- vapply(sample$equations, `[[`, 1L, "regime")
  is_coded <- FALSE
  for (name in intersect(unlist(inputs[names]), names(sample$columns))) {
    read_in <- unique(regimes[vapply(inputs, \(x) name %in% x, NA)])
    if (length(read_in) == 1L && read_in != all_regimes) {
      is_coded <- is_coded | holds_code(name, read_in, sample, report)
    }
  }
  is_coded
}

warn_code <- function(description) {
  caution("code", paste(description, "It is taken as one."))
}

holds_code <- function(name, regime, sample, report) {
  x <- unclass(sample$columns[[name]])
  if (!is.numeric(x) || !is.null(dim(x)) || !is.null(levels(x))) {
    return(FALSE)
  }
  is_unseen <- is_in(sample, 1L - regime) & !is.na(x)
  seen <- cpp_range(x, rows_of_regime(sample, regime))
  codes <- likely_codes(x[is_unseen], seen)
  if (length(codes) == 0L) {
    return(FALSE)
  }
  is_coded <- is_unseen & x %in% codes
  report(phrase(c(
    "`%s` is %s in %d rows with `%s` = %s, which looks like a code for a",
    "missing value."
  ), name, list_values(sort(codes), last = "or"), sum(is_coded),
  sample$equations[[1L]]$label, sample$levels[[2L - regime]]))
  is_coded
}

# One value in all the rows; or a whole or repeated number outside the range
# `seen` that is far outside it, negative where nothing else is, or like 99,
# 9998 and 99.99.
likely_codes <- function(values, seen) {
  if (length(values) >= 10L && all(values == values[[1L]])) {
    return(values[[1L]])
  }
  outside <- values[values < seen[[1L]] | values > seen[[2L]]]
  outside <- unique(outside[outside == round(outside) | duplicated(outside)])
  is_far <- pmax(seen[[1L]] - outside, outside - seen[[2L]]) > diff(seen)
  is_nines <- grepl("^-?9[9.]*[6-9]$", sprintf("%.7g", outside))
  outside[is_far | is_nines | outside < 0 & seen[[1L]] >= 0]
}
