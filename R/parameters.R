# The table of a fit's coefficients, its `layout`. The core gives their order
# and meaning:
# - `owner`, the equation that each describes, and its `regime` if they differ;
# - `role`: "location", "scale", "shape", "dependence", "control", "curve" and
#   a few more;
# - its `index` and `column` there, if any, and the `term` that it is or sets;
# - its `link`, and its `standing`: "free", "fixed" or "implied".
# The rest is a view for people: each one's `name`, that without the regime's
# number (its `stem`), its `prefix` and its `component`. `positions` has each
# index's coefficients, `errors` the error terms, and `parts` serves `part =`.

parameter_table <- function(entry, sample, controls) {
  entry(sample, controls, list(wanted = "parameters"), machine())
}

# `terms` names the table's terms, and `numbers` the regimes.
new_layout <- function(table, equations, indexes = names(equations),
                       terms = table$term, numbers = 0:1) {
  if (sum(!is.na(unique(table$regime))) < 2L) table$regime[] <- NA
  is_term <- is.na(table$column)
  table$stem <- terms
  for (index in unique(table$index[!is_term])) {
    rows <- which(table$index == index & !is_term)
    source <- equations[[index]] %||% equations[[table$owner[[rows[[1L]]]]]]
    table$stem[rows] <- source$names[table$column[rows]]
  }
  is_numbered <- is_term & !is.na(table$regime)
  table$name <- table$stem
  table$name[is_numbered] <- paste0(
    table$stem[is_numbered], numbers[table$regime[is_numbered] + 1L]
  )
  with_components(table, indexes)
}

with_components <- function(layout, indexes) {
  is_indexed <- layout$index %in% indexes & layout$role != "control"
  layout$component <- layout$index
  layout$component[!is_indexed] <- "error"
  layout$component[layout$role == "curve"] <- "curve"
  prefixes <- if (length(indexes) > 1L) index_prefixes(indexes) else ""
  layout$prefix <- c("", prefixes)[
    is_indexed * match(layout$index, indexes, 0L) + 1L
  ]
  layout$positions <- layout$parts <- lapply(
    setNames(nm = indexes), \(index) which(layout$index == index)
  )
  errors <- which(layout$component == "error")
  layout$errors <- setNames(errors, layout$name[errors])
  layout
}

index_prefixes <- function(indexes) {
  initials <- c(
    selection = "S", outcome = "O", gain = "G", initial = "I", growth = "G",
    later = "L", structural = "C", structural_later = "CL", score = "P",
    sigma = "sigma",
    rho = "rho"
  )
  paste0(initials[equation_stem(indexes)], equation_number(indexes), ":")
}

# The positions of the coefficients with a role, for each of the `owners`.
positions_of <- function(layout, role, owners = NULL) {
  found <- which(layout$role %in% role)
  if (is.null(owners)) {
    return(found)
  }
  unlist(lapply(owners, \(owner) found[layout$owner[found] == owner]))
}

# Those of them that are one number, and not the coefficients of an index.
scalars_of <- function(layout, role) {
  which(layout$role %in% role & is.na(layout$column))
}

# The first coefficient of each dependence that is estimated. The core searches
# over these.
level_positions <- function(layout) {
  which(
    layout$role == "dependence" & layout$standing != "fixed" &
      layout$column %in% c(NA, 1L)
  )
}

# The copulas' parameters whose range ends at independence.
floor_positions <- function(layout) {
  which(
    layout$role == "dependence" & has_floor(layout$link) & is.na(layout$column)
  )
}

fixed_positions <- function(layout) {
  which(layout$standing == "fixed")
}

# Each link takes a parameter, within its `range`, to an `index`. `slope` is the
# parameter's derivative in that index.
links <- list(
  identity = list(
    index = identity, value = identity, slope = \(x) rep(1, length(x)),
    range = c(-Inf, Inf), label = "%s"
  ),
  atanh = list(
    index = atanh, value = tanh, slope = \(x) 1 - x^2, range = c(-1, 1),
    label = "atanh(%s)"
  ),
  log = list(
    index = log, value = exp, slope = identity, range = c(0, Inf),
    label = "log(%s)"
  ),
  log_above_one = list(
    index = \(x) log(x - 1), value = \(x) 1 + exp(x), slope = \(x) x - 1,
    range = c(1, Inf), label = "log(%s - 1)"
  ),
  inverse_square = list(
    index = \(x) 1 / sqrt(x), value = \(x) 1 / pmax(x, 0)^2,
    slope = \(x) -2 * x^1.5, range = c(0, Inf), label = "1 / sqrt(%s)"
  )
)

# A copula's parameter under independence, for each of these links.
independence <- function(link) {
  as.double(link == "log_above_one")
}

# Whether that is the lower end of its range.
has_floor <- function(link) {
  link %in% c("log", "log_above_one")
}

# Whether each value lies in its link's range. A copula may lie on its floor,
# and degrees of freedom at infinity.
is_in_range <- function(values, link, role) {
  ends <- vapply(links[link], `[[`, numeric(2L), "range")
  is_floor <- role == "dependence" & has_floor(link) & values == ends[1L, ]
  !is.na(values) & (values > ends[1L, ] | is_floor) &
    (values < ends[2L, ] | link == "inverse_square")
}

describe_bounds <- function(link, role) {
  switch(link,
    identity = "finite", atanh = "between -1 and 1",
    paste(
      if (role == "dependence") "at least" else "above",
      links[[link]]$range[[1L]]
    )
  )
}

has_only_fixed_dependence <- function(layout) {
  "dependence" %in% layout$role && length(level_positions(layout)) == 0L
}

degrees_positions <- function(layout) {
  which(layout$link == "inverse_square")
}

# How far the rows of `points` lie from a fit's coefficients. Degrees of freedom
# can be infinite, so their move is the first-order one from their index.
moves_from <- function(fit, points) {
  own <- seq_along(fit$coefficients)
  moves <- sweep(
    points, 2L, replace(numeric(ncol(points)), own, fit$coefficients)
  )
  link <- links$inverse_square
  for (k in degrees_positions(fit$layout)) {
    df <- fit$coefficients[[k]]
    pace <- if (is.finite(df)) link$slope(df) else 0
    moves[, k] <- pace * (link$index(points[, k]) - link$index(df))
  }
  moves
}
