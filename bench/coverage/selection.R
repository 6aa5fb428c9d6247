# Every coefficient of the selection family, on 3,000 rows.

draw <- function(n = 3000) {
  d <- list2DF(
    sapply(c("x", "z", "q", "v", "a", "b"), \(name) rnorm(n), simplify = FALSE)
  )
  d$hours <- pmax(2 * (0.3 + 0.5 * d$x + d$z + d$v), 0)
  d$s <- d$hours > 0
  d$u1 <- 0.5 * d$v + sqrt(0.75) * d$a
  d$y1 <- 1 + d$x + 2 * d$u1
  d$y0 <- 0.5 * d$x - 0.3 * d$v + sqrt(0.91) * d$b
  d$y <- ifelse(d$s, d$y1, d$y0)
  d
}

choice <- s ~ x + z
gamma <- c(0.3, 0.5, 1)
check <- function(name, truth, fit) {
  study(name, truth, \() intervals(fit(draw())))
}

check("Probit", gamma, \(d) probit(choice, d))
check("Logit", gamma, function(d) {
  binaryChoice(
    0.3 + 0.5 * x + z + qlogis(pnorm(v)) > 0 ~ x + z, d, link = "logit"
  )
})
check("Two-step", c(gamma, 1, 1, 1, 2, 0.5), \(d) heckit(choice, y ~ x, d))
check("ML", c(gamma, 1, 1, 2, 0.5), \(d) selection(choice, y ~ x, d))
check(
  "Switching, two-step", c(gamma, 0, 0.5, 0.3, 1, -0.3, 1, 1, 1, 2, 0.5),
  \(d) heckit(choice, list(y ~ x, y ~ x), d)
)
check(
  "Switching, ML", c(gamma, 0, 0.5, 1, -0.3, 1, 1, 2, 0.5),
  \(d) selection(choice, list(y ~ x, y ~ x), d)
)
treated <- I(y1 + s * (0.7 + 0.2 * x)) ~ x * s
check(
  "Treatment, two-step", c(gamma, 1, 1, 0.7, 0.2, 1, 2, 0.5),
  \(d) treatReg(choice, treated, d, method = "2step")
)
check(
  "Treatment, ML", c(gamma, 1, 1, 0.7, 0.2, 2, 0.5),
  \(d) treatReg(choice, treated, d)
)
check(
  "Binary outcome", c(gamma, 0.5, 0.5, 0.5),
  \(d) selection(choice, y > 0 ~ x, d)
)
limits <- c(-Inf, 0, 1.5, 3, Inf)
check(
  "Interval outcome", c(gamma, 1, 1, log(2), atanh(0.5), 2, NA, 0.5),
  \(d) selection(choice, cut(y, limits) ~ x, d, boundaries = limits)
)
check("Instrumented two-step", c(gamma, 1, 1, 0.5, 1, 2, 0.5), function(d) {
  d$w <- d$q + 0.8 * d$a + 0.3 * d$v
  heckit(choice, I(y + 0.5 * w) ~ x + w, d, inst = ~ x + q)
})
check(
  "Censored selection", c(2 * gamma, 2, 1, 1, 0.5, 2, 0.5),
  \(d) selection(hours ~ x + z, y ~ x, d, type = 3)
)
check(
  "Truncated", c(1, 1, 2),
  \(d) truncated_reg(y1 ~ x, d, left = -1 + z / 2, right = 6)
)
check(
  "Censored", c(1, 1, 2),
  \(d) censored_reg(y1 ~ x, d, left = 0, right = 4 + abs(z))
)
