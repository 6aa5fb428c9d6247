# Probabilities that stay accurate in the tails, for columns of numbers.

# A row for each row: the quantity, and its derivative in each of its inputs.
with_slopes <- function(x, size) {
  matrix(cpp_row_slopes(list(x), size, machine()), size, length(x$inputs) + 1L)
}

# log Phi(x), the Mills ratio phi(x) / Phi(x), and minus its derivative.
normal_tails <- function(x) {
  ratio <- with_slopes(operate("mills_ratio", x), length(x))
  list(
    log_cdf = values_of(log_probability(x), length(x)),
    mills_ratio = ratio[, 1L], delta = -ratio[, 2L]
  )
}

# The `value` of joint_choice(), and its derivatives in `a` and `b`.
log_joint_choice <- function(a, b, rho, first, second) {
  joint <- with_slopes(joint_choice(a, b, rho, first, second), length(a))
  list(value = joint[, 1L], a = joint[, 2L], b = joint[, 3L])
}

# Beyond the `limit`, a probability is 0 or 1 to the last digit.
link_functions <- function(link) {
  switch(link,
    probit = list(cdf = pnorm, density = dnorm, quantile = qnorm, limit = 8.3),
    logit = list(cdf = plogis, density = dlogis, quantile = qlogis, limit = 37)
  )
}
