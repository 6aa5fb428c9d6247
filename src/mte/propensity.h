// The propensity score, and the range over which both choices occur.
#pragma once

#include "models/single.h"

namespace selfselect {

struct Propensity {
  // Full columns, NaN in the rows not in use.
  Variable index, score;
  Family link;
  double low = 0, high = 1;  // The common support.

  Propensity(const Variable& fitted_index, Family link, const Sample& sample,
             const Executor& executor);

  // The score, and its derivative, of the index in a tile's column.
  void write_link(const Tile& tile, Index column, simd::Line& scores,
                  simd::Line& densities) const;
  Rows on_support(const Rows& rows) const;
  // The number of distinct scores in these rows, counted up to `most`.
  Index count_distinct(const Rows& rows, Index most) const;
};

// E[v | choice] and its derivative in the index, for a standard normal v that
// makes the choice 1 when it exceeds -qnorm(score).
struct NormalControl {
  Variable value, slope;

  NormalControl(const Propensity& propensity, const Sample& sample,
                const Executor& executor);
};

}  // namespace selfselect
