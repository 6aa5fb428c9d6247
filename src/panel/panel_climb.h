// Climbs a panel's likelihood, adding quadrature points until more of them
// would change nothing that matters.
#pragma once

#include <vector>

#include "panel/panel_likelihood.h"

namespace selfselect {

constexpr int kMaxPoints = 100;

// The parameter of rho, after indexes with this many columns.
inline Linked panel_dependence(Index width) {
  return {width + kTheta, Link(Link::Name::kAtanh)};
}

struct Quadrature {
  Points points;  // One point for f means that there is no such effect.
  bool refine;    // Whether points may be added.
};

struct PanelAscent {
  Ascent ascent;
  Points points;
  // A bound, in standard errors, on how far more points would move any
  // estimate or standard error. NaN if it was not checked.
  double sensitivity = NAN;
};

// A rough climb from near the maximum, on these points.
Ascent settle_panel(const People& people, const Vector& start,
                    const Points& points, const NewtonOptions& options,
                    double unit, const Executor& executor);

// `options` needs only its iteration limit and its fixed parameters.
PanelAscent climb_panel(const People& people, const Vector& start,
                        const Quadrature& quadrature, NewtonOptions options,
                        double unit, const Executor& executor);

}  // namespace selfselect
