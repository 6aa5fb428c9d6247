// Gauss-Hermite quadrature for a standard normal variable.
#pragma once

#include <vector>

namespace selfselect {

struct HermiteNode {
  double place;
  // The usual weight times exp(place^2 / 2), for an integrand that brings its
  // own normal density.
  double weight;
};

std::vector<HermiteNode> hermite_rule(int points);

}  // namespace selfselect
