// A run of rows of a table, short enough to stay in the fastest cache.
#pragma once

#include <cmath>
#include <vector>

#include "numerics/linalg.h"
#include "simd/routines.h"

namespace selfselect {

// A run of dummies for one factor, each perhaps times the same column.
struct TileFactor {
  const int* cell;  // 0 where it is missing.
  const double* value;
};

struct Tile {
  int count = 0;  // Rows of data.
  int size = 0;   // With padding: copies of the last row, at zero weight.
  const int* rows = nullptr;
  const double* weight = nullptr;
  const double* ones = nullptr;  // 1 on the rows of data, 0 on the padding.
  // One for each variable; null for those that belong to a factor.
  std::vector<const double*> columns;
  std::vector<TileFactor> factors;
  const simd::Routines* simd = nullptr;
  mutable simd::Upcoming upcoming;
  mutable simd::Line* scratch = nullptr;  // As many as the workload asks for.
  simd::Line* lines = nullptr;            // All that were read or computed.
  Index line_count = 0;

  simd::Columns slice(Index first, Index width) const {
    return {columns.data() + first, width};
  }
  // Views for elementwise arithmetic on the tile's rows.
  Eigen::Map<Eigen::ArrayXd> array(double* values) const {
    return {values, size};
  }
  Eigen::Map<const Eigen::ArrayXd> array(const double* values) const {
    return {values, size};
  }
  Eigen::Map<const Eigen::ArrayXd> column(Index j) const {
    return array(columns[j]);
  }
  // out = a * b, plus any addend
  void multiply(const double* a, const double* b, double* out,
                const double* addend = nullptr) const {
    simd->multiply(a, b, addend, size, out);
  }
  // Puts 0 in place of the values that are not finite. The table must not be
  // cached.
  void clear_missing() const {
    for (Index k = 0; k < line_count; ++k) {
      auto values = array(lines[k].values);
      if (!std::isfinite(values.sum()))
        values = values.isFinite().select(values, 0);
    }
  }
  // Writes one value for each row of data to its place in a full column.
  void scatter(const double* values, double* column) const {
    for (int r = 0; r < count; ++r) column[rows[r]] = values[r];
  }
};

}  // namespace selfselect
