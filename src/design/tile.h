// A run of rows of a table, short enough to stay in the fastest cache.
#pragma once

#include <algorithm>
#include <vector>

#include "numerics/linalg.h"
#include "simd/routines.h"

namespace selfselect {

// Consecutive variables of which each row has at most one.
struct TileFactor {
  Index first;
  Index end;
  const double* variable;  // Which one each row has; negative for none.
  const double* value;
};

// Consecutive columns, some of which may belong to factors.
struct TileDesign {
  // Columns first to end - 1: plain ones, or those of one factor.
  struct Piece {
    Index first;
    Index end;
    const TileFactor* factor;
    Index origin;

    // Negative if the row has none of the factor's columns.
    Index column_of(int row) const {
      const Index j = static_cast<Index>(factor->variable[row]) - origin;
      return j >= first && j < end ? j : -1;
    }
  };

  simd::Columns columns;
  Index origin = 0;  // The first column's place among the table's variables.
  const TileFactor* first_factor = nullptr;
  const TileFactor* end_factor = nullptr;

  template <class Visit>
  void for_each_piece(const Visit& visit) const {
    Index next = 0;
    for (const TileFactor* f = first_factor; f != end_factor; ++f) {
      const Index first = std::max<Index>(f->first - origin, 0);
      const Index end = std::min<Index>(f->end - origin, columns.count);
      if (first >= end) continue;
      if (next < first) visit(Piece{next, first, nullptr, origin});
      visit(Piece{first, end, f, origin});
      next = end;
    }
    if (next < columns.count)
      visit(Piece{next, columns.count, nullptr, origin});
  }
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

  TileDesign design(Index first, Index width) const {
    const TileFactor* const begin = factors.data();
    return {slice(first, width), first, begin, begin + factors.size()};
  }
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
  // Writes one value for each row of data to its place in a full column.
  void scatter(const double* values, double* column) const {
    for (int r = 0; r < count; ++r) column[rows[r]] = values[r];
  }
};

}  // namespace selfselect
