// A copula joins the choice's error to the outcome's. Both are given as normal
// scores, V and W, so that a rotation only turns a sign.
//
// Each copula specialises Copula at a free number below 16, and has
// - kName, as `copula =` spells it;
// - kLink, which takes its parameter to an index;
// - log_tail(side, v, w, index): log P(V < v | W = w) if `side` is 1, and
//   log P(V > v | W = w) if it is -1, written in jets.
#pragma once

#include "simd/jet_functions.h"

namespace selfselect::simd::SELFSELECT_PATH {

template <int Number>
struct Copula {};

template <class Own, class = void>
inline constexpr bool kIsRegistered = false;
template <class Own>
inline constexpr bool kIsRegistered<Own, std::void_t<decltype(Own::kName)>> =
    true;

// Inputs: v, w and the index. The tile's signs are `side`, and factors on v and
// on w.
template <class AnyCopula>
struct CopulaTail {
  static constexpr int kInputs = 3;
  static constexpr int kIndexes = 3;
  static constexpr int kData = 0;
  const double side, v_sign, w_sign;

  explicit CopulaTail(const KernelTile& tile)
      : side(tile.signs[0]), v_sign(tile.signs[1]), w_sign(tile.signs[2]) {}

  SELFSELECT_INLINE RowTerms<3> operator()(const Pack* index,
                                           const Pack* /*data*/) const {
    return terms_of<3>(AnyCopula::log_tail(side, v_sign * input<0>(index[0]),
                                           w_sign * input<1>(index[1]),
                                           input<2>(index[2])));
  }
};

template <int Number>
constexpr Kernel copula_kernel() {
  using Own = Copula<Number>;
  if constexpr (!kIsRegistered<Own>) {
    return {};
  } else {
    return kernel_of<CopulaTail<Own>>(Part::kCopula, Own::kName, 500,
                                      Own::kLink);
  }
}

}  // namespace selfselect::simd::SELFSELECT_PATH
