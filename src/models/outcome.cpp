#include "models/outcome.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace selfselect {
namespace {

using simd::Part;

constexpr double kLargestStartingRho = 0.99;

Link log_link() { return Link(Link::Name::kLog); }

const char* tuned_kernel(Family family) {
  if (family == Family::kInterval) return "selected_interval";
  return is_binary(family) ? "selected_binary" : "heckman";
}

// sampleSelection's terms for an interval outcome.
void add_interval_terms(const Equation& outcome, ParameterTable& table) {
  const bool is_fixed = outcome.dependence.fixed.has_value();
  const auto add = [&](const char* term, Role role, Standing standing) {
    table.add_term(outcome, term, role).standing = standing;
  };
  add("logSigma", Role::kRestated, Standing::kFree);
  add("atanhRho", Role::kRestated,
      is_fixed ? Standing::kFixed : Standing::kFree);
  add("sigma", Role::kScale, Standing::kImplied);
  add("sigmaSq", Role::kRestated, Standing::kImplied);
  table.rows.back().link = log_link();
  add("rho", Role::kDependence,
      is_fixed ? Standing::kFixed : Standing::kImplied);
}

}  // namespace

bool is_classical(const Equation& outcome) {
  return outcome.copula.is_normal() && outcome.scale.is_plain() &&
         !outcome.dependence.varies();
}

void add_outcome_parameters(const Equation& outcome, const simd::Routines& simd,
                            ParameterTable& table) {
  table.add_equation(outcome);
  if (outcome.family == Family::kInterval) {
    return add_interval_terms(outcome, table);
  }
  if (!is_binary(outcome.family)) {
    table.add_error(outcome, outcome.scale, "sigma", Role::kScale, log_link());
  }
  table.add_error(outcome, outcome.dependence,
                  outcome.copula.is_normal() ? "rho" : "theta",
                  Role::kDependence, outcome.copula.link(simd));
}

OutcomeModel::OutcomeModel(const Equation& equation, const SecondStep* step,
                           const Sample& sample, const Executor& executor)
    : equation_(equation), link_(equation.copula.link(executor.simd)) {
  require(step != nullptr || is_classical(equation),
          "Only a tuned kernel serves a discrete outcome.");
  const Rows rows = sample.rows_in(equation.regimes);
  alone_ = std::make_shared<const MarginFit>(
      step == nullptr ? fit_margin(equation, sample, {}, executor)
                      : least_squares_margin(equation, step->joint, rows));
  dependence_ = std::make_shared<const LinkedIndex>(
      equation.dependence, Role::kDependence, link_, rows, executor);
  if (is_classical(equation)) {
    components_ = {alone_, dependence_};
    return;
  }
  scale_ = std::make_shared<const LinkedIndex>(equation.scale, Role::kScale,
                                               log_link(), rows, executor);
  components_ = {
      std::make_shared<const LinkedIndex>(alone_->basis, alone_->anchor),
      scale_, dependence_};
}

// log f(y) + log P(choice | the normal score of y). The inputs are the choice's
// index, the location, the scale and the dependence.
Chain OutcomeModel::general_chain(Regime regime,
                                  const simd::Routines& simd) const {
  const Chain::Nodes margin{Chain::input(1), Chain::input(2), Chain::datum(0)};
  Chain chain;
  chain.add_term(simd.kernel(Part::kDensity, "normal"), margin);
  const Chain::Node score =
      chain.add_stage(simd.kernel(Part::kScore, "normal"), margin);
  chain.add_term(equation_.copula.kernel(simd),
                 {Chain::input(0), score, Chain::input(3)},
                 equation_.copula.signs(regime));
  return chain;
}

Block OutcomeModel::block(Regime regime, const Rows& rows, Index first_input,
                          Index first_parameter,
                          const simd::Routines& simd) const {
  const Family family = equation_.family;
  std::vector<Index> inputs(is_binary(family) ? 3 : 4);
  std::iota(inputs.begin() + 1, inputs.end(), first_input);
  const Variables data = alone_->shifted(
      family == Family::kInterval ? Variables{equation_.lower, equation_.upper}
                                  : Variables{equation_.response});
  if (scale_) return {general_chain(regime, simd), regime, inputs, data, rows};

  Block block{Chain::of(simd.kernel(Part::kTuned, tuned_kernel(family)),
                        regime == kSelected ? 1 : -1),
              regime, inputs, data, rows};
  if (family == Family::kNormal) {
    block.coupling = [rho = dependence_,
                      first =
                          first_parameter + alone_->size()](const Vector& at) {
      return rho->typical(at.segment(first, rho->size()));
    };
  }
  return block;
}

Index OutcomeModel::size() const {
  Index total = 0;
  for (const auto& component : components_) total += component->size();
  return total;
}

double OutcomeModel::lambda(const Vector& at) const {
  require(at.size() == size() && alone_->has_scale(),
          "Only an outcome with a scale has a lambda.");
  const Index first = alone_->basis.size();
  const double sigma =
      scale_ ? scale_->typical(at.tail(size() - first)) : 1 / at[first];
  return sigma * dependence_->typical(at.tail(dependence_->size()));
}

Vector OutcomeModel::general_margin(const Vector& coefficients,
                                    double sigma) const {
  return concatenate(components_[0]->place(coefficients),
                     scale_->level(std::log(sigma)));
}

Ascent OutcomeModel::independent(const Sample& sample,
                                 const Executor& executor) const {
  Ascent top = alone_->ascent;
  if (scale_) {
    const Vector reported = alone_->report(top.at);
    top.at = general_margin(reported, reported[alone_->anchor.size()]);
  }
  if (!equation_.scale.is_plain()) {
    const Likelihood margin(
        {components_[0]->inputs()[0], scale_->inputs()[0]},
        {{Chain::of(executor.simd.kernel(Part::kDensity, "normal")),
          equation_.regimes,
          {0, 1},
          {alone_->response},
          sample.rows_in(equation_.regimes)}},
        executor.simd);
    top = climb_to_estimates(margin, approach(margin, top.at, executor),
                             executor);
  }
  top.at = concatenate(top.at, dependence_->level(link_.index_at(0)));
  return top;
}

Vector OutcomeModel::from_two_step(const SecondStep& step) const {
  Vector reported = step.report();
  reported[step.control_column()] = step.sigma();
  const double rho =
      equation_.copula.direction() *
      std::clamp(step.rho(), -kLargestStartingRho, kLargestStartingRho);
  return concatenate(
      scale_ ? general_margin(reported, step.sigma()) : alone_->place(reported),
      dependence_->level(link_.index_at(std::atanh(rho))));
}

}  // namespace selfselect
