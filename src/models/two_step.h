// Heckman's two-step estimator, with a covariance for every coefficient.
#pragma once

#include <vector>

#include "models/parameters.h"
#include "models/second_step.h"

namespace selfselect {

ParameterTable two_step_parameters(const Equation& choice,
                                   const std::vector<Equation>& outcomes);

// Whether there are any steps, and each has a lambda.
bool are_identified(const std::vector<SecondStep>& steps);

Estimate two_step_coefficients(const ChoiceFit& choice,
                               const std::vector<SecondStep>& steps);

// The same, with their covariance and influence values.
Estimate two_step_estimate(const ChoiceFit& choice,
                           const std::vector<SecondStep>& steps,
                           const Sample& sample);

// The model-based standard error of each outcome's lambda alone.
Vector lambda_errors(const ChoiceFit& choice,
                     const std::vector<SecondStep>& steps, const Sample& sample,
                     const Executor& executor);

// Puts each lambda on the regressor that users know: the unselected regime's
// positive Mills ratio, or a Tobit's residual in its own units.
Estimate in_reported_terms(Estimate estimate, const ChoiceFit& choice,
                           const std::vector<SecondStep>& steps);

}  // namespace selfselect
