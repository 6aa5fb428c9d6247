# The call that a fit keeps. It holds its formulas and settings themselves, not
# names that may come to mean something else, and never holds data.

formula_arguments <- c(
  "formula", "selection", "outcome", "inst", "choice", "initial", "growth",
  "later", "sigma", "rho"
)

# These are looked up in the data first.
row_arguments <- c(
  "subset", "weights", "cluster", "id", "time", "left", "right"
)

# The calling estimator's call, under its `name`. Its attribute `origin` has
# where it was made, and its row arguments as they were given.
own_call <- function(name) {
  given <- parent.frame()
  call <- matched_call(sys.parent())
  call[[1L]] <- as.name(name)
  rows <- intersect(names(call), row_arguments)
  quosures <- sapply(rows, quoted_argument, given, simplify = FALSE)
  call[rows] <- Map(printable, lapply(quosures, rlang::quo_squash), rows)
  if (!is.null(call$data)) call$data <- printable(call$data, "data")
  for (
    setting in setdiff(names(call), c("", "data", rows, formula_arguments))
  ) {
    if (!is_constant(call[[setting]])) {
      call[[setting]] <- as_setting(argument_value(setting, given), setting)
    }
  }
  structure(call, origin = list(caller = parent.frame(2L), quosures = quosures))
}

# Data that a wrapper passed on through `...` get their expression back, in
# place of `..1`.
matched_call <- function(frame) {
  caller <- sys.frame(sys.parents()[[frame]])
  call <- match.call(sys.function(frame), sys.call(frame), envir = caller)
  if (is.name(call$data) && grepl("^[.][.][0-9]+$", as.character(call$data))) {
    passed <- eval(quote(substitute(list(...))), owner_of_dots(caller))
    call$data <- passed[[as.integer(substring(call$data, 3L)) + 1L]]
  }
  call
}

# A function made inside the wrapper can pass on the wrapper's `...`.
owner_of_dots <- function(env) {
  if (exists("...", env, inherits = FALSE)) {
    env
  } else {
    owner_of_dots(parent.env(env))
  }
}

argument_value <- function(name, frame) {
  if (exists(name, frame, inherits = FALSE)) {
    frame[[name]]
  } else {
    eval(quote(list(...)), frame)[[name]]
  }
}

is_constant <- function(expression) {
  is_written(expression) && length(all.vars(expression)) == 0L
}

# Whether an expression could have been typed. do.call() puts whole objects in.
is_written <- function(x) {
  if (is.call(x)) {
    rlang::is_call(x, "function") ||
      !is.object(x) && all(vapply(as.list(x), is_written, NA))
  } else {
    is.name(x) || is.null(x) || is.atomic(x) && length(x) == 1L
  }
}

printable <- function(expression, name) {
  if (inherits(expression, "formula")) expression <- bare(expression)
  if (is_written(expression)) expression else as.name(sprintf("<%s>", name))
}

# A formula as it would be typed, without its environment.
bare <- function(formula) {
  `attributes<-`(formula, NULL)
}

# The functions that a setting can be are all known by what they do.
as_setting <- function(value, name) {
  if (name == "na.action") {
    return(as.name(paste0("na.", dropping_class(value) %||% "fail")))
  }
  if (name == "cdfLower" && !is.null(value)) {
    return(as.name(c(probit = "pnorm", logit = "plogis")[[link_of(value)]]))
  }
  if (inherits(value, "formula")) {
    bare(value)
  } else {
    if (!is.function(value)) value
  }
}

# The formula that an argument of the estimator stands for, as it would be
# typed.
spelled_formula <- function(argument, equations) {
  of <- function(name) bare(equations[[name]]$terms)
  outcomes <- outcome_names(equations)
  switch(argument,
    sigma = ,
    rho = spelled_errors(argument, equations),
    inst = bare(equations$outcome$instruments$terms),
    outcome = if (length(outcomes) == 1L) {
      of(outcomes)
    } else {
      as.call(c(quote(list), lapply(outcomes, of)))
    },
    formula = {
      whole <- of(1L)
      if (!is.null(equations$curve)) {
        whole[[3L]] <- call("|", whole[[3L]], of("curve")[[2L]][[2L]])
      }
      whole
    },
    selection = ,
    choice = of(argument),
    of(paste0(argument, 0L))
  )
}

with_formulas <- function(call, equations) {
  for (name in intersect(names(call), formula_arguments)) {
    call[[name]] <- spelled_formula(name, equations)
  }
  call
}

# sandwich applies a call's `na.action` to all the variables, and so would drop
# the unselected rows. The argument is therefore kept beside the call.
call_fields <- function(call, sample) {
  origin <- attr(call, "origin")
  if (is.list(origin)) {
    origin$data <- sample$given
    origin$env <- environment(sample$equations[[1L]]$terms)
    origin <- remember(origin)
  }
  attr(call, "origin") <- NULL
  na_argument <- call$na.action
  if (!is.null(na_argument)) call$na.action <- NULL
  list(
    call = with_formulas(call, sample$equations), na_argument = na_argument,
    origin = origin
  )
}

# The call of another fit to the same rows.
related_call <- function(fit, call) {
  structure(call, origin = .subset2(fit, "origin"))
}

# Makes a fit that a wrapper got from its estimator the wrapper's own. The
# arguments in `...` go without saying.
as_wrapped <- function(fit, name, ...) {
  if (!inherits(fit, "selfselect_fit")) {
    return(fit)
  }
  call <- .subset2(fit, "call")
  call[[1L]] <- as.name(name)
  call$data <- printable(matched_call(sys.parent())$data, "data")
  implied <- list(...)
  for (setting in names(implied)) {
    if (identical(call[[setting]], implied[[setting]])) call[[setting]] <- NULL
  }
  origin <- origin_of(fit)
  origin$caller <- parent.frame(2L)
  fit$call <- call
  fit
}
