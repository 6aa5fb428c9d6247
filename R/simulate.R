#' Draw new responses from a fitted likelihood
#'
#' Draws each row's choice and outcome from the model, at its estimates and the
#' row's regressors. Compare them with the data to see what the model misses, or
#' fit them again for a Monte Carlo study.
#'
#' An outcome is `NA` where the drawn choice hides it, or where the row lacks
#' its regressors. A panel draws an effect for each person. A row with a
#' frequency weight is drawn once.
#'
#' @param object A fit by maximum likelihood.
#' @param nsim The number of draws.
#' @param seed If given, the draws start from this seed and leave the random
#'   state as it was.
#' @param ... Unused.
#' @return A data frame with a row for each observation and a column for each
#'   draw, `sim_1` and so on. In a model with one equation, each is a vector.
#'   Otherwise it is a data frame of the responses, named as in the formulas.
#' @examples
#' works <- inlf ~ educ + age + kidslt6
#' fit <- selection(works, lwage ~ educ, mroz, family = "t")
#' draw <- simulate(fit, seed = 1)$sim_1
#' qqplot(draw$lwage, mroz$lwage)
#'
#' mroz[rownames(draw), names(draw)] <- draw
#' update(fit, data = mroz)
#' @export
simulate.selfselect_fit <- function(object, nsim = 1, seed = NULL, ...) {
  check_unused()
  nsim <- check_count(nsim, "nsim", 1L)
  if (!has_likelihood(object)) {
    fail("no_likelihood", "Only a fit by maximum likelihood can be simulated.")
  }
  if (!is.null(seed)) {
    most <- .Machine$integer.max
    state <- globalenv()$.Random.seed
    set.seed(check_count(seed, "seed", -most, most))
    on.exit(restore_seed(state))
  }
  sample <- sample_of(object)
  draw <- sampler(object, fit_data(object))
  rows <- on_used_rows(seq_len(sample$size), sample)
  as_frame <- function(columns) {
    structure(
      lapply(columns, `[`, rows), class = "data.frame", row.names = names(rows)
    )
  }
  sims <- replicate(nsim, simplify = FALSE, {
    responses <- as_frame(draw())
    if (length(responses) == 1L) responses[[1L]] else responses
  })
  frame <- as_frame(list())
  frame[paste0("sim_", seq_len(nsim))] <- sims
  frame
}

# A function that draws the responses in all the sample's rows, as a named list.
sampler <- function(fit, data) {
  UseMethod("sampler")
}

# A quantity's values; NA where the fit cannot estimate it.
known_values <- function(quantity, fit) {
  size <- fit$sample$size
  values_of(where_estimable(list(quantity), fit, size)[[1L]], size)
}

index_values <- function(fit, name, data) {
  known_values(index_quantity(fit, name, data), fit)
}

# The choice's response, in the values that the data have for it.
choice_response <- function(is_chosen, sample) {
  equation <- sample$equations[[1L]]
  observed <- sample$columns[[equation$label]]
  examples <- c(first_row(sample, unselected), first_row(sample, selected))
  values <- if (is.null(observed)) c(FALSE, TRUE) else observed[examples]
  setNames(list(values[is_chosen + 1L]), equation$label)
}

#' @export
sampler.selfselect_choice <- function(fit, data) {
  share <- known_values(predictions(fit, "response", data)[[1L]], fit)
  function() choice_response(runif(data$size) < share, fit$sample)
}

#' @export
sampler.selfselect_limited <- function(fit, data) {
  equation <- fit$sample$equations$outcome
  mean <- index_values(fit, "outcome", data)
  sigma <- sigma(fit)
  limits <- lapply(equation[c("lower", "upper")], \(end) (end - mean) / sigma)
  function() {
    y <- mean + sigma * if (fit$spec$is_censored) {
      rnorm(data$size)
    } else {
      draw_between(limits$lower, limits$upper)
    }
    y <- pmin(pmax(y, equation$lower), equation$upper)
    outcome_response(y, fit$sample)
  }
}

# Standard normals between limits, from the lower tail, which is accurate.
draw_between <- function(lower, upper) {
  sign <- ifelse(lower > 0, -1, 1)
  low <- pnorm(pmin(sign * lower, sign * upper), log.p = TRUE)
  high <- pnorm(pmax(sign * lower, sign * upper), log.p = TRUE)
  share <- log1p(runif(length(low)) * expm1(low - high))
  sign * qnorm(high + share, log.p = TRUE)
}

