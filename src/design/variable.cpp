#include "design/variable.h"

#include <map>

namespace selfselect {

Variable combine(const Variables& variables, const Vector& coefficients) {
  Variable sum;
  std::map<Column, Index> positions;
  for (Index j = 0; j < length(variables); ++j) {
    if (coefficients[j] == 0) continue;
    const Variable& term = variables[j];
    for (Index k = 0; k < length(term.columns); ++k) {
      const auto [entry, is_new] =
          positions.emplace(term.columns[k], length(sum.columns));
      if (is_new) {
        sum.columns.push_back(term.columns[k]);
        sum.coefficients.push_back(0);
      }
      sum.coefficients[entry->second] += coefficients[j] * term.coefficients[k];
    }
  }
  return sum;
}

Variable operator+(const Variable& a, const Variable& b) {
  return combine({a, b}, Eigen::Vector2d(1, 1));
}

Variable operator-(const Variable& a, const Variable& b) {
  return combine({a, b}, Eigen::Vector2d(1, -1));
}

}  // namespace selfselect
