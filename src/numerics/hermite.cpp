#include "numerics/hermite.h"

#include <cmath>
#include <utility>

namespace selfselect {
namespace {

// The orthonormal Hermite polynomials of this degree and the one below, times
// exp(-x^2 / 4).
std::pair<double, double> hermite_functions(int degree, double x) {
  double below = 0;
  double value = std::exp(-x * x / 4);
  for (int k = 0; k < degree; ++k) {
    below = std::exchange(
        value, (x * value - std::sqrt(k) * below) / std::sqrt(k + 1));
  }
  return {value, below};
}

}  // namespace

std::vector<HermiteNode> hermite_rule(int points) {
  // The roots are more than 3 / sqrt(points) apart, so a scan in a tenth of
  // that leaves Newton's method within easy reach of each.
  const double root = std::sqrt(points);
  const double step = 0.3 / root;
  std::vector<HermiteNode> nodes;
  const auto add = [&](double x) {
    const double below = hermite_functions(points, x).second;
    nodes.push_back({x, 1 / (points * below * below)});
  };
  if (points % 2 == 1) add(0);
  const auto is_negative = [&](int k) {
    return hermite_functions(points, k * step).first < 0;
  };
  for (int k = 1; static_cast<int>(nodes.size()) < points; ++k) {
    if (is_negative(k) == is_negative(k + 1)) continue;
    double x = (k + 0.5) * step;
    for (int iteration = 0; iteration < 8; ++iteration) {
      const auto [value, below] = hermite_functions(points, x);
      x -= value / (root * below);
    }
    add(x);
    add(-x);
  }
  return nodes;
}

}  // namespace selfselect
