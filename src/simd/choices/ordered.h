// An ordered choice is a binary one at each of its cuts, so the probability of
// a level is a difference between two of those.
#pragma once

#include "simd/jet_functions.h"

namespace selfselect::simd::SELFSELECT_PATH {

// An index less a cut.
struct Difference {
  template <class A, class B>
  static SELFSELECT_INLINE auto of(const A& a, const B& b) {
    return a - b;
  }
};

// The log probability of a level, from those of being above its lower and its
// upper cut, and below its upper and its lower. The smaller pair is the more
// accurate.
struct LevelMass {
  template <class A, class B, class C, class D>
  static SELFSELECT_INLINE auto of(const A& above_lower, const B& above_upper,
                                   const C& below_upper, const D& below_lower) {
    const Pack is_high =
        above_lower.value < below_upper.value ? all(1) : Pack{};
    const auto wide = is_high * above_lower + (1 - is_high) * below_upper;
    const auto narrow = is_high * above_upper + (1 - is_high) * below_lower;
    return wide + log_complement(narrow - wide);
  }
};

}  // namespace selfselect::simd::SELFSELECT_PATH
