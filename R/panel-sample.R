# A panel's sample: who and when each row is, and what must hold within people.

# `keys` has the quosures `id` and `time`. Their numbers become `extras`.
panel_sample <- function(formulas, keys, data, options, model) {
  for (formula in formulas) check_no_shifts(formula)
  keys <- Map(read_key, keys, names(keys), list(data))
  if (is.null(keys$id)) {
    fail("argument", "`id` must name the person, as in `id = ~ person`.")
  }
  keys <- keys[lengths(keys) > 0L]
  options$extras <- lapply(keys, `[[`, "numbers")
  options$inputs <- unlist(unname(lapply(keys, `[[`, "inputs")), FALSE)
  sample <- build_sample(formulas, c(all_regimes, selected), data, options)
  if (any(sample$counts == 0)) fail_estimate("one_regime", 0L, sample)
  sample$equations$outcome$family <- "normal"
  sample$panel <- lapply(keys, `[`, c("label", "terms", "values", "names"))
  sample <- count_people(sample)
  sample <- cluster_people(sample, model$method, options$small_sample)
  if (model$effects == "mundlak") sample$panel$means <- person_means(sample)
  has_periods <- model$method == "2step" && !is.null(keys$time)
  if (has_periods) sample$panel$intercepts <- period_intercepts(sample)
  sample$equations <- lapply(
    sample$equations, with_person_means, sample$panel, sample$extras$id
  )
  sample$equations$outcome <- with_period_intercepts(
    sample$equations$outcome, sample$panel, sample$extras$time
  )
  if (model$method == "2step") split_probit(sample) else sample
}

# A variable that numbers people or periods, given as a formula, a name or a
# bare column. Only periods need an order and names.
read_key <- function(quosure, name, data) {
  value <- evaluate_argument(quosure, data, name)
  if (is.null(value)) {
    return(NULL)
  }
  if (rlang::is_string(value)) {
    value <- rlang::new_formula(
      NULL, as.name(value), rlang::quo_get_env(quosure)
    )
  }
  key <- if (inherits(value, "formula")) {
    read_formula(check_formula(value, name, sides = 1L), data)
  } else {
    read_argument(quosure, name, data)
  }
  if (length(key$variables) != 1L || !is.null(dim(key$variables[[1L]]))) {
    fail("argument", "`%s` must name one variable, as in `~ x`.", name)
  }
  x <- key$variables[[1L]]
  numbers <- id_numbers(unclass(x), names(key$variables))
  count <- max(numbers, 0L, na.rm = TRUE)
  values <- x[tally_groups(numbers, count, list())$first]
  if (name == "time") {
    ranks <- order(values, method = "radix")
    values <- values[ranks]
    numbers <- order(ranks)[numbers]
  }
  list(
    label = names(key$variables), terms = key$terms, inputs = key$inputs,
    values = key_values(values),
    names = if (name == "time") as.character(values) else character(),
    numbers = numbers
  )
}

key_values <- function(x) {
  if (is.factor(x)) as.character(x) else as.vector(unclass(x))
}

key_groups <- function(sample, name) {
  list(
    of_row = sample$extras[[name]], count = length(sample$panel[[name]]$values)
  )
}

tally_key <- function(sample, name, regime = all_regimes) {
  groups <- key_groups(sample, name)
  tally_groups(groups$of_row, groups$count, sample, regime)
}

# The numbers of the people or periods in the rows to predict for.
key_numbers <- function(sample, name, data) {
  key <- sample$panel[[name]]
  needed <- intersect(
    all.vars(attr(key$terms, "variables")), names(sample$columns)
  )
  is_own <- !is.null(data$extras) &&
    identical(data$columns[needed], sample$columns[needed])
  if (is.null(key) || is_own) {
    return(data$extras[[name]])
  }
  x <- extra_on(key$terms, key$values[sample$extras[[name]]], data, sample)
  numbers <- match(key_values(x), key$values, incomparables = NA)
  unseen <- unique(x[is.na(numbers) & !is.na(x)])
  # The fit forgets the people of whom it had no row.
  if (length(unseen) > 0L && !anyNA(key$values)) {
    fail(
      "newdata", "`%s` has a value that the fit has not seen: %s.",
      key$label, list_values(as.character(unseen))
    )
  }
  numbers
}

count_people <- function(sample) {
  firsts <- tally_key(sample, "id")$first
  firsts <- firsts[!is.na(firsts)]
  if (length(firsts) < 2L) {
    fail("cluster", "`%s` holds only one person.", sample$panel$id$label)
  }
  culprit <- varying_person(sample$weights, sample[names(sample) != "weights"])
  if (!is.null(culprit)) {
    fail(
      "weights", "`weights` must be constant within a person, but vary in %s.",
      culprit
    )
  }
  sample$panel$people <- sample$panel$repeated_people <- length(firsts)
  if (sample$weight_type == "frequency") {
    sample$panel$repeated_people <- sum(sample$weights[firsts])
  }
  sample
}

# Describes the first person in whose rows `x` takes several values.
varying_person <- function(x, sample) {
  if (is.null(x)) {
    return(NULL)
  }
  varying <- which(unclass(x) != .subset(x, first_rows(sample)))
  if (length(varying) > 0L) varying <- intersect(varying, rows_in(sample))
  if (length(varying) > 0L) {
    id <- sample$panel$id
    person <- id$values[[sample$extras$id[[varying[[1L]]]]]]
    phrase("`%s` = %s", id$label, list_values(person))
  }
}

# For each row, the first that the fit uses of the same person.
first_rows <- function(sample) {
  tally_key(sample, "id")$first[sample$extras$id]
}

person_clusters <- function(sample) {
  setNames(list(sample$extras$id), sample$panel$id$label)
}

check_nested <- function(clusters, sample) {
  for (name in names(clusters)) {
    culprit <- varying_person(clusters[[name]], sample)
    if (!is.null(culprit)) {
      fail(
        "cluster",
        "Each person must lie in one cluster, but `%s` varies in %s.",
        name, culprit
      )
    }
  }
  clusters
}

# A person's rows are never independent. Many people of equal weight need no
# jackknife.
cluster_people <- function(sample, method, small_sample) {
  check_nested(c(sample$clusters, survey_units(sample)), sample)
  if (sample$vcov == "robust" || sample$vcov == "model" && method == "2step") {
    sample$clusters <- person_clusters(sample)
    sample$vcov <- "cluster"
    sample$is_jackknifed <- isTRUE(sample$is_jackknifed) ||
      small_sample == "jackknife" && sample$panel$repeated_people < 200
  }
  sample
}
