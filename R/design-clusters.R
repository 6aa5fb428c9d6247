# Clusters: as given when fitting, or named afterwards.

clusters_from <- function(quosure, data) {
  value <- evaluate_argument(quosure, data, "cluster")
  if (is.null(value)) {
    return(NULL)
  }
  variables <- named_variables(value, data, rlang::as_label(quosure))
  ways <- as.list(setNames(nm = names(variables)))
  if (inherits(value, "formula") && length(variables) > 0L) {
    pattern <- attr(terms.formula(value, data = data), "factors")
    ways <- apply(pattern > 0L, 2L, \(has) names(which(has)), simplify = FALSE)
  }
  is_vector <- vapply(variables, \(x) is.atomic(x) && is.null(dim(x)), NA)
  if (!length(ways) %in% 1:2 || !all(is_vector)) {
    fail("cluster", "`cluster` must have one or two terms, as in `~ g + h`.")
  }
  numbers <- Map(id_numbers, variables, names(variables))
  lapply(ways, \(labels) Reduce(crossed_groups, numbers[labels]))
}

crossed_groups <- function(first, second) {
  group_numbers(first + max(first, 0, na.rm = TRUE) * second)
}

# Clusters named after fitting, on the fit's rows.
clusters_after_fit <- function(fit, quosure) {
  if (rlang::quo_is_null(quosure)) {
    return(NULL)
  }
  sample <- fit$sample
  data <- data_for(fit, quosure)
  clusters <- clusters_from(quosure, data)
  Map(function(numbers, name) {
    numbers <- on_sample_rows(numbers, name, sample)
    if (anyNA(numbers[rows_in(sample)])) {
      fail("cluster", "`%s` is missing in rows that the fit uses.", name)
    }
    replace(numbers, sample$na_action, NA)
  }, clusters, names(clusters))
}

# From a value for each row of the data, or for each row in use.
on_sample_rows <- function(x, name, sample) {
  used <- which(!is.na(sample$regime))
  if (length(x) == length(used) && length(x) != sample$data_size) {
    return(x[match(seq_len(sample$size), used)])
  }
  check_size(x, name, sample$data_size)[sample$data_rows %||% TRUE]
}

id_numbers <- function(x, label) {
  x <- decode_import(x)
  check_not_long(x, label, 2^53)
  group_numbers(x)
}

# Positive whole numbers that tell the groups apart.
group_numbers <- function(x) {
  if (is.factor(x)) {
    return(as.integer(x))
  }
  x <- unclass(x)
  numbers <- if (is.numeric(x) || is.logical(x)) cpp_group_numbers(x)
  numbers %||% match(x, unique(x[!is.na(x)]))
}
