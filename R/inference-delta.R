# Quantities that remember how they depend on the coefficients, so that the
# delta method needs each formula's derivatives only once.

# A linear index, or with no `equation` a single coefficient.
quantity <- function(value, positions, equation = NULL) {
  list(value = value, positions = positions, equation = equation)
}

coefficient_quantity <- function(fit, position) {
  quantity(fit$coefficients[[position]], position)
}

index_quantity <- function(fit, name, data) {
  equation <- data$equation(name)
  positions <- fit$layout$positions[[name]]
  value <- linear_index(equation, fit$coefficients[positions], data$size)
  quantity(value, positions, equation)
}

# A function of other quantities. `slopes` lists its derivative in each, and
# is evaluated only if a standard error is asked for.
derived <- function(value, inputs, slopes) {
  list(value = value, inputs = inputs, slopes = function() slopes)
}

times <- function(a, b) {
  derived(a$value * b$value, list(a, b), list(b$value, a$value))
}

plus <- function(a, b, sign = 1) {
  derived(a$value + sign * b$value, list(a, b), list(1, sign))
}

over <- function(a, b) {
  value <- a$value / b$value
  derived(value, list(a, b), list(1 / b$value, -value / b$value))
}

probability <- function(index, link = "probit") {
  density <- if (link == "logit") dlogis else dnorm
  value <- exp(log_cdf(index$value, link))
  derived(value, list(index), list(density(index$value)))
}

# E[v | choice] for a standard normal v, where the choice is 1 if index + v > 0.
selection_term <- function(index, choice) {
  sign <- 2 * choice - 1
  tails <- normal_tails(sign * index$value)
  derived(sign * tails$mills_ratio, list(index), list(-tails$delta))
}

# The gradient, as a list of indexes and coefficients with a `slope` on each.
gradient_terms <- function(x, slope = 1) {
  if (is.null(x$inputs)) {
    return(list(c(x[c("positions", "equation")], list(slope = slope))))
  }
  terms <- Map(
    \(input, s) gradient_terms(input, slope * s), x$inputs, x$slopes()
  )
  terms <- unlist(terms, FALSE)
  # Terms that share a design are merged, so that it is read once.
  keys <- vapply(terms, function(term) {
    paste(term$positions[1L], rlang::obj_address(term$equation))
  }, "")
  lapply(unname(split(terms, factor(keys, unique(keys)))), function(same) {
    same[[1L]]$slope <- Reduce(`+`, lapply(same, `[[`, "slope"))
    same[[1L]]
  })
}

# The covariance with aliased and separated coefficients held fixed.
known_covariance <- function(fit) {
  covariance <- fit$vcov
  unknown <- is.na(diag(covariance))
  if (!all(unknown)) covariance[unknown, ] <- covariance[, unknown] <- 0
  covariance
}

# The standard error of a quantity in each row.
row_errors <- function(x, fit) {
  terms <- gradient_terms(x)
  positions <- unlist(lapply(terms, `[[`, "positions"))
  covariance <- known_covariance(fit)[positions, positions, drop = FALSE]
  sqrt(pmax(cpp_row_variances(terms, covariance, x$value, machine()), 0))
}

# The weighted mean of a quantity, and its gradient in all the coefficients.
# Rows where it or the weight is missing do not count.
average <- function(x, weights, fit) {
  weights[is.na(x$value)] <- NA
  total <- sum(weights, na.rm = TRUE)
  terms <- gradient_terms(x)
  positions <- unlist(lapply(terms, `[[`, "positions"))
  sums <- rowsum(cpp_sum_gradients(terms, weights, machine()), positions)
  gradient <- numeric(length(fit$coefficients))
  gradient[as.integer(rownames(sums))] <- sums / total
  list(
    value = sum(weights * x$value, na.rm = TRUE) / total, gradient = gradient
  )
}

# Inference for a list of averages.
delta_table <- function(averages, fit, level) {
  estimate <- vapply(averages, `[[`, 1, "value", USE.NAMES = FALSE)
  size <- length(fit$coefficients)
  gradients <- matrix(vapply(averages, `[[`, numeric(size), "gradient"), size)
  error <- sqrt(
    pmax(colSums(gradients * known_covariance(fit) %*% gradients), 0)
  )
  # An effect that rests on aliased coefficients alone is unknown, not 0.
  is_aliased <- is.na(fit$coefficients)
  moves <- function(rows) colSums(gradients[rows, , drop = FALSE] != 0) > 0L
  unknown <- moves(is_aliased) & !moves(!is_aliased)
  estimate[unknown] <- error[unknown] <- NA
  statistic <- replace(estimate / error, error == 0, NA)
  tails <- (1 + c(-1, 1) * level) / 2
  limits <- estimate + outer(error, qt(tails, reference_df(fit)))
  if (!is.null(fit$bootstrap) && length(estimate) > 0L) {
    known <- which(!is.na(diag(fit$vcov)))
    shifts <- sweep(
      fit$bootstrap$replicates[, known, drop = FALSE], 2L,
      fit$coefficients[known]
    )
    limits <- estimate + percentile_limits(
      shifts %*% gradients[known, , drop = FALSE], tails
    )
  }
  list(
    estimate = estimate, std.error = error, statistic = statistic,
    p.value = 2 * pt(-abs(statistic), reference_df(fit)),
    conf.low = limits[, 1L], conf.high = limits[, 2L]
  )
}
