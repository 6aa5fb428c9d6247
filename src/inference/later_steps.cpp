#include "inference/later_steps.h"

#include "design/passes.h"
#include "design/products.h"

namespace selfselect {

Matrix cross_products(const Variables& left, const Variable& multiplier,
                      const Variables& right, const Rows& rows,
                      const Executor& executor) {
  const Index height = length(left);
  const Index width = length(right);
  Variables variables = left;
  append(variables, right);
  variables.push_back(multiplier);
  const Table table(rows, variables, Table::kFactors);
  const Vector sums = sum_tiles(
      {&table}, height * width, height * width, executor,
      [&](Index, const Tile& tile, double* to) {
        simd::Line weight;
        tile.array(weight.values) =
            tile.array(tile.weight) * tile.column(height + width);
        add_product({tile.design(0, height), tile.design(height, width),
                     weight.values, to, height},
                    tile, executor.simd);
      });
  return Matrix::Map(sums.data(), height, width);
}

void add_step(const Influence& own, const Matrix& slopes,
              Influence& influence) {
  const Matrix carried = product(own.bread, product(slopes, influence.bread));
  influence.bread = block_diagonal(influence.bread, own.bread);
  influence.bread.bottomLeftCorner(carried.rows(), carried.cols()) = carried;
  append(influence.terms, own.terms);
}

}  // namespace selfselect
