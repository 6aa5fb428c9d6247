#include "design/passes.h"

#include <algorithm>

namespace selfselect {
namespace {

// In multiplications, the least work that repays a thread.
constexpr Index kChunkCost = 5000000;
constexpr Index kMaxChunks = 64;
// Each chunk has its own sums, which must stay cheap beside its rows.
constexpr Index kSumsForEachRow = 4;
constexpr Index kStepsBetweenPolls = 64;

Index count_chunks(Index tiles, const Workload& work) {
  const Index rows = tiles * simd::kTileRows;
  const Index affordable = rows * kSumsForEachRow / (work.sums + 1);
  const Index most =
      std::min({tiles, kMaxChunks, std::max<Index>(affordable, 2)});
  const Index chunks =
      std::min(rows * (kReadingCost + work.row_cost) / kChunkCost, most);
  return std::max<Index>(chunks - chunks % 2, 1);
}

}  // namespace

Vector sum_tiles(const std::vector<const Table*>& tables, const Workload& work,
                 const Executor& executor, const TileVisitor& visit) {
  Index steps = 0;
  for (const Table* table : tables) steps = std::max(steps, table->tiles());
  const Index chunks = count_chunks(steps, work);
  return sum_tasks(chunks, executor, [&](Index chunk, const Executor& nested) {
    Vector sums = Vector::Zero(work.sums);
    const std::unique_ptr<simd::Line[]> scratch(new simd::Line[work.lines]);
    std::vector<TableReader> readers;
    readers.reserve(tables.size());
    for (const Table* table : tables) readers.emplace_back(*table, nested.simd);
    // The tables advance together, so neighbouring rows leave memory once.
    const Index end = (chunk + 1) * steps / chunks;
    for (Index step = chunk * steps / chunks; step < end; ++step) {
      if ((step + 1) % kStepsBetweenPolls == 0) nested.poll();
      for (Index t = 0; t < length(tables); ++t) {
        const Index tile = step * tables[t]->tiles() / steps;
        if ((step + 1) * tables[t]->tiles() / steps == tile) continue;
        const Tile& rows = readers[t].read(tile);
        rows.scratch = scratch.get();
        visit(t, rows, sums.data());
      }
    }
    return sums;
  });
}

void for_each_tile(const Table& table, const Executor& executor,
                   const std::function<void(const Tile&)>& visit) {
  sum_tiles({&table}, {}, executor,
            [&](Index, const Tile& tile, double*) { visit(tile); });
}

void write_weights(const Tile& tile, Index count, simd::Line& weights) {
  tile.array(weights.values) = tile.array(tile.weight);
  for (Index j = 0; j < count; ++j) {
    tile.multiply(weights.values, tile.columns[j], weights.values);
  }
}

Matrix gram_matrix(const Variables& variables, const Rows& rows,
                   const Executor& executor) {
  const Table table(rows, variables, Table::kFactors);
  const Design all = table.design(0, length(variables));
  Workload work;
  const Product product(all, all, work, Product::kSymmetric);
  const bool is_weighted = !rows.weight().is_one();
  return product.matrix(sum_tiles(
      {&table}, work, executor, [&](Index, const Tile& tile, double* sums) {
        const bool needs_weight = is_weighted || tile.count < tile.size;
        product.add(tile, needs_weight ? tile.weight : nullptr, sums);
      }));
}

Matrix cross_products(const Variables& left, const Variable& multiplier,
                      const Variables& right, const Rows& rows,
                      const Executor& executor) {
  Variables variables = {multiplier};
  append(variables, left);
  append(variables, right);
  const Table table(rows, variables, Table::kFactors);
  Workload work;
  const Product product(table.design(1, length(left)),
                        table.design(1 + length(left), length(right)), work);
  return product.matrix(sum_tiles({&table}, work, executor,
                                  [&](Index, const Tile& tile, double* sums) {
                                    simd::Line weight;
                                    write_weights(tile, 1, weight);
                                    product.add(tile, weight.values, sums);
                                  }));
}

void write_quadratic(const Variables& design, const Matrix& middle,
                     const Rows& rows, const Executor& executor,
                     double* column) {
  require(middle.rows() == length(design) && middle.cols() == middle.rows(),
          "The middle needs a row and a column for each variable.");
  const Table table(rows, design, Table::kFactors);
  const Design all = table.design(0, length(design));
  sum_tiles({&table}, {0, std::min<Index>(middle.size(), 2000)}, executor,
            [&](Index, const Tile& tile, double*) {
              simd::Line values{};
              add_bilinear(all, middle, all, tile, values.values);
              tile.scatter(values.values, column);
            });
}

void write_values(const Variable& variable, const Rows& rows,
                  const Executor& executor, double* column) {
  for_each_tile(Table(rows, {variable}), executor, [&](const Tile& tile) {
    tile.scatter(tile.columns[0], column);
  });
}

}  // namespace selfselect
