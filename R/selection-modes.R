#' Every maximum of a selection likelihood
#'
#' Lists the maxima that the search over \eqn{\rho} found. See "Several maxima"
#' in [selection()] for the rule that chooses among them.
#'
#' A boundary is listed if the likelihood still rises toward it where the
#' search ends. The search leaves a side once \eqn{|\rho| > 0.995} and the
#' likelihood is both falling and far below its best. On large data it runs on
#' the smallest subsample that settles where the maxima lie, and then climbs
#' each interior peak on all rows.
#'
#' @param fit A selection model fitted by maximum likelihood.
#' @return A data frame with a row for each maximum, highest first: `logLik`;
#'   `rho`; `boundary`; `chosen`; and `disagreement`, the distance of
#'   \eqn{\rho\sigma} from the two-step estimate, in the latter's standard
#'   errors.
#' @examples
#' fit <- selection(
#'   inlf ~ age + I(age^2) + faminc + I(kidslt6 + kidsge6 > 0) + educ,
#'   wage ~ exper + I(exper^2) + educ + city, mroz
#' )
#' likelihood_modes(fit)
#' @export
likelihood_modes <- function(fit) {
  modes <- check_fit(fit)$modes
  if (is.null(modes)) {
    fail("argument", "`fit` must be a selection model with `method = \"ml\"`.")
  }
  data.frame(
    logLik = modes$log_likelihood, modes$rho,
    boundary = modes$status == "boundary",
    chosen = seq_along(modes$status) == modes$chosen,
    disagreement = modes$disagreement
  )
}

annotate_ml <- function(result, layout) {
  modes <- result$modes
  modes$chosen <- result$chosen
  colnames(modes$rho) <- grep("^rho\\d?$", names(layout$errors), value = TRUE)
  result$modes <- modes
  if (result$status == "converged") {
    result$notes <- c(passed_over(modes), far_from_two_step(modes))
  }
  result
}

# Speaks of the highest point, and of each higher interior maximum.
passed_over <- function(modes) {
  higher <- seq_len(modes$chosen - 1L)
  higher <- higher[higher == 1L | modes$status[higher] == "converged"]
  vapply(higher, function(k) {
    reason <- switch(modes$status[[k]],
      boundary = "it lies on the boundary",
      converged = phrase(
        c(
          "its rho * sigma lies %.1f standard errors from the two-step",
          "estimate, as happens when the outcome is not normal.",
          "`maximum = \"highest\"` returns it"
        ), modes$disagreement[[k]]
      ),
      "the climb to it did not converge"
    )
    phrase(
      "A higher log likelihood, %.2f at rho = %s, was passed over: %s.",
      modes$log_likelihood[[k]], listing(sprintf("%.3f", modes$rho[k, ])),
      reason
    )
  }, "")
}

far_from_two_step <- function(modes) {
  distance <- modes$disagreement[[modes$chosen]]
  if (isTRUE(distance > 3)) {
    phrase(c(
      "Here rho * sigma lies %.1f standard errors from the two-step estimate,",
      "which does not assume a normal outcome. Compare the two."
    ), distance)
  }
}

annotate_two_step <- function(result, layout) {
  outcomes <- outcome_names(layout$positions)
  for (k in seq_along(outcomes)) {
    rho <- result$steps[[k]]$untruncated_rho
    if (abs(rho) <= 1) next
    position <- error_position(layout, "rho", outcomes[[k]])
    result$unknown <- c(result$unknown, position)
    result$problems <- c(result$problems, truncated_rho = phrase(c(
      "The two-step estimate of %s is %.3f. It is truncated to %d, and sigma",
      "is set to the size of the Mills ratio's coefficient."
    ), layout$name[[position]], rho, sign(rho)))
  }
  result
}