#' @export
sampler.selfselect_selection <- function(fit, data) {
  sample <- fit$sample
  z <- index_values(fit, "selection", data)
  df <- c(fit$coefficients[choice_degrees(fit)], Inf)[[1L]]
  states <- outcome_states(fit, data)
  function() {
    v <- rnorm(data$size)
    # A bivariate t is a bivariate normal, times one random scale.
    stretch <- if (is.finite(df)) sqrt(df / rchisq(data$size, df)) else 1
    is_chosen <- z + stretch * v > 0
    responses <- choice_response(is_chosen, sample)
    for (state in states) {
      label <- state$equation$label
      y <- draw_outcome(state, v, stretch)
      rows <- which(is_chosen == state$choice)
      responses[[label]] <- responses[[label]] %||% y[NA * seq_along(y)]
      responses[[label]][rows] <- y[rows]
    }
    responses
  }
}

# For each choice that shows an outcome: its `equation`, its `errors`, and the
# values of its `index`, `scale`, `dependence` and `shapes`.
outcome_states <- function(fit, data) {
  sample <- fit$sample
  outcomes <- outcome_names(sample$equations)
  choices <- if (fit$spec$is_switching || fit$spec$is_treatment) 0:1 else 1L
  is_coded <- coded_rows(sample, c(outcomes, error_names(sample$equations)))
  Map(function(name, choice) {
    given <- data_given(fit, data, choice)
    values <- \(role) known_values(error_quantity(fit, role, name, given), fit)
    list(
      choice = choice, equation = sample$equations[[name]],
      errors = errors_of(sample, name),
      index = replace(index_values(fit, name, given), is_coded, NA),
      scale = if (fit$spec$has_binary_outcome) 1 else values("scale"),
      dependence = values("dependence"),
      shapes = fit$coefficients[positions_of(fit$layout, "shape", name)]
    )
  }, outcomes, choices)
}

draw_outcome <- function(state, v, stretch) {
  errors <- state$errors
  w <- draw_score(errors, v, state$dependence)
  y <- state$index + if (errors$copula == "t") {
    state$scale * stretch * w
  } else {
    families[[errors$family]]$error(w, state$scale, state$shapes)
  }
  as_observed(if (family_is(errors, "is_logged")) exp(y) else y, state$equation)
}

# An outcome's normal score, given the choice's.
draw_score <- function(errors, v, parameter) {
  if (errors$copula %in% c("normal", "t")) {
    return(parameter * v + sqrt(1 - parameter^2) * rnorm(length(v)))
  }
  quantile <- operate("score_quantile", runif(length(v)), v, parameter)
  values_of(c(quantile, errors[c("copula", "rotation")]), length(v))
}

# A latent outcome, as the data would show it.
as_observed <- function(y, equation) {
  if (equation$family == "normal") {
    return(y)
  }
  if (equation$family == "probit") {
    values <- type.convert(equation$levels, as.is = TRUE)
    if (is.character(values)) values <- factor(values, values)
    return(values[(y > 0) + 1L])
  }
  codes <- findInterval(y, equation$boundaries, all.inside = TRUE)
  levels <- levels(equation$observed)
  if (is.null(levels)) codes else ordered(levels[codes], levels)
}

#' @export
sampler.selfselect_mte <- function(fit, data) {
  sample <- fit$sample
  z <- index_values(fit, "selection", data)
  untreated <- index_values(fit, "outcome", data)
  gain <- values_of(gain_quantity(fit, data), data$size)
  terms <- \(role) unname(fit$coefficients[positions_of(fit$layout, role)])
  function() {
    v <- rnorm(data$size)
    is_chosen <- z + v > 0
    w <- draw_score(normal_errors, v, terms("dependence")[is_chosen + 1L])
    y <- untreated + is_chosen * gain + terms("scale")[is_chosen + 1L] * w
    c(choice_response(is_chosen, sample), outcome_response(y, sample))
  }
}

outcome_response <- function(y, sample) {
  setNames(list(y), sample$equations$outcome$label)
}

#' @export
sampler.selfselect_panel <- function(fit, data) {
  sample <- fit$sample
  z <- index_values(fit, "selection", data)
  mean <- index_values(fit, "outcome", data)
  mean[coded_rows(sample, "outcome")] <- NA
  term <- function(role, owner = NULL) {
    sum(fit$coefficients[positions_of(fit$layout, role, owner)], na.rm = TRUE)
  }
  person <- sample$extras$id
  people <- max(person, na.rm = TRUE)
  function() {
    v <- rnorm(data$size)
    a <- rnorm(people)
    b <- draw_score(normal_errors, a, term("effect_dependence"))
    is_chosen <- z + term("effect_scale", "selection") * a[person] + v > 0
    y <- mean + term("effect_scale", "outcome") * b[person] +
      term("scale") * draw_score(normal_errors, v, term("dependence"))
    y[!is_chosen] <- NA
    c(choice_response(is_chosen, sample), outcome_response(y, sample))
  }
}
