#include "design/rows.h"

#include <numeric>
#include <utility>

namespace selfselect {

Rows::Rows(std::vector<int> numbers, const Column& weight)
    : numbers_(std::make_shared<const std::vector<int>>(std::move(numbers))),
      weight_(weight) {
  double total = 0;
  if (weight.is_one()) {
    total = static_cast<double>(size());
  } else {
    for (const int row : *this) total += weight[row];
  }
  total_weight_ = total;
}

Rows Rows::all(Index count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return {std::move(numbers), Column{}};
}

double Rows::effective_size() const {
  if (weight_.is_one()) return total_weight_;
  double squares = 0;
  for (const int row : *this) squares += weight_[row] * weight_[row];
  return total_weight_ * total_weight_ / squares;
}

Rows Rows::thinned(Index count) const {
  if (count >= size()) return *this;
  // One row from each stratum; the golden ratio scatters its place there.
  constexpr double kGolden = 0.6180339887498949;
  std::vector<int> numbers(count);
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

Sample::Sample(const int* regimes, Index size, const Column& weight)
    : size(size), selected{nullptr, regimes} {
  std::vector<int> used(size);
  Index count = 0;
  Index chosen = 0;
  const bool weighted = !weight.is_one();
  for (int row = 0; row < size; ++row) {
    const bool in_use = regimes[row] >= 0 && (!weighted || weight[row] > 0);
    used[count] = row;
    count += static_cast<Index>(in_use);
    chosen += in_use ? regimes[row] : 0;
  }
  used.resize(count);
  // Each row is written to both lists, to avoid an unpredictable branch.
  std::vector<int> zeros(count - chosen + 1);
  std::vector<int> ones(chosen + 1);
  Index next_zero = 0;
  Index next_one = 0;
  for (const int row : used) {
    zeros[next_zero] = ones[next_one] = row;
    next_one += regimes[row];
    next_zero += 1 - regimes[row];
  }
  zeros.pop_back();
  ones.pop_back();
  rows = {Rows(std::move(zeros), weight), Rows(std::move(ones), weight),
          Rows(std::move(used), weight)};
}

}  // namespace selfselect
