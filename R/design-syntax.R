# Formula syntax that other tools understand, and that R would silently take
# for something else.

# The formula's terms, if it means in R what it seems to.
checked_terms <- function(formula) {
  names <- all.names(formula)
  if (sum(!names %in% c("~", "+")) >
    length(all.vars(formula, unique = FALSE))) {
    check_response_syntax(formula)
    check_term_syntax(formula[[length(formula)]])
    if (any(names %in% names(foreign_terms))) {
      check_foreign_calls(formula, environment(formula))
    }
  }
  tryCatch(terms.formula(formula), error = function(e) {
    fail("syntax", c(
      "R cannot read the formula `%s`: %s. Arithmetic belongs inside `I()`, as",
      "in `I(income / 1000)`."
    ), deparse1(formula), conditionMessage(e))
  })
}

check_response_syntax <- function(formula) {
  if (length(formula) < 3L) {
    return()
  }
  if (rlang::is_call(formula[[2L]], "~")) {
    fail("syntax", c(
      "`%s` has two `~`. Give the instruments of an endogenous regressor in",
      "`inst`, and those of a treatment in the selection equation."
    ), deparse1(formula))
  }
  if (rlang::is_call(formula[[2L]], "|")) {
    fail("syntax", c(
      "`|` has no meaning in the response `%s`. For a logical or, write",
      "`I(%s)`."
    ), deparse1(formula[[2L]]), deparse1(formula[[2L]]))
  }
}

# Walks the operators that join terms, down to the variables.
check_term_syntax <- function(term) {
  if (rlang::is_call(term, c("|", "||"))) {
    fail("syntax", c(
      "`|` has no meaning in `%s`. Write `factor(g)` for fixed effects, use",
      "heckit_panel() for random ones and `inst` for instruments, or write",
      "`I(a | b)` for a logical or."
    ), deparse1(term))
  }
  if (!is_joined(term)) {
    return()
  }
  if (is_futile_power(term)) {
    fail("syntax", c(
      "In a formula, `%s` is not arithmetic. Write `I(x^2)` for a power, and",
      "`a:b` for an interaction."
    ), deparse1(term))
  }
  for (part in as.list(term)[-1L]) check_term_syntax(part)
}

is_joined <- function(term) {
  rlang::is_call(term, c("+", "-", "*", "/", ":", "^", "(", "%in%"))
}

# R reads each of x^2, x * x and x:x as plain x.
is_futile_power <- function(term) {
  if (length(term) < 3L) {
    return(FALSE)
  }
  base <- term[[2L]]
  while (rlang::is_call(base, "(")) base <- base[[2L]]
  is_single <- !is_joined(base) && !identical(base, quote(.))
  if (rlang::is_call(term, "^")) {
    return(is_single || rlang::is_call(base, "-", n = 2L))
  }
  is_single && rlang::is_call(term, c("*", ":")) &&
    identical(term[[2L]], term[[3L]])
}

# What to do in place of each special term of survival, mgcv, gam, fixest, plm,
# dynlm and aov().
foreign_terms <- local({
  advice <- \(text, ...) rlang::rep_named(c(...), text)
  c(
    advice("Give `cluster = ~ g` as an argument", "cluster"),
    advice("Write `factor(g)` for fixed effects", "strata", "fe"),
    advice("Use heckit_panel() for random effects", "frailty", "Error"),
    advice("Give the limits to censored_reg() or in `boundaries`", "Surv"),
    advice(
      "Use robinson() for a smooth curve, or `splines::ns(x, 4)`",
      "s", "te", "ti", "t2", "lo", "pspline", "ridge"
    ),
    advice("Fit each model in turn", "sw", "sw0", "csw", "csw0", "mvsw"),
    advice(
      "Make it a column of the data, computed within each person",
      "lag", "l", "f", "d", "L", "lead", "Between", "Within"
    ),
    advice("Write `offset()` without its package", "offset")
  )
})

check_foreign_calls <- function(call, env) {
  for (part in Filter(is.call, as.list(call)[-1L])) {
    name <- called_name(part)
    if (name %in% names(foreign_terms) && is_foreign(part, name, env)) {
      fail_foreign(part)
    }
    if (!rlang::is_call(part, "function")) check_foreign_calls(part, env)
  }
}

fail_foreign <- function(call, like = called_name(call)) {
  fail(
    "syntax", "`%s` does not mean here what it does in other packages. %s.",
    deparse1(call), foreign_terms[[like]]
  )
}

called_name <- function(call) {
  rlang::call_name(call) %||% ""
}

# The user's own functions are plain R, and so are dplyr's and data.table's.
is_foreign <- function(call, name, env) {
  if (name == "offset") {
    return(!is.name(call[[1L]]))
  }
  found <- if (is.name(call[[1L]])) {
    get0(name, env, mode = "function")
  } else {
    quietly(eval(call[[1L]], env))
  }
  if (!is.function(found)) {
    return(TRUE)
  }
  home <- environment(found)
  isNamespace(home) &&
    !getNamespaceName(home) %in% c("dplyr", "data.table")
}

# In a panel, a shift along the rows would run from one person into the next.
check_no_shifts <- function(call) {
  for (part in Filter(is.call, as.list(call)[-1L])) {
    if (called_name(part) %in% c("lag", "lead", "shift", "diff", "flag")) {
      fail_foreign(part, "lag")
    }
    if (!rlang::is_call(part, "function")) check_no_shifts(part)
  }
}
