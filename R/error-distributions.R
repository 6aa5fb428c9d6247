#' Families, copulas, and errors that vary
#'
#' The arguments `family`, `copula`, `sigma` and `rho` of [selection()] and
#' [treatReg()] relax Heckman's assumption that the two errors are bivariate
#' normal with one scale and one correlation. They need `method = "ml"`, and
#' combine freely. In a switching model each takes one value, or one for each
#' regime: `copula = c("frank", "normal")`, or `sigma = list(~ x, NULL)`.
#' [diagnostics()] tests the assumption, and [compare_errors()] and
#' [sensitivity()] show how much it matters.
#'
#' @section The family:
#' It is the outcome's distribution over everyone, selected or not.
#'
#' | `family` | \eqn{x'\beta} is | `sigma` is | Shapes |
#' |---|---|---|---|
#' | `"normal"` | The mean | The standard deviation | |
#' | `"t"` | The mean | The scale | `df` |
#' | `"skewed"` | The mean | The standard deviation | `skew`, `tails` |
#' | `"lognormal"` | The mean of the log | Its standard deviation | |
#' | `"gamma"` | The log of the mean | The coefficient of variation | |
#' | `"weibull"` | The log of the mean | One over the shape | |
#'
#' `"skewed"` is Jones and Pewsey's sinh-arcsinh distribution: for a normal
#' \eqn{w}, the error is `sinh(skew + tails * asinh(w))`, standardised. It is
#' normal at `skew = 0` and `tails = 1`, against which their p-values test, and
#' has heavier tails above 1.
#'
#' If the tails are no heavier than the normal's, `df` is infinite. The fit
#' warns and returns that limiting model, with valid errors for the rest. So it
#' does if `skew` runs off. An outcome with a heap of equal values may have no
#' maximum under either family, which is an error.
#'
#' The last three families need a positive outcome, which is given in levels.
#' Their predictions and effects are in levels too, and their likelihoods
#' compare with those of the other families for the same outcome, but not for
#' its log. Naming any family makes an outcome with two values continuous.
#'
#' @section The copula:
#' It joins the choice's error, which is normal, to the outcome's.
#' Positive dependence is Heckman's positive \eqn{\rho}: those who are likelier
#' to be selected have higher outcomes.
#'
#' | `copula` | Parameter | Link | Dependence |
#' |---|---|---|---|
#' | `"normal"` | `rho`, from -1 to 1 | atanh | Either sign |
#' | `"frank"` | `theta`, any number | identity | Either sign; weak tails |
#' | `"clayton"` | `theta`, from 0 | log | Positive; lower tail |
#' | `"gumbel"` | `theta`, from 1 | log(theta - 1) | Positive; upper tail |
#' | `"joe"` | `theta`, from 1 | log(theta - 1) | The same, more so |
#' | `"t"` | `rho`, from -1 to 1 | atanh | Either sign; both tails |
#'
#' The default is `"normal"`, but `"t"` for `family = "t"`, which alone takes
#' it. That is Marchenko and Genton's bivariate t, in which the choice's error
#' is t too, with the same `df`. Its `rho` of 0 is no correlation, but not
#' independence.
#'
#' A copula with one sign has rotations, named by appending the angle, as in
#' `"clayton90"`. 90 reflects the choice's error and 270 the outcome's, so both
#' are negative. 180 reflects both, which moves the dependence to the other
#' tail. `summary()` and [glance()][tidy.selfselect_fit] give Kendall's tau, on
#' which copulas compare.
#'
#' If the data have the other sign, the likelihood is highest at independence.
#' The fit warns and returns that limiting model: `theta` has no standard error,
#' and the other errors are valid. The tests of no selection are one-sided.
#'
#' @section The scale and the dependence:
#' A one-sided formula makes \eqn{\log\sigma}, or the link of the copula's
#' parameter, a linear index. It needs an intercept, and `sigma` may have an
#' offset. Its variables are needed only where the outcome is seen. In a
#' treatment model they may include the treatment. `coef(fit, "sigma")` and
#' `coef(fit, "rho")` return the coefficients.
#'
#' A number fixes \eqn{\sigma} or the copula's parameter. It stays among the
#' coefficients, with no standard error. `rho = 0` is independence, the two-part
#' model, unless `copula = "t"` is named.
#'
#' A binary or an interval outcome takes only a number for `rho`.
#'
#' @section After the fit:
#' The search traces the level of the dependence, and climbs from slopes of
#' either sign. Only under the normal copula with a constant \eqn{\sigma} and
#' \eqn{\rho} is it sure to see every maximum. The normal family and copula
#' choose among them as [selection()] describes, and any other takes the highest
#' interior one.
#'
#' Conditional predictions, [marginal_effects()], [treatment_effects()] and
#' [mte_curve()] integrate over the errors numerically, to about 1e-7 of
#' \eqn{\sigma}. [anova()][anova.selfselect_fit] tests a fixed or a constant
#' term against a freer one, and the normal family against the skewed. Compare
#' the rest by [AIC()]. For a formula, `predict(type = "scale")` and
#' `"dependence"` give each row's value.
#'
#' @references
#' Jones, M. C. and Pewsey, A. (2009). Sinh-arcsinh distributions. *Biometrika*,
#' 96, 761-780.
#'
#' Marchenko, Y. V. and Genton, M. G. (2012). A Heckman selection-t model.
#' *Journal of the American Statistical Association*, 107, 304-317.
#'
#' Smith, M. D. (2003). Modelling sample selection using Archimedean copulas.
#' *Econometrics Journal*, 6, 99-123.
#' @examples
#' works <- inlf ~ educ + exper + nwifeinc + age + kidslt6
#' wage <- lwage ~ educ + exper
#' summary(selection(works, wage, mroz, family = "t"))
#' selection(works, wage ~ educ, mroz, family = "gamma", copula = "frank")
#'
#' varying <- selection(works, wage, mroz, sigma = ~exper)
#' anova(update(varying, sigma = NULL), varying)
#' @name selection-errors
NULL

