# The estimation sample: every estimator builds it here, from formulas and
# data. Rows with missing values stay in place and get a missing `regime`, so
# the columns need no copy.

# `formulas` is a named list. The first has the choice as its response, unless
# `regimes` (where each equation is observed) is NULL: then there is no choice.
# `read_choice` codes the choice, and `read_response` each outcome.
build_sample <- function(formulas, regimes, data, options,
                         read_response = numeric_response,
                         read_choice = binary_choice) {
  frames <- read_formulas(formulas, regimes, data, read_choice)
  sample <- gather_rows(frames, data, options)
  equations <- Map(new_equation, sample$frames, regimes %||% all_regimes)
  sample$frames <- NULL
  choice <- if (!is.null(regimes)) read_choice(equations[[1L]])
  for (k in seq_along(equations)) {
    if (k == 1L && !is.null(choice)) {
      equations[[k]] <- choice$equation
    } else if (!is.null(equations[[k]]$response)) {
      equations[[k]] <- read_response(where_seen(equations[[k]], choice))
    }
  }
  sample <- screen_rows(sample, equations, choice, options)
  sample$equations <- lapply(equations, add_columns, sample)
  sample
}

# A yes/no outcome may be "" or "not asked" where it is not seen.
where_seen <- function(equation, choice) {
  y <- equation$response
  if (equation$regime != all_regimes && (is.character(y) || is.factor(y))) {
    is_seen <- (unclass(choice$values) == choice$selected) == equation$regime
    y[!is_seen | is.na(is_seen)] <- NA
    if (length(unique(y)) <= 3L) equation$response <- y
  }
  equation
}

binary_choice <- function(equation) {
  choice <- as_indicator(equation$response, equation$label)
  equation["response"] <- list(NULL)
  c(choice, list(equation = equation))
}

numeric_response <- function(equation) {
  equation$response <- as_numbers(equation$response, equation$label, "outcome")
  equation
}

read_formulas <- function(formulas, regimes, data, read_choice) {
  responses <- function(which) {
    unlist(lapply(formulas[which], \(f) if (length(f) == 3L) all.vars(f[[2L]])))
  }
  frames <- list(read_formula(formulas[[1L]], data, responses(-1L)))
  observed <- function(regime) {
    choice <- read_choice(new_equation(frames[[1L]], all_regimes))
    (unclass(choice$values) == choice$selected) == regime
  }
  for (k in seq_along(formulas)[-1L]) {
    is_partial <- !is.null(regimes) && regimes[[k]] != all_regimes
    frames[[k]] <- read_formula(
      formulas[[k]], data,
      others = responses(if (is_partial) TRUE else -1L),
      rows = if (is_partial) observed(regimes[[k]]) else TRUE
    )
  }
  setNames(frames, names(formulas))
}

# Checks that everything has one value for each row, and applies the subset.
# An estimator may add to `options`: `extras`, more variables with a value for
# each row; the `inputs` behind them; and a function to `restrict` the rows.
gather_rows <- function(frames, data, options) {
  size <- NROW(frames[[1L]]$variables[[1L]])
  each <- function(field) unlist(unname(lapply(frames, `[[`, field)), FALSE)
  extras <- c(options$clusters, options$extras, weights = list(options$weights))
  columns <- c(each("variables"), extras[lengths(extras) > 0L])
  for (k in which(lengths(columns) != size)) {
    check_size(columns[[k]], names(columns)[[k]], size)
  }
  inputs <- c(each("inputs"), options$inputs)
  inputs <- inputs[!duplicated(names(inputs))]
  is_column <- vapply(inputs, \(x) is.atomic(x) && NROW(x) == size, NA)
  has_names <- is.data.frame(data) && .row_names_info(data, 2L) == size
  sample <- list(
    frames = frames, size = size, data_size = size,
    row_names = if (has_names) attr(data, "row.names") else seq_len(size),
    columns = inputs[is_column], constants = inputs[!is_column],
    weights = options$weights, clusters = options$clusters,
    extras = options$extras, given = data
  )
  for (k in seq_along(frames)) {
    sample$frames[[k]]$terms <- freeze_terms(frames[[k]]$terms, sample)
  }
  if (!is.null(options$subset)) sample <- take_subset(sample, options$subset)
  if (is.null(options$restrict)) sample else options$restrict(sample)
}

take_subset <- function(sample, subset) {
  rows <- subset_rows(subset, sample$size, sample$row_names)
  if (length(rows) == 0L) {
    fail("no_rows", "`subset` leaves no rows.")
  }
  copies <- new.env() # One for each vector, however many equations use it.
  take <- function(x) {
    rlang::env_cache(copies, rlang::obj_address(x), take_rows(x, rows))
  }
  taken <- sample
  for (k in seq_along(sample$frames)) {
    taken$frames[[k]]$variables <- lapply(sample$frames[[k]]$variables, take)
  }
  for (field in c("columns", "clusters", "extras")) {
    taken[[field]][] <- lapply(sample[[field]], take)
  }
  taken["weights"] <- list(sample$weights[rows])
  taken$row_names <- sample$row_names[rows]
  if (anyDuplicated(rows)) {
    taken$row_names <- make.unique(as.character(taken$row_names))
  }
  taken$data_rows <- rows
  taken$size <- length(rows)
  taken
}
