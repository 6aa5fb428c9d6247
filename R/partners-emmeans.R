# emmeans, for the linear index of one equation on the rows that inform it.

one_equation <- function(fit, part) {
  names <- part_equations(fit, part)
  if (length(names) > 1L) {
    fail(
      "argument", "Name one equation: `part =` %s.",
      list_values(names, last = "or")
    )
  }
  is_by_period <- names == "selection" &&
    !is.null(fit$sample$panel$periods$columns)
  is_mended <- names == "selection" && "score" %in% fit$layout$role
  if (is.null(fit$layout$positions[[names]]) || is_by_period || is_mended) {
    fail("unsupported", "This equation has no single linear index.")
  }
  names
}

#' @exportS3Method emmeans::recover_data
recover_data.selfselect_fit <- function(object, part = NULL, data = NULL,
                                        params = NULL, ...) {
  # emmeans hides an error, but raises any text that it gets back.
  name <- tryCatch(one_equation(object, part), selfselect_error = identity)
  if (!is.character(name)) {
    return(conditionMessage(name))
  }
  sample <- sample_of(object)
  terms <- sample$equations[[name]]$terms
  rows <- rows_in(informing_sample(object, name))
  weights <- if (is.null(data)) sample$weights[rows]
  data <- data %||% structure(
    lapply(sample$columns, take_rows, rows), class = "data.frame",
    row.names = seq_along(rows)
  )
  # emmeans reads any transformation of the response from the call.
  recovered <- emmeans::recover_data(
    call("fit", formula = formula(terms)), delete.response(terms), NULL,
    data = data, params = c("pi", params, names(sample$constants)), ...
  )
  recovered[["(weights)"]] <- weights
  recovered
}

#' @exportS3Method emmeans::emm_basis
emm_basis.selfselect_fit <- function(object, trms, xlev, grid, part = NULL,
                                     vcov. = NULL, ...) {
  name <- one_equation(object, part)
  warn_covariance_only(object, "emmeans")
  equation <- object$sample$equations[[name]]
  x <- design_matrix(fit_data(object, grid)$equation(name), nrow(grid))
  # A panel's person means and period intercepts stay at their means.
  added <- take_columns(equation, seq_along(equation$names) > ncol(x))
  means <- column_means(added, informing_sample(object, name))
  x <- cbind(x, matrix(means, nrow(x), length(means), byrow = TRUE))
  positions <- object$layout$positions[[name]]
  estimates <- unname(object$coefficients[positions])
  known <- positions[!is.na(estimates)]
  index <- standardised_index(with_covariance(object, vcov.), name, known)
  estimates[!is.na(estimates)] <- index$estimates
  covariance <- index$covariance
  nulls <- null_combinations(object, name)
  # A curve has the intercept, so only contrasts can be estimated.
  if (!is.null(attr(equation$terms, "absorbed"))) {
    x <- cbind(1, x)
    estimates <- c(NA, estimates)
    nulls <- cbind(nulls, seq_along(estimates) == 1L)
  }
  list(
    X = x, bhat = estimates, V = covariance,
    nbasis = if (is.null(nulls)) matrix(NA) else qr.Q(qr(nulls)),
    dffun = \(k, dfargs) dfargs$df, dfargs = list(df = test_df(object)),
    misc = c(link_labels(object, name), initMesg = whose_index(object, name))
  )
}

# The coefficients at these positions, and their covariance. A panel's choice is
# put in units of its whole error, so that pnorm() gives its probability.
standardised_index <- function(fit, name, positions) {
  estimates <- unname(fit$coefficients[positions])
  effect <- if (name == "selection") {
    positions_of(fit$layout, "effect_scale", name)
  }
  both <- c(positions, effect)
  covariance <- whole_covariance(fit)[both, both, drop = FALSE]
  if (length(effect) == 0L) {
    return(list(estimates = estimates, covariance = covariance))
  }
  sd <- fit$coefficients[[effect]]
  total <- sqrt(1 + sd^2)
  jacobian <- cbind(diag(length(positions)), -estimates * sd / total^2) / total
  list(
    estimates = estimates / total,
    covariance = jacobian %*% tcrossprod(covariance, jacobian)
  )
}

whose_index <- function(fit, name) {
  if (name == "selection") {
    return(if (has_selection_effect(fit)) {
      "The index is in units of the whole error, person effect included"
    } else if (fit$spec$has_tobit_choice) {
      "These are for the latent amount"
    } else if (length(choice_degrees(fit)) > 0L) {
      "These are for the index. For probabilities, use predict()"
    })
  }
  if (errors_of(fit$sample, name)$family == "lognormal") {
    return("Back-transformed, these are medians. For means, use predict()")
  }
  if (inherits(fit, "selfselect_mte")) {
    return("These are for the untreated outcome")
  }
  if (inherits(fit, "selfselect_limited")) "These are for the latent outcome"
}

# Lets `type = "response"` turn an index into a probability.
link_labels <- function(fit, name) {
  if (name %in% error_names(fit$sample$equations)) {
    first <- fit$layout$positions[[name]][[1L]]
    link <- links[[fit$layout$link[[first]]]]
    term <- fit$layout$term[[first]]
    return(list(inv.lbl = term, tran = list(
      linkfun = link$index, linkinv = link$value, valideta = \(x) TRUE,
      mu.eta = \(x) link$slope(link$value(x)), name = sprintf(link$label, term)
    )))
  }
  if (name == "selection" && length(choice_degrees(fit)) > 0L) {
    return(list()) # The link is estimated.
  }
  if (family_is(errors_of(fit$sample, name), "is_logged")) {
    return(list(tran = "log", inv.lbl = "response"))
  }
  family <- fit$sample$equations[[name]]$family %||%
    if (name == "selection") "probit"
  if (isTRUE(family %in% c("probit", "logit"))) {
    list(tran = family, inv.lbl = "prob")
  } else {
    list()
  }
}
