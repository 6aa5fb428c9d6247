// Frank's copula, with any theta; 0 is independence. For the uniforms a and b
// of V and W, the odds that V is lower, given W, are
//   exp(theta (1/2 - b)) sinh(theta a / 2) / sinh(theta (1 - a) / 2).
#pragma once

#include "simd/copula.h"

namespace selfselect::simd::SELFSELECT_PATH {

// log(sinh(x / 2) / (x / 2)), by its series where the closed form cancels.
template <unsigned F, unsigned S>
SELFSELECT_INLINE auto log_sinh_ratio(const Jet<F, S>& x) {
  constexpr double kCurvature[] = {1.0 / 12,      -1.0 / 240,
                                   1.0 / 6048,    -1.0 / 172800,
                                   1.0 / 5322240, -691.0 / 118879488000};
  constexpr double kSlope[] = {kCurvature[0],     kCurvature[1] / 3,
                               kCurvature[2] / 5, kCurvature[3] / 7,
                               kCurvature[4] / 9, kCurvature[5] / 11};
  constexpr double kValue[] = {kSlope[0] / 2, kSlope[1] / 4,  kSlope[2] / 6,
                               kSlope[3] / 8, kSlope[4] / 10, kSlope[5] / 12};
  const Pack square = x.value * x.value;
  const auto is_small = square < 0.1;
  const Pack size = is_small ? all(1) : abs(x.value);
  const Pack fall = exp(-size);
  const Pack over_size = 1 / size;
  const Pack ratio = fall / (1 - fall);
  const Pack rise = 0.5 + ratio - over_size;
  return compose(Taylor{is_small ? square * polynomial(square, kValue)
                                 : 0.5 * size + log((1 - fall) * over_size),
                        is_small ? x.value * polynomial(square, kSlope)
                                 : (x.value < 0 ? -rise : rise),
                        is_small ? polynomial(square, kCurvature)
                                 : over_size * over_size - ratio * (1 + ratio)},
                 x);
}

template <>
struct Copula<1> {
  static constexpr const char* kName = "frank";
  static constexpr LinkName kLink = LinkName::kIdentity;

  template <class V, class W, class Index>
  static SELFSELECT_INLINE auto log_tail(double side, const V& v, const W& w,
                                         const Index& theta) {
    const auto a = normal_cdf(v);
    const auto log_odds = theta * (0.5 - normal_cdf(w)) + normal_log_odds(v) +
                          log_sinh_ratio(theta * a) -
                          log_sinh_ratio(theta * (1.0 - a));
    return log_logistic_cdf(side * log_odds);
  }
};

}  // namespace selfselect::simd::SELFSELECT_PATH
