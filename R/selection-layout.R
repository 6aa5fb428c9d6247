# The names and order of a selection model's coefficients: sampleSelection's.

selection_layout <- function(sample, spec) {
  table <- parameter_table(cpp_fit_selection, sample, spec["is_ml"])
  terms <- table$term
  controls <- positions_of(table, "control")
  terms[controls] <- if (spec$has_tobit_choice) "residual" else "invMillsRatio"
  terms[positions_of(table, "scale", "selection")] <- "sigmaS"
  layout <- new_layout(table, sample$equations, terms = terms, numbers = 1:2)
  errors <- error_names(sample$equations)
  layout$parts <- c(
    list(
      selection = layout$positions$selection,
      outcome = sort(
        c(which(layout$index %in% outcome_names(sample$equations)), controls)
      )
    ),
    if (length(errors) > 0L) {
      lapply(
        split(layout$positions[errors], equation_stem(errors)), unlist, FALSE,
        FALSE
      )
    }
  )
  layout
}

# sampleSelection's `$param`. It numbers a switching model's regimes from 1.
selection_param <- function(fit) {
  layout <- fit$layout
  counts <- fit$sample$counts
  errors <- layout$errors
  kinds <- layout$stem[errors]
  is_mills <- layout$role[errors] == "control" & !fit$spec$has_tobit_choice
  names(errors)[is_mills] <- sprintf(
    "Mills%s", equation_number(layout$owner[errors][is_mills])
  )
  outcomes <- outcome_names(layout$positions)
  betas <- layout$positions[c("selection", outcomes)]
  suffixes <- c("S", paste0("O", equation_number(outcomes)))
  intercepts <- lapply(fit$sample$equations[outcomes], has_intercept)
  c(
    list(index = c(
      setNames(betas, paste0("beta", suffixes)), as.list(errors),
      list(errTerms = errors[order(match(kinds, kinds))]),
      layout$parts["outcome"]
    )),
    setNames(intercepts, paste0("oIntercept", equation_number(outcomes))),
    setNames(as.list(lengths(betas)), paste0("NX", suffixes)),
    setNames(as.list(counts), paste0("N", 0:1 + fit$spec$is_switching)),
    list(
      nObs = sum(counts), nParam = listed_parameters(fit),
      df = df.residual(fit), levels = fit$sample$levels
    )
  )
}
