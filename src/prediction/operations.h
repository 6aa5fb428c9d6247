// The steps from which predictions are composed. Each works on a tile, and
// gives its derivatives with its values.
#pragma once

#include <functional>
#include <vector>

#include "design/grid.h"
#include "numerics/link.h"

namespace selfselect {

struct Operands {
  const Tile& tile;
  const double* const* inputs;
  double* value;
  simd::Line* slopes;  // The derivative in each input.
  // The derivatives in the step's own coefficients; null if not wanted.
  simd::Line* gradient;

  auto input(Index k) const { return tile.array(inputs[k]); }
  auto result() const { return tile.array(value); }
  auto slope(Index k) const { return tile.array(slopes[k].values); }
};

using Operation = std::function<void(const Operands&)>;

namespace operations {

Operation weighted_sum(const Vector& weights);
void product(const Operands& operands);
void ratio(const Operands& operands);
void root(const Operands& operands);
// The first input is a regime, or NaN. It picks one of the `count` that follow.
Operation choose(Index count);
Operation link_value(Link link);
Operation function(simd::Function which);

// log P(lower < mean + sigma u < upper), for the inputs mean, sigma, lower and
// upper. Sigma is the same in all rows, and the limits count as data.
void log_normal_mass(const Operands& operands);

// The log probability of two choices, for the inputs: both indexes, rho, and
// the second choice. The first is 1 if `sign` is, and 0 if it is -1.
Operation log_joint_choice(double sign);

// For Student's t, with the inputs z and the degrees of freedom, which are the
// same in all rows: the normal score of z, and the density over the
// distribution function there.
void student_score(const Operands& operands);
void student_mills_ratio(const Operands& operands);

// A function that is cubic between its nodes, level beyond them, and NaN
// beyond its limits. The tables have a column for each node: the function, and
// then its derivatives in some coefficients.
struct CubicTable {
  Axis axis;
  Matrix heights, slopes;
  double lower, upper;
};
Operation cubic(CubicTable table);

// Interpolates values at the nodes; NaN more than a step outside them. It has a
// slope only on one axis.
Operation surface(Grid grid, Vector values);

}  // namespace operations
}  // namespace selfselect
