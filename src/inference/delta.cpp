#include "inference/delta.h"

#include <memory>

#include "design/passes.h"
#include "design/products.h"

namespace selfselect {
namespace {

// A table of the designs and then the multipliers.
struct GradientTable {
  std::vector<Index> multipliers;  // The column that scales each entry.
  Variables variables;

  explicit GradientTable(const std::vector<ScoreTerm>& gradient) {
    for (const ScoreTerm& term : gradient) append(variables, term.design);
    for (const ScoreTerm& term : gradient) {
      multipliers.insert(multipliers.end(), term.design.size(),
                         length(variables));
      variables.push_back(term.multiplier);
    }
  }
};

}  // namespace

void write_row_variances(const std::vector<ScoreTerm>& gradient,
                         const Matrix& covariance, const Rows& rows,
                         const Executor& executor, double* column) {
  const GradientTable layout(gradient);
  const Index size = length(layout.multipliers);
  Matrix folded = 2 * covariance;  // So that its upper triangle is enough.
  folded.diagonal() /= 2;
  for_each_tile(Table(rows, layout.variables), executor, [&](const Tile& tile) {
    const std::unique_ptr<simd::Line[]> lines(new simd::Line[size]);
    std::vector<const double*> entries;
    simd::Line product, variance;
    tile.array(variance.values) = 0;
    for (Index j = 0; j < size; ++j) {
      tile.array(lines[j].values) =
          tile.column(j) * tile.column(layout.multipliers[j]);
      entries.push_back(lines[j].values);
      executor.simd.combine({entries.data(), j + 1}, &folded(0, j), tile.size,
                            product.values);
      tile.array(variance.values) +=
          tile.array(product.values) * tile.array(entries[j]);
    }
    tile.scatter(variance.values, column);
  });
}

Vector sum_gradients(const std::vector<ScoreTerm>& gradient, const Rows& rows,
                     const Executor& executor) {
  const GradientTable layout(gradient);
  const Index size = length(layout.multipliers);
  const Table table(rows, layout.variables, Table::kFactors);
  return sum_tiles(
      {&table}, size, size, executor, [&](Index, const Tile& tile, double* to) {
        Index first = 0;
        for (Index k = 0; k < length(gradient); ++k) {
          const Index width = length(gradient[k].design);
          add_product({tile.design(size + k, 1), tile.design(first, width),
                       tile.weight, to + first, 1},
                      tile, executor.simd);
          first += width;
        }
      });
}

}  // namespace selfselect
