#' Bootstrap inference for any fit
#'
#' Resamples rows or clusters and re-estimates every step. The fit that is
#' returned has the same estimates, the covariance of the replicates, and
#' percentile intervals; all that is computed from it then uses them. The rows,
#' or the clusters, must be independent draws.
#'
#' Replicates run in C++ across threads, each starting from the fit's
#' estimates. A likelihood's replicates therefore stay with the maximum that the
#' fit chose, if they have it; a warning counts any that end at another. A
#' replicate fails if it does not converge, or if it cannot estimate some
#' coefficient, as when it misses a rare factor level. Failures are left out,
#' and reported in a warning and in the printed fit.
#'
#' If most of the first 20 replicates lose a coefficient, as they do with a
#' dummy for each cluster, no row or cluster is left out of any. Each instead
#' gets a random, exponential weight (Rubin 1981), and the summary says so.
#'
#' @section More than one machine:
#' With `engine = "future"`, the replicates are divided among the workers of the
#' current [future::plan()]. Each worker needs selfselect installed, and
#' receives the data once. The replicates are the same as on threads.
#'
#' ```r
#' future::plan("cluster", workers = c("node1", "node2"))
#' # Or, on Slurm:
#' future::plan(future.batchtools::batchtools_slurm, workers = 20)
#' bootstrap_fit(fit, reps = 9999, seed = 1, engine = "future")
#' ```
#'
#' @param fit A fit.
#' @param reps The number of replicates.
#' @param cluster `~ g` to resample whole clusters. By default, the fit's own
#'   clusters if it has any, and otherwise rows.
#' @param seed A whole number that fixes the replicates and leaves R's random
#'   state alone. With `NULL`, one is drawn from that state, so [set.seed()]
#'   works.
#' @param engine `"threads"` or `"future"`.
#' @return The fit, with `$bootstrap`: a list of the `replicates` that succeeded
#'   (a row each), the `failures` by cause, `reps` and `seed`.
#' @references
#' Efron, B. and Tibshirani, R. J. (1993). *An Introduction to the
#' Bootstrap*. Chapman & Hall.
#'
#' Rubin, D. B. (1981). The Bayesian bootstrap. *Annals of Statistics*, 9,
#' 130-134.
#' @examples
#' fit <- heckit(inlf ~ educ + age + kidslt6, lwage ~ educ + exper, mroz)
#' confint(bootstrap_fit(fit, seed = 1), part = "outcome")
#' @export
bootstrap_fit <- function(fit, reps = 999, cluster = NULL, seed = NULL,
                          engine = c("threads", "future")) {
  reps <- check_count(reps, "reps", 2L, 1e6)
  engine <- check_choice(engine, c("threads", "future"))
  if (check_fit(fit)$status != "converged") {
    fail("convergence", "A fit that has not converged cannot be bootstrapped.")
  }
  if (!is.null(fit$sample$design)) {
    fail("survey", c(
      "A survey design has its own resampling. Fit again to",
      "`survey::as.svrepdesign(design, \"bootstrap\")`."
    ))
  }
  cluster <- enquo(cluster)
  run <- if (engine == "threads") run_in_batches else run_on_futures
  fit <- resampled(fit, reps, resampled_clusters(fit, cluster), seed, run)
  fit$bootstrap$argument <- printable(rlang::quo_squash(cluster), "cluster")
  fit
}

resampled <- function(fit, reps, clusters, seed, run = run_in_batches) {
  request <- bootstrap_request(fit, clusters, seed)
  numbers <- seq_len(reps)
  batches <- run_in_batches(fit, request, utils::head(numbers, 20L))
  if (mostly_lose_coefficients(collect_replicates(batches, fit))) {
    request$reweights <- TRUE
    batches <- run(fit, request, numbers)
  } else if (reps > 20L) {
    batches <- c(batches, run(fit, request, numbers[-(1:20)]))
  }
  draws <- collect_replicates(batches, fit)
  draws$reweights <- request$reweights
  draws[c("reps", "seed", "cluster")] <- list(
    reps, request$seed, names(clusters)
  )
  draws$groups <- clusters
  fit$cluster_counts <- request$clusters$present
  fit$degrees <- fit$cluster_degrees <- if (!is.null(clusters)) {
    fit$cluster_counts - 1
  }
  fit$profile <- NULL
  note_strays(with_replicates(fit, draws))
}

