# Every estimator, crossed with R's model generics and with each partner
# function that the manual names. A cell equals its independent computation, or
# is one of our refusals; and the refusals are just those of the snapshot.

skip_on_cran()
partners <- unique(
  sub("::.*", "", grep("::", names(crossed_cells), value = TRUE))
)
for (package in c(partners, "mitml", "boot")) skip_if_not_installed(package)

economy <- transform(
  draw_economy(1), town = person %/% 5, row = seq_along(x),
  x = replace(x, 21:24, NA)
)

# The fit has a subset, missing values and a factor. `count` is in each of its
# equations, so a name does not tell which coefficient is meant.
crossed_case <- function(fit_to) {
  again <- function(data = economy, ...) {
    fit_to(data, c("x", "g", "count"), subset = person > 3, ...)
  }
  fit <- again()
  small <- update(fit, ~ . - count)
  rows <- subset(economy, person > 3 & !is.na(x))
  if (isTRUE(fit$sample$equations[[1]]$family == "truncated")) {
    rows <- subset(rows, y > -1)
  }
  names_of <- \(fit) names(coef(fit, prefix = TRUE))
  imputed <- lapply(
    1:3, \(k) again(transform(economy, x = replace(x, 21:24, k / 2)))
  )
  slope <- which(!names_of(fit) %in% names_of(small))
  list(
    fit = fit, small = small, again = again, data = economy, rows = rows,
    plain = again(rows), clustered = again(cluster = ~town), slope = slope,
    outcome = slope[[1]],
    central = subset(rows, abs(x) + abs(z) + abs(z2) < 1)[1:4, ],
    imputed = list(
      fit = mice::as.mira(imputed),
      small = mice::as.mira(lapply(imputed, update, ~ . - count))
    )
  )
}

refusals <- new.env()

for (estimator in names(estimators)) {
  test_that(paste("each cell is right or refused:", estimator), {
    local_partner("marginaleffects")
    case <- crossed_case(estimators[[estimator]])
    for (name in names(crossed_cells)) {
      cell <- tryCatch(
        suppressMessages(suppressWarnings(crossed_cells[[name]](case))),
        error = identity
      )
      if (inherits(cell, "selfselect_error")) {
        refusals[[name]] <- c(refusals[[name]], estimator)
      } else if (inherits(cell, "error")) {
        testthat::fail(paste0(name, ": ", conditionMessage(cell)))
      } else {
        expect_gt(length(cell$expected), 0)
        expect_equal(
          cell$got, cell$expected, tolerance = cell$tolerance, label = name
        )
      }
    }
  })
}

test_that("the refusals are the expected ones", {
  refused <- vapply(
    as.list(refusals)[intersect(names(crossed_cells), names(refusals))],
    toString, ""
  )
  groups <- split(names(refused), factor(refused, unique(refused)))
  names(groups)[
    names(groups) == toString(names(estimators))
  ] <- "every estimator"
  lines <- sprintf(
    "%s: refused for %s.", vapply(groups, toString, ""), names(groups)
  )
  expect_snapshot(writeLines(strwrap(lines, 76, exdent = 2)))
})

test_that("the manual's table of partners has no function without a cell", {
  chapter <- test_path("../../vignettes/inference.Rmd")
  skip_if_not(file.exists(chapter))
  rows <- grep("^\\| \\w+ \\| `\\w+\\(\\)`", readLines(chapter), value = TRUE)
  named <- unlist(lapply(strsplit(rows, "|", fixed = TRUE), function(cells) {
    functions <- regmatches(
      cells[[3]], gregexpr("\\w+(?=\\(\\))", cells[[3]], perl = TRUE)
    )
    paste0(trimws(cells[[2]]), "::", functions[[1]])
  }))
  expect_setequal(named, grep("::", names(crossed_cells), value = TRUE))
})
