#include "models/added_columns.h"

#include <utility>

#include "design/passes.h"
#include "models/single.h"

namespace selfselect {

Variables bends_of(const Variable& index, Index count, const Sample& sample,
                   const Executor& executor) {
  std::vector<Vector> powers;
  for (Index k = 0; k < count; ++k) powers.push_back(full_column(sample.size));
  for_each_tile(Table(sample.used, {index}), executor, [&](const Tile& tile) {
    simd::Line score, power;
    tile.simd->apply(simd::Function::kNormalCdf, tile.columns[0], tile.size,
                     score.values, power.values);
    tile.array(power.values) = 1;
    for (Vector& column : powers) {
      tile.array(power.values) *= 2 * tile.array(score.values) - 1;
      tile.scatter(power.values, column.data());
    }
  });
  Variables bends;
  for (Vector& column : powers) bends.emplace_back(std::move(column));
  return bends;
}

Estimate step_with_columns(Equation choice, const Variable& index,
                           const Variables& added, const Sample& sample,
                           const Executor& executor) {
  append(choice.design, added);
  choice.offset = index;
  MarginFit fit = starting_fit(choice, sample.used, executor);
  const auto likelihood = margin_likelihood(choice, fit, sample, executor.simd);
  Ascent& start = fit.ascent;
  start.top = likelihood->evaluate(start.at, executor);
  start.factor = Cholesky(start.top.information);
  if (start.factor.is_positive_definite()) start.status = Status::kConverged;
  const Index count = length(added);
  return likelihood_estimate(
      likelihood, start,
      fit.report(start.factor.solve(start.top.gradient)).tail(count),
      fit.jacobian(start.at).bottomRows(count), sample);
}

}  // namespace selfselect
