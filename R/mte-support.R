# The propensity scores, and their common support.

# The scores and their common support, from a probit's index.
propensity_of <- function(sample, index) {
  result <- cpp_propensity(sample, values_of(index, sample$size), machine())
  if (!is.null(result$failure)) fail_smoothing(result$failure, 0L, sample, "")
  result
}

on_support <- function(fit, scores = fit$scores) {
  scores >= fit$support[[1L]] & scores <= fit$support[[2L]]
}

count_rows <- function(sample, marked) {
  if (sample$weight_type == "frequency") marked <- marked * sample$weights
  sum(marked, na.rm = TRUE)
}

describe_support <- function(fit, spec) {
  phrase(
    "The common support is %s. %s", describe_range(fit$support),
    if (spec$is_local_iv) {
      phrase("Rows trimmed as off it: %s.", format(fit$trimmed, big.mark = ","))
    } else {
      "Beyond it the curve rests on its assumed shape."
    }
  )
}

describe_range <- function(range, digits = 4L) {
  paste(signif(range[[1L]], digits), "to", signif(range[[2L]], digits))
}

# The range of u that `support` asks for.
effect_range <- function(model, support) {
  support <- support %||% if (model$is_local) "common" else "full"
  if (is.character(support)) {
    is_full <- check_choice(support, c("common", "full")) == "full"
    return(if (is_full) c(0, 1) else model$support)
  }
  is_range <- is.numeric(support) && length(support) == 2L &&
    isTRUE(support[[1L]] >= 0 && diff(support) > 0 && support[[2L]] <= 1)
  if (!is_range) {
    fail("argument", c(
      "`support` must be \"common\", \"full\", or two ascending numbers from 0",
      "to 1."
    ))
  }
  if (model$is_local && !all(on_support(model, support))) {
    caution("extrapolation", phrase(
      "`support` reaches beyond the common support, %s, where the curve is %s",
      describe_range(model$support), "extrapolated."
    ))
  }
  as.double(support)
}

# The range that the scores of the estimation rows can take.
score_range <- function(model) {
  if (model$is_local) model$support else c(0, 1)
}