# Bootstraps `new`, which is `old` with some arguments `changed`, as `old` was.
bootstrap_like <- function(new, old, changed, env) {
  if (new$status != "converged") {
    return(new)
  }
  draws <- old$bootstrap
  has_same_rows <- !"data" %in% changed &&
    all(data_rows_used(new$sample) %in% data_rows_used(old$sample))
  clusters <- if (has_same_rows && !is.null(draws$groups)) {
    lapply(draws$groups, function(numbers) {
      on_sample_rows(on_data_rows(numbers, old$sample), "cluster", new$sample)
    })
  } else {
    resampled_clusters(new, rlang::new_quosure(draws$argument, env))
  }
  if (is.null(clusters) && !is.null(draws$cluster)) {
    fail("cluster", "Update the fit first, and then bootstrap it.")
  }
  new <- resampled(new, draws$reps, clusters, draws$seed)
  new$bootstrap$argument <- draws$argument
  new
}

# A resample may have no maximum near the fit's, and then climbs to a rival.
note_strays <- function(fit) {
  rhos <- if (!is.null(fit$modes)) interior_rhos(fit$modes)
  if (NROW(rhos) < 2L || !all(colnames(rhos) %in% names(fit$layout$errors))) {
    return(fit)
  }
  drawn <- fit$bootstrap$replicates[, fit$layout$errors[colnames(rhos)]]
  gap <- \(rho) colSums((t(as.matrix(drawn)) - rho)^2)
  strays <- sum(apply(apply(rhos, 1L, gap), 1L, min) < gap(chosen_rho(fit)))
  if (strays > 0L) {
    note <- phrase(c(
      "%d of %d replicates ended nearer another maximum of the likelihood.",
      "The errors and intervals include them."
    ), strays, NROW(drawn))
    fit$notes <- c(fit$notes, bootstrap = note)
    caution("maximum", note)
  }
  fit
}

# As when there is a dummy for each cluster.
mostly_lose_coefficients <- function(draws) {
  losses <- c("collinearity", "separation", "collinear_gain", "explained")
  lost <- sum(draws$failures[losses], na.rm = TRUE)
  2 * lost > nrow(draws$replicates) + sum(draws$failures)
}

# The variable whose groups are resampled, in a named list; NULL for rows.
resampled_clusters <- function(fit, quosure) {
  UseMethod("resampled_clusters")
}

#' @export
resampled_clusters.selfselect_fit <- function(fit, quosure) {
  clusters <- clusters_after_fit(fit, quosure) %||% fit$sample$clusters
  if (length(clusters) > 1L) {
    fail("cluster", "The bootstrap resamples one way: give `cluster = ~ g`.")
  }
  if (length(clusters) > 0L) clusters
}

bootstrap_request <- function(fit, clusters, seed) {
  sample <- fit$sample
  is_frequency <- sample$weight_type == "frequency"
  draws_copies <- is.null(clusters) || !is.null(sample$panel)
  if (is_frequency && draws_copies && nobs(fit) > 1e8) {
    fail("limit", "Frequency weights can be resampled up to a total of 1e8.")
  }
  most <- .Machine$integer.max
  list(
    wanted = "bootstrap", frequency_weights = is_frequency, reweights = FALSE,
    clusters = if (!is.null(clusters)) cluster_groups(sample, clusters)[[1L]],
    separated = length(fit$separated),
    seed = check_count(seed %||% sample.int(most, 1L), "seed", -most, most)
  )
}

run_replicates <- function(fit, request, numbers) {
  request$replicates <- numbers
  rerun(fit, request)[c("replicates", "outcomes")]
}

run_in_batches <- function(fit, request, numbers) {
  in_batches(numbers, \(now) run_replicates(fit, request, now), "Bootstrap")
}

run_on_futures <- function(fit, request, numbers) {
  rlang::check_installed("future", "for `engine = \"future\"`.")
  workers <- future::nbrOfWorkers()
  if (!is.finite(workers)) workers <- 16L
  shares <- split(
    numbers,
    ceiling(
      seq_along(numbers) * min(workers, length(numbers)) / length(numbers)
    )
  )
  job <- list(work = work_share, fit = travelling_copy(fit), request = request)
  # The user has chosen to send these data, whatever their size.
  rlang::local_options(future.globals.maxSize = Inf)
  futures <- lapply(shares, function(share) {
    future::future(
      quote(work(fit, request, share)),
      substitute = FALSE, envir = baseenv(), seed = NULL,
      globals = c(job, list(share = share)), packages = "selfselect"
    )
  })
  lapply(
    cli::cli_progress_along(futures, "Bootstrap"),
    \(k) future::value(futures[[k]])
  )
}

work_share <- function(fit, request, share) {
  threads <- min(machine()$threads, future::availableCores())
  rlang::local_options(selfselect.threads = threads)
  run_replicates(fit, request, share)
}

