# Methods that give back a fit's formulas and data.

# The equations that `part` names: by default the outcome's, if there is one.
part_equations <- function(fit, part) {
  equations <- fit$sample$equations
  outcomes <- outcome_names(equations)
  names <- names(equations)
  stems <- sub("\\d$", "", names)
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
  if (is.null(part)) {
    # sandwich looks for the data in the formula's environment.
    formula <- formula(terms(x))
    environment(formula) <- env_with_data(x, environment(formula), identical)
    return(formula)
  }
  for_part(x, part, function(name) formula(x$sample$equations[[name]]$terms))
}

#' @rdname selfselect-methods
#' @export
weights.selfselect_fit <- function(object, ...) {
  sample <- object$sample
  if (!is.null(sample$weights)) unname(on_used_rows(sample$weights, sample))
}

#' @rdname selfselect-methods
#' @export
model.frame.selfselect_fit <- function(formula, ...) {
  sample_frame(formula$sample)
}

# The variables of these equations, on the rows in use.
sample_frame <- function(sample, which = names(sample$equations)) {
  columns <- list()
  for (equation in sample$equations[which]) {
    if (!is.null(equation$label)) {
      columns[[equation$label]] <- equation$observed
    }
    columns[names(equation$regressors)] <- equation$regressors
  }
  names(columns) <- sub("^`([^`]*)`$", "\\1", names(columns))
  columns[["(weights)"]] <- sample$weights
  structure(
    used_rows_frame(columns, sample),
    terms = sample$equations[which][[1L]]$terms, na.action = sample$na_action
  )
}

used_rows_frame <- function(columns, sample) {
  frame <- structure(
    columns, class = "data.frame", row.names = sample$row_names
  )
  if (is.null(sample$na_action)) frame else take_rows(frame, -sample$na_action)
}

#' @rdname selfselect-methods
#' @export
model.matrix.selfselect_fit <- function(object, part = NULL, ...) {
  sample <- object$sample
  for_part(object, part, function(name) {
    equation <- sample$equations[[name]]
    is_second_step <- identical(object$method, "2step") && name != "selection"
    x <- if (is_second_step) {
      second_step_matrix(object, name)
    } else {
      design_matrix(equation, sample$size)
    }
    x[!is_in(sample, equation$regime), ] <- NA
    on_used_rows(x, sample, pad = FALSE)
  })
}

second_step_matrix <- function(fit, name) {
  UseMethod("second_step_matrix")
}

#' @export
second_step_matrix.selfselect_selection <- function(fit, name) {
  x <- design_matrix(fit$sample$equations[[name]], fit$sample$size)
  x <- cbind(x, control_values(fit, name))
  colnames(x)[[ncol(x)]] <- fit$layout$name[[control_position(fit, name)]]
  x
}

#' @rdname selfselect-methods
#' @export
update.selfselect_fit <- function(object, formula., ..., evaluate = TRUE) {
  call <- object$call
  changes <- as.list(match.call(expand.dots = FALSE)$...)
  if (!missing(formula.)) {
    changes[[if (is.null(call$outcome)) "formula" else "outcome"]] <- formula.
  }
  for (name in names(changes)) {
    value <- changes[[name]]
    if (name %in% c("formula", "selection", "outcome")) {
      value <- update_formula(object, name, eval(value, parent.frame()))
    }
    call[[name]] <- value
  }
  if (!evaluate) {
    return(call)
  }
  has_columns <- function(found, own) all(names(own) %in% names(found))
  if ("data" %in% names(changes)) {
    return(eval(call, parent.frame()))
  }
  eval(call, env_with_data(object, parent.frame(), has_columns))
}

# `env`, or a child in which the name of the fit's data means those data again,
# if what it means in `env` does not pass `is_same`.
env_with_data <- function(fit, env, is_same) {
  name <- fit$call$data
  sample <- fit$sample
  own <- sample[["data"]]
  if (!is.name(name) || is.null(own)) {
    return(env)
  }
  found <- get0(as.character(name), env)
  used <- intersect(names(own), names(sample$columns))
  found <- if (is.list(found)) .subset(found, intersect(used, names(found)))
  if (is_same(found, own[used])) {
    return(env)
  }
  list2env(
    setNames(
      list(
        structure(
          own, class = "data.frame", row.names = seq_len(sample$data_size)
        )
      ),
      as.character(name)
    ),
    parent = env
  )
}

update_formula <- function(fit, name, new) {
  old <- formula(fit, part = if (name != "formula") name)
  if (!is.list(old)) {
    return(if (is.list(new)) new else update(old, new))
  }
  Map(update, old, if (is.list(new)) new else list(new))
}
