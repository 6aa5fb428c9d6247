# Every row kernel, on every instruction set: its derivatives against numerical
# ones, away from any optimum and in the tails.

# Each row is a kernel's inputs, and then its data.
kernel_points <- function(kernel) {
  z <- c(-30, -7, -1.2, 0.3, 6, 25)
  m <- c(-9, 0.4, 12)
  if (kernel$part == "copula") {
    plain <- plain_copulas[[kernel$name]]
    indexes <- links[[plain$link]]$index(plain$parameters)
    return(expand.grid(z, c(-20, -5, 0.4, 3, 15), indexes))
  }
  s <- c(0.1, 0.3, 0.9) # For 100, 11 and 1.2 degrees of freedom.
  rho <- c(-2.5, 0.1, 1.5)
  counts <- c(0, 1, 7, 400)
  own <- switch(kernel$name,
    multinomial = expand.grid(z, m, 0:2),
    difference = ,
    index_given = ,
    rules_correlation = expand.grid(m, rho, rho)[seq_len(kernel$inputs)],
    level = expand.grid(c(-3, -0.2), -c(3.5, 40), c(-2, -0.1), -c(2.1, 9)),
    other_level = ,
    lee_ratio = expand.grid(-c(0.01, 0.06, 1, 30)),
    score_before = expand.grid(c(-1, 0.2, 3), c(-6, -2.5), counts[-1]),
    negbin_mean = expand.grid(z[3:4], c(-2, 1, 6), s, rho),
    negbin = expand.grid(c(-2, 1, 6), c(0.01, s, 3), counts),
    plain_poisson = expand.grid(c(-2, 1, 6), counts),
    poisson = expand.grid(c(-2, 1, 6), c(-2, 0, 1), counts),
    selected_poisson = expand.grid(c(-2, 5), c(-1, 0.5), z[2:5], rho, counts),
    selected_between = expand.grid(z[2:5], c(-9, -1), c(-0.9, 2), rho)
  )
  if (!is.null(own)) {
    return(own)
  }
  if (kernel$part == "choice") {
    return(
      if (kernel$inputs == 1) expand.grid(z, 0:1) else expand.grid(z, s, 0:1)
    )
  }
  if (kernel$part != "tuned") {
    return(switch(kernel$name,
      normal = expand.grid(m, c(-2, 0, 3), c(-1, 7)),
      t = expand.grid(m, c(-2, 0, 3), s, c(-1, 7)),
      t_index = expand.grid(z, m, rho, s),
      skewed = expand.grid(m, c(-1, 2), c(-1, 0.3), c(-0.4, 0.8), c(-1, 7)),
      expand.grid(c(-2, 0.4, 3), c(-1, 0, 0.7), c(-4, 0.3, 2.5))
    ))
  }
  switch(kernel$name,
    normal = expand.grid(m, c(0.3, 2), c(-1, 7)),
    censored = expand.grid(m, c(0.3, 2), c(-1, 4), 0, 3),
    interval = expand.grid(m, c(0.3, 2), c(-Inf, -1), c(0.5, 3)),
    truncated = expand.grid(m, c(0.3, 2), 0.2, c(-Inf, -1), c(0.5, Inf)),
    heckman = expand.grid(z, m, c(0.3, 2), rho, 1.5),
    selected_interval = expand.grid(z[2:5], m, 0.7, rho, c(-Inf, -1), 2),
    selected_binary = expand.grid(z[2:5], m, rho, 0:1)
  )
}

kernel_signs <- function(kernel) {
  if (kernel$part == "copula") {
    list(c(1, 1, 1), c(-1, -1, 1), c(-1, 1, -1))
  } else {
    list(c(1, 1, 1), c(-1, 1, 1))
  }
}

# The gap from central differences, as a share of the derivatives' own size.
derivative_gap <- function(kernel, point, signs) {
  run <- \(at) cpp_run_kernel(kernel$number, at, signs, machine())
  moved <- function(k, step) {
    unlist(run(replace(point, k, point[[k]] + step))[c("value", "gradient")])
  }
  slope <- \(k, step) (moved(k, step) - moved(k, -step)) / (2 * step)
  numerical <- vapply(
    seq_len(kernel$inputs), \(k) (4 * slope(k, 2e-5) - slope(k, 4e-5)) / 3,
    numeric(kernel$inputs + 1)
  )
  own <- run(point)
  exact <- rbind(own$gradient, own$hessian)
  # These logs are only absolutely accurate near 0.
  is_absolute <- grepl("^(selected|multinomial)", kernel$name)
  least <- if (is_absolute) 1e-3 else 1e-280
  max(abs(exact - numerical)) / max(abs(c(own$value, exact)), least)
}

