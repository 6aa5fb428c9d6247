// Sums over rows of weight * left * right', for two designs. A factor has sums
// for each of its cells, and only those that can be other than 0.
#pragma once

#include <vector>

#include "design/design.h"

namespace selfselect {

// How many sums some products need, and their multiplications for each row.
struct Workload {
  Index sums = 0;
  Index row_cost = 0;
  Index lines = 0;  // Of scratch space, for each thread.
};

class Product {
 public:
  // With kSymmetric, the two designs must be the same.
  enum Shape { kGeneral, kSymmetric };

  // Claims the next sums of `work`.
  Product(Design left, Design right, Workload& work, Shape shape = kGeneral);

  // `weight` is null for none. `lines` are the columns of a left design that
  // is not the table's.
  void add(const Tile& tile, const double* weight, double* sums,
           const double* const* lines = nullptr) const;

  // Calls visit(i, j, sum); if symmetric, only for i >= j.
  template <class Visit>
  void for_each_sum(const Vector& sums, const Visit& visit) const;
  Matrix matrix(const Vector& sums) const;

 private:
  // The sums of one piece of each design. They run along `inner` fastest.
  struct Block {
    Index left, right;  // The pieces.
    Index first;
    Index inner, outer;
    bool is_left_inner;
    bool is_diagonal;  // Both pieces are of one factor.
  };

  Design left_, right_;
  bool is_symmetric_;
  std::vector<Block> blocks_;
};

template <class Visit>
void Product::for_each_sum(const Vector& sums, const Visit& visit) const {
  const auto column = [](const Design::Piece& piece, Index k) -> Index {
    return piece.is_factor() ? piece.column_of_cell[k] : piece.first + k;
  };
  for (const Block& block : blocks_) {
    const double* sum = sums.data() + block.first;
    for (Index outer = 0; outer < block.outer; ++outer) {
      for (Index k = 0; k < block.inner; ++k, ++sum) {
        const Index inner = block.is_diagonal ? outer : k;
        const Index i = column(left_.pieces[block.left],
                               block.is_left_inner ? inner : outer);
        const Index j = column(right_.pieces[block.right],
                               block.is_left_inner ? outer : inner);
        if (j >= 0 && i >= (is_symmetric_ ? j : 0)) visit(i, j, *sum);
      }
    }
  }
}

}  // namespace selfselect
