// The normal margin, with the mean mu and the standard deviation sigma.
#pragma once

#include "simd/jet_functions.h"

namespace selfselect::simd::SELFSELECT_PATH {

struct NormalMargin {
  static constexpr const char* kName = "normal";

  // The normal quantile of y's distribution function.
  template <class Mu, class Scale>
  static SELFSELECT_INLINE auto score(Pack y, const Mu& mu,
                                      const Scale& log_sigma) {
    return (y - mu) * exp(-log_sigma);
  }

  template <class Mu, class Scale>
  static SELFSELECT_INLINE auto log_density(Pack y, const Mu& mu,
                                            const Scale& log_sigma) {
    const auto w = score(y, mu, log_sigma);
    return -kLogRoot2Pi - log_sigma - 0.5 * (w * w);
  }
};

}  // namespace selfselect::simd::SELFSELECT_PATH
