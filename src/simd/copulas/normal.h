// The normal copula, with the correlation rho. Given W, V is normal with the
// mean rho W and the variance 1 - rho^2.
#pragma once

#include "simd/copula.h"

namespace selfselect::simd::SELFSELECT_PATH {

template <>
struct Copula<0> {
  static constexpr const char* kName = "normal";
  static constexpr LinkName kLink = LinkName::kAtanh;

  template <class V, class W, class Index>
  static SELFSELECT_INLINE auto log_tail(double side, const V& v, const W& w,
                                         const Index& atanh_rho) {
    const auto up = exp(atanh_rho);
    const auto down = exp(-atanh_rho);
    return log_normal_cdf(0.5 * side * (up * (v - w) + down * (v + w)));
  }
};

}  // namespace selfselect::simd::SELFSELECT_PATH
