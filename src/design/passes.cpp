#include "design/passes.h"

#include <algorithm>

#include "design/products.h"

namespace selfselect {
namespace {

// In multiplications: reading a row, and the least work that repays a thread.
constexpr Index kReadingCost = 200;
constexpr Index kChunkCost = 2000000;
constexpr Index kMaxChunks = 64;
// Each chunk has its own sums, which must stay cheap beside its rows.
constexpr Index kSumsForEachRow = 4;
constexpr Index kStepsBetweenPolls = 64;

Index count_chunks(Index tiles, Index sum_count, Index row_cost) {
  const Index rows = tiles * simd::kTileRows;
  const Index affordable = rows * kSumsForEachRow / (sum_count + 1);
  const Index most =
      std::min({tiles, kMaxChunks, std::max<Index>(affordable, 2)});
  const Index chunks =
      std::min(rows * (kReadingCost + row_cost) / kChunkCost, most);
  return std::max<Index>(chunks - chunks % 2, 1);
}

}  // namespace

Vector sum_tiles(const std::vector<const Table*>& tables, Index sum_count,
                 Index row_cost, const Executor& executor,
                 const TileVisitor& visit) {
  Index steps = 0;
  for (const Table* table : tables) steps = std::max(steps, table->tiles());
  const Index chunks = count_chunks(steps, sum_count, row_cost);
  std::vector<Vector> partial(chunks);
  executor.run(chunks, [&](Index chunk, const Executor& nested) {
    partial[chunk].setZero(sum_count);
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
        visit(t, readers[t].read(tile), partial[chunk].data());
      }
    }
  });
  for (Index chunk = 1; chunk < chunks; ++chunk) partial[0] += partial[chunk];
  return std::move(partial[0]);
}

void for_each_tile(const Table& table, const Executor& executor,
                   const std::function<void(const Tile&)>& visit) {
  sum_tiles({&table}, 0, 0, executor,
            [&](Index, const Tile& tile, double*) { visit(tile); });
}

Matrix gram_matrix(const Variables& variables, const Rows& rows,
                   const Executor& executor) {
  const Index size = length(variables);
  const Table table(rows, variables, Table::kFactors);
  const Vector sums =
      sum_tiles({&table}, size * size, size * size / 2, executor,
                [&](Index, const Tile& tile, double* lower) {
                  const TileDesign all = tile.design(0, size);
                  add_product({all, all, tile.weight, lower, size, true}, tile,
                              executor.simd);
                });
  return from_lower(Matrix::Map(sums.data(), size, size));
}

void write_values(const Variable& variable, const Rows& rows,
                  const Executor& executor, double* column) {
  for_each_tile(Table(rows, {variable}), executor, [&](const Tile& tile) {
    tile.scatter(tile.columns[0], column);
  });
}

}  // namespace selfselect