# The standardised sinh-arcsinh error that has the normal score `w`.
skewed_error <- function(w, sigma, shapes) {
  raw <- \(w) sinh(shapes[[1L]] + shapes[[2L]] * asinh(w))
  nodes <- seq(-15, 15, 0.05)
  moment <- \(k) weighted.mean(raw(nodes)^k, dnorm(nodes))
  sigma * (raw(w) - moment(1)) / sqrt(moment(2) - moment(1)^2)
}

# `error(w, sigma, shapes)` is the error at a normal score. It adds to the
# outcome's index or, if the family `is_logged`, gives the outcome's log. If it
# `has_log_link`, the outcome's mean is the exponential of the index.
families <- list(
  normal = list(error = \(w, sigma, shapes) sigma * w, is_normal = TRUE),
  t = list(error = \(w, sigma, shapes) sigma * qt(pnorm(w), shapes[[1L]])),
  skewed = list(error = skewed_error),
  lognormal = list(
    error = \(w, sigma, shapes) sigma * w, is_normal = TRUE, is_logged = TRUE
  ),
  gamma = list(
    error = \(w, sigma, shapes) log(qgamma(pnorm(w), sigma^-2, sigma^-2)),
    is_logged = TRUE, has_log_link = TRUE
  ),
  weibull = list(
    error = \(w, sigma, shapes) {
      sigma * log(-pnorm(-w, log.p = TRUE)) - lgamma(1 + sigma)
    },
    is_logged = TRUE, has_log_link = TRUE
  )
)

# Whether the family of these errors has a property.
family_is <- function(errors, property) {
  isTRUE(families[[errors$family]][[property]])
}

normal_tau <- function(rho) 2 / pi * asin(rho)

frank_tau <- function(theta) {
  if (abs(theta) < 1e-4) {
    return(theta / 9)
  }
  debye <- integrate(\(t) t / expm1(t), 0, min(abs(theta), 50), rel.tol = 1e-10)
  sign(theta) * (1 - 4 / abs(theta) * (1 - debye$value / abs(theta)))
}

joe_tau <- function(theta) {
  if (abs(theta - 2) < 1e-6) {
    return(1 - trigamma(2))
  }
  1 + 2 / (2 - theta) * (digamma(2) - digamma(2 / theta + 1))
}

# Each has Kendall's `tau` for its parameter. One that `rotates` has only
# positive dependence until it is reflected. "t" is the bivariate t, which also
# makes the choice's error t, and so is not a kernel like the others.
copulas <- list(
  normal = list(tau = normal_tau),
  t = list(tau = normal_tau),
  clayton = list(tau = \(theta) theta / (theta + 2), rotates = TRUE),
  frank = list(tau = frank_tau),
  gumbel = list(tau = \(theta) 1 - 1 / theta, rotates = TRUE),
  joe = list(tau = joe_tau, rotates = TRUE)
)

# A row for each name that `copula =` takes.
copula_names <- function() {
  rotates <- vapply(copulas, \(copula) isTRUE(copula$rotates), NA)
  rotation <- unlist(lapply(rotates, \(all) 90L * 0:(3L * all)), FALSE, FALSE)
  copula <- rep(names(copulas), 1L + 3L * rotates)
  list(
    name = paste0(copula, ifelse(rotation > 0L, rotation, "")),
    copula = copula, rotation = rotation
  )
}

# Kendall's tau between the choice's error and an outcome's, at values of its
# copula's parameter.
tau_at <- function(values, errors) {
  sign <- if (errors$rotation %in% c(90L, 270L)) -1 else 1
  sign * vapply(values, copulas[[errors$copula]]$tau, 1, USE.NAMES = FALSE)
}
