// Functions of a jet. Each holds its accuracy for any finite argument, so a
// formula that is built from them holds in the tails.
#pragma once

#include "simd/functions.h"
#include "simd/jet.h"

namespace selfselect::simd::SELFSELECT_PATH {

template <unsigned F, unsigned S>
SELFSELECT_INLINE auto exp(const Jet<F, S>& x) {
  const Pack value = exponential(x.value).value;
  return compose(Taylor{value, value, value}, x);
}

template <unsigned F, unsigned S>
SELFSELECT_INLINE auto normal_cdf(const Jet<F, S>& x) {
  const Sloped cdf = normal_cdf(x.value);
  return compose(Taylor{cdf.value, cdf.slope, -x.value * cdf.slope}, x);
}

template <unsigned F, unsigned S>
SELFSELECT_INLINE auto log_normal_cdf(const Jet<F, S>& x) {
  return compose(log_normal_cdf(x.value), x);
}

template <unsigned F, unsigned S>
SELFSELECT_INLINE auto log_logistic_cdf(const Jet<F, S>& x) {
  return compose(log_logistic_cdf(x.value), x);
}

// log(Phi(x) / (1 - Phi(x)))
template <unsigned F, unsigned S>
SELFSELECT_INLINE auto normal_log_odds(const Jet<F, S>& x) {
  const Pack t = at_most(abs(x.value), all(kFar));
  const Pack excess = mean_excess(t);
  const Pack hazard = t + excess;
  const Pack tail = normal_density(t) / hazard;
  const Pack slope = hazard / (1 - tail);
  const Pack sign = x.value < 0 ? all(-1) : all(1);
  const Pack size =
      0.5 * x.value * x.value + kLogRoot2Pi + log(hazard * (1 - tail));
  return compose(
      Taylor{sign * size, slope, sign * slope * (excess - slope * tail)}, x);
}

// log(1 + exp(x))
template <unsigned F, unsigned S>
SELFSELECT_INLINE auto softplus(const Jet<F, S>& x) {
  return -log_logistic_cdf(-x);
}

// Below this, both of the next two functions equal x to the last digit.
constexpr double kLinearBelow = -40;

// log(log(1 + exp(x)))
template <unsigned F, unsigned S>
SELFSELECT_INLINE auto log_softplus(const Jet<F, S>& x) {
  const Pack bent = at_least(x.value, all(kLinearBelow));
  const LogCdf other_side = log_logistic_cdf(-bent);
  const Pack share = other_side.mills_ratio;
  const Pack slope = -share / other_side.value;
  return compose(Taylor{log(-other_side.value) + (x.value - bent), slope,
                        slope * (1 - share - slope)},
                 x);
}

// Its inverse, log(exp(exp(x)) - 1).
template <unsigned F, unsigned S>
SELFSELECT_INLINE auto log_expm1_exp(const Jet<F, S>& x) {
  const Pack bent = at_least(x.value, all(kLinearBelow));
  const Pack y = exponential(bent).value;
  const Pack share = -expm1(-y);
  const Pack slope = y / share;
  return compose(Taylor{y + log(share) + (x.value - bent), slope,
                        slope * (1 - slope * (1 - share))},
                 x);
}

// log(-log(Phi(x)))
template <unsigned F, unsigned S>
SELFSELECT_INLINE auto log_neg_log_normal_cdf(const Jet<F, S>& x) {
  return log_softplus(-normal_log_odds(x));
}

// log(exp(a) + exp(b))
template <class A, class B>
SELFSELECT_INLINE auto log_sum_exp(const A& a, const B& b) {
  return a + softplus(b - a);
}

}  // namespace selfselect::simd::SELFSELECT_PATH
