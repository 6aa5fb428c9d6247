// The joint likelihood of a choice and its outcomes. Its parameters are the
// choice's and then each outcome's.
#pragma once

#include <memory>
#include <vector>

#include "models/outcome.h"

namespace selfselect {

ParameterTable joint_parameters(const Equation& choice,
                                const std::vector<Equation>& outcomes,
                                const simd::Routines& simd);

class SelectionModel {
 public:
  // `steps` has one entry for each outcome, or none if they are discrete.
  SelectionModel(const ChoiceFit& choice, const std::vector<Equation>& outcomes,
                 const std::vector<SecondStep>& steps, const Sample& sample,
                 const Executor& executor);

  const Likelihood& likelihood() const { return *likelihood_; }
  // Whether the likelihood is concave once its levels of dependence are given.
  bool is_concave() const;
  // Whether every error is normal, as the two-step estimator assumes.
  bool is_normal() const;

  // The maximum under independence, and the value there. A bivariate t is only
  // uncorrelated.
  Ascent independent(const Executor& executor) const;
  Vector two_step_point(const std::vector<SecondStep>& steps) const;
  Vector point_of(Vector coefficients) const;

  // rho sigma for each outcome, in a typical row.
  Vector lambdas(const Vector& point) const;
  // The coefficients, and their derivatives in the parameters.
  std::pair<Vector, Matrix> report(const Vector& point) const;
  Estimate estimate(const Ascent& ascent) const;

 private:
  // A component, with the places of its first parameter and coefficient.
  struct Placed {
    const Component* component;
    Index parameter, coefficient;

    Vector own(const Vector& point) const {
      return point.segment(parameter, component->size());
    }
  };

  void add(const Component& component, std::vector<Input>& inputs);
  bool has_interval() const {
    return outcomes_[0].equation().family == Family::kInterval;
  }

  Block choice_block(Regime regime, Index degrees,
                     const simd::Routines& simd) const;
  Ascent uncorrelated(const Vector& start, const Executor& executor) const;

  const ChoiceFit& choice_;
  const Sample& sample_;
  std::vector<OutcomeModel> outcomes_;
  std::optional<LinkedIndex> degrees_;  // Of a bivariate t.
  std::vector<Placed> components_;
  std::vector<Index> separated_;
  Index size_ = 0, reported_size_ = 0;
  std::shared_ptr<const Likelihood> likelihood_;
};

}  // namespace selfselect
