#include "models/second_step.h"

#include <utility>

#include "models/control.h"
#include "numerics/failure.h"

namespace selfselect {
namespace {

struct Control {
  Variable values;
  Vector total_deltas;  // By regime.
};

Control control_of(const ChoiceFit& choice, const Sample& sample,
                   const Executor& executor) {
  if (is_tobit(choice)) {
    return {combine(first_step_columns(choice), -choice.ascent.at),
            Eigen::Vector2d(0, sample.rows[kSelected].total_weight())};
  }
  Vector values = full_column(sample.size);
  Vector totals = write_control(choice, sample, executor, values.data());
  return {Variable(std::move(values)), std::move(totals)};
}

Variables with_control(Variables columns, const Control& control) {
  columns.push_back(control.values);
  return columns;
}

SecondStep fit_second_step(const Control& control, const Equation& outcome,
                           const Sample& sample, const Executor& executor) {
  const Rows rows = sample.rows_in(outcome.regimes);
  const Variable response = outcome.response - outcome.offset;
  SecondStep step;
  static_cast<LinearFit&>(step) =
      fit_least_squares(with_control(outcome.design, control), response, rows,
                        outcome.number, executor);
  step.regimes = outcome.regimes;
  step.control = control.values;
  step.total_weight = rows.total_weight();
  for (Regime regime = 0; regime < sample.regime_count(); ++regime) {
    if (step.regimes.has(regime))
      step.total_delta += control.total_deltas[regime];
  }
  if (!step.is_identified()) return step;

  step.control_slopes = Vector::Unit(step.basis.size(), step.basis.size() - 1);
  if (!outcome.instruments.empty()) {
    const auto slopes = step.instrument(
        with_control(outcome.instruments, control), response, rows, executor);
    if (!slopes) throw Failure{"too_few_instruments", outcome.number};
    step.control_slopes = *slopes;
  }
  step.error = step.residual(response);
  // Var(residual) = sigma^2 - lambda^2 delta
  step.untruncated_sigma =
      std::sqrt((step.residual_coordinates.squaredNorm() +
                 step.lambda() * step.lambda() * step.total_delta) /
                step.total_weight);
  return step;
}

double explained_share(const Basis& joint, Index column, double unexplained) {
  const Index intercepts = joint.columns[0].is_one() ? 1 : 0;
  return 1 - unexplained / joint.residual_squares(column, intercepts);
}

}  // namespace

double SecondStep::r_squared() const {
  return explained_share(joint, control_column() + 1,
                         residual_coordinates.squaredNorm());
}

double SecondStep::control_r_squared() const {
  const Index column = control_column();
  return explained_share(
      joint, column, joint.residual_squares(column, joint.head(column).size()));
}

Variables first_step_columns(const ChoiceFit& choice) {
  Variables columns = choice.index.design;
  if (is_tobit(choice)) columns.push_back(Variable() - choice.response);
  return columns;
}

std::vector<SecondStep> fit_second_steps(const ChoiceFit& choice,
                                         const std::vector<Equation>& outcomes,
                                         const Sample& sample,
                                         const Executor& executor) {
  const Control control = control_of(choice, sample, executor);
  std::vector<SecondStep> steps;
  steps.reserve(outcomes.size());
  for (const Equation& outcome : outcomes) {
    steps.push_back(fit_second_step(control, outcome, sample, executor));
  }
  return steps;
}

}  // namespace selfselect
