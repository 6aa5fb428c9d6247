// The index of the propensity score: the choice's own index a, or else a second
// probit on it that corrects two faults.
//
// A wrong link is mended by the terms of bends_of(). With many
// instruments, a row's own choice shows in its score; so its pull on them is
// taken out of a, and the second probit shrinks their noisy part back, apart
// from the controls'.
#pragma once

#include <optional>
#include <vector>

#include "models/control.h"
#include "models/parameters.h"

namespace selfselect {

// What is left empty is chosen from the data.
struct ScoreSettings {
  std::optional<bool> bends, leaves_out;
  // The choice's columns other than the many instruments.
  std::vector<Index> controls;
  // If given, rows with one number, counted from 1, are left out together.
  const int* companions = nullptr;

  bool is_plain() const {
    return !bends.value_or(false) && !leaves_out.value_or(false);
  }
};

// The second probit's coefficients, on a's own scale: the index is a plus these
// terms.
void add_score_parameters(const Equation& choice, const ScoreSettings& settings,
                          ParameterTable& table);

struct ScoreFit {
  FirstStep step;
  // If rows are left out: what that adds to each one's a, and the coefficients
  // of a's projection on the controls.
  Variable left_out = {};
  Vector projection = {};
};

ScoreFit fit_score(const Equation& choice, const Sample& sample,
                   const Controls& controls, ScoreSettings& settings,
                   const Executor& executor);

}  // namespace selfselect
