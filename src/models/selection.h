// Selection, switching and treatment models: a choice and its outcomes, in two
// steps or by maximum likelihood.
#pragma once

#include <vector>

#include "likelihood/profile.h"
#include "models/parameters.h"
#include "models/selection_ml.h"

namespace selfselect {

struct Selection {
  Equation choice;
  std::vector<Equation> outcomes;
  bool is_ml;
  Search search;
};

// A two-step fit has no modes, and a discrete outcome no steps.
struct SelectionFit : SelectionMl {
  std::vector<SecondStep> steps;
};

ParameterTable selection_parameters(const Selection& model,
                                    const simd::Routines& simd);

SelectionFit fit_selection(const Selection& model, const Sample& sample,
                           const Controls& controls, const Executor& executor);

// The profile likelihood over each level of dependence, for a plot. Any other
// dependence stays at the `estimates`.
std::vector<Profile> selection_profiles(const Selection& model,
                                        const Vector& estimates,
                                        const Sample& sample,
                                        const Executor& executor);

}  // namespace selfselect
