// The functions of u from which a polynomial or a spline MTE is built.
#pragma once

#include <vector>

#include "numerics/linalg.h"

namespace selfselect {

// (u - knot)_+^power, less its mean over the unit interval.
struct SeriesTerm {
  double knot;
  int power;

  static double raise(double x, int power) {
    return x <= 0 ? 0 : power == 0 ? 1 : x * raise(x, power - 1);
  }
  double operator()(double u) const {
    return raise(u - knot, power) - raise(1 - knot, power + 1) / (power + 1);
  }
  double integral(double u) const {
    return (raise(u - knot, power + 1) - u * raise(1 - knot, power + 1)) /
           (power + 1);
  }
};

// The powers up to `degree`, and then that power beyond each knot.
inline std::vector<SeriesTerm> series_terms(int degree, const Vector& knots) {
  std::vector<SeriesTerm> terms;
  for (int j = 1; j <= degree; ++j) terms.push_back({0, j});
  for (Index k = 0; k < knots.size(); ++k) terms.push_back({knots[k], degree});
  return terms;
}

}  // namespace selfselect
