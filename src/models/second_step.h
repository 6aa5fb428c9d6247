// The second step: least squares, or two-stage least squares, with the first
// step's residual as a control.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "models/single.h"

namespace selfselect {

// The control is the last regressor, and lambda its coefficient.
struct SecondStep : LinearFit {
  Regimes regimes = kAllRegimes;
  // The expectation of the first step's standard error v, given what is seen:
  // see control.h. After a Tobit it is v itself.
  Variable control;
  Vector control_slopes;  // Of the `predicted` regressors.
  Variable error;         // The residual.
  double total_weight = 0;
  double total_delta = 0;  // delta = 1 - Var(v | what is seen)
  double untruncated_sigma = NAN;

  Index control_column() const { return basis.raw_size() - 1; }
  // False if the regressors explain the control entirely.
  bool is_identified() const { return basis.keeps(control_column()); }
  double lambda() const { return working[working.size() - 1]; }

  // A rho outside [-1, 1] is truncated, and sigma follows from lambda.
  double untruncated_rho() const { return lambda() / untruncated_sigma; }
  bool is_truncated() const { return std::abs(untruncated_rho()) > 1; }
  double sigma() const {
    return std::max(untruncated_sigma, std::abs(lambda()));
  }
  double rho() const { return lambda() / sigma(); }

  // The shares of the response and of the control that the columns before each
  // explain.
  double r_squared() const;
  double control_r_squared() const;
};

std::vector<SecondStep> fit_second_steps(const ChoiceFit& choice,
                                         const std::vector<Equation>& outcomes,
                                         const Sample& sample,
                                         const Executor& executor);

// Whether the first step is a Tobit, and not a probit.
inline bool is_tobit(const ChoiceFit& choice) {
  return choice.family == Family::kCensored;
}

// The columns whose combination, by the first step's parameters, is the index
// on which the control depends.
Variables first_step_columns(const ChoiceFit& choice);

}  // namespace selfselect
