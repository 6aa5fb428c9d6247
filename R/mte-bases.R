# The functions of u from which a curve is built. A basis returns their `height`
# at each u, and their integrals, `area`.

normal_basis <- function(u) {
  quantile <- qnorm(pmin(pmax(u, 1e-300), 1 - 1e-16))
  list(height = cbind(quantile), area = cbind(-dnorm(quantile)))
}

# Powers, then truncated powers, each less its mean over the unit interval.
series_basis <- function(degree, knots) {
  function(u) cpp_series_basis(u, degree, knots)
}

# A constant of integration, then Chebyshev's polynomials on `ends`, which keep
# their end values beyond. Areas are counted from the middle.
chebyshev_basis <- function(ends, size) {
  half <- diff(ends) / 2
  orders <- seq_len(size) - 1L
  # The integral of T[j] is T[j + 1] / (2 j + 2) - T[j - 1] / (2 j - 2).
  integrate <- function(values) {
    each <- function(x) rep(x, each = nrow(values))
    values[, orders + 2L, drop = FALSE] *
      each(half / c(1, 2 * orders[-1L] + 2)) -
      values[, pmax(orders, 1L), drop = FALSE] *
        each(half / c(Inf, Inf, 2 * orders[-(1:2)] - 2))
  }
  middle <- integrate(rbind(cospi(0:size / 2)))
  function(u) {
    inside <- pmin(pmax(u, ends[[1L]]), ends[[2L]])
    angle <- acos(pmin((inside - ends[[1L]]) / half - 1, 1))
    values <- cos(outer(angle, 0:size))
    height <- values[, orders + 1L, drop = FALSE]
    area <- integrate(values) - rep(middle, each = length(u)) +
      (u - inside) * height
    list(height = cbind(0, height), area = cbind(1, area))
  }
}
