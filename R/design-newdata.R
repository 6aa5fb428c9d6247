# An equation's columns on other rows than the fit's.

# A variable whose inputs are the fit's own is not computed again.
equation_on <- function(equation, columns, sample, size) {
  terms <- equation$terms
  variables <- rlang::rep_named(variable_labels(terms), list(NULL))
  known <- c(equation$regressors, equation$shifts)
  for (k in right_side(equation)) {
    own <- known[[names(variables)[[k]]]]
    inputs <- needed_inputs(attr(terms, "variables")[[k + 1L]], columns, sample)
    is_own <- size == sample$size &&
      identical(inputs, sample$columns[names(inputs)])
    variables[[k]] <- if (is_own) {
      own
    } else {
      variable_on(terms, k, own, inputs, sample, size)
    }
  }
  labels <- names(equation$regressors)
  equation$regressors <- Map(
    conform, variables[labels], equation$regressors, labels,
    equation$codings[labels]
  )
  equation["offset"] <- list(total_offset(terms, variables))
  equation["response"] <- list(NULL)
  columns <- design_columns(terms, equation$regressors, equation$codings)
  equation[names(columns)] <- columns
  equation
}

# The values on `data` of a variable outside the equations, such as a limit.
extra_on <- function(terms, known, data, sample) {
  inputs <- needed_inputs(attr(terms, "variables")[[2L]], data$columns, sample)
  variable_on(terms, 1L, known, inputs, sample, data$size)
}

# The columns that a call reads, each coded as it was in the fit.
needed_inputs <- function(call, columns, sample) {
  names <- intersect(all.vars(call), names(sample$columns))
  absent <- setdiff(names, names(columns))
  if (length(absent) > 0L) {
    fail("newdata", "`newdata` lacks %s.", list_names(absent))
  }
  columns <- columns[names]
  for (name in names) {
    old <- sample$columns[[name]]
    if (is.object(old) || is.object(columns[[name]]) || is.call(call)) {
      columns[[name]] <- conform_input(columns[[name]], old, name)
    }
  }
  columns
}

# A function of a column sees its codes or its units, and not only its values.
conform_input <- function(new, old, name) {
  if (is.factor(old)) {
    if (is.factor(new) && identical(levels(new), levels(old))) {
      return(new)
    }
    text <- as.character(new)
    levels <- union(levels(old), text[!is.na(text)])
    codes <- match(text, levels)
    return(structure(codes, levels = levels, class = class(old)))
  }
  if (is.character(old)) {
    return(if (is.character(new)) new else as.character(new))
  }
  if (is.factor(new) || is.character(new)) {
    return(from_text(as.character(new), old, name))
  }
  conform_time(new, old, name)
}

# Categories that were numbers in the fit may come back as their labels.
from_text <- function(text, old, name) {
  values <- suppressWarnings(
    if (is.logical(old)) as.logical(text) else as.double(text)
  )
  if (!identical(is.na(values), is.na(text)) || is_time(old)) {
    fail_kind(name, old)
  }
  values
}

is_time <- function(x) {
  inherits(x, c("Date", "POSIXct", "difftime"))
}

conform_time <- function(new, old, name) {
  if (!is.object(new) && is.numeric(new) && is.null(dim(old))) {
    return(if (is.object(old)) with_values(old, new) else new)
  }
  kinds <- c("Date", "POSIXct", "difftime")
  same_kind <- (inherits(new, kinds, TRUE) > 0) ==
    (inherits(old, kinds, TRUE) > 0)
  if (is_time(old) && is_time(new) && !all(same_kind)) fail_kind(name, old)
  if (inherits(new, "difftime") && inherits(old, "difftime")) {
    units(new) <- units(old)
  }
  new
}

fail_kind <- function(label, old) {
  kind <- if (is_time(old)) {
    paste("of class", class(old)[[1L]])
  } else {
    if (is.logical(old)) "logical" else "numeric"
  }
  fail(
    "newdata", "`%s` was %s in the fit, but is not in `newdata`.", label, kind
  )
}

evaluate_again <- function(call, inputs, terms, size) {
  value <- tryCatch(eval(call, inputs, environment(terms)), error = identity)
  if (!is.atomic(value)) fail_variable(call, value, names(inputs))
  check_size(value, deparse1(call), size)
}

# Gives a new variable the type and levels that it had in the fit.
conform <- function(new, old, label, coding) {
  if (is.factor(old)) {
    return(conform_factor(new, label, coding))
  }
  new <- as_model_variable(new, label)
  if (is.logical(old) && is.numeric(new) && all(new %in% c(0, 1, NA))) {
    new <- new == 1
  }
  is_same_kind <- !is.factor(new) && (is.logical(new) || !is.logical(old))
  if (!is_same_kind || NCOL(new) != NCOL(old)) fail_kind(label, old)
  if (is.logical(new) && !is.logical(old)) new + 0L else new
}

# The fit forgets the levels that it had no row of. If there were any, an
# unseen level may be one of them, and so is unknown rather than wrong.
conform_factor <- function(new, label, coding) {
  new <- as_model_variable(new, label)
  if (!is.factor(new)) new <- factor(new)
  if (identical(levels(new), coding$levels)) {
    return(new)
  }
  codes <- match(levels(new), coding$levels)[new]
  unseen <- unique(as.character(new[is.na(codes) & !is.na(new)]))
  if (length(unseen) > 0L && !isTRUE(coding$has_more)) {
    fail(
      "newdata", "`%s` has a level that the fit has not seen: %s.",
      label, list_values(unseen)
    )
  }
  structure(codes, levels = coding$levels, class = "factor")
}
