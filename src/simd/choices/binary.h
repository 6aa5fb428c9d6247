// The binary choice rule: 1 is chosen where z + v > 0.
#pragma once

#include "simd/jet.h"

namespace selfselect::simd::SELFSELECT_PATH {

// log F(q z), where q is 1 if the choice is 1 and -1 if it is 0.
// Inputs: z. Data: the choice.
template <LogCdf (*log_cdf)(Pack)>
struct BinaryChoice {
  static constexpr int kInputs = 1;
  static constexpr int kIndexes = 1;
  static constexpr int kData = 1;

  explicit BinaryChoice(const KernelTile& /*tile*/) {}

  SELFSELECT_INLINE RowTerms<1> operator()(const Pack* index,
                                           const Pack* data) const {
    const auto signed_index = (2 * data[0] - 1) * input<0>(index[0]);
    return terms_of<1>(compose(log_cdf(signed_index.value), signed_index));
  }
};

}  // namespace selfselect::simd::SELFSELECT_PATH
