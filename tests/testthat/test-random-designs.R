# Random designs and damage, for every estimator. A run must end in one of our
# errors, or in a fit that is sound and invariant. SELFSELECT_RUNS sets how
# many.

pick <- function(...) list(...)[[sample(...length(), 1)]]
some <- function(n, share) which(runif(n) < share)

damages <- list(
  \(d) transform(d, x = replace(x, some(nrow(d), 0.2), NA)),
  \(d) transform(
    d, y = replace(y, some(nrow(d), pick(0.1, 0.95)), pick(NA, NaN))
  ),
  \(d) transform(d, s = replace(s, some(nrow(d), 0.1), pick(NA, 2))),
  \(d) transform(d, a = replace(a, 1, pick(Inf, -Inf, 1e12, 1e300))),
  \(d) transform(d, y = replace(y, which(s == 1)[1], pick(50, -1e6, Inf))),
  \(d) transform(d, z = replace(z, 1, pick(-60, 1e4))),
  \(d) transform(
    d, x = pick(x * 1e8, x * 1e-8, x + 1e6, round(x), 0 * x, sign(x))
  ),
  \(d) transform(
    d, y = pick(exp(2 * y), round(y), y * 1e8, y + 1e6, x, pmax(y, 1))
  ),
  \(d) transform(d, a = pick(s, s * (x > 1), hours, 2 * x, y)),
  \(d) transform(d, z = pick(0 * z, as.numeric(z > 0), x), z2 = pick(0, z2)),
  \(d) transform(
    d,
    g = pick(
      ifelse(s == 1, g, "out"), "one", replace(g, 1, "rare"), NA_character_
    )
  ),
  \(d) transform(
    d,
    count = pick(as.character(count), count > 2, as.Date("2020-01-01") + count)
  ),
  \(d) d[rep(seq_len(min(nrow(d), 12)), length.out = nrow(d)), ]
)

random_case <- function(seed) {
  data <- draw_economy(
    seed, pick(4, 12, 40, 200, 200, 400, 400, 900, 9000),
    pick(0.03, 0.5, 0.5, 0.5, 0.97)
  )
  for (damage in sample(damages, sample(0:2, 1))) data <- damage(data)
  data$w <- pick(1, data$person %% 3, exp(3 * sin(data$person)))
  terms <- c(
    "a", "count", "g", "x:g", "I(x^2)", "log1p(b^2)", "poly(b, 2)", "offset(b)"
  )
  list(
    data = data, terms = c("x", sample(terms, sample(0:3, 1))),
    options = pick(
      list(), list(), list(vcov = "robust"), list(cluster = ~person),
      list(weights = ~w),
      list(weights = ~w, weight_type = "frequency"),
      list(na.action = na.exclude)
    )
  )
}

# The value, or NULL after one of our errors. Any other condition is a fault.
attempt <- function(code) {
  withCallingHandlers(
    tryCatch(code, selfselect_error = function(e) NULL),
    selfselect_warning = function(w) invokeRestart("muffleWarning"),
    warning = function(w) stop("R warns: ", conditionMessage(w))
  )
}

check_sound <- function(fit, data) {
  errors <- stdEr(fit)
  stopifnot(
    "an estimate is NaN or infinite" = !any(
      is.nan(coef(fit)), is.infinite(coef(fit)[names(coef(fit)) != "df"])
    ),
    "a standard error is NaN or infinite" = !any(
      is.nan(errors), is.infinite(errors)
    ),
    "an error is missing without a note" = length(fit$notes) > 0 ||
      !anyNA(errors),
    "it has not converged, without a note" = length(fit$notes) > 0 ||
      fit$converged
  )
  methods <- list(
    \(fit) capture.output(fit, summary(fit)), confint, glance, augment,
    residuals,
    marginal_effects, anova, \(fit) predict(fit, data, se.fit = TRUE),
    \(fit) bootstrap_fit(fit, 3, seed = 1)
  )
  for (method in methods) attempt(method(fit))
}

check_invariant <- function(fit, other) {
  stopifnot("only one order of the rows gives a fit" = !is.null(other))
  if (fit$converged && other$converged) {
    scale <- pmax(stdEr(fit), 1e-6 * abs(coef(fit)), 1e-9)
    gap <- max(0, abs(coef(fit) - coef(other)) / scale, na.rm = TRUE)
    stopifnot("the order of the rows moves the estimates" = gap < 1e-2)
  }
}

run_case <- function(seed) {
  withr::local_seed(seed)
  case <- random_case(seed)
  fit_to <- function(data) {
    estimator <- estimators[[seed %% length(estimators) + 1]]
    attempt(do.call(estimator, c(list(data, case$terms), case$options)))
  }
  fit <- fit_to(case$data)
  if (is.null(fit)) {
    return("refused")
  }
  check_sound(fit, case$data)
  if (fit$converged) {
    check_invariant(fit, fit_to(case$data[rev(seq_len(nrow(case$data))), ]))
  }
  "fitted"
}

test_that("random designs end in a sound fit or a classed error", {
  seeds <- seq_len(as.integer(Sys.getenv("SELFSELECT_RUNS", "300")))
  outcomes <- vapply(seeds, function(seed) {
    tryCatch(run_case(seed), error = function(e) {
      name <- names(estimators)[[seed %% length(estimators) + 1]]
      sprintf("seed %d (%s): %s", seed, name, conditionMessage(e))
    })
  }, "")
  expect_equal(setdiff(outcomes, c("fitted", "refused")), character())
  expect_gt(mean(outcomes == "fitted"), 0.3)
})
