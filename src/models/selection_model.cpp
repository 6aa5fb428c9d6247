#include "models/selection_model.h"

#include <algorithm>
#include <utility>

namespace selfselect {
namespace {

constexpr double kLargestStartingRho = 0.99;
constexpr double kLogRoot2PiE = 1.4189385332046727;

}  // namespace

SelectionModel::SelectionModel(const ChoiceFit& choice,
                               const std::vector<Equation>& outcomes,
                               const std::vector<SecondStep>& steps,
                               const Sample& sample, const Executor& executor)
    : choice_(choice), steps_(steps) {
  std::vector<Input> inputs{choice.index};
  std::vector<Block> blocks;
  for (const Regime regime : {kUnselected, kSelected}) {
    blocks.push_back({simd::Kernel::kProbit,
                      regime,
                      {0},
                      {Variable(sample.selected)},
                      sample.rows[regime]});
  }
  Index first = choice.basis.size();
  for (Index k = 0; k < length(steps); ++k) {
    const SecondStep& step = steps[k];
    const Basis basis = step.basis.head(step.control_column());
    const Index y = step.response_column();
    const double squares = step.basis.residual_squares(y, basis.size());
    outcomes_.push_back({basis, step.basis.regress(y, basis.size()),
                         std::sqrt(squares / step.total_weight), first});
    first += basis.size() + 2;
    const Variable residual =
        outcomes[k].response - outcomes[k].offset -
        combine(basis.columns, outcomes_.back().least_squares);
    const Index index = length(inputs);
    append(inputs, {{Input::kIndex, basis.columns},
                    {Input::kScalar},
                    {Input::kCorrelation}});
    for (Block& block : blocks) {
      if (!covers(step.regime, block.regime)) continue;
      block.kernel = simd::Kernel::kSelectedNormal;
      block.inputs = {0, index, index + 1, index + 2};
      block.data = {residual};
    }
  }
  likelihood_ = std::make_shared<const Likelihood>(
      std::move(inputs), std::move(blocks), executor.simd);
}

void SelectionModel::Outcome::place(const Vector& working, double sigma,
                                    double rho, Vector& point) const {
  point.segment(first, basis.size()) = (working - least_squares) / sigma;
  point[tau()] = 1 / sigma;
  point[tau() + 1] = std::atanh(rho);
}

Vector SelectionModel::independent_point() const {
  Vector point(likelihood_->size());
  point.head(choice_.basis.size()) = choice_.ascent.at;
  for (const Outcome& outcome : outcomes_) {
    outcome.place(outcome.least_squares, outcome.residual_sd, 0, point);
  }
  return point;
}

double SelectionModel::independent_value() const {
  double value = choice_.ascent.top.value;
  for (Index k = 0; k < length(steps_); ++k) {
    value -= steps_[k].total_weight *
             (kLogRoot2PiE + std::log(outcomes_[k].residual_sd));
  }
  return value;
}

Vector SelectionModel::two_step_point() const {
  Vector point = independent_point();
  for (Index k = 0; k < length(steps_); ++k) {
    const SecondStep& step = steps_[k];
    if (!step.is_identified()) continue;
    // The control's working column may borrow from the regressors.
    const Basis& basis = outcomes_[k].basis;
    const Vector raw = product(step.regressors.to_raw(), step.working);
    outcomes_[k].place(
        basis.to_working(raw.head(basis.raw_size())), step.sigma,
        std::clamp(step.rho, -kLargestStartingRho, kLargestStartingRho), point);
  }
  return point;
}

Vector SelectionModel::point_of(const Vector& coefficients) const {
  const Vector raw = without_aliased(coefficients);
  Vector point(likelihood_->size());
  Index next = choice_.basis.raw_size();
  point.head(choice_.basis.size()) = choice_.basis.to_working(raw.head(next));
  for (const Outcome& outcome : outcomes_) {
    const Index size = outcome.basis.raw_size();
    outcome.place(outcome.basis.to_working(raw.segment(next, size)),
                  raw[next + size], raw[next + size + 1], point);
    next += size + 2;
  }
  return point;
}

Vector SelectionModel::lambdas(const Vector& point) const {
  Vector values(length(outcomes_));
  for (Index k = 0; k < values.size(); ++k) {
    const Index tau = outcomes_[k].tau();
    values[k] = std::tanh(point[tau + 1]) / point[tau];
  }
  return values;
}

Estimate SelectionModel::estimate(const Ascent& ascent,
                                  const Sample& sample) const {
  Vector coefficients = choice_.report(ascent.at.head(choice_.basis.size()));
  Matrix jacobian = choice_.basis.to_raw();
  for (const Outcome& outcome : outcomes_) {
    const Matrix to_raw = outcome.basis.to_raw();
    const double sigma = 1 / ascent.at[outcome.tau()];
    const double theta = ascent.at[outcome.tau() + 1];
    const Vector shift =
        sigma * ascent.at.segment(outcome.first, outcome.basis.size());
    const Vector beta = product(to_raw, Vector(outcome.least_squares + shift));
    coefficients = concatenate(coefficients, mark_aliased(outcome.basis, beta));
    coefficients =
        concatenate(coefficients, Eigen::Vector2d(sigma, std::tanh(theta)));
    const Vector slopes =
        Eigen::Vector2d(-sigma * sigma, std::pow(std::cosh(theta), -2));
    Matrix own = block_diagonal(sigma * to_raw, slopes.asDiagonal());
    own.col(to_raw.cols()).head(beta.size()) = -sigma * product(to_raw, shift);
    jacobian = block_diagonal(jacobian, own);
  }
  Estimate result =
      likelihood_estimate(likelihood_, ascent, coefficients, jacobian, sample);
  result.separated = choice_.estimate.separated;
  return result;
}

}  // namespace selfselect
