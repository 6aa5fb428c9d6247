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
#' @param fit A fit by maximum likelihood from [selection()], [treatReg()],
#'   [mte()] or [heckit_panel()].
#' @return A data frame with a row for each maximum, highest first: `logLik`;
#'   `rho`; `boundary`; `chosen`; and `disagreement`, the distance of
#'   \eqn{\rho\sigma} from the two-step estimate, in the latter's standard
#'   errors. Another copula has `theta` for `rho`; a dependence that varies is
#'   shown at the means of its numbers and the first levels of its factors. The
#'   attribute `exhaustive` is `TRUE` if the likelihood is concave given
#'   \eqn{\rho}, so that the search can miss no maximum.
#' @examples
#' fit <- selection(
#'   inlf ~ age + I(age^2) + faminc + I(kidslt6 + kidsge6 > 0) + educ,
#'   wage ~ exper + I(exper^2) + educ + city, mroz,
#'   maximum = "highest"
#' )
#' likelihood_modes(fit)
#' @export
likelihood_modes <- function(fit) {
  modes <- check_fit(fit)$modes
  if (is.null(modes)) {
    fail("argument", c(
      "`fit` must be a selection model with `method = \"ml\"`, and a",
      "dependence that is estimated."
    ))
  }
  table <- data.frame(
    logLik = modes$log_likelihood, modes$rho,
    boundary = modes$status == "boundary",
    chosen = seq_along(modes$status) == modes$chosen,
    disagreement = modes$disagreement
  )
  structure(table, exhaustive = modes$is_exhaustive)
}

# The core's `search`: a rule's name, or the values to stay near, one for each
# of the `link`s of dependence.
search_rule <- function(maximum, start, link) {
  is_default <- identical(maximum, c("auto", "highest"))
  if (!is_default && length(link) == 0L) {
    fail("argument", "`maximum` has no effect when `rho` is fixed.")
  }
  if (!is.null(start)) {
    if (!is_default) fail("argument", "Give `start` or `maximum`, not both.")
    return("climb")
  }
  if (!is.numeric(maximum)) {
    return(check_choice(maximum, c("auto", "highest")))
  }
  ends <- vapply(links[link], `[[`, numeric(2L), "range")
  is_valid <- length(maximum) == length(link) &&
    all(is.finite(maximum) & maximum >= ends[1L, ] & maximum <= ends[2L, ])
  if (!is_valid) {
    kind <- if (all(link == "atanh")) {
      c("correlation, from -1 to 1", "correlations, from -1 to 1")
    } else {
      c("value of the copula's parameter", "values of the copulas' parameters")
    }
    fail(
      "argument", "A numeric `maximum` must be %d %s.", length(link),
      ngettext(length(link), kind[[1L]], kind[[2L]])
    )
  }
  as.double(maximum)
}

annotate_modes <- function(result, layout, search) {
  levels <- level_positions(layout)
  modes <- result$modes
  result$modes <- NULL
  if (length(levels) == 0L) {
    return(result)
  }
  colnames(modes$rho) <- colnames(modes$gauge) <- ifelse(
    is.na(layout$column[levels]), layout$name[levels],
    paste0(layout$term[levels], equation_number(layout$index[levels]))
  )
  modes$label <- listing(unique(layout$term[levels]))
  modes$is_exhaustive <- isTRUE(result$is_exhaustive) &&
    !identical(search, "climb")
  modes$is_searched <- !identical(search, "climb")
  if (result$status == "converged") {
    result$problems <- c(
      result$problems, passed_over(modes, search), rivals(modes, result$vcov)
    )
    result$notes <- c(result$notes, far_from_two_step(modes))
  }
  modes$coefficients <- NULL
  result$modes <- modes
  result
}

describe_rho <- function(modes, k) {
  paste(modes$label, "=", listing(sprintf("%.3f", modes$rho[k, ])))
}

# Speaks of the highest point, and of the highest interior maximum.
passed_over <- function(modes, search) {
  higher <- seq_len(modes$chosen - 1L)
  higher <- intersect(c(1L, match("converged", modes$status)), higher)
  messages <- vapply(higher, function(k) {
    reason <- switch(modes$status[[k]],
      boundary = "it lies on the boundary",
      converged = paste0(
        why_passed_over(modes$disagreement[[k]], search), ". ",
        how_to_choose(modes, k)
      ),
      "the climb to it did not converge"
    )
    phrase(
      "A higher log likelihood, %.2f at %s, was passed over: %s.",
      modes$log_likelihood[[k]], describe_rho(modes, k), reason
    )
  }, "")
  if (length(messages) > 0L) c(maximum = paste(messages, collapse = " "))
}

