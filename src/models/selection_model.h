// The joint normal likelihood of a choice and its outcomes, and the map
// between its parameters and the reported coefficients.
//
// The parameters are the working gamma and, for each outcome, b, tau and
// theta, where sigma = 1 / tau, rho = tanh(theta), and the working beta is
// least squares plus b sigma.
#pragma once

#include <memory>
#include <vector>

#include "models/second_step.h"

namespace selfselect {

class SelectionModel {
 public:
  SelectionModel(const ChoiceFit& choice, const std::vector<Equation>& outcomes,
                 const std::vector<SecondStep>& steps, const Sample& sample,
                 const Executor& executor);

  const Likelihood& likelihood() const { return *likelihood_; }

  // The maximum, and its value, when every rho is 0.
  Vector independent_point() const;
  double independent_value() const;
  Vector two_step_point() const;
  Vector point_of(const Vector& coefficients) const;

  // rho sigma, for each outcome.
  Vector lambdas(const Vector& point) const;
  // The coefficients are the choice's, then each outcome's beta, sigma and rho.
  Estimate estimate(const Ascent& ascent, const Sample& sample) const;

 private:
  struct Outcome {
    Basis basis;
    Vector least_squares;
    double residual_sd;
    Index first;  // Of its parameters.

    Index tau() const { return first + basis.size(); }
    void place(const Vector& working, double sigma, double rho,
               Vector& point) const;
  };

  const ChoiceFit& choice_;
  const std::vector<SecondStep>& steps_;
  std::vector<Outcome> outcomes_;
  std::shared_ptr<const Likelihood> likelihood_;
};

}  // namespace selfselect
