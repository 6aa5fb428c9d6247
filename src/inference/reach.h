// How far a quantity can move while the root of the deviance stays within c. It
// moves along the traces of a likelihood, and across them with a variance of
// its own; the squares of the roots spent on each add up.
#pragma once

#include <vector>

#include "numerics/linalg.h"

namespace selfselect {

class Reach {
 public:
  // Across the traces alone.
  explicit Reach(double variance);

  // Adds a trace, with the root and the quantity's move at each of its points.
  // Beyond an end at which the root still rises, both go on in a line.
  void add(const Vector& roots, const Vector& moves);

  double at(double root) const;
  // The root that it takes to move this far; infinite if none does.
  double root_for(double distance) const;

 private:
  Vector table_;  // At evenly spaced roots, and a line beyond.
};

}  // namespace selfselect
