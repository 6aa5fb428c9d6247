// Products of designs on one tile. A factor's dummies count as one column:
// each row adds only to its own level's sums.
#pragma once

#include "design/table.h"

namespace selfselect {

// sums[i + j * stride] += sum over rows of weight * left[i] * right[j]
struct DesignProduct {
  TileDesign left;
  TileDesign right;
  const double* weight;  // Null for none.
  double* sums;
  Index stride;
  bool lower_only = false;  // Entries with i < j may be left incomplete.
};

void add_product(const DesignProduct& job, const Tile& tile,
                 const simd::Routines& simd);

// out = design * coefficients
void write_index(const TileDesign& design, const double* coefficients,
                 const Tile& tile, const simd::Routines& simd, double* out);

// Calls visit(j, value) for each entry of a row that may be other than 0.
template <class Visit>
void for_each_entry(const TileDesign& design, int row, const Visit& visit) {
  design.for_each_piece([&](const TileDesign::Piece& piece) {
    if (piece.factor == nullptr) {
      for (Index j = piece.first; j < piece.end; ++j) {
        visit(j, design.columns.first[j][row]);
      }
    } else if (const Index j = piece.column_of(row); j >= 0) {
      visit(j, piece.factor->value[row]);
    }
  });
}

}  // namespace selfselect
