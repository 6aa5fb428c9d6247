# Samples that 1.0.0 and earlier saved, brought to the present format.

from_format_1 <- function(sample) {
  if (isTRUE(sample$is_migrated)) {
    return(sample)
  }
  # Terms were frozen when predicting, on columns kept from before any subset.
  whole <- list(
    columns = sample$whole_columns %||% sample$columns,
    constants = sample$constants, size = sample$data_size
  )
  for (path in equation_paths(sample)) {
    sample[[path]]$terms <- freeze_terms(sample[[path]]$terms, whole)
  }
  sample$limits <- lapply(sample$limits, function(quosure) {
    terms <- terms.formula(one_term(quosure))
    `attr<-`(terms, "predvars", attr(terms, "variables"))
  })
  sample$clusters[] <- lapply(sample$clusters, as.integer)
  # All the data were kept, so they can stand in for the user's.
  sample$saved_data <- sample[["data"]]
  sample[c("data", "whole_columns")] <- NULL
  sample$is_migrated <- TRUE
  sample
}

# The estimator that made a fit, whatever name its call has.
estimator_of_format_1 <- function(fit) {
  exported <- getNamespaceExports("selfselect")
  head <- fit$call[[1L]]
  if (is.function(head)) {
    is_it <- \(name) identical(formals(get(name)), formals(head))
    name <- Find(is_it, setdiff(exported, "heckitTfit"))
  } else {
    name <- called_name(fit$call)
  }
  if (!isTRUE(name %in% exported)) {
    fail("format", c(
      "This fit was saved by selfselect 1.0.0 through another function, so its",
      "call cannot be repeated. Fit again."
    ))
  }
  as.name(name)
}
