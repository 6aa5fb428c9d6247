# Methods that give back a fit's formulas and data.

# The equations that `part` names: by default the outcome's, if there is one.
part_equations <- function(fit, part) {
  equations <- fit$sample$equations
  outcomes <- outcome_names(equations)
  names <- names(equations)
  stems <- equation_stem(names)
  choices <- unique(c(if (length(outcomes) > 0L) "outcome", stems, names))
  part <- check_choice(part %||% choices[[1L]], choices, "part")
  if (part == "outcome") outcomes else names[stems == part | names == part]
}

# Applies `f` to each equation's name, and unwraps a single result.
for_part <- function(fit, part, f) {
  results <- lapply(part_equations(fit, part), f)
  if (length(results) == 1L) results[[1L]] else results
}

#' @rdname selfselect-methods
#' @export
terms.selfselect_fit <- function(x, part = NULL, ...) {
  x$sample$equations[[part_equations(x, part)[[1L]]]]$terms
}

#' @rdname selfselect-methods
#' @export
formula.selfselect_fit <- function(x, part = NULL, ...) {
  of <- function(name) {
    terms <- x$sample$equations[[name]]$terms
    rlang::set_env(formula(terms), home_of(x, environment(terms)))
  }
  if (!is.null(part)) {
    return(for_part(x, part, of))
  }
  formula <- of(part_equations(x, NULL)[[1L]])
  rlang::set_env(formula, env_with_data(x, environment(formula)))
}

# Partners evaluate the call's `data` in the formula's environment. In a child
# of `env`, its name means data that match the fit.
env_with_data <- function(fit, env) {
  name <- fit$call$data
  if (!is.name(name)) {
    return(env)
  }
  scope <- list2env(fit$sample$constants, parent = env)
  delayedAssign(
    as.character(name), find_data(fit, env)$data, assign.env = scope
  )
  scope
}

#' @rdname selfselect-methods
#' @export
weights.selfselect_fit <- function(object, ...) {
  check_unused()
  sample <- sample_of(object)
  if (!is.null(sample$weights)) unname(on_used_rows(sample$weights, sample))
}

#' @rdname selfselect-methods
#' @export
model.frame.selfselect_fit <- function(formula, ...) {
  check_unused()
  check_not_least_squares(parent.frame())
  sample_frame(sample_of(formula))
}

# The variables of these equations, on the rows in use.
sample_frame <- function(sample, which = names(sample$equations)) {
  columns <- list()
  for (equation in sample$equations[which]) {
    if (!is.null(equation$label)) {
      columns[[equation$label]] <- equation$observed
    }
    more <- c(
      equation$regressors, equation$shifts, equation$instruments$regressors
    )
    columns[names(more)] <- more
  }
  names(columns) <- sub("^`([^`]*)`$", "\\1", names(columns))
  columns[["(weights)"]] <- sample$weights
  structure(
    used_rows_frame(columns, sample),
    terms = sample$equations[which][[1L]]$terms, na.action = sample$na_action
  )
}

used_rows_frame <- function(columns, sample) {
  row_names <- sample$row_names
  if (!is.null(sample$na_action)) {
    rows <- which(!is.na(sample$regime))
    columns <- lapply(columns, take_rows, rows)
    row_names <- row_names[rows]
  }
  structure(columns, class = "data.frame", row.names = row_names)
}

#' @rdname selfselect-methods
#' @export
model.matrix.selfselect_fit <- function(object, part = NULL, ...) {
  check_unused()
  sample <- sample_of(object)
  for_part(object, part, function(name) {
    x <- equation_matrix(object, name)
    x[!is_in(sample, sample$equations[[name]]$regime), ] <- NA
    on_used_rows(x, sample, pad = FALSE)
  })
}

# An equation's columns on all the sample's rows, with any that a step adds.
equation_matrix <- function(fit, name) {
  if (fit$spec$has_controls && name != "selection") {
    second_step_matrix(fit, name)
  } else {
    design_matrix(sample_of(fit)$equations[[name]], fit$sample$size)
  }
}

second_step_matrix <- function(fit, name) {
  UseMethod("second_step_matrix")
}

#' @export
second_step_matrix.selfselect_selection <- function(fit, name) {
  x <- design_matrix(fit$sample$equations[[name]], fit$sample$size)
  x <- cbind(x, values_of(control_quantity(fit, name), nrow(x)))
  colnames(x)[[ncol(x)]] <- fit$layout$name[[control_position(fit, name)]]
  x
}
