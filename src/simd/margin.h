// A margin is the outcome's own distribution. It has
// - kName, and kShapes, the number of its parameters beyond location and scale;
// - a constructor from those, as jets. They are the same in all rows;
// - log_density() and the normal score(), of y given the location and the log
//   of the scale, written in jets.
#pragma once

#include "simd/jet_functions.h"

namespace selfselect::simd::SELFSELECT_PATH {

// Inputs: the location, the log of the scale, and any shapes. Data: the
// outcome.
template <class Margin, Part Which>
struct MarginKernel {
  static constexpr int kInputs = 2 + Margin::kShapes;
  static constexpr int kIndexes = 2;
  static constexpr int kData = 1;
  const Margin margin;

  explicit MarginKernel(const KernelTile& tile)
      : margin(
            shaped(tile, std::make_integer_sequence<int, Margin::kShapes>())) {}

  template <int... K>
  static SELFSELECT_INLINE Margin
  shaped([[maybe_unused]] const KernelTile& tile,
         std::integer_sequence<int, K...> /*shapes*/) {
    return Margin(input<2 + K>(all(*tile.inputs[2 + K]))...);
  }

  SELFSELECT_INLINE RowTerms<kInputs> operator()(const Pack* index,
                                                 const Pack* data) const {
    const auto location = input<0>(index[0]);
    const auto scale = input<1>(index[1]);
    if constexpr (Which == Part::kDensity) {
      return terms_of<kInputs>(margin.log_density(data[0], location, scale));
    } else {
      return terms_of<kInputs>(margin.score(data[0], location, scale));
    }
  }
};

template <class Margin, Part Which>
constexpr Kernel margin_kernel(int cost) {
  return kernel_of<MarginKernel<Margin, Which>>(Which, Margin::kName, cost);
}

// The inputs with which a margin is given a row.
using Location = Jet<1, 0>;
using LogScale = Jet<2, 0>;

}  // namespace selfselect::simd::SELFSELECT_PATH
