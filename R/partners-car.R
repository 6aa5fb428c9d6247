# car.

#' @exportS3Method car::linearHypothesis
linearHypothesis.selfselect_fit <- function(model, hypothesis.matrix,
                                            rhs = NULL, vcov. = NULL,
                                            error.df = test_df(model), ...) {
  restrictions <- rbind(hypothesis.matrix)
  if (is.character(hypothesis.matrix)) {
    restrictions <- parse_hypotheses(model, hypothesis.matrix, rhs)
    rhs <- attr(restrictions, "rhs")
  }
  check_no_white(...)
  model <- with_covariance(model, vcov.)
  known <- has_errors(model)
  if (ncol(restrictions) == length(known)) {
    if (any(restrictions[, !known] != 0)) {
      fail(
        "argument", "The hypothesis uses a coefficient with no standard error."
      )
    }
    restrictions <- restrictions[, known, drop = FALSE]
  }
  if (ncol(restrictions) != sum(known)) {
    fail(
      "argument", "The hypothesis matrix must have %d columns.", length(known)
    )
  }
  gradient <- linear_part(model, which(known), restrictions)
  statistic <- restriction_statistic(
    model, gradient$value - (rhs %||% 0), gradient$jacobian
  )
  if (is.na(statistic)) fail_restrictions(model, nrow(restrictions))
  # car lays out the table, as lmtest does for waldtest().
  table <- car::linearHypothesis.default(
    model, restrictions, rhs, ...,
    coef. = coef(model, prefix = TRUE)[known], vcov. = diag(sum(known)),
    suppress.vcov.msg = is.null(vcov.), error.df = error.df
  )
  attr(table, "vcov")[] <- restrictions %*%
    tcrossprod(covariance_at(model, which(known)), restrictions)
  with_statistics(table, statistic, error.df, model)
}

check_no_white <- function(white.adjust = FALSE, ...) {
  if (!isFALSE(white.adjust)) {
    fail(
      "argument", "`white.adjust` has no effect here. %s",
      instead[["white.adjust"]]
    )
  }
}

# Accepts a name with its prefix, or without it if that is unambiguous.
parse_hypotheses <- function(fit, hypotheses, rhs) {
  prefixed <- coefficient_names(fit, TRUE)
  names <- union(prefixed, coefficient_names(fit, FALSE))
  parsed <- rbind(car::makeHypothesis(names, hypotheses, rhs))
  used <- which(colSums(parsed[, seq_along(names), drop = FALSE] != 0) > 0L)
  positions <- locate_coefficients(fit, names[used])
  places <- diag(length(prefixed))[positions, , drop = FALSE]
  restrictions <- parsed[, used, drop = FALSE] %*% places
  structure(restrictions, rhs = parsed[, ncol(parsed)])
}

# car's default would test the outcome's terms on the first coefficients, which
# are the selection equation's.
#' @exportS3Method car::Anova
Anova.selfselect_fit <- function(mod, type = "II", test.statistic = "Chisq",
                                 vcov. = NULL, ...) {
  check_unused()
  type <- check_choice(as.character(type), c("II", "III", "2", "3"), "type")
  check_choice(test.statistic, "Chisq")
  orders <- lapply(mod$sample$equations, \(eq) attr(eq$terms, "order"))
  if (type %in% c("II", "2") && any(unlist(orders) > 1L)) {
    fail("argument", "A fit with interactions has only `type = \"III\"` tests.")
  }
  anova(with_covariance(mod, vcov.))
}

# car's default would take a repeated name's value from one equation, and its
# variance from both.
#' @exportS3Method car::deltaMethod
deltaMethod.selfselect_fit <- function(object, g., vcov. = NULL, ...,
                                       envir = parent.frame()) {
  known <- c(coefficient_names(object, TRUE), coefficient_names(object, FALSE))
  # car drops the brackets of "(Intercept)" from the expression.
  as_in_car <- \(text) gsub("(Intercept)", "Intercept", text, fixed = TRUE)
  used <- intersect(all.vars(str2lang(as_in_car(g.))), as_in_car(known))
  positions <- locate_coefficients(object, known[match(used, as_in_car(known))])
  estimates <- setNames(coef(object)[positions], used)
  warn_covariance_only(object, "car")
  covariance <- covariance_for(object, vcov.)
  covariance <- covariance[positions, positions, drop = FALSE]
  car::deltaMethod(estimates, g., covariance, ..., envir = envir)
}

# Generalised variance inflation (Fox and Monette 1992) among one equation's
# columns, with any Mills ratio, in the rows that inform it. car's default would
# mix the equations.
#' @exportS3Method car::vif
vif.selfselect_fit <- function(mod, part = NULL, ...) {
  check_unused()
  for_part(mod, part, function(name) {
    equation <- mod$sample$equations[[name]]
    positions <- mod$layout$positions[[name]]
    if (is.null(positions) || anyNA(mod$coefficients[positions])) {
      fail("unsupported", "vif() needs an equation with no collinear column.")
    }
    sample <- informing_sample(mod, name)
    rows <- rows_in(sample)
    x <- equation_matrix(mod, name)[rows, , drop = FALSE]
    terms <- c(
      labels(equation$terms), "(person means)", "(periods)", "(Mills ratio)"
    )
    terms <- c("", terms)[
      c(equation$assign, rep(length(terms), ncol(x) - length(positions))) + 1L
    ]
    weights <- (sample$weights[rows] %||% 1) *
      information_weights(mod, name, rows)
    inflation(
      cov.wt(
        x[, terms != "", drop = FALSE], weights / sum(weights), cor = TRUE
      )$cor,
      terms[terms != ""]
    )
  })
}

# As glm() weighs the rows of a binary choice.
information_weights <- function(fit, name, rows) {
  if (!inherits(fit, "selfselect_choice")) {
    return(rep(1, length(rows)))
  }
  index <- values_of(
    index_quantity(fit, name, fit_data(fit)), fit$sample$size
  )[rows]
  link <- link_functions(fit$spec$link)
  index <- pmin(abs(index), link$limit)
  link$density(index)^2 / (link$cdf(index) * link$cdf(-index))
}

inflation <- function(correlation, terms) {
  columns <- split(seq_along(terms), factor(terms, unique(terms)))
  if (length(columns) < 2L) {
    fail("unsupported", "vif() needs at least two terms.")
  }
  log_det <- function(which) {
    c(determinant(correlation[which, which, drop = FALSE])$modulus)
  }
  factors <- exp(
    vapply(columns, \(own) log_det(own) + log_det(-own), 1) - log_det(TRUE)
  )
  df <- lengths(columns)
  if (all(df == 1L)) {
    factors
  } else {
    cbind(GVIF = factors, Df = df, "GVIF^(1/(2*Df))" = factors^(0.5 / df))
  }
}
