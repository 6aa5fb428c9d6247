// What a row kernel returns, and the loop that runs one over a tile.
//
// A kernel declares how many indexes, scalars and data columns it reads, is
// constructed from the tile's scalars, and maps one pack of rows to RowTerms.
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
                                         Pack weight, int r, KernelTile& tile) {
  SELFSELECT_UNROLL
  for (int k = 0; k < Inputs; ++k) {
    store(tile.first[k].values + r, weight * terms.first[k]);
    SELFSELECT_UNROLL
    for (int l = 0; l < Inputs; ++l) {
      if (l > k) continue;
      store(tile.second[k][l].values + r,
            weight * terms.second[k * (k + 1) / 2 + l]);
    }
  }
}

template <class RowKernel>
double evaluate_tile(KernelTile& tile, int size) {
  const RowKernel kernel(tile);
  Pack total = {};
  for (int r = 0; r < size; r += kLanes) {
    Pack index[RowKernel::kIndexes];
    Pack data[RowKernel::kData];
    SELFSELECT_UNROLL
    for (int k = 0; k < RowKernel::kIndexes; ++k) {
      index[k] = load(tile.index[k].values + r);
    }
    SELFSELECT_UNROLL
    for (int k = 0; k < RowKernel::kData; ++k) data[k] = load(tile.data[k] + r);
    const auto terms = kernel(index, data);
    const Pack weight = load(tile.weight + r);
    total += weight * terms.value;
    store(tile.value.values + r, terms.value);
    store_derivatives(terms, weight, r, tile);
  }
  return sum_lanes(total);
}

}  // namespace selfselect::simd::SELFSELECT_PATH
