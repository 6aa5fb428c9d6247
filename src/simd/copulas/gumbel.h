// Gumbel's copula, with theta >= 1; 1 is independence. Its dependence is in the
// upper tail. For the uniforms a and b of V and W, let x = -log a, y = -log b
// and g = log(1 + (x / y)^theta) / theta. Then
//   -log P(V < v | W = w) = y (exp(g) - 1) + (theta - 1) g.
// Both terms are positive and taken in logs, so neither tail loses accuracy.
#pragma once

#include "simd/copula.h"

namespace selfselect::simd::SELFSELECT_PATH {

template <>
struct Copula<3> {
  static constexpr const char* kName = "gumbel";
  static constexpr LinkName kLink = LinkName::kLogAboveOne;

  template <class V, class W, class Index>
  static SELFSELECT_INLINE auto log_tail(double side, const V& v, const W& w,
                                         const Index& log_excess) {
    const auto theta = 1.0 + exp(log_excess);
    const auto log_x = log_neg_log_normal_cdf(v);
    const auto log_y = log_neg_log_normal_cdf(w);
    const auto log_g =
        log_softplus(theta * (log_x - log_y)) - softplus(log_excess);
    const auto log_neg_log =
        log_sum_exp(log_y + log_expm1_exp(log_g), log_excess + log_g);
    return log_logistic_cdf(-side * log_expm1_exp(log_neg_log));
  }
};

}  // namespace selfselect::simd::SELFSELECT_PATH
