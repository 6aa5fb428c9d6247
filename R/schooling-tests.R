# Tests of the Willis-Rosen model. All use the fit's joint covariance.

#' @export
model_tests.selfselect_schooling <- function(fit) {
  tested <- keys_of(fit$sample$equations, c("initial", "growth"))
  z <- (fit$coefficients / standard_errors(fit))[fit$layout$returns$structural]
  signs <- lapply(unname(z), c, NA)
  names(signs) <- sprintf("Theory: %s %s 0 (z)", names(z), c(">", ">", "<"))
  c(signs, list(
    "No selection (Wald)" = wald_test(
      fit, positions_of(fit$layout, "control", tested)
    ),
    "Over-identification (Wald)" = overidentification_test(fit),
    "Later earnings (Wald)" = later_test(fit)
  ))
}

# Apart from the shifters, the reduced form's index must lie in the span of the
# gain and the growth rates. This tests its part outside that span.
overidentification_test <- function(fit) {
  df <- nrow(fit$excluded) - 3L
  if (df == 0L || !fit$converged) {
    return(NULL)
  }
  positions <- fit$layout$positions
  estimates <- replace(fit$coefficients, is.na(fit$coefficients), 0)
  widths <- c(lengths(positions[c("selection", "initial0", "growth0")]), 1L)
  blocks <- rep(c("selection", "initial", "growth", "offset"), widths)
  # The derivative of an equation's index in all the coefficients.
  slopes <- function(name) {
    result <- matrix(0, df + 3L, length(estimates))
    is_own <- blocks == equation_stem(name)
    result[, positions[[name]]] <- fit$excluded[, is_own]
    result
  }
  returns <- list(
    slopes("initial1") - slopes("initial0"), slopes("growth1"),
    slopes("growth0")
  )
  span <- vapply(returns, `%*%`, numeric(df + 3L), estimates)
  span[, 2:3] <- span[, 2:3] + fit$excluded[, blocks == "offset"]
  outside <- t(qr.Q(qr(span, tol = 0), complete = TRUE)[, -(1:3), drop = FALSE])
  implied <- Map(`*`, returns, estimates[fit$layout$returns$structural])
  jacobian <- outside %*% (slopes("selection") - Reduce(`+`, implied))
  gap <- c(outside %*% slopes("selection") %*% estimates)
  c(joint_statistic(gap, jacobian, known_covariance(fit)), df)
}

# The gain at date t is the initial gain + (t - S) growth1 - t growth0.
later_test <- function(fit) {
  positions <- unlist(fit$layout$returns)
  if (length(positions) == 3L || !all(has_errors(fit)[positions])) {
    return(NULL)
  }
  restrictions <- cbind(-diag(3L), diag(3L))
  if (is.null(fit$horizon)) {
    restrictions <- restrictions[1L, , drop = FALSE]
  } else {
    restrictions[2:3, 4L] <- c(fit$horizon - fit$school_years, -fit$horizon)
  }
  joint <- covariance_at(fit, positions)
  covariance <- restrictions %*% tcrossprod(joint, restrictions)
  is_identity <- covariance[[1L]] < 1e-8 * joint[[1L]]
  if (!is_identity) {
    gap <- c(restrictions %*% fit$coefficients[positions])
    c(wald_statistic(gap, covariance), length(gap))
  }
}
