# Copulas, families and varying errors.

data <- simulate_economy(1e5)
data$level <- exp(data$y / 2)
choice <- choice_of(data)

race_gjrm <- function(job, response, ours, copula = "N", margin = "N",
                      more = NULL) {
  outcome <- model_of(data, response)
  race(
    job, nrow(data),
    \() rlang::inject(selection(choice, outcome, data, !!!ours)),
    "GJRM", function() {
      GJRM::gjrm(
        c(choice, outcome, more), data, copula = copula,
        margins = c("probit", margin), model = "BSS"
      )
    }, \(fit) coef(fit)[1:24], tolerance = 0.05
  )
}

race_gjrm("Frank's copula", "y", list(copula = "frank"), "F")
race_gjrm("Clayton's copula", "y", list(copula = "clayton"), "C0")
race_gjrm("Gumbel's copula", "y", list(copula = "gumbel"), "G0")
race_gjrm("Joe's copula", "y", list(copula = "joe"), "J0")
race_gjrm("Varying sigma", "y", list(sigma = ~x1), more = c(~x1, ~1))
race_gjrm("Gamma outcome", "level", list(family = "gamma"), margin = "GA")

data <- simulate_economy(2000)
stretch <- sqrt(5 / rchisq(2000, 5))
mean <- predict(selection(choice, model_of(data, "y"), data), data)
data$y <- ifelse(data$s == 1, mean + stretch * (data$y - mean), 0)
outcome <- model_of(data, "y")
race(
  "Bivariate t", 2000, \() selection(choice, outcome, data, family = "t"),
  "ssmodels", \() ssmodels::HeckmantS(choice, outcome, data, df = 5),
  \(fit) fit$coefficients[1:24], tolerance = 0.05
)

fit <- selection(
  inlf ~ educ + exper + expersq + nwifeinc + age + kidslt6 + kidsge6,
  lwage ~ educ + exper + expersq, mroz
)
report(
  "`compare_errors()` on Mroz, 43 fits", 753, seconds(\() compare_errors(fit)),
  "One second", 1
)
