# sandwich. Its estimators are bread %*% meat %*% bread, with no transpose, so
# the bread must be symmetric. A plain likelihood has its scores and inverse
# information; any other fit has influence values and an identity.

estimated_positions <- function(fit) {
  which(!is.na(coef(fit)))
}

has_plain_scores <- function(fit) {
  has_likelihood(fit) && fit$converged && all(fit$layout$standing == "free") &&
    length(fit$floored) == 0L
}

used_rows <- function(fit) {
  fit$sample$size - length(fit$na.action)
}

#' @exportS3Method sandwich::estfun
estfun.selfselect_fit <- function(x, ...) {
  check_sandwich_use(x)
  check_not_survey(x)
  if (has_plain_scores(x) && is_fragile(whole_covariance(x), x$layout, 1e-14)) {
    fail("conditioning", c(
      "The regressors are so nearly collinear that a sandwich of their scores",
      "would be noise. Centre them, or give `vcov` or `cluster` when fitting."
    ))
  }
  scores <- if (has_plain_scores(x)) {
    row_scores(x)
  } else {
    used_rows(x) * influence_values(x)
  }
  scores[, estimated_positions(x), drop = FALSE]
}

check_not_survey <- function(fit) {
  if (!is.null(fit$sample$design)) {
    fail("survey", "sandwich would ignore the survey design. Use vcov().")
  }
}

# sandwich's estimators are not generic, and take any scores for their own.
check_sandwich_use <- function(fit) {
  user <- running(
    "sandwich",
    c(
      "vcovOPG", "meatCL", "meatHAC", "meatPL", "meatPC", "vcovHAC.default",
      "kernHAC", "NeweyWest"
    )
  )
  if (is.null(user)) {
    return()
  }
  is_weighted <- fit$sample$weight_type != "none"
  if (user$name == "vcovOPG" && (!has_plain_scores(fit) || is_weighted)) {
    fail("no_likelihood", c(
      "The outer product of the scores is a covariance only for a converged",
      "likelihood without weights. See `finalHessian` in selection()."
    ))
  }
  if (!is.null(fit$sample$panel) && !user$name %in% c("vcovOPG", "meatCL")) {
    fail("cluster", "A panel's scores belong to people, and not to periods.")
  }
  if (user$name %in% c("meatCL", "meatPL", "meatPC")) {
    check_sandwich_clusters(fit, user$frame$cluster)
  }
}

# The clusters must be the fit's own rows', and keep a panel's people whole.
check_sandwich_clusters <- function(fit, cluster) {
  sample <- fit$sample
  if (inherits(cluster, "formula")) {
    quosure <- rlang::new_quosure(
      bare(cluster), home_of(fit, environment(cluster))
    )
    data <- data_for(fit, quosure)
    theirs <- quietly(expand.model.frame(fit, cluster))
    cluster <- named_variables(rlang::eval_tidy(quosure), data, "cluster")
    check_same_rows(theirs, cluster, sample)
  }
  if (!is.null(sample$panel) && !is.null(cluster)) {
    columns <- if (is.list(cluster)) cluster else list(cluster = cluster)
    check_nested(
      Map(
        \(x, name) on_sample_rows(group_numbers(x), name, sample), columns,
        rlang::names2(columns)
      ),
      sample
    )
  }
}

# sandwich evaluates the call's `data` and `subset` again for a formula.
check_same_rows <- function(theirs, ours, sample) {
  used <- !is.na(sample$regime)
  is_same <- function(name) {
    x <- theirs[[gsub("`", "", name, fixed = TRUE)]]
    own <- on_sample_rows(ours[[name]], name, sample)
    length(x) == sample$size &&
      is_same_column(decode_import(x)[used], own[used])
  }
  if (!all(vapply(names(ours), is_same, NA))) {
    fail("changed", c(
      "sandwich cannot find the fit's rows again. Give `cluster` to update()",
      "instead."
    ))
  }
}

#' @exportS3Method sandwich::bread
bread.selfselect_fit <- function(x, ...) {
  kept <- estimated_positions(x)
  bread <- diag(length(kept))
  if (has_plain_scores(x)) {
    model_based <- rerun(x, list(wanted = "model"))$vcov
    bread <- used_rows(x) * model_based[kept, kept, drop = FALSE]
  }
  structure(bread, dimnames = rep(list(names(kept)), 2L))
}

# The other types need hat values, which these models do not have.
#' @exportS3Method sandwich::vcovHC
vcovHC.selfselect_fit <- function(x, type = "HC0", sandwich = TRUE, ...) {
  check_unused()
  check_not_survey(x)
  type <- check_choice(type, c("HC0", "HC1", "HC"))
  values <- influence_values(x)[, estimated_positions(x), drop = FALSE]
  if (x$sample$weight_type == "frequency") {
    copies <- x$sample$weights[!is.na(x$sample$regime)]
    values <- values / sqrt(replace(copies, copies == 0, 1))
  }
  if (!check_flag(sandwich)) {
    inverse_bread <- chol2inv(chol(bread.selfselect_fit(x)))
    values[] <- sqrt(used_rows(x)) * values %*% inverse_bread
  }
  crossprod(values) * if (type == "HC1") nobs(x) / df.residual(x) else 1
}

# Its default would refit by `subset`, in place of the fit's own.
#' @exportS3Method sandwich::vcovBS
vcovBS.selfselect_fit <- function(x, cluster = NULL, R = 250, type = "xy",
                                  ...) {
  check_no_dots(...)
  check_choice(type, "xy")
  if (is.list(cluster) && length(cluster) == 1L) cluster <- cluster[[1L]]
  vcov(rlang::inject(bootstrap_fit(x, R, !!cluster)), complete = FALSE)
}
