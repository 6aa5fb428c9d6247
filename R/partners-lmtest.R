# lmtest. It finds coefficients by name, so it gets unique names.

with_unique_names <- function(fit) {
  if (!inherits(fit, "selfselect_fit")) {
    return(fit)
  }
  fit$layout$name <- table_names(fit)
  fit$layout$prefix[] <- ""
  fit
}

#' @exportS3Method lmtest::coeftest
coeftest.selfselect_fit <- function(x, vcov. = NULL, df = NULL, ...,
                                    save = FALSE) {
  covariance <- unname(covariance_for(x, vcov., ...))
  table <- lmtest::coeftest.default(
    with_unique_names(x), covariance, df %||% test_df(x)
  )
  table[, 3L] <- (table[, 1L] - coefficient_nulls(x$layout)) / table[, 2L]
  table[, 4L] <- 2 * pt(-abs(table[, 3L]), if (isTRUE(df > 0)) df else Inf)
  if (is.null(df)) {
    own <- with_covariance(x, if (!is.null(vcov.)) covariance)
    table[, 4L] <- coefficient_reach(own)$p
    attr(table, "fit") <- own
    class(table) <- c("selfselect_coeftest", class(table))
  }
  structure(table, object = if (check_flag(save)) x)
}

#' @export
confint.selfselect_coeftest <- function(
  object, parm = NULL, level = 0.95, ...
) {
  coefci.selfselect_fit(attr(object, "fit"), parm, level)
}

#' @exportS3Method lmtest::coefci
coefci.selfselect_fit <- function(x, parm = NULL, level = 0.95, vcov. = NULL,
                                  df = NULL, ...) {
  covariance <- unname(covariance_for(x, vcov., ...))
  limits <- lmtest::coefci.default(
    with_unique_names(x), NULL, level, covariance, df %||% Inf
  )
  if (is.null(df)) {
    own <- with_covariance(x, if (!is.null(vcov.)) covariance)
    limits[] <- coefficient_reach(own, level)$limits
  }
  limits[
    if (is.null(parm)) TRUE else locate_coefficients(x, parm), , drop = FALSE
  ]
}

#' @exportS3Method lmtest::waldtest
waldtest.selfselect_fit <- function(object, ..., vcov = NULL,
                                    test = c("Chisq", "F"), name = NULL) {
  fits <- compared_fits(object, list(...), parent.frame())
  tests <- Map(function(a, b) {
    if (model_size(a) > model_size(b)) {
      nested_test(b, with_covariance(a, vcov), FALSE) * c(1, -1)
    } else {
      nested_test(a, with_covariance(b, vcov), FALSE)
    }
  }, fits[-length(fits)], fits[-1L])
  is_f <- check_choice(test, c("Chisq", "F")) == "F"
  table <- data.frame(
    Res.Df = vapply(fits, if (is_f) test_df else df.residual, 1),
    Df = c(NA, vapply(tests, `[[`, 1, 2L))
  )
  table[if (is_f) c("F", "Pr(>F)") else c("Chisq", "Pr(>Chisq)")] <- NA_real_
  least <- pmin(table$Res.Df[-1L], table$Res.Df[-length(fits)])
  models <- vapply(
    fits, \(fit) paste((name %||% describe_model)(fit), collapse = " "), ""
  )
  structure(
    with_statistics(table, vapply(tests, `[[`, 1, 1L), least, object),
    heading = c(
      paste(wald_name(object), "test\n"),
      paste0("Model ", seq_along(fits), ": ", models, collapse = "\n")
    ),
    class = c("anova", "data.frame")
  )
}

# A table of lmtest's or car's, with these Wald statistics after its first row.
with_statistics <- function(table, statistics, residual_df, fit) {
  df <- abs(table$Df[-1L])
  if (is.null(table[["F"]])) {
    table$Chisq[-1L] <- statistics
    table[["Pr(>Chisq)"]][-1L] <- joint_p(statistics, df, fit)
  } else {
    table[["F"]][-1L] <- statistics / df
    table[["Pr(>F)"]][-1L] <- if (allows_for_degrees(fit)) {
      joint_p(statistics, df, fit)
    } else {
      pf(statistics / df, df, residual_df, lower.tail = FALSE)
    }
  }
  table
}

#' @exportS3Method lmtest::lrtest
lrtest.selfselect_fit <- function(object, ..., name = NULL) {
  check_allows_lr(object)
  fits <- compared_fits(object, list(...), parent.frame())
  ours <- Filter(\(fit) inherits(fit, "selfselect_fit"), fits)
  lapply(ours, check_allows_lr)
  Map(function(a, b) {
    pair <- list(a, b)[order(c(model_size(a), model_size(b)))]
    check_nested_errors(pair[[1L]], pair[[2L]])
    check_same_maximum(pair[[1L]], pair[[2L]])
  }, ours[-length(ours)], ours[-1L])
  do.call(lmtest::lrtest.default, c(fits, list(name = name)))
}

compared_fits <- function(fit, changes, where) {
  if (length(changes) == 0L) changes <- list(. ~ 1)
  fits <- list(fit)
  for (change in changes) {
    fits <- c(fits, list(changed_fit(fits[[length(fits)]], change, where)))
  }
  fits
}

# lmtest gives the next model as a fit, a change of formula, or terms to drop.
changed_fit <- function(fit, change, where) {
  labels <- attr(terms(fit), "term.labels")
  if (is.numeric(change)) change <- labels[change]
  if (is.character(change)) {
    if (length(change) == 0L || !all(change %in% labels)) {
      fail("argument", "The terms to drop must be in %s.", list_names(labels))
    }
    change <- as.formula(paste(c(". ~ .", change), collapse = " - "))
  }
  if (!inherits(change, "formula")) {
    return(change)
  }
  on_same_rows(fit, change, where)
}

# lmtest's tests of residuals take a model's variables and run least squares.
check_not_least_squares <- function(frame) {
  test <- if (calling_package(frame) == "lmtest") {
    running("lmtest", c(
      "bgtest", "bptest", "coxtest", "dwtest", "encomptest", "gqtest",
      "harvtest", "hmctest", "jtest", "petest", "raintest", "resettest"
    ))
  }
  if (!is.null(test)) {
    fail(
      "unsupported", "%s() is a test for least squares. See diagnostics().",
      test$name
    )
  }
}
