# Tests of normality and of constant variance, by conditional moments (Newey
# 1985), and what to fit if they reject.

# With more slopes than this, the variance is tested along the fitted indexes.
most_variance_columns <- 10L

# The two tests as c(statistic, df), and the `suspect` regressor.
error_tests <- function(fit) {
  if (!has_likelihood(fit) || fit$status != "converged") {
    return(NULL)
  }
  fit <- undistorted(fit)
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

# A likelihood bends rho to fit any skewness, which hides it from the moments.
# The two-step estimator does not, and so stands in wherever it has a rho that
# is clear of the boundary.
undistorted <- function(fit) {
  values <- .subset2(fit, "two_step_values")
  has_two_step <- length(values) > 0L && has_normal_errors(fit) &&
    all(fit$layout$standing == "free") &&
    length(error_names(fit$layout$positions)) == 0L &&
    isTRUE(all(abs(vapply(fit$steps, `[[`, 1, "untruncated_rho")) < 0.95))
  if (!has_two_step) {
    return(fit)
  }
  sample <- resampled_as(fit)
  for (name in outcome_names(sample$equations)) {
    sample$equations[[name]]$response <- modelled_response(sample, name)
  }
  fit$sample <- sample <- without_errors(sample)
  fit$spec <- new_spec(sample, "2step", fit$spec$type)
  fit$layout <- selection_layout(sample, fit$spec)
  fit$coefficients <- replace(values, is.nan(values), NA)
  fit$floored <- fit$bootstrap <- NULL
  fit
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
        "Constant variance is rejected, and these estimates rest on it.",
        variance_remedy(fit, has_options, suspect)
      )
    },
    if (rejects("Normality")) {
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
    "Try `family = \"skewed\"` or \"t\", or compare_errors()."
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
