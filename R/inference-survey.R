# Designs from the survey package. It does the design's arithmetic, on our rows'
# scores: strata, stages, finite populations, calibration and replicates.

# The design's variables, which carry the rest of it.
survey_data <- function(design, name) {
  rlang::check_installed("survey", "to use a survey design.")
  is_known <- inherits(design, c("survey.design2", "svyrep.design", "pps")) &&
    is.data.frame(design$variables)
  if (!is_known) {
    fail("argument", c(
      "`%s` must be a design from svydesign() or svrepdesign(), with its",
      "variables in memory."
    ), name)
  }
  structure(design$variables, selfselect_design = bare_design(design))
}

# Without its variables, and anything that leads back to the workspace.
bare_design <- function(design) {
  design$variables <- data.frame(row.names = seq_len(nrow(design$variables)))
  design["call"] <- list(NULL)
  for (part in names(Filter(is.data.frame, unclass(design)))) {
    attr(design[[part]], "terms") <- NULL
  }
  design
}

design_weights <- function(design) {
  loadNamespace("survey") # It has the methods, which a saved fit does not load.
  as.double(unlist(weights(design, type = "sampling"), use.names = FALSE))
}

with_survey_options <- function(options, design) {
  if (is.null(design)) {
    return(options)
  }
  if (!is.null(c(options$weights, options$clusters)) ||
      options$weight_type != "sampling") {
    fail("argument", c(
      "A survey design has its own weights and clusters. Leave out `weights`,",
      "`weight_type` and `cluster`."
    ))
  }
  options[c("design", "weights")] <- list(design, design_weights(design))
  options
}

with_survey_design <- function(sample, design) {
  if (is.null(design)) {
    return(sample)
  }
  if (anyDuplicated(sample$data_rows)) {
    fail("argument", "`subset` cannot repeat the rows of a survey design.")
  }
  sample[c("vcov", "design", "is_jackknifed")] <- list("survey", design, FALSE)
  sample
}

# Gives a result, which has each row's scores, the design's covariance. Rows
# that are not used stay in the design, with scores of 0, as a domain's should.
with_survey_covariance <- function(result, sample) {
  if (is.null(result$row_scores)) {
    return(result)
  }
  design <- sample$design
  weights <- design_weights(design)
  rows <- sample$data_rows %||% seq_len(sample$size)
  scores <- matrix(0, length(weights), nrow(result$row_scores))
  scores[rows, ] <- t(result$row_scores)
  totals <- tryCatch(
    survey::svytotal(scores / replace(weights, weights == 0, 1), design),
    error = function(e) {
      fail("survey", "The survey package says: %s", conditionMessage(e))
    }
  )
  meat <- matrix(vcov(totals), ncol(scores))
  result$sandwich <- list(bread = result$bread, meat = meat)
  result$vcov <- multiply(multiply(result$bread, meat), t(result$bread))
  result$degrees <- survey_degrees(
    design, seq_along(weights) %in% rows[rows_in(sample)]
  )
  result
}

survey_degrees <- function(design, is_used) {
  is_replicated <- inherits(design, "svyrep.design")
  degrees <- survey::degf(
    if (is_replicated || all(is_used)) design else design[is_used, ]
  )
  if (degrees < 1) fail("survey", "The design leaves no degrees of freedom.")
  as.double(degrees)
}

# A panel's scores belong to people, so a person must lie in one sampling unit,
# unless the units are single rows.
check_survey_people <- function(sample) {
  units <- sample$design$cluster[[1L]]
  if (anyDuplicated(units)) {
    units <- on_sample_rows(group_numbers(units), "the design", sample)
    check_nested(list("the sampling unit" = units), sample)
  }
}
