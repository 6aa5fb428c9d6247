// The search for the maxima of a likelihood over its levels of dependence. It
// is exhaustive only if the likelihood is concave in all else.
#pragma once

#include <vector>

#include "likelihood/likelihood.h"

namespace selfselect {

// The ends of climbs, distinct and highest first. Those that converged are
// the interior maxima.
using Maxima = std::vector<Ascent>;

// Returns whether the climb ended somewhere new.
bool add_maximum(const Likelihood& likelihood, Ascent ascent, Maxima& maxima);

// `origin` maximises the likelihood under independence. Large samples
// are searched on the smallest subsample that settles where the maxima lie;
// `guess`, an estimate from all the rows, then shortens the climb if it is
// near.
Maxima find_maxima(const Likelihood& likelihood, const Vector& origin,
                   const Vector& guess, int max_iterations,
                   const Executor& executor);

}  // namespace selfselect
