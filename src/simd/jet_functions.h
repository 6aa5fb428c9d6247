// Functions of a jet. Each holds its accuracy throughout its domain, so a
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

// The next three take a positive argument.
template <unsigned F, unsigned S>
SELFSELECT_INLINE auto log(const Jet<F, S>& x) {
  const Pack slope = 1 / x.value;
  return compose(Taylor{log(x.value), slope, -slope * slope}, x);
}

template <unsigned F, unsigned S>
SELFSELECT_INLINE auto reciprocal(const Jet<F, S>& x) {
  const Pack y = 1 / x.value;
  return compose(Taylor{y, -y * y, 2 * y * y * y}, x);
}

template <unsigned F, unsigned S>
SELFSELECT_INLINE auto sqrt(const Jet<F, S>& x) {
  const Pack root = sqrt(x.value);
  const Pack slope = 0.5 / root;
  return compose(Taylor{root, slope, -2 * slope * slope * slope}, x);
}

template <unsigned F, unsigned S>
SELFSELECT_INLINE auto sinh(const Jet<F, S>& x) {
  const Pack up = exponential(x.value).value;
  const Pack value = 0.5 * (up - 1 / up);
  return compose(Taylor{value, up - value, value}, x);
}

template <unsigned F, unsigned S>
SELFSELECT_INLINE auto asinh(const Jet<F, S>& x) {
  const Pack root = sqrt(1 + x.value * x.value);
  const Pack size = log(abs(x.value) + root);
  const Pack slope = 1 / root;
  return compose(Taylor{x.value < 0 ? -size : size, slope,
                        -x.value * slope * slope * slope},
                 x);
}

// log(1 + x) / x for x >= 0, by its series where the derivatives cancel.
template <unsigned F, unsigned S>
SELFSELECT_INLINE auto log1p_ratio(const Jet<F, S>& x) {
  constexpr double kSlope[] = {-1.0 / 2, 2.0 / 3,  -3.0 / 4,
                               4.0 / 5,  -5.0 / 6, 6.0 / 7};
  constexpr double kCurvature[] = {2.0 / 3,   -3.0 / 2, 12.0 / 5,
                                   -10.0 / 3, 30.0 / 7, -21.0 / 4};
  const Pack safe = at_least(x.value, all(1e-100));
  const Pack over = 1 / safe, rest = 1 / (1 + safe);
  const Pack value = log(1 + safe, safe) * over;
  const Pack slope = (rest - value) * over;
  const auto is_small = safe < 0.005;
  return compose(Taylor{value, is_small ? polynomial(safe, kSlope) : slope,
                        is_small ? polynomial(safe, kCurvature)
                                 : -(rest * rest + 2 * slope) * over},
                 x);
}

// Stirling's series for log(Gamma(x)), in 1 / x. It serves from x = 10.
template <unsigned F, unsigned S>
SELFSELECT_INLINE auto stirling_series(const Jet<F, S>& inverse) {
  constexpr double kStirling[] = {1.0 / 156,   -691.0 / 360360, 1.0 / 1188,
                                  -1.0 / 1680, 1.0 / 1260,      -1.0 / 360,
                                  1.0 / 12};
  Jet<F, S | pairs(F, F)> series(Pack{});
  for (const double term : kStirling)
    series = term + series * inverse * inverse;
  return series * inverse;
}

// log(Gamma(x)) for x > 0, by that series at x + 10.
template <unsigned F, unsigned S>
SELFSELECT_INLINE auto log_gamma(const Jet<F, S>& x) {
  const auto own = input<0>(x.value);
  const auto shifted = 10.0 + own;
  Jet<1, 1> rising(all(1));
  for (int k = 0; k < 10; ++k) rising = rising * (static_cast<double>(k) + own);
  const auto f = kLogRoot2Pi + (9.5 + own) * log(shifted) - shifted +
                 stirling_series(reciprocal(shifted)) - log(rising);
  return compose(Taylor{f.value, f.first[0], f.second[0]}, x);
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

// Its inverse, by Halley's method from a guess that is within a tenth.
template <unsigned F, unsigned S>
SELFSELECT_INLINE auto normal_score(const Jet<F, S>& log_odds) {
  const Pack x = log_odds.value;
  Pack w = x / sqrt(2.546 + 0.47 * abs(x));
  Jet<1, 1> f(x);
  for (int step = 0; step < 3; ++step) {
    f = normal_log_odds(input<0>(w));
    const Pack newton = (f.value - x) / f.first[0];
    w -= newton / (1 - 0.5 * newton * f.second[0] / f.first[0]);
  }
  const Pack slope = 1 / f.first[0];
  return compose(Taylor{w, slope, -f.second[0] * slope * slope * slope},
                 log_odds);
}

// log(p / (1 - p)), from log p.
template <unsigned F, unsigned S>
SELFSELECT_INLINE auto log_odds_of(const Jet<F, S>& log_p) {
  const Pack p = exp(log_p.value);
  const Pack slope = 1 / (1 - p);
  return compose(Taylor{log_p.value - log(1 - p, -p), slope, p * slope * slope},
                 log_p);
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

// log(1 - exp(x)), which is NaN unless x < 0.
template <unsigned F, unsigned S>
SELFSELECT_INLINE auto log_complement(const Jet<F, S>& x) {
  const Pack rest = -expm1(at_most(x.value, all(1)));
  const Pack odds = exp(at_most(x.value, all(1))) / rest;
  return compose(Taylor{rest > 0 ? log(rest, -odds * rest) : all(NAN), -odds,
                        -odds * (1 + odds)},
                 x);
}

SELFSELECT_INLINE Pack log_factorial(Pack count) {
  return log_gamma(Jet<0, 0>(count + 1)).value;
}

// log(exp(a) + exp(b))
template <class A, class B>
SELFSELECT_INLINE auto log_sum_exp(const A& a, const B& b) {
  return a + softplus(b - a);
}

}  // namespace selfselect::simd::SELFSELECT_PATH
