# The normal model by maximum likelihood: the switching model, with its
# coefficients rearranged as b0, b1 - b0 and the error terms.

switching_sample <- function(sample) {
  in_state <- function(regime) {
    equation <- sample$equations$outcome
    equation[c("regime", "family")] <- list(regime, "normal")
    equation
  }
  sample$equations <- list(
    selection = sample$equations$selection,
    outcome1 = in_state(unselected), outcome2 = in_state(selected)
  )
  sample
}

# Where each coefficient of mte() lies in the switching model.
switching_order <- function(layout) {
  unname(c(unlist(layout$positions), layout$errors))
}

run_normal_ml <- function(sample, controls, request) {
  states <- switching_sample(sample)
  layout <- selection_layout(states$equations, "ml")
  controls$method <- "ml"
  if (!is.null(controls$start)) controls$search <- request$search %||% "climb"
  result <- run_core(cpp_fit_selection, states, controls, request)
  untreated <- layout$positions$outcome1
  treated <- layout$positions$outcome2
  if (request$wanted != "bootstrap") {
    if (is.null(controls$start)) {
      result <- annotate_modes(result, c("rho0", "rho1"), controls$search)
    }
    is_aliased <- is.na(result$coefficients)
    for (column in which(is_aliased[untreated] != is_aliased[treated])) {
      fail_smoothing("collinear_gain", column - 2L, sample, "")
    }
  }
  map_result(result, function(x) {
    x[treated, ] <- x[treated, ] - x[untreated, ]
    x[switching_order(layout), , drop = FALSE]
  })
}

switching_coefficients <- function(fit) {
  layout <- selection_layout(switching_sample(fit$sample)$equations, "ml")
  positions <- fit$layout$positions
  values <- fit$coefficients
  values[positions$gain] <- values[positions$gain] + values[positions$outcome]
  values[order(switching_order(layout))]
}
