// A margin is the outcome's own distribution. It has a kName, and states its
// log_density() and its normal score() in jets.
#pragma once

#include "simd/jet.h"

namespace selfselect::simd::SELFSELECT_PATH {

// Inputs: the location and the log of the scale. Data: the outcome.
template <class Margin, Part Which>
struct MarginKernel {
  static constexpr int kInputs = 2;
  static constexpr int kIndexes = 2;
  static constexpr int kData = 1;

  explicit MarginKernel(const KernelTile& /*tile*/) {}

  SELFSELECT_INLINE RowTerms<2> operator()(const Pack* index,
                                           const Pack* data) const {
    const auto location = input<0>(index[0]);
    const auto scale = input<1>(index[1]);
    if constexpr (Which == Part::kDensity) {
      return terms_of<2>(Margin::log_density(data[0], location, scale));
    } else {
      return terms_of<2>(Margin::score(data[0], location, scale));
    }
  }
};

template <class Margin, Part Which>
constexpr Kernel margin_kernel() {
  return kernel_of<MarginKernel<Margin, Which>>(Which, Margin::kName, 50);
}

}  // namespace selfselect::simd::SELFSELECT_PATH
