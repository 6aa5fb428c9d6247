// Clayton's copula, with theta > 0; 0 is independence. Its dependence is in the
// lower tail. For the uniforms a and b of V and W,
//   -log P(V < v | W = w) = (1 + 1 / theta) log(1 + b^theta (a^-theta - 1)).
// Each factor is taken in logs, so that neither tail loses accuracy.
#pragma once

#include "simd/copula.h"

namespace selfselect::simd::SELFSELECT_PATH {

template <>
struct Copula<2> {
  static constexpr const char* kName = "clayton";
  static constexpr LinkName kLink = LinkName::kLog;

  template <class V, class W, class Index>
  static SELFSELECT_INLINE auto log_tail(double side, const V& v, const W& w,
                                         const Index& log_theta) {
    const auto log_product =
        exp(log_theta) * log_normal_cdf(w) +
        log_expm1_exp(log_theta + log_neg_log_normal_cdf(v));
    const auto log_neg_log = softplus(-log_theta) + log_softplus(log_product);
    return log_logistic_cdf(-side * log_expm1_exp(log_neg_log));
  }
};

}  // namespace selfselect::simd::SELFSELECT_PATH
