// Two binary rules whose errors are correlated with each other, and with an
// outcome's. Each correlation is given by its atanh.
#pragma once

#include "simd/jet_functions.h"

namespace selfselect::simd::SELFSELECT_PATH {

// A rule's index, given the outcome's standardised error w.
struct IndexGiven {
  template <class Z, class W, class Index>
  static SELFSELECT_INLINE auto of(const Z& z, const W& w,
                                   const Index& atanh_rho) {
    const auto up = exp(atanh_rho);
    return 0.5 * (up * (z + w) + reciprocal(up) * (z - w));
  }
};

// The rules' correlation, from each one's with the outcome, and theirs given
// the outcome. Its odds are a ratio of sums of positive terms.
struct RulesCorrelation {
  template <class A, class B, class Partial>
  static SELFSELECT_INLINE auto of(const A& a, const B& b,
                                   const Partial& partial) {
    const auto share = 2.0 * exp(log_logistic_cdf(2.0 * partial));
    const auto rest = 2.0 * exp(log_logistic_cdf(-2.0 * partial));
    const auto sum = sinh(0.5 * (a + b));
    const auto gap = sinh(0.5 * (a - b));
    return 0.5 * (log(2.0 * sum * sum + share) - log(2.0 * gap * gap + rest));
  }
};

}  // namespace selfselect::simd::SELFSELECT_PATH
