// The second step: least squares with the inverse Mills ratio as a control.
#pragma once

#include <vector>

#include "models/choice.h"

namespace selfselect {

struct SecondStep {
  Regime regime;
  Basis basis;       // Of the regressors, the control and the response.
  Basis regressors;  // Of the regressors and the control.
  // E[v | choice]: the Mills ratio if selected, and minus that of the other
  // tail if not.
  Variable control;
  Vector working;  // The control's coefficient, lambda, comes last.
  Variable residual;
  double total_weight = 0;
  double total_delta = 0;  // delta = 1 - Var(v | choice)
  double sigma = NAN;
  double rho = NAN;
  double untruncated_rho = NAN;

  Index control_column() const { return regressors.raw_size() - 1; }
  Index response_column() const { return basis.raw_size() - 1; }
  // False if the regressors explain the control entirely.
  bool is_identified() const { return basis.keeps(control_column()); }
  bool is_truncated() const { return std::abs(untruncated_rho) > 1; }
  double lambda() const { return working[working.size() - 1]; }
  // The raw coefficients and lambda, then sigma and rho.
  Vector report() const;
};

std::vector<SecondStep> fit_second_steps(const ChoiceFit& choice,
                                         const std::vector<Equation>& outcomes,
                                         const Sample& sample,
                                         const Executor& executor);

}  // namespace selfselect
