#include "design/groups.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace selfselect {

bool number_groups(const Column& values, Index size, int* numbers) {
  Range range;
  for (int row = 0; row < size; ++row) range.add(values[row]);
  if (!(range.width() >= 0 && range.width() <= 4 * static_cast<double>(size)))
    return false;
  std::vector<int> known(static_cast<Index>(range.width()) + 1);
  int count = 0;
  for (int row = 0; row < size; ++row) {
    const double value = values[row];
    if (std::isnan(value)) {
      numbers[row] = kMissingInteger;
      continue;
    }
    const auto place = static_cast<Index>(value - range.low);
    if (range.low + static_cast<double>(place) != value) return false;
    if (known[place] == 0) known[place] = ++count;
    numbers[row] = known[place];
  }
  return true;
}

void tally_groups(const Groups& groups, Regimes wanted, const int* regimes,
                  const double* weights, Index size, const Tally& tally) {
  // Backward, and without a branch on the regime, which would be mispredicted.
  for (auto row = static_cast<int>(size) - 1; row >= 0; --row) {
    if (groups.of_row[row] < 1 || (weights != nullptr && !(weights[row] > 0)))
      continue;
    if (groups.of_row[row] > groups.count) {
      throw std::out_of_range("A factor has a code beyond its levels.");
    }
    const int group = groups.of_row[row] - 1;
    const bool counts = regimes == nullptr || wanted.has(regimes[row]);
    const int firsts[] = {tally.firsts[group], row + 1};
    tally.rows[group] += static_cast<int>(counts);
    const double amounts[] = {0, weights == nullptr ? 1 : weights[row]};
    tally.totals[group] += amounts[static_cast<int>(counts)];
    tally.firsts[group] = firsts[static_cast<int>(counts)];
  }
}

GroupMeans group_means(const Column& column, const Groups& groups,
                       const Rows& rows) {
  GroupMeans result{Vector::Zero(groups.count)};
  Vector counts = Vector::Zero(groups.count);
  std::vector<Range> within(groups.count);
  Range overall;
  for (const int row : rows) {
    const double x = column[row];
    if (!std::isfinite(x)) {
      result.is_complete = false;
      continue;
    }
    const int group = groups.of_row[row] - 1;
    result.means[group] += (x - result.means[group]) / ++counts[group];
    within[group].add(x);
    overall.add(x);
  }
  // poly() and its like give equal inputs values that differ by rounding.
  const double rounding =
      1e-9 * overall.width() + 1e-14 * std::max(overall.high, -overall.low);
  Range between;
  for (Index group = 0; group < groups.count; ++group) {
    if (counts[group] == 0) {
      result.means[group] = NAN;
      continue;
    }
    result.varies_within =
        result.varies_within || within[group].width() > rounding;
    between.add(result.means[group]);
  }
  result.varies_between = between.width() > 0 && between.width() > rounding;
  return result;
}

}  // namespace selfselect
