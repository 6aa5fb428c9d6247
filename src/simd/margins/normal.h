// The normal margin, with the mean mu and the standard deviation sigma.
#pragma once

#include "simd/margin.h"

namespace selfselect::simd::SELFSELECT_PATH {

struct NormalMargin {
  static constexpr const char* kName = "normal";
  static constexpr int kShapes = 0;

  // The normal quantile of y's distribution function.
  static SELFSELECT_INLINE auto score(Pack y, const Location& mu,
                                      const LogScale& log_sigma) {
    return (y - mu) * exp(-log_sigma);
  }

  static SELFSELECT_INLINE auto log_density(Pack y, const Location& mu,
                                            const LogScale& log_sigma) {
    const auto w = score(y, mu, log_sigma);
    return -kLogRoot2Pi - log_sigma - 0.5 * (w * w);
  }
};

}  // namespace selfselect::simd::SELFSELECT_PATH
