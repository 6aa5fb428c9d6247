# Roy economies whose MTE is known: 0.3 + 0.2 x + k(u).

roy_shapes <- list(
  "normal" = function(u) -0.5 * qnorm(u),
  "U-shaped" = function(u) 4 * (u - 0.5)^2 - 1 / 3,
  "wavy" = function(u) 0.5 * sin(3 * pi * u) - 1 / (3 * pi)
)

roy_index <- function(x, z) 0.3 * x + z

# With `clusters`, the instrument, the resistance and the outcome's error are
# each correlated within groups. With `sampled`, rows are kept with a
# probability that depends on the outcome, and `w` is its inverse.
draw_roy <- function(n, shape, clusters = NULL, sampled = FALSE) {
  if (sampled) n <- round(n / 0.65)
  g <- rep_len(seq_len(clusters %||% 1L), n)
  share <- if (is.null(clusters)) 0 else 0.2
  normal <- function() {
    sqrt(share) * rnorm(max(g))[g] + sqrt(1 - share) * rnorm(n)
  }
  data <- data.frame(x = rnorm(n), z = normal(), g)
  u <- pnorm(normal())
  noise <- if (shape == "wavy") exp(0.6 * normal()) - exp(0.18) else normal()
  data$d <- as.integer(pnorm(roy_index(data$x, data$z)) > u)
  data$y <- 1 + 0.5 * data$x + 0.2 * qnorm(u) + 0.4 * noise +
    data$d * (0.3 + 0.2 * data$x + roy_shapes[[shape]](u))
  if (!sampled) {
    return(data)
  }
  data$w <- ifelse(data$y > 1.2, 1, 1 / 0.3)
  data[runif(n) < 1 / data$w, ]
}

`%||%` <- rlang::`%||%`

# The population's treatment_effects(), then the PRTE of adding 0.3 to z, for u
# in `range` among those whose score is in `rows`. The index is normal, and
# E[x | index] is linear, so each is an integral in one variable.
roy_effects <- function(shape, range = 0:1, rows = 0:1) {
  index <- seq(
    max(qnorm(rows[[1]]), -7), min(qnorm(rows[[2]]), 7), length.out = 2001
  )
  mass <- dnorm(index, sd = sqrt(1.09))
  gain <- 0.3 + 0.2 * index * 0.3 / 1.09
  k <- roy_shapes[[shape]]
  edges <- seq(range[[1]], range[[2]], length.out = 4001)
  areas <- c(0, cumsum(k(edges[-1] - diff(edges) / 2) * diff(edges)))
  below <- function(p) {
    width <- pmin(pmax(p - range[[1]], 0), diff(range))
    c(
      sum(mass * (gain * width + approx(edges, areas, p, rule = 2)$y)),
      sum(mass * width)
    )
  }
  p <- pnorm(index)
  marginal <- function(q) c(sum(mass * q * (gain + k(p))), sum(mass * q))
  sums <- cbind(
    below(1), below(p), below(1) - below(p), marginal(dnorm(index)),
    marginal(1),
    marginal(p), below(pnorm(index + 0.3)) - below(p)
  )
  sums[1, ] / sums[2, ]
}
