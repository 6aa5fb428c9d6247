#include "design/group_means.h"

#include <algorithm>
#include <climits>
#include <cmath>

namespace selfselect {
namespace {

struct Range {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  void add(double x) {
    low = std::min(low, x);
    high = std::max(high, x);
  }
  double width() const { return high - low; }
};

double value_or_nan(const Column& column, int row) {
  const auto lacks = [row](const int* codes) {
    return codes != nullptr && codes[row] == INT_MIN;
  };
  return lacks(column.cell) || lacks(column.integer) ? NAN : column[row];
}

}  // namespace

GroupMeans group_means(const Column& column, const Groups& groups,
                       const Rows& rows) {
  GroupMeans result{Vector::Zero(groups.count)};
  Vector counts = Vector::Zero(groups.count);
  std::vector<Range> within(groups.count);
  Range overall;
  for (const int row : rows) {
    const double x = value_or_nan(column, row);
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
