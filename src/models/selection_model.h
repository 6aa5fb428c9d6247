// The joint normal likelihood of a choice and its outcomes. Its parameters
// are the choice's and then, for each outcome, its margin's and atanh(rho).
#pragma once

#include <memory>
#include <vector>

#include "models/second_step.h"

namespace selfselect {

class SelectionModel {
 public:
  // `steps` has one entry for each outcome, or none if they are discrete.
  SelectionModel(const ChoiceFit& choice, const std::vector<Equation>& outcomes,
                 const std::vector<SecondStep>& steps, const Sample& sample,
                 const Executor& executor);

  const Likelihood& likelihood() const { return *likelihood_; }

  // The maximum, and its value, when every rho is 0.
  Vector independent_point() const;
  double independent_value() const;
  Vector two_step_point(const std::vector<SecondStep>& steps) const;
  Vector point_of(const Vector& coefficients) const;

  // rho sigma, for each outcome that has a scale.
  Vector lambdas(const Vector& point) const;
  // The coefficients are the choice's, then each outcome's beta, sigma and rho.
  // A binary outcome has no sigma. An interval outcome has sampleSelection's
  // log(sigma), atanh(rho), sigma, sigma^2 and rho.
  Estimate estimate(const Ascent& ascent, const Sample& sample) const;

 private:
  const ChoiceFit& choice_;
  std::vector<MarginFit> outcomes_;
  std::shared_ptr<const Likelihood> likelihood_;
};

}  // namespace selfselect
