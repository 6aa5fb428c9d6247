// The likelihoods of a normal outcome that is censored (the Tobit), truncated,
// or known only by its interval.
#pragma once

#include <vector>

#include "models/margin.h"

namespace selfselect {

// A censored sample's regimes are its censored rows and the rest.
std::vector<Block> limited_blocks(const Equation& equation,
                                  const MarginFit& fit, const Sample& sample,
                                  const simd::Routines& simd);

}  // namespace selfselect
