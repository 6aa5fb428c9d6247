#include "prediction/delta.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "design/passes.h"
#include "prediction/variances.h"

namespace selfselect {
namespace {

constexpr Index kStepCost = 30;

// Calls visit(evaluator, write), where write(k, values) fills the tile's part
// of column k.
template <class Visit>
void write_columns(const Expression& expression, const Executor& executor,
                   const Output& output, Index cost, const Visit& visit) {
  const Rows& rows = expression.table().rows();
  const Workload work{0, cost + kStepCost * length(expression.steps())};
  sum_tiles({&expression.table()}, work, executor,
            [&](Index, const Tile& tile, double*) {
              Evaluator evaluator(expression, tile);
              visit(evaluator, [&](Index k, const double* values) {
                double* const to = output.columns + k * rows.size() +
                                   (tile.rows - rows.data());
                for (int r = 0; r < tile.count; ++r) {
                  const double options[] = {values[r], output.missing};
                  to[r] = options[static_cast<int>(std::isnan(values[r]))];
                }
              });
            });
}

template <class Variances>
void write_roots(const Expression& expression, const Variances& variances,
                 const Executor& executor, const Output& output) {
  write_columns(
      expression, executor, output, 1000,
      [&](Evaluator& evaluator, const auto& write) {
        const Tile& tile = evaluator.tile();
        variances.compute(evaluator, [&](Index k, simd::Line& line) {
          auto errors = tile.array(line.values);
          // The last two terms pass a NaN on.
          errors = errors.max(0).sqrt() + 0 * errors +
                   0 * tile.array(evaluator.value(expression.results()[k]));
          write(k, line.values);
        });
      });
}

// Sets to 0 the values in the rows that have no weight.
void mask(const Tile& tile, const double* weights, double* values) {
  if (std::isfinite(tile.array(values).sum())) return;
  tile.array(values) = (tile.array(weights) == 0).select(0, tile.array(values));
}

// Writes the rows' weights, with 0 where the value is not finite, and adds to
// the total weight and the weighted sum.
void add_values(const Tile& tile, const double* values, double* weights,
                double* sums) {
  simd::Line terms;
  tile.array(weights) = tile.array(tile.weight);
  tile.array(terms.values) = tile.array(weights) * tile.array(values);
  if (!std::isfinite(tile.array(terms.values).sum())) {
    tile.array(weights) *= tile.array(values).isFinite().cast<double>();
    mask(tile, weights, terms.values);
  }
  sums[0] += tile.array(weights).sum();
  sums[1] += tile.array(terms.values).sum();
}

}  // namespace

void write_results(const Expression& expression, const Executor& executor,
                   const Output& output) {
  write_columns(expression, executor, output, 0,
                [&](const Evaluator& evaluator, const auto& write) {
                  for (Index k = 0; k < length(expression.results()); ++k) {
                    write(k, evaluator.value(expression.results()[k]));
                  }
                });
}

void write_slopes(const Expression& expression, const Executor& executor,
                  const Output& output) {
  const Index step = expression.results().back();
  write_columns(expression, executor, output, 0,
                [&](const Evaluator& evaluator, const auto& write) {
                  write(0, evaluator.value(step));
                  for (Index k = 0; k < length(expression.steps()[step].inputs);
                       ++k) {
                    write(k + 1, evaluator.slope(step, k));
                  }
                });
}

void write_errors(const Expression& expression, const Covariance& covariance,
                  const Executor& executor, const Output& output) {
  if (covariance.bread.size() == 0) {
    write_roots(expression, LeafVariances(expression, covariance.meat),
                executor, output);
  } else {
    write_roots(expression, BreadVariances(expression, covariance), executor,
                output);
  }
}

Matrix average_results(const Expression& expression, Index size,
                       const Executor& executor) {
  const Index count = length(expression.results());
  const std::vector<Leaf>& leaves = expression.leaves();
  // Each result's total weight and its sum come first.
  Workload work{2 * count, kStepCost * length(expression.steps())};
  std::vector<std::vector<Product>> products(count);
  for (Index k = 0; k < count; ++k) {
    for (const Index l : expression.leaves_of(k)) {
      products[k].emplace_back(Design::plain(1), leaves[l].design, work);
    }
  }
  const auto add_tile = [&](Index, const Tile& raw, double* sums) {
    Evaluator evaluator(expression, raw);
    const Tile& tile = evaluator.tile();
    const std::unique_ptr<simd::Line[]> weights(new simd::Line[count]);
    for (Index k = 0; k < count; ++k) {
      add_values(tile, evaluator.value(expression.results()[k]),
                 weights[k].values, sums + 2 * k);
    }
    const auto has_gaps = [&](const Leaf& leaf) {
      return !std::isfinite(tile.array(evaluator.value(leaf.step)).sum());
    };
    if (std::any_of(leaves.begin(), leaves.end(), has_gaps))
      tile.clear_missing();
    for (Index k = 0; k < count; ++k) {
      evaluator.differentiate(k);
      const Product* product = products[k].data();
      for (const Index l : expression.leaves_of(k)) {
        double* const share = evaluator.share(leaves[l].step);
        tile.array(share) *= tile.array(weights[k].values);
        mask(tile, weights[k].values, share);
        (product++)->add(tile, nullptr, sums, &share);
      }
    }
  };
  const Vector sums =
      sum_tiles({&expression.table()}, work, executor, add_tile);
  Matrix means = Matrix::Zero(size + 1, count);
  for (Index k = 0; k < count; ++k) {
    means(0, k) = sums[2 * k + 1];
    const Product* product = products[k].data();
    for (const Index l : expression.leaves_of(k)) {
      const std::vector<Index>& positions =
          expression.steps()[leaves[l].step].positions;
      (product++)->for_each_sum(sums, [&](Index, Index j, double sum) {
        means(1 + positions[j], k) += sum;
      });
    }
    means.col(k) /= sums[2 * k];
  }
  return means;
}

}  // namespace selfselect