# The fit without the columns that estimation does not need.
travelling_copy <- function(fit) {
  sample <- sample_of(fit)
  sample[c("saved_data", "columns", "constants", "limits", "seal")] <- NULL
  for (path in terms_paths(sample)) environment(sample[[path]]) <- baseenv()
  fit$sample <- sample
  fit$call <- NULL
  fit
}

collect_replicates <- function(batches, fit) {
  outcomes <- unlist(lapply(batches, `[[`, "outcomes"), use.names = FALSE)
  succeeded <- lapply(batches, function(batch) {
    if (any(batch$outcomes == "converged")) {
      batch$replicates[batch$outcomes == "converged", , drop = FALSE]
    }
  })
  replicates <- do.call(rbind, succeeded) %||% matrix(0, 0L, length(coef(fit)))
  estimated <- which(!is.na(coef(fit)))
  lacks <- is.na(rowSums(replicates[, estimated, drop = FALSE]))
  outcomes[outcomes == "converged"][lacks] <- "collinearity"
  failures <- outcomes[outcomes != "converged"]
  list(
    replicates = replicates[!lacks, , drop = FALSE],
    failures = if (length(failures) > 0L) c(table(failures)) else integer()
  )
}

# Replicates may have more columns than the fit has coefficients: a model can
# append what its other results need.
with_replicates <- function(fit, draws) {
  failed <- if (length(draws$failures) > 0L) {
    causes <- paste(
      chartr("_", " ", names(draws$failures)), draws$failures, sep = ": "
    )
    phrase(
      "%d of %d replicates failed (%s)", sum(draws$failures), draws$reps,
      toString(causes)
    )
  }
  if (nrow(draws$replicates) < 2L) fail("bootstrap", "%s.", failed)
  own <- seq_along(coef(fit))
  colnames(draws$replicates) <- c(
    names(coef(fit)), character(ncol(draws$replicates) - length(own))
  )
  moves <- moves_from(fit, draws$replicates)
  fit$covariance <- new_covariance(
    cov(moves), fit$layout, replicates_sandwich(moves),
    unbounded = c(fit$separated, fit$floored)
  )
  fit$bootstrap <- draws
  fit$notes <- fit$notes[!rlang::names2(fit$notes) %in% c("bootstrap", "lost")]
  fit["lost"] <- list(NULL)
  if (!is.null(failed)) {
    note <- paste0(failed, ", and are left out.")
    fit$notes <- c(fit$notes, bootstrap = note)
    caution("bootstrap", note)
  }
  fit
}

# The replicates' covariance, as a square root on either side of an identity.
replicates_sandwich <- function(replicates) {
  moves <- scale(replicates, scale = FALSE) / sqrt(nrow(replicates) - 1)
  bread <- t(qr.R(qr(replace(moves, is.na(moves), 0), tol = 0)))
  list(bread = bread, meat = diag(ncol(bread)))
}

# Each bootstrap replicate less the estimates; 0 for those held fixed.
replicate_moves <- function(fit) {
  if (!is.null(fit$bootstrap)) {
    moves <- moves_from(fit, fit$bootstrap$replicates)
    moves[, which(diag(whole_covariance(fit)) == 0)] <- 0
    moves
  }
}

# The limits at the probabilities `tails`, a row for each column of `draws`.
percentile_limits <- function(draws, tails) {
  t(apply(draws, 2L, function(x) {
    if (anyNA(x)) tails * NA else quantile(x, tails, names = FALSE, type = 6L)
  }))
}

# For each column, the two-sided level at which percentile_limits() reaches the
# `gap`. Beyond all the draws it is at most `otherwise`.
percentile_p <- function(draws, gaps, otherwise) {
  count <- nrow(draws)
  vapply(seq_along(gaps), function(k) {
    x <- sort(draws[, k])
    if (length(x) < count || is.na(gaps[[k]]) || x[[1L]] == x[[count]]) {
      return(NA_real_)
    }
    below <- approx(
      x, seq_len(count) / (count + 1), gaps[[k]], ties = "ordered"
    )$y
    if (is.na(below)) {
      min(2 / (count + 1), otherwise[[k]])
    } else {
      2 * min(below, 1 - below)
    }
  }, 1)
}

describe_bootstrap <- function(draws) {
  phrase(
    "Bootstrap standard errors: %d replicates%s%s", nrow(draws$replicates),
    if (isTRUE(draws$reweights)) " by random weights" else "",
    if (is.null(draws$cluster)) "" else paste(", clustered by", draws$cluster)
  )
}
