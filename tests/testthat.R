library(testthat)
library(selfselect)

test_check("selfselect")
