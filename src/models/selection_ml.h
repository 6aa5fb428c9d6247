// Maximum likelihood for selection models: finds the maxima and chooses one.
#pragma once

#include <vector>

#include "models/second_step.h"

namespace selfselect {

enum class Search {
  kAuto,     // The highest interior maximum that agrees with the two-step.
  kHighest,  // The highest interior maximum.
  kClimb     // One climb, from the given start or else from the two-step.
};

struct Mode {
  double log_likelihood;
  Vector rhos;
  Status status;
  // The largest gap between its lambdas and the two-step's, in the two-step's
  // standard errors. NaN without a two-step estimate.
  double disagreement;
};

struct SelectionMl {
  Estimate estimate;
  std::vector<Mode> modes;  // Highest first.
  Index chosen = 0;
  double independent_log_likelihood = NAN;
};

SelectionMl fit_selection_ml(const ChoiceFit& choice,
                             const std::vector<Equation>& outcomes,
                             const std::vector<SecondStep>& steps,
                             const Sample& sample, Search search,
                             const Controls& controls,
                             const Executor& executor);

}  // namespace selfselect
