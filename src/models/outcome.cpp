#include "models/outcome.h"

#include <algorithm>
#include <utility>

#include "numerics/failure.h"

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
  return outcome.copula.is_normal() && outcome.distribution.is_normal() &&
         outcome.scale.is_plain() && !outcome.dependence.varies();
}

void add_shapes(const Equation& owner, const Distribution& distribution,
                ParameterTable& table) {
  for (const Distribution::Shape& shape : distribution.shapes) {
    table.add_term(owner, shape.term, Role::kShape).link = shape.link;
  }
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
  if (!outcome.copula.is_student())
    add_shapes(outcome, outcome.distribution, table);
  table.add_error(outcome, outcome.dependence,
                  outcome.copula.has_correlation() ? "rho" : "theta",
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
      scale_};
  for (const Distribution::Shape& shape : equation.distribution.shapes) {
    shapes_.push_back(std::make_shared<const LinkedIndex>(shape.link));
    if (!equation.copula.is_student()) components_.push_back(shapes_.back());
  }
  components_.push_back(dependence_);
}

// The arguments of the margin's kernels: its inputs in order, and the outcome.
Chain::Nodes OutcomeModel::margin_nodes(Index location) const {
  Chain::Nodes nodes;
  for (Index k = 0; k < 2 + length(shapes_); ++k)
    nodes.push_back(Chain::input(location + k));
  nodes.push_back(Chain::datum(0));
  return nodes;
}

// log f(y) + log P(choice | the normal score of y). The inputs are the choice's
// index, the location, the scale, any shapes, and the dependence.
Chain OutcomeModel::general_chain(Regime regime,
                                  const simd::Routines& simd) const {
  const std::string& margin = equation_.distribution.kernel;
  Chain chain;
  chain.add_term(simd.kernel(Part::kDensity, margin), margin_nodes(1));
  const Chain::Node score =
      chain.add_stage(simd.kernel(Part::kScore, margin), margin_nodes(1));
  chain.add_term(equation_.copula.kernel(simd),
                 {Chain::input(0), score, Chain::input(3 + length(shapes_))},
                 equation_.copula.signs(regime));
  return chain;
}

// The same for the bivariate t. Its second datum is the choice.
Chain OutcomeModel::student_chain(const simd::Routines& simd) const {
  const Chain::Node degrees = Chain::input(3);
  Chain chain;
  chain.add_term(simd.kernel(Part::kDensity, "t"), margin_nodes(1));
  const Chain::Node error =
      chain.add_stage(simd.kernel(Part::kScore, "normal"),
                      {Chain::input(1), Chain::input(2), Chain::datum(0)});
  const Chain::Node index =
      chain.add_stage(simd.kernel(Part::kStage, "t_index"),
                      {Chain::input(0), error, Chain::input(4), degrees});
  chain.add_term(simd.kernel(Part::kChoice, "t_given"),
                 {index, degrees, Chain::datum(1)});
  return chain;
}

Block OutcomeModel::block(Regime regime, const Rows& rows, const Places& places,
                          const simd::Routines& simd) const {
  const Family family = equation_.family;
  std::vector<Index> inputs{0};
  for (const auto& component : components_) {
    for (Index k = 0; k < length(component->inputs()); ++k)
      inputs.push_back(places.first_input + length(inputs) - 1);
  }
  Variables data = alone_->shifted(
      family == Family::kInterval ? Variables{equation_.lower, equation_.upper}
                                  : Variables{equation_.response});
  if (equation_.copula.is_student()) {
    inputs.insert(inputs.end() - 1, places.degrees);
    data.push_back(Variable::constant(regime));
    return {student_chain(simd), regime, inputs, data, rows};
  }
  if (scale_) return {general_chain(regime, simd), regime, inputs, data, rows};
  Block block{Chain::of(simd.kernel(Part::kTuned, tuned_kernel(family)),
                        regime == kSelected ? 1 : -1),
              regime, inputs, data, rows};
  if (family == Family::kNormal) {
    block.coupling = [rho = dependence_,
                      first = places.first_parameter +
                              alone_->size()](const Vector& at) {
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
  if (!equation_.scale.is_plain() || !equation_.distribution.is_normal()) {
    top = margin_top(top.at, sample, executor);
  }
  const Index shared = equation_.copula.is_student() ? 1 : 0;
  top.at = concatenate(concatenate(top.at.head(top.at.size() - shared),
                                   dependence_->level(link_.index_at(0))),
                       top.at.tail(shared));
  return top;
}

// The margin's own maximum, from a start for its location and scale.
Ascent OutcomeModel::margin_top(Vector start, const Sample& sample,
                                const Executor& executor) const {
  const Distribution& distribution = equation_.distribution;
  std::vector<Input> inputs{components_[0]->inputs()[0], scale_->inputs()[0]};
  std::vector<Index> places{0, 1};
  for (Index k = 0; k < length(shapes_); ++k) {
    places.push_back(length(inputs));
    append(inputs, shapes_[k]->inputs());
    start = concatenate(start, shapes_[k]->level(distribution.shapes[k].start));
  }
  const Likelihood margin(
      inputs,
      {{Chain::of(executor.simd.kernel(Part::kDensity, distribution.kernel)),
        equation_.regimes,
        places,
        {alone_->response},
        sample.rows_in(equation_.regimes)}},
      executor.simd);
  Ascent top =
      climb_to_estimates(margin, approach(margin, start, executor), executor);
  if (!top.converged() && !shapes_.empty())
    throw Failure{"no_margin", equation_.number};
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
