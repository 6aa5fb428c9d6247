# Probabilities that stay accurate in the tails, from the core's kernels.

# log Phi(x), the Mills ratio phi(x) / Phi(x), and minus its derivative.
normal_tails <- function(x) {
  cpp_normal_tails(x, machine())
}

log_cdf <- function(x, link = "probit") {
  if (link == "logit") plogis(x, log.p = TRUE) else normal_tails(x)$log_cdf
}

# log P(lower < mean + sigma u < upper) for a standard normal u.
log_normal_mass <- function(mean, sigma, lower, upper) {
  limits <- list(lower - mean, upper - mean)
  zero <- list(numeric(length(mean)))
  cpp_kernel("interval", zero, 1 / sigma, limits, 1, machine())[[1L]]
}

# The log probability of two choices with the indexes `a` and `b`, whose errors
# have the correlation `rho`; and its derivatives in a, b and atanh(rho).
log_joint_choice <- function(a, b, rho, first, second) {
  terms <- cpp_kernel(
    "binary", list(a, b), atanh(rho), list(second), 2 * first - 1, machine()
  )
  setNames(terms, c("value", "a", "b", "theta"))
}
