// What a row kernel returns, and the loop that runs one over a tile.
//
// A kernel declares its kInputs, of which the first kIndexes may vary by row,
// and its kData. It is constructed from the tile, and maps one pack of rows to
// RowTerms.
#pragma once

#include "simd/pack.h"

namespace selfselect::simd::SELFSELECT_PATH {

template <int Inputs>
struct RowTerms {
  Pack value;
  Pack first[Inputs];
  // Minus the second derivatives: the lower triangle, row by row.
  Pack second[Inputs * (Inputs + 1) / 2];
};

template <int Inputs>
SELFSELECT_INLINE void store_derivatives(const RowTerms<Inputs>& terms,
                                         Pack weight, int r, Line* results) {
  SELFSELECT_UNROLL
  for (int k = 0; k < Inputs; ++k) {
    store(results[first_line(k)].values + r, weight * terms.first[k]);
    SELFSELECT_UNROLL
    for (int l = 0; l < Inputs; ++l) {
      if (l > k) continue;
      store(results[second_line(k, l)].values + r,
            weight * terms.second[k * (k + 1) / 2 + l]);
    }
  }
}

template <class RowKernel>
double evaluate_tile(const KernelTile& given, int size) {
  const KernelTile tile = given;  // No store can change the copy.
  const RowKernel kernel(tile);
  Pack total = {};
  for (int r = 0; r < size; r += kLanes) {
    Pack index[RowKernel::kIndexes];
    Pack data[RowKernel::kData + 1];
    SELFSELECT_UNROLL
    for (int k = 0; k < RowKernel::kIndexes; ++k) {
      index[k] = load(tile.inputs[k] + r);
    }
    SELFSELECT_UNROLL
    for (int k = 0; k != RowKernel::kData; ++k) {
      data[k] = load(tile.inputs[RowKernel::kInputs + k] + r);
    }
    const auto terms = kernel(index, data);
    const Pack weight = load(tile.weight + r);
    total += weight * terms.value;
    store(tile.results[kValueLine].values + r, terms.value);
    store_derivatives(terms, weight, r, tile.results);
  }
  return sum_lanes(total);
}

template <class RowKernel>
constexpr Kernel kernel_of(Part part, const char* name, int cost,
                           LinkName link = LinkName::kIdentity) {
  return {part,
          name,
          RowKernel::kInputs,
          RowKernel::kIndexes,
          RowKernel::kData,
          cost,
          link,
          evaluate_tile<RowKernel>};
}

}  // namespace selfselect::simd::SELFSELECT_PATH
