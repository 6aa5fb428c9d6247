# How marginal_effects() averages the change in a prediction. A variable that
# enters only by itself moves each index by a constant, which spares predicting
# again. The `job` has the `fit`, the `type` of prediction and the `equations`
# behind it, the `data` with their `ties` and the `targets` on them, and the
# `rows` to average.

# For each variable: its `contrasts`, and their `means` as averages() gives
# them, with the targets varying fastest.
variable_effects <- function(variables, job) {
  sample <- job$fit$sample
  tied <- unlist(lapply(job$ties, all.vars))
  is_separate <- variables %in%
    setdiff(separate_variables(job$equations, sample), tied)
  is_discrete <- discrete_variables(variables, job$equations, sample)
  effects <- vector("list", length(variables))
  slopes <- is_separate & !is_discrete
  effects[slopes] <- slope_effects(variables[slopes], job)
  levels <- is_separate & is_discrete
  effects[levels] <- level_effects(variables[levels], job)
  effects[!is_separate] <- Map(
    predicted_effects, variables[!is_separate], is_discrete[!is_separate],
    list(job)
  )
  effects
}

# The variables that enter only as `x` or `factor(x)`, and in no interaction.
separate_variables <- function(equations, sample) {
  if (!is.null(sample$panel$periods$columns) && !is.null(equations$selection)) {
    return(NULL) # Each period has its own coefficients.
  }
  if (!is.null(sample$extras$left_out) && !is.null(equations$selection)) {
    return(NULL) # The controls enter the score apart.
  }
  tangled <- lapply(equations, function(equation) {
    terms <- equation$terms
    calls <- as.list(attr(terms, "variables"))[-1L]
    is_joint <- attr(terms, "order") > 1L
    is_simple <- vapply(calls, is_plain_call, NA)
    if (any(is_joint)) {
      joint <- attr(terms, "factors")[, is_joint, drop = FALSE]
      is_simple <- is_simple & rowSums(joint) == 0L
    }
    lapply(calls[!is_simple], all.vars)
  })
  setdiff(
    names(sample$columns), unlist(c(tangled, lapply(sample$limits, all.vars)))
  )
}

is_plain_call <- function(call) {
  is.name(call) ||
    rlang::is_call(call, c("factor", "as.factor"), 1L) && is.name(call[[2L]])
}

# The variable behind each of an equation's columns, if it is a separate one.
column_variables <- function(equation) {
  names <- vapply(term_inputs(equation$terms), \(x) c(x, "")[[1L]], "")
  c("", names, "", "")[equation$assign + 1L]
}

difference <- function(to, from, step) {
  over(minus(to, from), step)
}

split_means <- function(means, counts) {
  owners <- rep(seq_along(counts), counts)
  lapply(seq_along(counts), \(k) means[, owners == k, drop = FALSE])
}

# Any other variable: the predictions are made again with it changed.
predicted_effects <- function(name, is_discrete, job) {
  change <- variable_change(name, is_discrete, job)
  at <- function(values) {
    data <- job$data$with(setNames(list(values), name))
    effect_targets(job$fit, job$type, data)
  }
  from <- at(change$from)
  means <- lapply(seq_along(change$contrasts), function(k) {
    changes <- Map(difference, at(change$to(k)), from, list(change$step))
    averages(changes, job$rows, job$fit)
  })
  list(contrasts = change$contrasts, means = unlist(means))
}
