// The path of the maximum as one level of dependence is moved from its
// estimate. Given the dependence a likelihood is close to quadratic, so these
// paths give the profile interval of anything that the parameters determine.
#pragma once

#include <functional>
#include <vector>

#include "likelihood/likelihood.h"

namespace selfselect {

struct Trace {
  // By ascending gauge. The root is that of twice the fall in log likelihood.
  std::vector<Vector> points;
  std::vector<double> roots;
  Vector tangent;  // The move for each unit of the root, at the maximum.
};

// What tracing needs of a likelihood.
struct Traced {
  // The maximum from a start, with these parameters held.
  std::function<Ascent(const Vector&, const std::vector<Index>&)> climb;
  std::vector<Linked> levels;
  double unit;  // The deviance that counts as 1.
};

// Whether intervals from the curvature at `top` would be much like the
// profile's. The `others` are the ends of all climbs, highest first.
bool is_nearly_quadratic(const Traced& likelihood, const Ascent& top,
                         const std::vector<Ascent>& others);

// One for each level that is not on its floor, with the others held.
std::vector<Trace> trace_levels(const Traced& likelihood, const Ascent& top);

}  // namespace selfselect
