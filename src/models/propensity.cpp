#include "models/propensity.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "design/passes.h"
#include "numerics/failure.h"

namespace selfselect {
namespace {

constexpr double kSameScore = 1e-9;
constexpr int kQuantileSteps = 8;

struct Tails {
  simd::Line log_cdf, mills_ratio, delta;

  void compute(const double* x, const Tile& tile, const simd::Routines& simd) {
    simd.normal_tails(x, tile.size,
                      {log_cdf.values, mills_ratio.values, delta.values});
  }
};

// Writes the normal quantile of a logit's score, and its derivative in the
// index. Newton's method solves for it in the lower tail, on the log scale.
void match_quantile(const Tile& tile, const simd::Routines& simd,
                    double* quantile, double* slope) {
  simd::Line log_tail;
  for (int r = 0; r < tile.size; ++r) {
    const double distance = std::abs(tile.columns[0][r]);
    log_tail.values[r] = -distance - std::log1p(std::exp(-distance));
    quantile[r] = -std::sqrt(-2 * log_tail.values[r]);
  }
  Tails tails;
  for (int step = 0; step < kQuantileSteps; ++step) {
    tails.compute(quantile, tile, simd);
    for (int r = 0; r < tile.size; ++r) {
      quantile[r] += (log_tail.values[r] - tails.log_cdf.values[r]) /
                     tails.mills_ratio.values[r];
    }
  }
  for (int r = 0; r < tile.size; ++r) {
    slope[r] = -std::expm1(log_tail.values[r]) / tails.mills_ratio.values[r];
    if (tile.columns[0][r] > 0) quantile[r] = -quantile[r];
  }
}

}  // namespace

Propensity::Propensity(const Variable& fitted_index, Family link,
                       const Sample& sample, const Executor& executor) {
  Vector indexes = Vector::Constant(sample.size, NAN);
  Vector scores = indexes;
  Vector densities = indexes;
  const Table table(sample.rows[kBothRegimes], {fitted_index});
  for_each_tile(table, executor, [&](const Tile& tile) {
    Tails tails;
    if (link == Family::kProbit)
      tails.compute(tile.columns[0], tile, executor.simd);
    for (int r = 0; r < tile.count; ++r) {
      const int row = tile.rows[r];
      indexes[row] = tile.columns[0][r];
      if (link == Family::kProbit) {
        scores[row] = std::exp(tails.log_cdf.values[r]);
        densities[row] = scores[row] * tails.mills_ratio.values[r];
      } else {
        scores[row] = 1 / (1 + std::exp(-indexes[row]));
        densities[row] = scores[row] * (1 - scores[row]);
      }
    }
  });
  low = 0;
  high = 1;
  for (const Regime regime : {kUnselected, kSelected}) {
    double least = 1, most = 0;
    for (const int row : sample.rows[regime]) {
      least = std::min(least, scores[row]);
      most = std::max(most, scores[row]);
    }
    low = std::max(low, least);
    high = std::min(high, most);
  }
  if (!(low < high)) throw Failure{"no_support"};
  index = Variable(std::move(indexes));
  score = Variable(std::move(scores));
  density = Variable(std::move(densities));
}

Rows Propensity::on_support(const Rows& rows) const {
  const double* const scores = score.columns[0].real;
  std::vector<int> numbers;
  numbers.reserve(rows.size());
  for (const int row : rows) {
    if (scores[row] >= low && scores[row] <= high) numbers.push_back(row);
  }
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

NormalControl::NormalControl(const Propensity& propensity, Family link,
                             const Sample& sample, const Executor& executor) {
  Vector values(sample.size);
  Vector slopes(sample.size);
  const Table table(sample.rows[kBothRegimes],
                    {propensity.index, Variable(sample.selected)});
  for_each_tile(table, executor, [&](const Tile& tile) {
    simd::Line quantile = {}, stretch = {};
    tile.array(quantile.values) = tile.column(0);
    tile.array(stretch.values) = 1;
    if (link == Family::kLogit) {
      match_quantile(tile, executor.simd, quantile.values, stretch.values);
    }
    const auto sign = 2 * tile.column(1) - 1;
    tile.array(quantile.values) *= sign;
    Tails tails;
    tails.compute(quantile.values, tile, executor.simd);
    tile.array(tails.mills_ratio.values) *= sign;
    tile.array(tails.delta.values) *= -tile.array(stretch.values);
    tile.scatter(tails.mills_ratio.values, values.data());
    tile.scatter(tails.delta.values, slopes.data());
  });
  value = Variable(std::move(values));
  slope = Variable(std::move(slopes));
}

}  // namespace selfselect
