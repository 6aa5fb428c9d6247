#include "design/rows.h"

#include <numeric>
#include <utility>

#include "numerics/failure.h"

namespace selfselect {
namespace {

Rows select_regimes(const Rows& rows, const int* of_row, Regimes wanted) {
  std::vector<int> numbers = row_numbers(rows.size());
  Index count = 0;
  for (const int row : rows) {
    numbers[count] = row;  // Written regardless, which spares a branch.
    count += static_cast<Index>(wanted.has(of_row[row]));
  }
  numbers.resize(count);
  return {std::move(numbers), rows.weight()};
}

}  // namespace

Rows::Rows(std::vector<int> numbers, const Column& weight)
    : numbers_(std::make_shared<const std::vector<int>>(std::move(numbers))),
      weight_(weight) {
  if (weight.is_one()) {
    total_weight_ = total_squares_ = static_cast<double>(size());
    return;
  }
  double total = 0, squares = 0;
  for (const int row : *this) {
    total += weight.real[row];
    squares += weight.real[row] * weight.real[row];
  }
  total_weight_ = total;
  total_squares_ = squares;
}

Rows Rows::all(Index count) {
  std::vector<int> numbers = row_numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return {std::move(numbers), Column{}};
}

Rows Rows::in_use(const int* regimes, Index size, const Column& weight) {
  std::vector<int> numbers = row_numbers(size);
  const double* const weights = weight.real;
  Index count = 0;
  for (int row = 0; row < size; ++row) {
    numbers[count] = row;
    count += static_cast<Index>(regimes[row] >= 0) *
             static_cast<Index>(weights == nullptr || weights[row] > 0);
  }
  numbers.resize(count);
  return {std::move(numbers), weight};
}

Rows Rows::thinned(Index count) const {
  if (count >= size()) return *this;
  // One row from each stratum; the golden ratio scatters its place there.
  constexpr double kGolden = 0.6180339887498949;
  std::vector<int> numbers = row_numbers(count);
  double place = 0;
  for (Index k = 0; k < count; ++k) {
    const Index first = k * size() / count;
    const Index end = (k + 1) * size() / count;
    const auto width = static_cast<double>(end - first);
    place += place + kGolden < 1 ? kGolden : kGolden - 1;
    numbers[k] = data()[first + static_cast<Index>(place * width)];
  }
  return {std::move(numbers), weight_};
}

Sample::Sample(const int* regimes, int count, Index size, const Column& weight)
    : size(size),
      regime{nullptr, regimes},
      used(Rows::in_use(regimes, size, weight)) {
  Index placed = 0;
  for (Regime own = 0; own < count; ++own) {
    rows.push_back(select_regimes(used, regimes, own));
    placed += rows.back().size();
  }
  require(placed == used.size(), "A row's regime is beyond the last.");
}

Rows Sample::rows_in(const Regimes& regimes) const {
  if (regimes.is_single()) return rows.at(regimes.first);
  if (regimes.has(0) && regimes.has(regime_count() - 1)) return used;
  return select_regimes(used, regime.integer, regimes);
}

}  // namespace selfselect
