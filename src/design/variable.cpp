#include "design/variable.h"

#include <map>

#include "numerics/failure.h"

namespace selfselect {

Column Column::looking_up(Vector values) const {
  const auto owned = std::make_shared<const Vector>(std::move(values));
  return {real, integer, cell, owned->data(), static_cast<int>(owned->size()),
          0,    owned,   times};
}

Variables times(Variables variables, const Column& column) {
  const auto shared = std::make_shared<const Column>(column);
  for (Variable& variable : variables) {
    for (Column& part : variable.columns) {
      if (part.is_one()) {
        part = column;
      } else if (!column.is_one()) {
        part.times = shared;
      }
    }
  }
  return variables;
}

bool Variable::operator==(const Variable& other) const {
  if (!is_column() || !other.is_column()) return false;
  const Column& a = columns[0];
  const Column& b = other.columns[0];
  return a.source() == b.source() && a.only_cell == b.only_cell &&
         (a.only_cell > 0 || a.lookup == b.lookup);
}

Variable combine(const Variables& variables, const Vector& coefficients) {
  require(coefficients.size() >= length(variables),
          "Each variable needs a coefficient.");
  Variable sum;
  std::map<decltype(Column().source()), Index> positions;
  std::map<Index, Vector> lookups;
  for (Index j = 0; j < length(variables); ++j) {
    if (coefficients[j] == 0) continue;
    const Variable& term = variables[j];
    for (Index k = 0; k < length(term.columns); ++k) {
      const Column& column = term.columns[k];
      const double coefficient = coefficients[j] * term.coefficients[k];
      const auto [entry, is_new] =
          positions.emplace(column.source(), length(sum.columns));
      if (is_new) {
        sum.columns.push_back(column);
        sum.coefficients.push_back(0);
      }
      if (column.cell == nullptr) {
        sum.coefficients[entry->second] += coefficient;
        continue;
      }
      Vector& lookup = lookups[entry->second];
      if (is_new) lookup.setZero(column.cells);
      if (column.only_cell > 0 && !is_new) {
        lookup[column.only_cell - 1] += coefficient;
      } else {
        lookup += coefficient * Vector::Map(column.lookup, column.cells);
      }
    }
  }
  for (auto& [position, lookup] : lookups) {
    sum.columns[position] = sum.columns[position].looking_up(std::move(lookup));
    sum.coefficients[position] = 1;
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
