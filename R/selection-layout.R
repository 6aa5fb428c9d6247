# The names and order of a selection model's coefficients: sampleSelection's.

selection_layout <- function(equations, method) {
  layout <- layout_of(equations$selection$names, "selection", "S:")
  outcomes <- outcome_names(equations)
  terms <- c(if (method != "ml") "invMillsRatio", "sigma", "rho")
  for (name in outcomes) {
    suffix <- substring(name, 8L)
    layout <- join_layouts(
      layout,
      layout_of(equations[[name]]$names, name, paste0("O", suffix, ":")),
      layout_of(paste0(terms, suffix), "error")
    )
  }
  positions <- function(name) which(layout$component == name)
  layout$positions <- sapply(
    c("selection", outcomes), positions, simplify = FALSE
  )
  layout$errors <- setNames(positions("error"), layout$name[positions("error")])
  is_mills <- layout$component == "error" & startsWith(layout$name, "invMills")
  layout$parts <- list(
    selection = layout$positions$selection,
    outcome = which(layout$component %in% outcomes | is_mills)
  )
  layout
}

outcome_names <- function(equations) {
  names(equations)[startsWith(names(equations), "outcome")]
}

# The position of an error term of the outcome `name`, such as "rho".
error_position <- function(layout, term, name = "outcome") {
  unname(layout$errors[paste0(term, substring(name, 8L))])
}

# sampleSelection's `$param`.
selection_param <- function(fit) {
  layout <- fit$layout
  counts <- fit$sample$counts
  errors <- layout$errors
  names(errors) <- sub("invMillsRatio", "Mills", names(errors))
  betas <- layout$positions
  names(betas) <- sub(
    "outcome", "betaO", sub("selection", "betaS", names(betas))
  )
  list(
    index = c(betas, as.list(errors), list(
      errTerms = errors, outcome = layout$parts$outcome
    )),
    oIntercept = attr(fit$sample$equations[[2L]]$terms, "intercept") == 1L,
    NXS = length(betas[[1L]]), NXO = length(betas[[2L]]),
    N0 = counts[[1L]], N1 = counts[[2L]], nObs = sum(counts),
    nParam = sum(!is.na(coef(fit))), df = df.residual(fit),
    levels = fit$sample$levels
  )
}
