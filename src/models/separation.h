// Separation: coefficients that run to infinity because they predict some
// rows perfectly.
#pragma once

#include <vector>

#include "models/margin.h"

namespace selfselect {

// Freezes the directions that only perfectly predicted rows inform, which
// leaves a regular model in the rest. Returns the coefficients affected.
std::vector<Index> freeze_separation(const Equation& equation,
                                     const Likelihood& likelihood,
                                     const Sample& sample,
                                     const Executor& executor, MarginFit& fit);

}  // namespace selfselect
