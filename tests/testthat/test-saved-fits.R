# Fits that earlier versions saved; tools/save_fixtures.R makes them.

files <- Sys.glob(test_path("fixtures/fits-format-*.rds"))

test_that("the present format has its fixture", {
  expect_match(files, sprintf("format-%d", format_version), all = FALSE)
})

for (file in files) {
  fixture <- readRDS(file)
  for (name in names(fixture$saved)) {
    test_that(paste(name, "opens from", basename(file)), {
      old <- fixture$saved[[name]]
      report <- saved_report(old$fit, fixture$data)
      if (inherits(old$fit, "selfselect_robinson")) {
        # A curve's errors are computed anew, and allow for leverage.
        errors <- old$report[[6]]$se.fit
        expect_equal(report[[6]]$se.fit, errors, tolerance = 0.02)
        report[[6]]$se.fit <- errors
      }
      expect_equal(report[1:6], old$report[1:6], tolerance = 1e-6)
      # Later versions add tests, and revise local IV's first and some p-values.
      tests <- setdiff(seq_along(old$report[[7]]), which(name == "local_iv"))
      expect_equal(report[[7]][tests], old$report[[7]][tests], tolerance = 1e-6)
      expect_equal(report[[8]][, 1:3], old$report[[8]][, 1:3], tolerance = 1e-6)
      expect_equal(report[[9]], old$report[[9]], tolerance = 1e-5)
      expect_output(print(summary(old$fit)), "Estimate")
      drawn <- suppressWarnings(bootstrap_fit(old$fit, 10, seed = 1))
      expect_gt(nrow(drawn$bootstrap$replicates), 1)
    })
  }
}

test_that("a fit from a later format is refused", {
  fit <- probit(works, women)
  fit$format_version <- format_version + 1L
  expect_failure_of(summary(fit), "format", "newer")
})

test_that("a saved fit works in a new process, without its data", {
  skip_on_cran()
  file <- withr::local_tempfile()
  fit <- heckit(works, lwage ~ poly(educ, 2) + older, women)
  saveRDS(fit, file)
  printed <- in_new_process(bquote({
    library(selfselect)
    cat(sum(residuals(readRDS(.(file)))^2, na.rm = TRUE), "\n")
  }))
  expect_equal(as.numeric(printed), deviance(fit$lm), tolerance = 1e-6)
})

test_that("a normal MTE from format 1 is still by ML when it is updated", {
  old <- readRDS(files[[1]])$saved$normal_mte$fit
  old <- structure(
    replace(unclass(old), "call", list(`[[<-`(old$call, 1L, quote(mte)))),
    class = class(old)
  )
  expect_equal(coef(suppressWarnings(update(old))), coef(old), tolerance = 1e-5)
})
