// Student's t margin, with the mean mu and the scale sigma. Its shape is s,
// where df = 1 / s^2.
#pragma once

#include "simd/margins/normal.h"
#include "simd/student.h"

namespace selfselect::simd::SELFSELECT_PATH {

template <class Distribution>
struct StudentMargin {
  static constexpr const char* kName = "t";
  static constexpr int kShapes = 1;
  const Jet<4, pairs(4, 4)> tau;
  const Distribution student;

  explicit SELFSELECT_INLINE StudentMargin(const Jet<4, 0>& s)
      : tau(s * s), student(tau.value[0]) {}

  SELFSELECT_INLINE auto score(Pack y, const Location& mu,
                               const LogScale& log_sigma) const {
    const auto t = NormalMargin::score(y, mu, log_sigma);
    return compose(normal_score(student.log_odds(t.value)), t, tau);
  }

  SELFSELECT_INLINE auto log_density(Pack y, const Location& mu,
                                     const LogScale& log_sigma) const {
    const auto t = NormalMargin::score(y, mu, log_sigma);
    return compose(student.log_density(t.value), t, tau) - log_sigma;
  }
};

}  // namespace selfselect::simd::SELFSELECT_PATH
