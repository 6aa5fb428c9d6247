#include "models/selection_model.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace selfselect {
namespace {

// From sigma and rho to the terms of add_interval_terms().
void restate_for_interval(Vector& coefficients, Matrix& jacobian) {
  const Index kept = coefficients.size() - 2;
  const double sigma = coefficients[kept];
  const double rho = coefficients[kept + 1];
  Vector terms(5);
  terms << std::log(sigma), std::atanh(rho), sigma, sigma * sigma, rho;
  Matrix slopes(5, 2);
  slopes << 1 / sigma, 0, 0, 1 / (1 - rho * rho), 1, 0, 2 * sigma, 0, 0, 1;
  coefficients = concatenate(coefficients.head(kept), terms);
  jacobian =
      product(block_diagonal(Matrix::Identity(kept, kept), slopes), jacobian);
}

}  // namespace

ParameterTable joint_parameters(const Equation& choice,
                                const std::vector<Equation>& outcomes,
                                const simd::Routines& simd) {
  ParameterTable table;
  table.add_margin(choice);
  for (const Equation& outcome : outcomes) {
    add_outcome_parameters(outcome, simd, table);
  }
  if (outcomes.at(0).copula.is_student())
    add_shapes(choice, outcomes[0].distribution, table);
  return table;
}

SelectionModel::SelectionModel(const ChoiceFit& choice,
                               const std::vector<Equation>& outcomes,
                               const std::vector<SecondStep>& steps,
                               const Sample& sample, const Executor& executor)
    : choice_(choice), sample_(sample), separated_(choice.estimate.separated) {
  std::vector<Input> inputs;
  add(choice, inputs);
  std::vector<Block> blocks;  // The choice alone, until an outcome joins it.
  blocks.reserve(sample.regime_count());
  // A bivariate t has one more input, after the three of each outcome.
  const Index degrees = 1 + 3 * length(outcomes);
  if (outcomes.at(0).copula.is_student())
    degrees_.emplace(outcomes[0].distribution.shapes.at(0).link);
  for (Regime regime = 0; regime < sample.regime_count(); ++regime) {
    blocks.push_back(choice_block(regime, degrees, executor.simd));
  }
  for (Index k = 0; k < length(outcomes); ++k) {
    const OutcomeModel& outcome = outcomes_.emplace_back(
        outcomes[k], steps.empty() ? nullptr : &steps.at(k), sample, executor);
    for (Regime regime = 0; regime < sample.regime_count(); ++regime) {
      if (!outcomes[k].regimes.has(regime)) continue;
      blocks[regime] =
          outcome.block(regime, sample.rows[regime],
                        {length(inputs), size_, degrees}, executor.simd);
    }
    for (const Index j : outcome.separated()) {
      separated_.push_back(reported_size_ + j);
    }
    for (const auto& component : outcome.components()) add(*component, inputs);
  }
  if (degrees_) add(*degrees_, inputs);
  likelihood_ = std::make_shared<const Likelihood>(
      std::move(inputs), std::move(blocks), executor.simd);
}

Block SelectionModel::choice_block(Regime regime, Index degrees,
                                   const simd::Routines& simd) const {
  Block block{
      Chain::of(simd.kernel(simd::Part::kChoice, degrees_ ? "t" : "probit")),
      regime,
      {0},
      {Variable(sample_.regime)},
      sample_.rows[regime]};
  if (degrees_) block.inputs.push_back(degrees);
  return block;
}

void SelectionModel::add(const Component& component,
                         std::vector<Input>& inputs) {
  components_.push_back({&component, size_, reported_size_});
  size_ += component.size();
  reported_size_ += component.reported_size();
  append(inputs, component.inputs());
}

bool SelectionModel::is_concave() const {
  return std::all_of(
      outcomes_.begin(), outcomes_.end(),
      [](const OutcomeModel& own) { return is_classical(own.equation()); });
}

