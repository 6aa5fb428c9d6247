// Joe's copula, with theta >= 1; 1 is independence. Its dependence is in the
// upper tail. For the uniforms 1 - a and 1 - b of V and W,
//   -log P(V < v | W = w) = (1 - 1 / theta) log(1 + a^theta (b^-theta - 1))
//                           - log(1 - a^theta).
// Both terms are positive and taken in logs, so neither tail loses accuracy.
#pragma once

#include "simd/copula.h"

namespace selfselect::simd::SELFSELECT_PATH {

template <>
struct Copula<4> {
  static constexpr const char* kName = "joe";
  static constexpr LinkName kLink = LinkName::kLogAboveOne;

  template <class V, class W, class Index>
  static SELFSELECT_INLINE auto log_tail(double side, const V& v, const W& w,
                                         const Index& log_excess) {
    const auto log_theta = softplus(log_excess);
    const auto x = log_theta + log_neg_log_normal_cdf(-v);
    const auto y = log_theta + log_neg_log_normal_cdf(-w);
    const auto log_neg_log = log_sum_exp(
        log_excess - log_theta + log_softplus(log_expm1_exp(y) - exp(x)),
        log_softplus(-log_expm1_exp(x)));
    return log_logistic_cdf(-side * log_expm1_exp(log_neg_log));
  }
};

}  // namespace selfselect::simd::SELFSELECT_PATH
