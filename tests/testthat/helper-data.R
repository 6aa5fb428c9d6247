works <- inlf ~ educ + exper + age + nwifeinc + kidslt6
wage <- lwage ~ educ + exper

women <- transform(
  selfselect::mroz,
  kids = as.numeric(kidslt6 + kidsge6 > 0), agesq = age^2,
  copies = 1 + age %% 4, county = factor(unem), older = factor(age %/% 10)
)

draw_selected <- function(seed, n = 500, rho = 0.5, strength = 1) {
  withr::local_seed(seed)
  x <- rnorm(n)
  z <- rnorm(n)
  v <- rnorm(n)
  e <- rho * v + sqrt(1 - rho^2) * rnorm(n)
  s <- as.integer(0.5 * x + strength * z + v > 0)
  data.frame(s, y = ifelse(s == 1, 1 + x + e, NA), x, z)
}

draw_switching <- function(seed, n = 500, strength = 1) {
  withr::local_seed(seed)
  x <- rnorm(n)
  z <- rnorm(n)
  v <- rnorm(n)
  e <- sapply(c(-0.3, 0.5), function(r) r * v + sqrt(1 - r^2) * rnorm(n))
  s <- as.integer(0.5 * x + strength * z + v > 0)
  data.frame(s, y = ifelse(s == 1, 1 + x + e[, 2], 0.5 * x + e[, 1]), x, z)
}

without_modes <- function(code) {
  suppressWarnings(code, classes = "selfselect_warning_maximum")
}

simd_paths <- function() selfselect:::hardware$simd

expect_same_fit <- function(actual, expected, tolerance = 1e-7) {
  scale <- stdEr(expected)
  gap <- abs(coef(actual) - coef(expected)) / scale
  testthat::expect_lt(max(gap, na.rm = TRUE), 10 * tolerance)
  testthat::expect_equal(
    unname(vcov(actual) / tcrossprod(scale)),
    unname(vcov(expected) / tcrossprod(scale)),
    tolerance = tolerance
  )
}

expect_failure_of <- function(code, kind, pattern = NULL) {
  testthat::expect_error(
    code, pattern, class = paste0("selfselect_error_", kind)
  )
}
