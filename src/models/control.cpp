#include "models/control.h"

#include <utility>

#include "design/passes.h"

namespace selfselect {

TileControl::TileControl(const Tile& tile, const double* index,
                         const double* choice) {
  const auto sign = 2 * tile.array(choice) - 1;
  tile.array(value.values) = sign * tile.array(index);
  tile.simd->apply(simd::Function::kMillsRatio, value.values, tile.size,
                   value.values, delta.values);
  tile.array(value.values) *= sign;
  tile.array(delta.values) *= -1;
}

Vector write_control(const ChoiceFit& choice, const Sample& sample,
                     const Executor& executor, double* control,
                     double* deltas) {
  require(sample.regime_count() == 2, "This control is of a binary choice.");
  const Table table(sample.used,
                    {choice.fitted_index(), Variable(sample.regime)});
  const auto add_tile = [&](Index, const Tile& tile, double* sums) {
    TileControl own(tile, tile.columns[0], tile.columns[1]);
    tile.scatter(own.value.values, control);
    if (deltas != nullptr) tile.scatter(own.delta.values, deltas);
    auto weighted = tile.array(own.delta.values);
    weighted *= tile.array(tile.weight);
    sums[kUnselected] += (weighted * (1 - tile.column(1))).sum();
    sums[kSelected] += (weighted * tile.column(1)).sum();
  };
  return sum_tiles({&table}, {2, 100}, executor, add_tile);
}

Influence probit_influence(const ChoiceFit& probit, const Variable& control) {
  const auto deltas = [control, index = probit.fitted_index()](
                          const Sample& sample, const Executor& executor) {
    Vector values = full_column(sample.size);
    for_each_tile(Table(sample.used, {control, index}), executor,
                  [&](const Tile& tile) {
                    simd::Line delta;
                    tile.array(delta.values) =
                        control_delta(tile.column(0), tile.column(1));
                    tile.scatter(delta.values, values.data());
                  });
    return Variables{Variable(std::move(values))};
  };
  return {{{probit.index.design, control, kAllRegimes, nullptr,
            std::make_shared<const Curvature>(Curvature{1, deltas})}},
          product(probit.basis.to_raw(), probit.ascent.factor.inverse())};
}

FirstStep first_step(const ChoiceFit& choice) {
  return {
      choice.estimate, choice.fitted_index(), choice.index.design,
      choice.estimate.influence ? choice.ascent.factor.inverse() : Matrix()};
}

Estimate after_choice(const FirstStep& choice, const Estimate& step,
                      std::function<Variable(const Executor&)> slope,
                      const Sample& sample) {
  Estimate estimate = robust_estimate(
      concatenate(choice.estimate.coefficients, step.coefficients),
      [choice, own = step.influence, slope = std::move(slope),
       sample](const Executor& executor) {
        const Influence second = own(executor);
        const Variable by_index = slope(executor);
        const std::vector<Index> first = second.first_scores();
        Matrix slopes(first.back(), length(choice.gradient));
        for (Index k = 0; k < length(second.terms); ++k) {
          slopes.middleRows(first[k], second.terms[k].width()) =
              -cross_products(second.terms[k], by_index, choice.gradient,
                              sample, executor);
        }
        Influence both = choice.estimate.influence(executor);
        both.add_step(second, slopes, choice.bread, executor);
        return both;
      });
  estimate.status = choice.estimate.status;
  estimate.iterations = choice.estimate.iterations;
  estimate.separated = choice.estimate.separated;
  return estimate;
}

}  // namespace selfselect