why_passed_over <- function(disagreement, search) {
  if (is.numeric(search)) {
    return("the fit keeps to the maximum near `maximum`, as update() does")
  }
  phrase(c(
    "its rho * sigma lies %.1f standard errors from the two-step estimate, as",
    "happens when the outcome is not normal"
  ), disagreement)
}

how_to_choose <- function(modes, k) {
  is_highest <- k == match("converged", modes$status)
  value <- if (is_highest) "highest" else round(unname(modes$rho[k, ]), 3L)
  phrase("`maximum = %s` returns it", deparse1(value))
}

# The lower maxima that a likelihood-ratio test at 5% would not reject, and at
# which some coefficient differs by more than its standard error.
rivals <- function(modes, vcov) {
  chosen <- modes$chosen
  loss <- modes$log_likelihood[[chosen]] - modes$log_likelihood
  gaps <- abs(t(modes$coefficients) - modes$coefficients[chosen, ])
  errors <- sqrt(pmax(diag(vcov), 0))
  differs <- colSums(gaps > errors & errors > 0, na.rm = TRUE) > 0L
  is_rival <- seq_along(loss) > chosen & modes$status == "converged" &
    loss < qchisq(0.95, 1) / 2 & differs
  messages <- vapply(which(is_rival), function(k) {
    phrase(c(
      "Another maximum, at %s, is only %.2f lower in log likelihood and gives",
      "other estimates, which the standard errors do not allow for. %s."
    ), describe_rho(modes, k), loss[[k]], how_to_choose(modes, k))
  }, "")
  if (length(messages) > 0L) c(maximum = paste(messages, collapse = " "))
}

chosen_rho <- function(fit) {
  unname(fit$modes$rho[fit$modes$chosen, ])
}

interior_rhos <- function(modes) {
  modes$rho[modes$status == "converged", , drop = FALSE]
}

# Whether each fit chose, of its own interior maxima, the nearest to the other.
is_same_maximum <- function(a, b) {
  is_nearest <- function(own, other) {
    gaps <- colSums((t(own$gauge) - other$gauge[other$chosen, ])^2)
    !isTRUE(any(gaps[own$status == "converged"] < gaps[[own$chosen]]))
  }
  is.null(a) || is.null(b) || ncol(a$rho) != ncol(b$rho) ||
    is_nearest(a, b) && is_nearest(b, a)
}

# The fit's modes, of which one that was given a `start` has seen only its own.
searched_modes <- function(fit) {
  modes <- fit$modes
  if (is.null(modes) || modes$is_searched %||% is.null(fit$call$start)) {
    return(modes)
  }
  rerun(fit, list(wanted = "model", search = chosen_rho(fit)))$modes
}

# Whether a refit by this call has the same responses, estimator and free
# dependence, so that its maxima lie near the fit's.
stays_on_maximum <- function(fit, call, changed) {
  decisive <- c(
    "start", "maximum", "method", "estimator", "type", "boundaries", "link",
    "restricted", "family", "copula"
  )
  responses <- function(call) {
    outcome <- call$outcome
    lapply(
      if (outcome[[1L]] == "list") outcome[-1L] else list(outcome), `[[`, 2L
    )
  }
  !is.null(fit$modes) && fit$status == "converged" &&
    !any(decisive %in% changed) &&
    identical(fixed_parts(call$rho), fixed_parts(fit$call$rho)) &&
    identical(responses(call), responses(present_call(fit)))
}

# Which outcomes a call's `rho` fixes.
fixed_parts <- function(rho) {
  which(vapply(rep_len(spelled_parts(rho), 2L), is.numeric, NA))
}

warn_lost_maximum <- function(new, old) {
  caution("maximum", phrase(
    "The new likelihood has no maximum near %s, so the fit moved to %s.",
    describe_rho(old$modes, old$modes$chosen),
    describe_rho(new$modes, new$modes$chosen)
  ))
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
