#include "models/second_step.h"

#include <algorithm>
#include <utility>

#include "design/passes.h"
#include "numerics/failure.h"

namespace selfselect {

double write_control(const ChoiceFit& choice, const Sample& sample,
                     Regime regime, const Executor& executor, double* control,
                     double* deltas) {
  const Table table(sample.rows[regime],
                    {choice.fitted_index(), Variable(sample.selected)});
  return sum_tiles(
      {&table}, 1, 100, executor, [&](Index, const Tile& tile, double* sum) {
        simd::Line own_side, log_cdf, mills_ratio, delta;
        const auto sign = 2 * tile.column(1) - 1;
        tile.array(own_side.values) = sign * tile.column(0);
        executor.simd.normal_tails(
            own_side.values, tile.size,
            {log_cdf.values, mills_ratio.values, delta.values});
        tile.array(mills_ratio.values) *= sign;
        tile.scatter(mills_ratio.values, control);
        if (deltas != nullptr) tile.scatter(delta.values, deltas);
        *sum += (tile.array(tile.weight) * tile.array(delta.values)).sum();
      })[0];
}

namespace {

// Two-stage least squares, with the control as its own instrument.
void instrument(const Equation& outcome, const Rows& rows,
                const Executor& executor, SecondStep& step) {
  const Index size = step.regressors.size();
  Variables columns = outcome.instruments;
  columns.push_back(step.control);
  const Index count = length(columns);
  append(columns, step.regressors.columns);
  columns.push_back(outcome.response - outcome.offset);
  const Basis joint = make_basis(columns, rows, executor);
  const Basis own = joint.head(count);
  const Matrix across =
      joint.coordinates.block(0, count, own.size(), size).transpose();
  step.predicted_gram = outer(across);
  const Cholesky factor(step.predicted_gram);
  if (!(sandwich(step.regressors.root, factor.inverse()).trace() < 1e12)) {
    throw Failure{"too_few_instruments", outcome.number};
  }
  const Matrix slopes = solve_upper(own.root, across.transpose());
  for (Index j = 0; j < size; ++j) {
    step.predicted[j] = combine(own.columns, slopes.col(j));
  }
  step.control_slopes = product(own.to_raw(), slopes).row(count - 1);
  step.working = factor.solve(product(
      across, Vector(joint.coordinates.col(count + size).head(own.size()))));
}

SecondStep fit_second_step(const ChoiceFit& choice, const Equation& outcome,
                           const Sample& sample, const Executor& executor) {
  const Rows& rows = sample.rows[outcome.regime];
  SecondStep step;
  step.regime = outcome.regime;
  step.total_weight = step.total_delta = rows.total_weight();
  if (choice.has_scale()) {
    step.control = combine(first_step_columns(choice), -choice.ascent.at);
  } else {
    Vector control(sample.size);
    step.total_delta =
        write_control(choice, sample, step.regime, executor, control.data());
    step.control = Variable(std::move(control));
  }
  const Variable response = outcome.response - outcome.offset;
  Variables columns = outcome.design;
  append(columns, {step.control, response});
  step.basis = make_basis(columns, rows, executor);
  check_residual(outcome, step.basis, rows);
  step.regressors = step.basis.head(step.response_column());
  if (!step.is_identified()) return step;
  const Index size = step.regressors.size();
  step.predicted = step.regressors.columns;
  step.predicted_gram = step.regressors.gram;
  step.control_slopes = Vector::Unit(size, size - 1);
  step.working = step.basis.regress(step.response_column(), size);
  if (!outcome.instruments.empty()) instrument(outcome, rows, executor, step);
  step.residual = response - combine(step.regressors.columns, step.working);
  step.residual_coordinates =
      step.basis.coordinates.col(step.response_column());
  step.residual_coordinates.head(size) -=
      product(step.regressors.root, step.working);
  // Var(residual) = sigma^2 - lambda^2 delta
  step.untruncated_sigma =
      std::sqrt((step.residual_coordinates.squaredNorm() +
                 step.lambda() * step.lambda() * step.total_delta) /
                step.total_weight);
  return step;
}

}  // namespace

Vector SecondStep::report() const {
  const Vector raw = product(regressors.to_raw(), working);
  return concatenate(mark_aliased(regressors, raw),
                     Eigen::Vector2d(sigma(), rho()));
}

Variables first_step_columns(const ChoiceFit& choice) {
  Variables columns = choice.index.design;
  if (choice.has_scale()) columns.push_back(Variable() - choice.response);
  return columns;
}

std::vector<SecondStep> fit_second_steps(const ChoiceFit& choice,
                                         const std::vector<Equation>& outcomes,
                                         const Sample& sample,
                                         const Executor& executor) {
  std::vector<SecondStep> steps;
  steps.reserve(outcomes.size());
  for (const Equation& outcome : outcomes) {
    steps.push_back(fit_second_step(choice, outcome, sample, executor));
  }
  return steps;
}

}  // namespace selfselect
