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
  if (is.null(fit$layout$positions[[names]]) || is_by_period) {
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
  equation <- object$sample$equations[[name]]
  x <- design_matrix(fit_data(object, grid)$equation(name), nrow(grid))
  # A panel's person means and period intercepts stay at their means.
  added <- take_columns(equation, seq_along(equation$names) > ncol(x))
  means <- column_means(added, informing_sample(object, name))
  x <- cbind(x, matrix(means, nrow(x), length(means), byrow = TRUE))
  positions <- object$layout$positions[[name]]
  estimates <- unname(object$coefficients[positions])
  known <- positions[!is.na(estimates)]
  covariance <- whole_covariance(
    with_covariance(object, vcov.)
  )[known, known, drop = FALSE]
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

whose_index <- function(fit, name) {
  if (name == "selection") {
    return(NULL)
  }
  if (inherits(fit, "selfselect_mte")) {
    return("These are for the untreated outcome")
  }
  if (inherits(fit, "selfselect_limited")) "These are for the latent outcome"
}

# Lets `type = "response"` turn an index into a probability.
link_labels <- function(fit, name) {
  family <- fit$sample$equations[[name]]$family %||%
    if (name == "selection") "probit"
  has_unit_error <- !has_selection_effect(fit)
  if (isTRUE(family %in% c("probit", "logit")) && has_unit_error) {
    list(tran = family, inv.lbl = "prob")
  } else {
    list()
  }
}
