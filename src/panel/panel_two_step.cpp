#include "panel/panel_two_step.h"

#include <memory>
#include <utility>

#include "design/passes.h"
#include "models/control.h"
#include "numerics/failure.h"

namespace selfselect {
namespace {

std::vector<Rows> split_rows(const Rows& rows, const Groups& periods) {
  std::vector<std::vector<int>> numbers(periods.count + 1);
  for (const int row : rows) numbers.at(periods.of_row[row] - 1).push_back(row);
  std::vector<Rows> parts;
  parts.reserve(periods.count);
  for (Index t = 0; t < periods.count; ++t) {
    parts.emplace_back(std::move(numbers[t]), rows.weight());
  }
  return parts;
}

std::vector<Sample> split_by_period(const Sample& sample,
                                    const Groups& periods) {
  std::vector<Sample> parts(periods.count, sample);
  const std::vector<Rows> used = split_rows(sample.used, periods);
  for (Index t = 0; t < periods.count; ++t) parts[t].used = used[t];
  for (Regime regime = 0; regime < sample.regime_count(); ++regime) {
    const std::vector<Rows> own = split_rows(sample.rows[regime], periods);
    for (Index t = 0; t < periods.count; ++t) parts[t].rows[regime] = own[t];
  }
  return parts;
}

// The first step.
struct PeriodProbits {
  std::vector<Sample> samples;
  std::vector<ChoiceFit> fits;
  // Each row's values under its own period's probit.
  Vector control;
  Vector delta;
  Variables controls;  // For each period: the control there, and 0 elsewhere.

  PeriodProbits(const Equation& choice, const Groups& periods,
                const Sample& sample, const Controls& given,
                const Executor& executor)
      : samples(split_by_period(sample, periods)),
        control(zero_column(sample.size)),
        delta(full_column(sample.size)) {
    const Index width = length(choice.design);
    Controls own = given;
    for (Index t = 0; t < periods.count; ++t) {
      if (given.start.size() > 0)
        own.start = given.start.segment(t * width, width);
      fits.push_back(fit_choice(choice, samples[t], own, executor));
      write_control(fits[t], samples[t], executor, control.data(),
                    delta.data());
      Column own_period =
          Column{control.data(), nullptr, periods.of_row}.looking_up(
              Vector::Unit(periods.count + 1, t));
      own_period.only_cell = static_cast<int>(t) + 1;
      controls.emplace_back(own_period);
    }
  }
};

// The second step's scores are w e, where w has the regressors and the
// controls. The control h of a period with the index a has dh/da = -delta.
Influence stack_steps(const PeriodProbits& first,
                      const Variables& choice_design, const LinearFit& second,
                      const Variable& residual, const Executor& executor) {
  const Basis& regressors = second.basis;
  const Vector lambdas = second.coefficients().tail(length(first.fits));
  const Index size = regressors.size();
  const Index width = length(choice_design);
  const Matrix to_raw = regressors.to_raw();
  Variables left = regressors.columns;
  left.push_back(residual);
  Influence influence;
  Matrix slopes(size, lambdas.size() * width);
  for (Index t = 0; t < lambdas.size(); ++t) {
    const Influence own = probit_influence(first.fits[t], first.controls[t]);
    append(influence.terms, own.terms);
    influence.bread = block_diagonal(influence.bread, own.bread);
    const Matrix sums = cross_products(
        left, Variable(Column{first.delta.data()}), choice_design,
        first.samples[t].rows[kSelected], executor);
    const Matrix dw_dh =
        to_raw.row(to_raw.rows() - lambdas.size() + t).transpose();
    slopes.middleCols(t * width, width) =
        lambdas[t] * sums.topRows(size) -
        product(dw_dh, Matrix(sums.row(size)));
  }
  influence.add_step(second.influence(residual, kSelected), slopes,
                     influence.bread, executor);
  return influence;
}

}  // namespace

ParameterTable panel_two_step_parameters(const Equation& probits,
                                         const Equation& outcome,
                                         Index periods) {
  ParameterTable table;
  table.add_equation(probits);
  table.add_equation(outcome);
  for (Index t = 0; t < periods; ++t) {
    table.add_term(outcome, "lambda", Role::kControl).index = "mills";
  }
  return table;
}

Estimate fit_panel_two_step(const Equation& choice, const Equation& outcome,
                            const Groups& periods, const Sample& sample,
                            const Controls& controls,
                            const Executor& executor) {
  const auto first = std::make_shared<const PeriodProbits>(
      choice, periods, sample, controls, executor);
  Estimate estimate;
  for (const ChoiceFit& fit : first->fits)
    add_coefficients(fit.estimate, estimate);
  const Variable response = outcome.response - outcome.offset;
  Variables columns = outcome.design;
  append(columns, first->controls);
  const LinearFit second = fit_least_squares(
      columns, response, sample.rows[kSelected], outcome.number, executor);
  const Vector raw = second.report();
  if (raw.tail(periods.count).hasNaN()) {
    throw Failure{"collinear_control", outcome.number};
  }
  estimate.coefficients = concatenate(estimate.coefficients, raw);
  estimate.influence = [first, design = choice.design, second,
                        response](const Executor& workers) {
    return stack_steps(*first, design, second, second.residual(response),
                       workers);
  };
  return estimate;
}

}  // namespace selfselect
