# The rows that a fit predicts for: its own, or those of new data.

# `equation(name)` gives an equation's columns on the rows, and `with(changes)`
# the same rows with some variables replaced. `mask(quantity)` hides the rows in
# which it is not shown, and `label(values)` names those that are `complete`.
fit_data <- function(fit, newdata = NULL) {
  sample <- sample_of(fit)
  if (is.null(newdata)) {
    return(own_data(sample))
  }
  newdata <- check_data(newdata, "newdata")
  if (!is.data.frame(newdata)) {
    newdata <- as.list(newdata)
    size <- max(0L, vapply(newdata, NROW, 1L))
    newdata <- structure(
      newdata, class = "data.frame", row.names = seq_len(size)
    )
  }
  columns <- columns_in(newdata, sample)
  Map(check_size, columns, names(columns), nrow(newdata))
  row_names <- attr(newdata, "row.names")
  c(other_data(sample, columns, nrow(newdata)), list(
    mask = identity,
    label = function(values) name_rows(values, list(row_names = row_names))
  ))
}

own_data <- function(sample) {
  data <- other_data(sample, sample$columns, sample$size, sample$extras)
  data$equation <- function(name) sample$equations[[name]]
  # A quantity may read some equations in rows where they are `unseen`.
  data$mask <- function(x) {
    is_coded <- coded_rows(sample, x[["unseen"]])
    shown <- if (any(is_coded)) plus(x, ifelse(is_coded, NA, 0)) else x
    in_regime(shown, sample, x[["regime"]])
  }
  data$complete <- if (!is.null(sample$na_action)) sample$regime
  data$label <- function(values) name_rows(values, sample)
  data
}

# `ties()` gives the columns that move with others; see column-ties.R.
other_data <- function(sample, columns, size, extras = NULL, ties = NULL) {
  built <- new.env()
  build <- function(equation) equation_on(equation, columns, sample, size)
  ties <- ties %||% \() rlang::env_cache(built, "(ties)", find_ties(sample))
  list(
    size = size, columns = columns, extras = extras, ties = ties,
    equation = function(name) {
      rlang::env_cache(built, name, build(sample$equations[[name]]))
    },
    with = function(changes) {
      other_data(
        sample, with_changes(columns, changes, ties()), size, extras, ties
      )
    }
  )
}
