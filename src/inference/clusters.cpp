#include "inference/clusters.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "inference/regime_terms.h"
#include "numerics/outer.h"

namespace selfselect {
namespace {

using Placed = RegimeTerms::Placed;

// Many groups are taken in batches, whose sums stay in the cache.
constexpr Index kBatchSums = Index{1} << 17;
constexpr Index kMaxTasks = 8;

// Adds a term's scores on a tile to the sums of the rows' groups, which lie
// `stride` apart.
void add_to_groups(const Placed& placed, const Tile& tile, const int* group,
                   Index stride, double* sums) {
  simd::Line weight;
  tile.array(weight.values) =
      tile.array(tile.weight) * tile.column(placed.multiplier());
  placed.design.scatter(tile, group, weight.values, stride, sums);
  if (!placed.term.smooths) return;
  const Matrix& values = placed.term.smooths->values;
  const TileCorners corners(placed.term.smooths->placing.grid, tile,
                            &tile.columns[placed.multiplier() + 1]);
  for (int r = 0; r < tile.count; ++r) {
    const auto at = [&](int c) {
      return weight.values[r] * corners.shares[c].values[r] *
             values.col(corners.nodes[c][r]);
    };
    for (int c = 0; c < corners.count; c += 2) {
      Vector::Map(sums + group[r] * stride, values.rows()) -= at(c) + at(c + 1);
    }
  }
}

// Consecutive groups, and their rows in each regime.
struct Batch {
  Index first, count;
  std::vector<Rows> rows;
};

std::vector<Batch> split_groups(const Sample& sample, const Groups& groups,
                                Index size) {
  int shift = 8;
  while (((size + 1) << (shift + 1)) <= kBatchSums) ++shift;
  const Index count = ((groups.count - 1) >> shift) + 1;
  if (count <= 2) return {{0, groups.count, sample.rows}};
  std::vector<Batch> batches(count);
  for (const Rows& rows : sample.rows) {
    std::vector<std::vector<int>> numbers(count);
    for (std::vector<int>& own : numbers)
      own.reserve(rows.size() / count * 9 / 8);
    for (const int row : rows)
      numbers[(groups.of_row[row] - 1) >> shift].push_back(row);
    for (Index k = 0; k < count; ++k) {
      batches[k].first = k << shift;
      batches[k].count =
          std::min(Index{1} << shift, groups.count - (k << shift));
      batches[k].rows.emplace_back(std::move(numbers[k]), rows.weight());
    }
  }
  return batches;
}

Matrix batch_scores(const Influence& influence, const Groups& groups,
                    const Batch& batch, const Executor& executor) {
  const RegimeTables tables(influence, batch.rows);
  const Index size = influence.bread.cols();
  const auto add_tile = [&](Index k, const Tile& tile, double* sums) {
    int group[simd::kTileRows] = {};
    for (int r = 0; r < tile.count && groups.of_row != nullptr; ++r) {
      group[r] =
          groups.of_row[tile.rows[r]] - 1 - static_cast<int>(batch.first);
    }
    for (const Placed& placed : tables.regimes[k].terms) {
      add_to_groups(placed, tile, group, size, sums + placed.first_score);
    }
  };
  Index rows = 0;
  for (const Rows& own : batch.rows) rows += own.size();
  // A batch whose sums are many beside its rows is left in one chunk.
  const Workload work{size * batch.count,
                      size * batch.count > rows ? -kReadingCost : 0};
  const Vector sums = sum_tiles(tables.tables, work, executor, add_tile);
  return Matrix::Map(sums.data(), size, batch.count);
}

// Where a frequency weight repeats a group, its copies are groups apart.
void divide_among_copies(const Groups& groups, const Batch& batch,
                         Matrix& scores) {
  Vector copies = Vector::Ones(batch.count);
  for (const Rows& rows : batch.rows) {
    for (const int row : rows)
      copies[groups.of_row[row] - 1 - batch.first] = rows.weight()[row];
  }
  scores.array().rowwise() /= copies.array().sqrt().transpose();
}

}  // namespace

Matrix group_scores(const Influence& influence, const Sample& sample,
                    const Groups& groups, const Executor& executor) {
  const std::vector<Batch> batches =
      split_groups(sample, groups, influence.bread.cols());
  Matrix scores(influence.bread.cols(), groups.count);
  executor.run(length(batches), [&](Index k, const Executor& nested) {
    scores.middleCols(batches[k].first, batches[k].count) =
        batch_scores(influence, groups, batches[k], nested);
  });
  return scores;
}

Vector total_scores(const Influence& influence, const std::vector<Rows>& rows,
                    const Executor& executor) {
  return batch_scores(influence, {nullptr, 1}, {0, 1, rows}, executor);
}

Matrix group_meat(const Influence& influence, const Sample& sample,
                  const Groups& groups, const Executor& executor) {
  const Index size = influence.bread.cols();
  const std::vector<Batch> batches = split_groups(sample, groups, size);
  const Index tasks = std::min(length(batches), kMaxTasks);
  return sum_tasks(tasks, executor, [&](Index task, const Executor& nested) {
    Matrix meat = Matrix::Zero(size, size);
    for (Index k = task; k < length(batches); k += tasks) {
      Matrix scores = batch_scores(influence, groups, batches[k], nested);
      if (groups.repeat) divide_among_copies(groups, batches[k], scores);
      meat += outer(scores, scores, nested, true);
    }
    return meat;
  });
}

}  // namespace selfselect
