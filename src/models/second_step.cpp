#include "models/second_step.h"

#include <algorithm>
#include <utility>

#include "design/passes.h"
#include "numerics/failure.h"

namespace selfselect {
namespace {

void compute_control(const ChoiceFit& choice, const Sample& sample,
                     const Executor& executor, SecondStep& step) {
  Vector control(sample.size);
  const Table table(sample.rows[step.regime],
                    {choice.fitted_index(), Variable(sample.selected)});
  step.total_delta = sum_tiles(
      {&table}, 1, 100, executor, [&](Index, const Tile& tile, double* sum) {
        simd::Line own_side, log_cdf, mills_ratio, delta;
        const auto sign = 2 * tile.column(1) - 1;
        tile.array(own_side.values) = sign * tile.column(0);
        executor.simd.normal_tails(
            own_side.values, tile.size,
            {log_cdf.values, mills_ratio.values, delta.values});
        tile.array(mills_ratio.values) *= sign;
        tile.scatter(mills_ratio.values, control.data());
        *sum += (tile.array(tile.weight) * tile.array(delta.values)).sum();
      })[0];
  step.control = Variable(std::move(control));
}

// Var(residual) = sigma^2 - lambda^2 delta. If that puts rho outside [-1, 1],
// rho is truncated and sigma follows from lambda = rho sigma.
void estimate_error_terms(double residual_squares, SecondStep& step) {
  const double lambda = step.lambda();
  step.sigma =
      std::sqrt((residual_squares + lambda * lambda * step.total_delta) /
                step.total_weight);
  step.untruncated_rho = lambda / step.sigma;
  step.rho = std::clamp(step.untruncated_rho, -1.0, 1.0);
  if (step.is_truncated()) step.sigma = std::abs(lambda);
}

SecondStep fit_second_step(const ChoiceFit& choice, const Equation& outcome,
                           int number, const Sample& sample,
                           const Executor& executor) {
  const Rows& rows = sample.rows[outcome.regime];
  SecondStep step;
  step.regime = outcome.regime;
  step.total_weight = rows.total_weight();
  compute_control(choice, sample, executor, step);
  const Variable response = outcome.response - outcome.offset;
  Variables columns = outcome.design;
  append(columns, {step.control, response});
  step.basis = make_basis(columns, rows, executor);
  step.regressors = step.basis.head(step.response_column());
  const Index size = step.regressors.size();
  if (!step.basis.keeps(step.response_column())) {
    throw Failure{rows.size() <= size ? "too_few_rows" : "perfect_fit", number};
  }
  if (!step.is_identified()) return step;
  step.working = step.basis.regress(step.response_column(), size);
  step.residual = response - combine(step.regressors.columns, step.working);
  estimate_error_terms(
      step.basis.residual_squares(step.response_column(), size), step);
  return step;
}

}  // namespace

Vector SecondStep::report() const {
  Vector coefficients(regressors.raw_size() + 2);
  coefficients << mark_aliased(regressors,
                               product(regressors.to_raw(), working)),
      sigma, rho;
  return coefficients;
}

std::vector<SecondStep> fit_second_steps(const ChoiceFit& choice,
                                         const std::vector<Equation>& outcomes,
                                         const Sample& sample,
                                         const Executor& executor) {
  std::vector<SecondStep> steps;
  for (const Equation& outcome : outcomes) {
    const int number = static_cast<int>(steps.size()) + 1;
    steps.push_back(fit_second_step(choice, outcome, number, sample, executor));
  }
  return steps;
}

}  // namespace selfselect
