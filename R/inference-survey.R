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
  if (!is.null(design$cluster)) {
    design$cluster[] <- lapply(design$cluster, \(x) match(x, unique(x)))
  }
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
  degrees <- survey::degf(if (all(is_used)) design else design[is_used, ])
  if (degrees < 1) fail("survey", "The design leaves no degrees of freedom.")
  as.double(degrees)
}

# The first stage's units, as clusters; NULL if they are single rows, or
# unknown.
survey_units <- function(sample) {
  units <- sample$design$cluster[[1L]]
  if (anyDuplicated(units)) {
    list("the sampling unit" = on_sample_rows(units, "the design", sample))
  }
}

# The survey package has no correction for a few units that dominate.
few_units <- function(result, sample) {
  if (is.null(sample$design) || is.null(result$degrees)) {
    return(NULL)
  }
  count <- result$degrees + 1
  for (units in survey_units(sample)) {
    totals <- tally_groups(units, max(units, na.rm = TRUE), sample)$total
    count <- min(count, sum(totals)^2 / sum(totals^2))
  }
  if (count < fewest_clusters) {
    c(few_clusters = phrase(c(
      "The design's units count as %.1f equal ones, so its standard errors are",
      "too small. The jackknife of `cluster` with `weights` holds better."
    ), count))
  }
}
