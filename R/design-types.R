# Brings imported columns to the three kinds that a design knows: numbers,
# factors and logicals.

missing_codes <- c("", ".", "..", "-", "?", "NA", "N/A", "NAN", "NULL", "#N/A")

as_model_variable <- function(x, label) {
  if (is.object(x) && !is.factor(x)) {
    x <- unclass(x) # Dates and labelled values count by their numbers.
  }
  if (is.numeric(x) || is.logical(x) && is.null(dim(x))) {
    return(x)
  }
  if (is.logical(x)) {
    return(x + 0L)
  }
  if (is.character(x) && is.null(dim(x))) {
    distinct <- unique(x)
    return(factor(valid_text(distinct))[match(x, distinct)])
  }
  if (!is.factor(x)) {
    fail("variable", "`%s` is of type %s; use numbers.", label, typeof(x))
  }
  # A level of missing values, from addNA(), is a level like any other.
  if (anyNA(levels(x))) attr(x, "levels")[is.na(levels(x))] <- "NA"
  if (!all(validEnc(levels(x)))) attr(x, "levels") <- valid_text(levels(x))
  x
}

# Bytes that are not text in their encoding, as when Latin-1 is read as UTF-8,
# are spelled out: "Z<fc>rich".
valid_text <- function(text) {
  is_broken <- !validEnc(text)
  text[is_broken] <- iconv(text[is_broken], "UTF-8", "UTF-8", sub = "byte")
  text
}

is_missing_code <- function(text) {
  toupper(trimws(text)) %in% missing_codes | grepl("^\\.[a-z]$", text)
}

looks_numeric <- function(text) {
  grouped <- paste0( # In thousands, or in lakhs.
    "[0-9]{1,3}([.,' \u00a0\u202f][0-9]{3})+|",
    "[0-9]{1,2}(,[0-9]{2})+,[0-9]{3}"
  )
  digits <- paste0("([0-9]+|", grouped, ")([.,][0-9]*)?|[.,][0-9]+")
  sign <- "[-+(\u2212$\u20ac\u00a3 ]*"
  unit <- "([eE][-+]?[0-9]+)?[ \u00a0]?[%)\u20ac]?"
  grepl(paste0("^", sign, "(", digits, ")", unit, "$"), trimws(text))
}

# Blanks, and spellings of one word, would each get a coefficient.
check_spelling <- function(levels, label) {
  plain <- tolower(trimws(levels, whitespace = "[\\h\\v]"))
  suspect <- plain %in% c("", ".", plain[duplicated(plain)])
  if (any(suspect)) {
    fail(
      "text", c(
        "`%s` has levels that are blank, or differ only in case or spacing:",
        "%s. Clean them, or write `factor(%s)` if they are meant."
      ), label, list_values(levels[suspect]), label
    )
  }
}

# Numbers that were imported as text would silently become dummies. A factor
# of clean whole numbers, or one made in the formula, is taken as meant.
check_not_numbers <- function(x, label, was_text) {
  levels <- levels(x)
  if (length(levels) > 1000L) { # Enough to judge by, with the first and last.
    levels <- levels[c(1:250, seq(251, length(levels), length.out = 750L))]
  }
  if (!any(grepl("[0-9]", levels))) {
    return(x)
  }
  absent <- is_missing_code(levels)
  odd <- absent | is.na(suppressWarnings(as.numeric(levels)))
  is_numbers <- isTRUE(mean(looks_numeric(levels[!absent])) > 0.9)
  if (is_numbers && (was_text || any(odd))) {
    fail(
      "text",
      c(
        "`%s` holds numbers as text, such as %s. Import it as numbers (see",
        "`dec` and `na.strings` in read.csv()), or write `factor(%s)` if it",
        "holds categories."
      ),
      label, list_values(utils::head(levels[order(!odd)], 3L)), label
    )
  }
  x
}

# R would compare such text alphabetically, or fail without saying why.
check_text_arithmetic <- function(calls, inputs) {
  used <- unlist(lapply(calls, operands))
  if (is.null(used)) {
    return()
  }
  is_text <- vapply(
    inputs, \(x) is.character(x) || is.factor(x) && !is.ordered(x), NA
  )
  for (name in intersect(names(inputs)[is_text], used)) {
    check_not_numbers(
      as_model_variable(inputs[[name]], name), name,
      is.character(inputs[[name]])
    )
  }
}

# The names that an expression treats as numbers.
operands <- function(call) {
  if (!is.call(call)) {
    return(NULL)
  }
  arguments <- as.list(call)[-1L]
  is_numeric <- rlang::is_call(call, c(
    "+", "-", "*", "/", "^", "<", ">", "<=", ">=", "log", "log1p", "exp",
    "sqrt", "poly", "scale", "cut", "findInterval", "pmin", "pmax"
  ))
  direct <- if (is_numeric) as.character(Filter(is.name, arguments))
  c(direct, unlist(lapply(Filter(is.call, arguments), operands)))
}

as_regressor <- function(x, label, is_column = TRUE) {
  if (is.numeric(x) && !is.object(x)) {
    return(x)
  }
  clean <- as_model_variable(x, label)
  if (is_column && is.factor(clean) && !anyNA(levels(x))) {
    check_not_numbers(clean, label, is.character(x))
  }
  clean
}

as_numbers <- function(x, label, role) {
  if (is.numeric(x) && !is.object(x) && is.null(dim(x))) {
    return(x)
  }
  x <- as_regressor(x, label)
  if (is.factor(x)) {
    fail(
      "text", "The %s `%s` must be numeric, but holds %s.",
      role, label, list_values(levels(x), 4L)
    )
  }
  if (NCOL(x) != 1L) {
    fail("variable", "The %s `%s` must be a single column.", role, label)
  }
  x
}

# A two-valued variable as list(values, selected, levels): the numbers to
# compare, the one that means selected, and the labels of both.
as_indicator <- function(x, label) {
  is_text <- is.character(x)
  x <- as_model_variable(x, label)
  if (NCOL(x) != 1L) {
    fail("indicator", "The indicator `%s` must be a single column.", label)
  }
  codes <- cpp_distinct_values(x, NULL, all_regimes, 6L)
  if (is_text) {
    codes <- codes[order(tolower(trimws(levels(x)[codes])), method = "radix")]
  }
  levels <- if (is.factor(x)) levels(x)[codes] else as.vector(codes, typeof(x))
  check_two_levels(levels, label)
  list(values = x, selected = codes[[2L]], levels = as.character(levels))
}

check_two_levels <- function(levels, label) {
  count <- length(levels)
  if (is.character(levels) && count == 2L) {
    count <- sum(
      !duplicated(tolower(trimws(levels))) & !is_missing_code(levels)
    )
  }
  if (count != 2L) {
    fail(
      "indicator",
      "`%s` must take two values, one for each choice, but holds %s%s.",
      label,
      c("only ", "", "more, such as ")[[findInterval(count, c(2, 6)) + 1L]],
      list_values(levels)
    )
  }
}