for (path in simd_paths()) {
  for (kernel in cpp_kernels(machine())) {
    test_that(paste(kernel$part, kernel$name, "has its derivatives on", path), {
      withr::local_options(selfselect.simd = path)
      points <- as.matrix(kernel_points(kernel))
      for (signs in kernel_signs(kernel)) {
        gaps <- apply(points, 1, derivative_gap, kernel = kernel, signs = signs)
        expect_lt(max(gaps), if (kernel$name == "negbin_mean") 1e-5 else 1e-6)
      }
    })
    if (kernel$part != "copula") next
    test_that(paste(kernel$name, "is the textbook's copula on", path), {
      withr::local_options(selfselect.simd = path)
      plain <- plain_copulas[[kernel$name]]
      cases <- expand.grid(v = -2:2, w = c(-1.5, 0.2, 2), p = plain$parameters)
      points <- cbind(cases$v, cases$w, links[[plain$link]]$index(cases$p))
      tail <- function(side) {
        run <- \(at) cpp_run_kernel(kernel$number, at, c(side, 1, 1), machine())
        exp(apply(points, 1, \(at) run(at)$value))
      }
      below <- plain_below(kernel$name, cases$v, cases$w, cases$p)
      expect_equal(tail(1), below, tolerance = 1e-10)
      expect_equal(tail(-1), 1 - below, tolerance = 1e-10)
    })
  }

  test_that(paste("the general path gives the tuned kernel's fit on", path), {
    withr::local_options(selfselect.simd = path)
    roy <- draw_switching(1)
    for (outcome in list(y ~ x, list(y ~ x, y ~ x + I(x^2)))) {
      tuned <- selection(s ~ x + z, outcome, roy)
      general <- selection(s ~ x + z, outcome, roy, sigma = ~1, rho = ~1)
      scales <- scalars_of(tuned$layout, "scale")
      rhos <- scalars_of(tuned$layout, "dependence")
      values <- unname(coef(general))
      values[scales] <- exp(values[scales])
      values[rhos] <- tanh(values[rhos])
      slopes <- replace(
        1 + 0 * values, c(scales, rhos), c(values[scales], 1 - values[rhos]^2)
      )
      expect_equal(values, unname(coef(tuned)), tolerance = 1e-8)
      expect_covariance(tuned, vcov(general) * tcrossprod(slopes), 1e-7)
      expect_equal(logLik(general), logLik(tuned), tolerance = 1e-12)
    }
  })
}

test_that("R and the core know the same copulas", {
  kernels <- Filter(\(kernel) kernel$part == "copula", cpp_kernels(machine()))
  expect_setequal(
    vapply(kernels, `[[`, "", "name"), setdiff(names(copulas), "t")
  )
})

test_that("the core takes any number of regimes", {
  withr::local_seed(1)
  x <- matrix(rnorm(3000), ncol = 2)
  sample <- list(
    regime = sample(c(0:4, NA), 1500, TRUE), counts = integer(5),
    weights = runif(1500)
  )
  used <- !is.na(sample$regime)
  scores <- (sample$weights * x)[used, ]
  covariance <- function(request) {
    cpp_sum_covariance(sample, as_columns(x[, 1], x[, 2]), request, machine())
  }
  by_row <- list(wanted = "robust", sampling_weights = TRUE, factor = 1)
  expect_equal(covariance(by_row)$vcov, crossprod(scores))
  groups <- list(of_row = rep_len(1:30, 1500), count = 30L, factor = 1)
  expect_equal(
    covariance(list(wanted = "cluster", groups = list(groups)))$vcov,
    crossprod(rowsum(scores, groups$of_row[used]))
  )
  expect_equal(
    cpp_sum_weights(sample$weights, sample$regime, 5L)$totals,
    c(rowsum(sample$weights[used], sample$regime[used]))
  )
  expect_identical(
    cpp_tally_groups(groups$of_row, 30L, sample, c(1L, 3L))$rows,
    tabulate(groups$of_row[sample$regime %in% 1:3], 30)
  )
  picked <- by_regime(sample, list(10, 20), c(4L, 2L))
  expect_identical(
    values_of(picked, 1500), c(NA, NA, 20, NA, 10)[sample$regime + 1]
  )
  sample$counts <- integer(4)
  expect_error(covariance(by_row), "beyond the last")
})
