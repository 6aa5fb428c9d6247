// Weibull's margin, for y the log of an outcome with the mean exp(mu) and the
// shape 1 / sigma.
#pragma once

#include "simd/margin.h"

namespace selfselect::simd::SELFSELECT_PATH {

struct WeibullMargin {
  static constexpr const char* kName = "weibull";
  static constexpr int kShapes = 0;

  // The log of the cumulative hazard.
  static SELFSELECT_INLINE auto log_hazard(Pack y, const Location& mu,
                                           const LogScale& log_sigma) {
    return (y - mu + log_gamma(1.0 + exp(log_sigma))) * exp(-log_sigma);
  }

  static SELFSELECT_INLINE auto score(Pack y, const Location& mu,
                                      const LogScale& log_sigma) {
    return normal_score(log_expm1_exp(log_hazard(y, mu, log_sigma)));
  }

  static SELFSELECT_INLINE auto log_density(Pack y, const Location& mu,
                                            const LogScale& log_sigma) {
    const auto h = log_hazard(y, mu, log_sigma);
    return h - exp(h) - log_sigma;
  }
};

}  // namespace selfselect::simd::SELFSELECT_PATH
