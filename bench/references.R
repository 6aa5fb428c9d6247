# Other programs' fits whose data the tests do not have. Each line gives the
# largest gap in the estimates, in their standard errors, and that in the log
# likelihood.

library(selfselect)

report <- function(name, fit, estimates, errors, log_likelihood) {
  gap <- max(abs(coef(fit) - estimates) / errors)
  cat(sprintf("%s: %.1e, %+.1e\n", name, gap, logLik(fit) - log_likelihood))
  stopifnot(gap < 1e-3)
}

data("MEPS2001", package = "ssmodels")
report(
  "ssmodels 2.0.2, varying sigma and rho on MEPS2001",
  selection(
    dambexp ~ age + female + educ + blhisp + totchr + ins + income,
    lnambx ~ age + female + educ + blhisp + totchr + ins, MEPS2001,
    sigma = ~ age + totchr + ins, rho = ~ female + totchr
  ),
  estimates = c(
    -0.59046283, 0.086378741, 0.63006026, 0.056986456, -0.33692109, 0.75852184,
    0.17284484, 0.0022622594, 5.7040495, 0.18385518, 0.24975792, 0.0013115873,
    -0.12834564, 0.43068747, -0.10269615, 0.50813334, -0.02491577, -0.10464903,
    -0.10708984, -0.64757586, -0.40346648, -0.43825276
  ),
  errors = c(
    0.187, 0.0265, 0.0598, 0.0114, 0.0597, 0.0687, 0.0612, 0.00123, 0.193,
    0.0234, 0.0587, 0.0101, 0.0578, 0.0305, 0.0514, 0.0574, 0.0125, 0.0191,
    0.0277, 0.114, 0.136, 0.186
  ),
  log_likelihood = -5808.142514
)
