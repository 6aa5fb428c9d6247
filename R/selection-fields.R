# sampleSelection's fields of a selection model, built when they are read.

#' @export
derived_field.selfselect_selection <- function(fit, name) {
  delayedAssign("sample", fit$sample)
  switch(name,
    param = selection_param(fit),
    tobitType = fit$spec$type,
    probit = first_step(fit),
    invMillsRatio = mills_ratios(fit)$IMR1,
    imrDelta = mills_ratios(fit)$delta1,
    lm = ,
    lm1 = ,
    lm2 = second_step(fit, sub("lm", "outcome", name)),
    twoStep = two_step_of(fit),
    start = starting_values(fit),
    termsS = terms(fit, part = "selection"),
    termsO = for_part(fit, "outcome", \(name) sample$equations[[name]]$terms),
    termsO1 = sample$equations$outcome1$terms,
    termsO2 = sample$equations$outcome2$terms,
    outcomeVar = switch(
      fit$spec$family, normal = "continuous", probit = "binary", "interval"
    ),
    intervals = interval_counts(fit),
    ys = on_used_rows(sample$regime, sample, pad = FALSE),
    yo = on_used_rows(
      values_of(observed_outcome(sample_of(fit)), sample$size), sample,
      pad = FALSE
    ),
    xs = model.matrix(fit, part = "selection"),
    xo = model.matrix(fit, part = "outcome"),
    mfs = sample_frame(sample_of(fit), "selection"),
    mfo = for_part(fit, "outcome", \(x) sample_frame(sample_of(fit), x)),
    NextMethod()
  )
}

first_step <- function(fit) {
  sample <- sample_of(fit)
  sample$equations <- sample$equations["selection"]
  call <- call("probit", formula = fit$call$selection)
  shared <- c("data", "subset", "weights", "weight_type", "vcov", "cluster")
  call <- as.call(
    c(as.list(call), as.list(fit$call)[intersect(names(fit$call), shared)])
  )
  if (!fit$spec$has_tobit_choice) {
    suppressWarnings(
      fit_choice(sample, related_call(fit, call)), "selfselect_warning"
    )
  }
}

mills_ratios <- function(fit) {
  if (!fit$spec$has_tobit_choice) invMillsRatio(first_step(fit))
}

two_step_of <- function(fit) {
  if (!fit$spec$is_ml || length(fit$steps) == 0L || has_logged_outcome(fit)) {
    return(NULL)
  }
  call <- without_stale_settings(present_call(fit), "method")
  call$method <- "2step"
  sample <- without_errors(sample_of(fit))
  if (sample$vcov == "bhhh") sample$vcov <- "model"
  fit_selection(
    sample, new_spec(sample, "2step", fit$spec$type), optimiser_controls(),
    related_call(fit, call)
  )
}

starting_values <- function(fit) {
  two_step <- two_step_of(fit)
  if (!is.null(two_step) && has_constant_normal_errors(fit)) {
    coef(two_step)[-positions_of(two_step$layout, "control")]
  }
}

interval_counts <- function(fit) {
  equation <- fit$sample$equations$outcome
  limits <- equation$boundaries
  if (is.null(limits)) {
    return(NULL)
  }
  lower <- limits[-length(limits)]
  sample <- fit$sample
  rows <- rows_in(sample, selected)
  copies <- if (sample$weight_type == "frequency") sample$weights[rows] else 1
  count <- vapply(
    lower, \(limit) sum(copies * (equation$lower[rows] == limit)), 1
  )
  data.frame(
    YO = levels(equation$observed) %||% seq_along(lower), lower,
    upper = limits[-1L], count
  )
}

# The second step as lm() would fit it, with uncorrected standard errors.
second_step <- function(fit, name) {
  sample <- fit$sample
  equation <- sample$equations[[name]]
  is_least_squares <- fit$spec$has_controls && is.null(equation$instruments)
  if (is.null(equation) || !is_least_squares) {
    return(NULL)
  }
  rows <- which(is_in(sample, equation$regime))
  x <- second_step_matrix(fit, name)[rows, , drop = FALSE]
  frame <- data.frame(row.names = sample$row_names[rows])
  frame$y <- equation$response[rows]
  frame$x <- x[, colnames(x) != "(Intercept)", drop = FALSE]
  formula <- if (has_intercept(equation)) y ~ x else y ~ 0 + x
  model <- lm(
    formula, frame,
    weights = sample$weights[rows], offset = equation$offset[rows]
  )
  names(model$coefficients) <- colnames(x)
  model
}
