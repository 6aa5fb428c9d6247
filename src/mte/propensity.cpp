#include "mte/propensity.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "design/passes.h"
#include "models/control.h"
#include "numerics/failure.h"

namespace selfselect {
namespace {

constexpr double kSameScore = 1e-9;
constexpr int kQuantileSteps = 8;

using simd::Function;

// Writes the normal quantile of a logit's score, and its derivative in the
// index. Newton's method solves for it in the lower tail, on the log scale.
void match_quantile(const Tile& tile, double* quantile, double* slope) {
  simd::Line log_tail, other_tail, log_cdf, mills_ratio;
  auto x = tile.array(quantile);
  x = -tile.column(0).abs();
  tile.simd->apply(Function::kLogLogisticCdf, quantile, tile.size,
                   log_tail.values, other_tail.values);
  x = -(-2 * tile.array(log_tail.values)).sqrt();
  for (int step = 0; step < kQuantileSteps; ++step) {
    tile.simd->apply(Function::kLogNormalCdf, quantile, tile.size,
                     log_cdf.values, mills_ratio.values);
    x += (tile.array(log_tail.values) - tile.array(log_cdf.values)) /
         tile.array(mills_ratio.values);
  }
  tile.array(slope) =
      tile.array(other_tail.values) / tile.array(mills_ratio.values);
  x = (tile.column(0) > 0).select(-x, x);
}

}  // namespace

Propensity::Propensity(const Variable& fitted_index, Family link,
                       const Sample& sample, const Executor& executor)
    : link(link) {
  const Rows& rows = sample.used;
  Vector indexes = full_column(sample.size);
  Vector scores = full_column(sample.size);
  if (rows.size() < sample.size) scores = indexes.setConstant(NAN);
  for_each_tile(Table(rows, {fitted_index}), executor, [&](const Tile& tile) {
    simd::Line values, densities;
    write_link(tile, 0, values, densities);
    tile.scatter(tile.columns[0], indexes.data());
    tile.scatter(values.values, scores.data());
  });
  for (const Rows& own : sample.rows) {
    double least = 1, most = 0;
    for (const int row : own) {
      least = std::min(least, scores[row]);
      most = std::max(most, scores[row]);
    }
    low = std::max(low, least);
    high = std::min(high, most);
  }
  if (!(low < high)) throw Failure{"no_support"};
  index = Variable(std::move(indexes));
  score = Variable(std::move(scores));
}

void Propensity::write_link(const Tile& tile, Index column, simd::Line& scores,
                            simd::Line& densities) const {
  tile.simd->apply(
      link == Family::kLogit ? Function::kLogisticCdf : Function::kNormalCdf,
      tile.columns[column], tile.size, scores.values, densities.values);
}

Rows Propensity::on_support(const Rows& rows) const {
  const double* const scores = score.columns[0].real;
  std::vector<int> numbers = row_numbers(rows.size());
  const auto is_on = [&](int row) {
    return scores[row] >= low && scores[row] <= high;
  };
  numbers.erase(std::copy_if(rows.begin(), rows.end(), numbers.begin(), is_on),
                numbers.end());
  return {std::move(numbers), rows.weight()};
}

Index Propensity::count_distinct(const Rows& rows, Index most) const {
  std::vector<double> seen;
  for (const int row : rows) {
    const double value = score.columns[0][row];
    const auto is_same = [&](double other) {
      return std::abs(value - other) < kSameScore;
    };
    if (std::none_of(seen.begin(), seen.end(), is_same)) seen.push_back(value);
    if (length(seen) == most) break;
  }
  return length(seen);
}

NormalControl::NormalControl(const Propensity& propensity, const Sample& sample,
                             const Executor& executor) {
  Vector values = full_column(sample.size);
  Vector slopes = full_column(sample.size);
  const Table table(sample.used, {propensity.index, Variable(sample.regime)});
  for_each_tile(table, executor, [&](const Tile& tile) {
    simd::Line quantile = {}, stretch = {};
    tile.array(quantile.values) = tile.column(0);
    tile.array(stretch.values) = 1;
    if (propensity.link == Family::kLogit) {
      match_quantile(tile, quantile.values, stretch.values);
    }
    TileControl control(tile, quantile.values, tile.columns[1]);
    tile.array(stretch.values) *= -tile.array(control.delta.values);
    tile.scatter(control.value.values, values.data());
    tile.scatter(stretch.values, slopes.data());
  });
  value = Variable(std::move(values));
  slope = Variable(std::move(slopes));
}

}  // namespace selfselect
