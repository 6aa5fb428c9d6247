// Threaded passes over tables. Rows are cut into chunks that depend only on
// the data, and sums are added in a fixed order, so the thread count cannot
// change a result.
#pragma once

#include <functional>
#include <vector>

#include "design/products.h"
#include "design/table.h"
#include "numerics/executor.h"

namespace selfselect {

// In multiplications, for each row. It is added to the cost of any workload.
constexpr Index kReadingCost = 200;

// Adds the contribution of a tile, from the table with this number, to `sums`.
using TileVisitor = std::function<void(Index table, const Tile&, double* sums)>;

Vector sum_tiles(const std::vector<const Table*>& tables, const Workload& work,
                 const Executor& executor, const TileVisitor& visit);

void for_each_tile(const Table& table, const Executor& executor,
                   const std::function<void(const Tile&)>& visit);

// The tile's weights, times its first `count` columns.
void write_weights(const Tile& tile, Index count, simd::Line& weights);

// The weighted cross products X'WX.
Matrix gram_matrix(const Variables& variables, const Rows& rows,
                   const Executor& executor);

// The weighted sum of multiplier * left * right' over the rows.
Matrix cross_products(const Variables& left, const Variable& multiplier,
                      const Variables& right, const Rows& rows,
                      const Executor& executor);

// Writes x' middle x, for each of these rows x, into a full column.
void write_quadratic(const Variables& design, const Matrix& middle,
                     const Rows& rows, const Executor& executor,
                     double* column);

// Writes a variable's values on these rows into a full column.
void write_values(const Variable& variable, const Rows& rows,
                  const Executor& executor, double* column);

}  // namespace selfselect