bool SelectionModel::is_normal() const {
  return std::all_of(
      outcomes_.begin(), outcomes_.end(), [](const OutcomeModel& own) {
        const Equation& outcome = own.equation();
        return outcome.copula.is_normal() && outcome.distribution.is_normal() &&
               !outcome.distribution.is_logged;
      });
}

Ascent SelectionModel::independent(const Executor& executor) const {
  Ascent whole;
  whole.at = choice_.ascent.at;
  whole.top.value = choice_.ascent.top.value;
  Vector shared;
  for (const OutcomeModel& outcome : outcomes_) {
    const Ascent own = outcome.independent(sample_, executor);
    whole.at = concatenate(whole.at, own.at.head(outcome.size()));
    whole.top.value += own.top.value;
    shared = own.at.tail(own.at.size() - outcome.size());
  }
  return degrees_ ? uncorrelated(concatenate(whole.at, shared), executor)
                  : whole;
}

Ascent SelectionModel::uncorrelated(const Vector& start,
                                    const Executor& executor) const {
  return climb_to_estimates(*likelihood_, start, executor,
                            positions_of(likelihood_->dependence()));
}

Vector SelectionModel::two_step_point(
    const std::vector<SecondStep>& steps) const {
  Vector point = choice_.ascent.at;
  for (Index k = 0; k < length(outcomes_); ++k) {
    point = concatenate(point, outcomes_[k].from_two_step(steps.at(k)));
  }
  return point;
}

Vector SelectionModel::point_of(Vector coefficients) const {
  require(coefficients.size() >= reported_size_, "The start is too short.");
  if (has_interval()) {  // From logSigma and atanhRho.
    coefficients[reported_size_ - 2] =
        std::exp(coefficients[reported_size_ - 2]);
    coefficients[reported_size_ - 1] =
        std::tanh(coefficients[reported_size_ - 1]);
  }
  Vector point(size_);
  for (const auto& [component, parameter, first] : components_) {
    point.segment(parameter, component->size()) = component->place(
        coefficients.segment(first, component->reported_size()));
  }
  return point;
}

Vector SelectionModel::lambdas(const Vector& point) const {
  Vector values(length(outcomes_));
  Index first = choice_.size();
  for (Index k = 0; k < values.size(); ++k) {
    const OutcomeModel& outcome = outcomes_[k];
    values[k] = outcome.lambda(point.segment(first, outcome.size()));
    first += outcome.size();
  }
  return values;
}

std::pair<Vector, Matrix> SelectionModel::report(const Vector& point) const {
  Vector coefficients;
  Matrix jacobian;
  for (const Placed& placed : components_) {
    const Vector at = placed.own(point);
    coefficients = concatenate(coefficients, placed.component->report(at));
    jacobian = block_diagonal(jacobian, placed.component->jacobian(at));
  }
  if (has_interval()) restate_for_interval(coefficients, jacobian);
  return {std::move(coefficients), std::move(jacobian)};
}

Estimate SelectionModel::estimate(const Ascent& ascent) const {
  auto [coefficients, jacobian] = report(ascent.at);
  std::vector<Index> floored;
  for (const auto& [component, parameter, first] : components_) {
    if (std::isinf(coefficients[first]) &&
        component->inputs()[0].role == Role::kShape)
      floored.push_back(first);
    for (const Index j : ascent.held) {
      if (j < parameter || j >= parameter + component->size()) continue;
      // Without its level, none of an index's coefficients means anything.
      for (Index i = first; i < first + component->reported_size(); ++i) {
        const bool is_lost = j == parameter || jacobian(i, j) != 0;
        if (is_lost && !contains(floored, i)) floored.push_back(i);
      }
    }
  }
  Estimate result =
      likelihood_estimate(likelihood_, ascent, std::move(coefficients),
                          std::move(jacobian), sample_);
  result.separated = separated_;
  result.floored = floored;
  return result;
}

}  // namespace selfselect
