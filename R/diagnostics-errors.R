# Tests of normality and of constant variance, and what to fit if they reject.

# With more slopes than this, the variance is tested along the fitted indexes.
most_variance_columns <- 10L

# The two tests as c(statistic, df), and the `suspect` regressor.
error_tests <- function(fit) {
  if (!has_likelihood(fit) || fit$status != "converged") {
    return(NULL)
  }
  tests <- moment_tests(fit)
  tests$Normality <- skewed_family_test(fit) %||% tests$Normality
  tests[c("Normality", "Constant variance", "suspect")]
}

# By conditional moments (Newey 1985).
moment_tests <- function(fit) {
  groups <- error_moments(fit, fit_data(fit))
  if (length(groups) == 0L) {
    return(NULL)
  }
  groups <- lapply(groups, with_variance_columns, fit)
  result <- fit_with_means(fit, groups)
  own <- -seq_along(fit$coefficients)
  means <- list(
    values = result$coefficients[own], own = result$own,
    sandwich = part_of(result$sandwich, own)
  )
  contrasts <- moment_contrasts(groups)
  list(
    Normality = moment_test(means, contrasts$normality),
    "Constant variance" = moment_test(means, contrasts$variance),
    suspect = largest_moment(means, contrasts$variance)
  )
}

# A selection model bends rho to fit any skewness, which hides it from the
# moments. So it is tested against the skewed family, by the likelihood that one
# climb gains. With robust errors, that shrinks if Wald's statistic does.
skewed_family_test <- function(fit) {
  has_family <- inherits(fit, "selfselect_selection") &&
    fit$spec$family == "normal" &&
      all_errors(fit, \(x) family_is(x, "is_normal"))
  if (!has_family) {
    return(NULL)
  }
  wider <- with_skewed_errors(fit)
  shapes <- positions_of(wider$layout, "shape")
  climb <- function(from, request) {
    controls <- list(iterlim = 25L, is_ml = TRUE, start = from, is_rerun = TRUE)
    run_core(cpp_fit_selection, wider$sample, controls, request)
  }
  model <- climb(wider$start, list(wanted = "model"))
  ratio <- max(2 * (model$log_likelihood - fit$log_likelihood), 0)
  if (!allows_lr_test(fit)) {
    if (model$status != "converged") {
      return(NULL)
    }
    robust <- climb(model$coefficients, covariance_request(wider$sample))
    wald <- function(result) {
      sandwich <- sandwich_for_tests(result)
      gaps <- (model$coefficients - wider$start)[shapes]
      joint_statistic(gaps, diag(length(shapes)), part_of(sandwich, shapes))
    }
    ratio <- ratio * min(wald(robust) / wald(model), 1)
  }
  c(ratio, length(shapes))
}

# The `sample` and `layout` of the wider model, and the `start` that is the fit.
with_skewed_errors <- function(fit) {
  sample <- resampled_as(fit)
  for (name in outcome_names(sample$equations)) {
    errors <- sample$equations[[name]]$errors %||% error_model(
      NULL, NULL, NULL, NULL
    )
    errors$family <- if (family_is(errors, "is_logged")) {
      "log_skewed"
    } else {
      "skewed"
    }
    sample$equations[[name]]$errors <- errors
  }
  layout <- selection_layout(sample, fit$spec)
  start <- replace(coefficient_nulls(layout), layout$role != "shape", coef(fit))
  list(sample = sample, layout = layout, start = start)
}

# A group for fit_with_means(). The even moment goes with a constant, and with
# the columns along which the variance is tested.
with_variance_columns <- function(group, fit) {
  sample <- fit$sample
  equation <- sample$equations[[group$name]]
  is_known <- !is.na(fit$coefficients[fit$layout$positions[[group$name]]])
  columns <- keep_columns(equation, equation$assign > 0L & is_known)
  if (length(columns$names) > most_variance_columns) {
    keys <- intersect(c(group$name, "selection"), names(sample$equations))
    indexes <- lapply(keys, index_quantity, fit = fit, data = fit_data(fit))
    columns <- do.call(as_columns, lapply(indexes, values_of, sample$size))
  }
  if (is.character(errors_of(sample, group$name)$scale)) columns <- as_columns()
  rows <- rows_of_regime(sample, group$regime)
  all <- clear_of_each_other(join_columns(as_columns(NULL), columns), rows)
  c(group, list(
    factors = unname(group[c("odd", "even")]),
    columns = list(as_columns(NULL), all), names = columns$names,
    centres = column_means(all, rows)[-1L]
  ))
}

