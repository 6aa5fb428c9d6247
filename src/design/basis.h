// Well-conditioned working columns for a design, and least squares on them.
//
// Newton's method ignores linear changes of the columns, so only rounding
// matters. A column that its predecessors nearly explain (x + 1e6, or year^2
// after year) is replaced by its residual from them; the rest stay as they
// are. The result is as accurate as a QR factorisation, at the cost of one
// pass for an ordinary design.
#pragma once

#include <vector>

#include "design/rows.h"
#include "numerics/executor.h"

namespace selfselect {

struct Basis {
  // Raw column j becomes the working column raw * transform.col(j). For an
  // aliased column, that is 0.
  Matrix transform;
  std::vector<Index> kept;  // The raw columns that are not aliased.
  Variables columns;        // The working columns, one for each kept.
  // The working columns are Q * root, and the raw ones Q * coordinates, for a
  // Q whose columns are orthonormal under the weights.
  Matrix root;
  Matrix coordinates;
  Matrix gram;  // Of the working columns.

  Index size() const { return length(kept); }
  Index raw_size() const { return transform.cols(); }
  bool keeps(Index raw) const;
  // The basis of the first `count` raw columns.
  Basis head(Index count) const;
  // Maps working coefficients to raw ones, which are 0 where aliased.
  Matrix to_raw() const;
  // The combinations of the raw columns that are 0.
  Matrix null_space() const;
  // The inverse map, from any raw coefficients.
  Vector to_working(const Vector& raw) const;
  // (X'WX)^-1 for the working columns.
  Matrix inverse_gram() const;

  // Regresses raw column `response` on the first `count` working columns.
  Vector regress(Index response, Index count) const;
  double residual_squares(Index response, Index count) const;
};

// Cholesky's factorisation of a Gram matrix. It skips each column whose
// residual sum of squares is at most its floor.
struct Factoring {
  std::vector<Index> kept;
  // A row for each kept column, and a column for each of the Gram matrix's. Its
  // kept columns form an upper triangle.
  Matrix root;
  std::vector<Index> ill_conditioned;
};

Factoring factor(const Matrix& gram, const Vector& floors);

Basis make_basis(const Variables& raw, const Rows& rows,
                 const Executor& executor);

}  // namespace selfselect
