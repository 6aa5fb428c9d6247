# The benchmark's data: 10 regressors, 2 instruments and 58% selected.

simulate_economy <- function(rows, seed = 1) {
  set.seed(seed)
  x <- matrix(rnorm(rows * 10), rows, dimnames = list(NULL, paste0("x", 1:10)))
  data <- data.frame(x, z1 = rnorm(rows), z2 = rnorm(rows))
  v <- rnorm(rows)
  index <- 0.28 + drop(x %*% rep(c(0.2, -0.2), 5)) + 0.6 * data$z1 - 0.4 *
    data$z2
  data$s <- as.integer(index + v > 0)
  data$latent <- 1 + drop(x %*% seq(0.1, 1, 0.1)) / 2 + 0.5 * v +
    rnorm(rows, sd = 0.87)
  data$y <- ifelse(data$s == 1, data$latent, NA)
  data
}

regressors <- paste0("x", 1:10)
choice <- reformulate(c(regressors, "z1", "z2"), "s")
outcome_of <- function(response, ...) {
  reformulate(c(regressors, ...), response, env = parent.frame())
}