# Columns with the same span, of which none is nearly a sum of those before it,
# as the powers of a year are.
clear_of_each_other <- function(columns, sample) {
  some <- spread_rows(rows_in(sample), 1000L)
  x <- design_matrix(columns, length(some), some)
  shares <- abs(diag(qr.R(qr(x, tol = 0)))) / sqrt(colSums(x^2))
  given <- columns
  for (j in which(shares < 1e-3 & shares > 1e-14)) {
    earlier <- seq_len(j - 1L)
    slopes <- lm.fit(
      x[, earlier, drop = FALSE], x[, j], tol = 1e-14
    )$coefficients
    rest <- index_of(take_columns(given, seq_len(j)), c(-slopes, 1))
    columns$values[[j]] <- values_of(rest, sample$size)
    columns$cells[j] <- columns$lookups[j] <- list(NULL)
  }
  columns
}

# Each test's combinations of the means, which for each group are the odd one,
# the even one, and that times each column.
moment_contrasts <- function(groups) {
  sizes <- 2L + vapply(groups, \(group) length(group$names), 1L)
  all <- diag(sum(sizes))
  firsts <- cumsum(sizes) - sizes
  centred <- Map(function(group, first) {
    own <- all[first + 2L + seq_along(group$names), , drop = FALSE]
    rownames(own) <- group$names
    own - outer(as.double(group$centres), all[first + 2L, ])
  }, groups, firsts)
  list(
    normality = all[c(firsts + 1L, firsts + 2L), ],
    variance = do.call(rbind, centred)
  )
}

# Wald's test of some combinations of the means. One that the fit itself all but
# sets to 0 says nothing, and is left out.
moment_test <- function(means, contrasts) {
  if (nrow(contrasts) == 0L || anyNA(means$sandwich$meat)) {
    return(NULL)
  }
  sandwich <- means$sandwich
  meat <- if (is.null(sandwich$ways)) {
    sandwich$meat
  } else {
    Reduce(`+`, sandwich$ways)
  }
  spread <- \(bread) bread %*% tcrossprod(meat, bread)
  through <- contrasts %*% sandwich$bread
  is_own <- rev(seq_len(ncol(through))) <= means$own
  whiten <- inverse_root(spread(sweep(through, 2L, is_own, "*")))
  if (nrow(whiten) == 0L) {
    return(NULL)
  }
  left <- eigen(spread(whiten %*% through), symmetric = TRUE)
  kept <- t(left$vectors[, left$values > 1e-3, drop = FALSE]) %*% whiten %*%
    contrasts
  if (nrow(kept) > 0L) {
    c(joint_statistic(c(kept %*% means$values), kept, sandwich), nrow(kept))
  }
}

# Rows that take a covariance to the identity, one for each of its directions.
inverse_root <- function(covariance) {
  scale <- sqrt(pmax(diag(covariance), .Machine$double.xmin))
  parts <- eigen(covariance / tcrossprod(scale), symmetric = TRUE)
  kept <- parts$values > 1e-10
  t(parts$vectors[, kept, drop = FALSE] / scale) / sqrt(parts$values[kept])
}

largest_moment <- function(means, contrasts) {
  if (nrow(contrasts) > 0L) {
    squares <- c(contrasts %*% means$values)^2
    rownames(contrasts)[
      which.max(squares / row_variances(contrasts, means$sandwich))
    ]
  }
}

# What to fit instead, for each of the tests in the `table` that rejects at 5%.
error_advice <- function(fit, table, suspect) {
  rejects <- \(test) isTRUE(table$p.value[table$test == test] < 0.05)
  has_options <- inherits(fit, "selfselect_selection") &&
    fit$spec$family == "normal"
  c(
    if (rejects("Constant variance")) {
      paste(
        "Constant variance is rejected, and",
        if (is_two_part(fit)) {
          "smearing rests on it."
        } else {
          "these estimates rest on it."
        },
        variance_remedy(fit, has_options, suspect)
      )
    },
    if (rejects("Normality") && !is_two_part(fit)) {
      paste(
        "Normality is rejected, and these estimates rest on it.",
        normality_remedy(fit, has_options)
      )
    }
  )
}

normality_remedy <- function(fit, has_options) {
  if (has_logged_outcome(fit)) {
    "Try `family = \"gamma\"` or \"weibull\", or compare_errors()."
  } else if (has_options) {
    "Try `family = \"skewed\"` or \"t\", compare_errors(), or two steps."
  } else {
    other_remedy(fit)
  }
}

variance_remedy <- function(fit, has_options, suspect) {
  if (!has_options) {
    return(other_remedy(fit))
  }
  for (equation in fit$sample$equations[outcome_names(fit$sample$equations)]) {
    labels <- attr(equation$terms, "term.labels")
    label <- labels[equation$assign[equation$names %in% suspect]]
    if (length(label) == 1L) {
      return(
        phrase("Try a formula for the scale, such as `sigma = ~ %s`.", label)
      )
    }
  }
  "Try a formula for the scale, as `sigma =`."
}

other_remedy <- function(fit) {
  if (inherits(fit, "selfselect_limited")) {
    "Transform the outcome, or use selection(), with `family` and `sigma`."
  } else if (inherits(fit, "selfselect_selection")) {
    "Try more flexible terms in the outcome's equation."
  } else {
    "The two-step estimator needs less."
  }
}
