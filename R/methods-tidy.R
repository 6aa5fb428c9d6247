#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment

#' A fit as data frames
#'
#' `tidy()` has a row for each coefficient, `glance()` one for the model, and
#' `augment()` one for each observation.
#'
#' @param x A fit.
#' @param conf.int,conf.level Whether to add confidence limits, and their level.
#' @param prefix Whether to make the terms unique, as `S:educ` and `O:educ`.
#' @param exponentiate Whether to give the exponentials of the equations'
#'   estimates and limits, as odds ratios are. As in broom, `std.error` stays.
#' @param data The data that the model was fitted to, if more columns are
#'   wanted than the model's own.
#' @param newdata Other data to predict for.
#' @param ... Unused.
#' @return A data frame. In `tidy()`, `component` names each term's equation
#'   and, in a model with two, `regime` its regime.
#'   `augment()` adds `.fitted`, `.resid` and, if the model has a choice, its
#'   `.probability`; with `newdata`, `.fitted` is the default prediction.
#' @examples
#' fit <- selection(inlf ~ educ + age + kidslt6, lwage ~ educ + exper, mroz)
#' tidy(fit, conf.int = TRUE)
#' glance(fit)
#' head(augment(fit))
#' @export
tidy.selfselect_fit <- function(x, conf.int = FALSE, conf.level = 0.95,
                                prefix = FALSE, exponentiate = FALSE, ...) {
  check_unused()
  reach <- coefficient_reach(x, conf.level %||% 0.95)
  table <- unname(coefficient_table(x, reach))
  columns <- list(
    term = coefficient_names(x, prefix), component = x$layout$component,
    estimate = table[, 1L], std.error = table[, 2L], statistic = table[, 3L],
    p.value = table[, 4L]
  )
  if (check_flag(conf.int)) {
    limits <- reach$limits
    columns <- c(
      columns, list(conf.low = limits[, 1L], conf.high = limits[, 2L])
    )
  }
  if (check_flag(exponentiate)) {
    rows <- x$layout$role == "location"
    raised <- intersect(c("estimate", "conf.low", "conf.high"), names(columns))
    columns[raised] <- lapply(
      columns[raised], \(x) replace(x, rows, exp(x[rows]))
    )
  }
  regimes <- coefficient_regimes(x)
  if (any(nzchar(regimes))) {
    columns$regime <- replace(regimes, regimes == "", NA)
  }
  list2DF(columns)
}

#' @rdname tidy.selfselect_fit
#' @export
glance.selfselect_fit <- function(x, ...) {
  check_unused()
  errors <- setdiff(
    scalars_of(
      x$layout,
      c("scale", "shape", "dependence", "effect_scale", "effect_dependence")
    ),
    positions_of(x$layout, "scale", "selection")
  )
  if (inherits(x, "selfselect_schooling")) errors <- NULL # It has a dozen.
  r_squared <- if (x$spec$has_controls) second_step_r_squared(x)
  list2DF(c(
    as.list(coef(x)[errors]), as.list(kendall_taus(x)),
    if (length(r_squared$R2) == 1L) {
      list(r.squared = r_squared$R2, adj.r.squared = r_squared$R2adj)
    },
    if (has_likelihood(x)) {
      list(logLik = x$log_likelihood, AIC = AIC(x), BIC = BIC(x))
    },
    list(df.residual = test_df(x), nobs = nobs(x)),
    if (!is.null(x$sample$levels)) list(n.selected = x$sample$counts[[2L]]),
    list(converged = x$converged)
  ))
}

#' @rdname tidy.selfselect_fit
#' @export
augment.selfselect_fit <- function(x, data = NULL, newdata = NULL, ...) {
  check_unused()
  sample <- x$sample
  has_choice <- length(sample$equations) > 1L && !is.null(sample$levels)
  if (!is.null(newdata)) {
    newdata$.fitted <- unname(predict(x, newdata))
    if (has_choice) {
      newdata$.probability <- unname(predict(x, newdata, type = "response"))
    }
    return(newdata)
  }
  part <- check_part(x, NULL)
  added <- list(.fitted = fitted_quantity(x, part))
  if (!x$spec$has_interval_outcome) {
    added$.resid <- residual_quantity(x, part, "response")
  }
  if (has_choice) {
    added$.probability <- predictions(x, "response", fit_data(x))[[1L]]
  }
  added <- lapply(added, values_of, sample$size)
  if (is.null(data)) {
    return(used_rows_frame(c(sample$columns, added), sample))
  }
  rows <- align_rows(data, sample)
  data[names(added)] <- lapply(added, `[`, rows)
  data
}

# The sample's row for each row of `data`: the whole data, their subset, or the
# complete rows of that.
align_rows <- function(data, sample) {
  all <- seq_len(sample$size)
  whole <- match(seq_len(sample$data_size), sample$data_rows %||% all)
  shared <- intersect(names(sample$columns), names(data))
  given <- find_inputs(shared, data, emptyenv())
  matches <- function(rows) {
    length(rows) == NROW(data) &&
      has_fitted_values(given, sample, match(all, rows))
  }
  rows <- Find(matches, list(whole, all, which(!is.na(sample$regime)))) %||%
    fail(
      "argument",
      "`data` must be the rows that were fitted. Use `newdata` for others."
    )
  replace(rows, is.na(sample$regime[rows]), NA)
}
