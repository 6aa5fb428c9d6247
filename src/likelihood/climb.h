// Climbing a likelihood to the nearest maximum.
#pragma once

#include <vector>

#include "likelihood/likelihood.h"

namespace selfselect {

constexpr int kDefaultIterations = 150;

// Stops a small fraction of a standard error from the maximum.
Ascent climb_roughly(const Likelihood& likelihood, const Vector& start,
                     const std::vector<Index>& fixed, const Executor& executor);

// Stops when the estimates, though not yet the Hessian, have full precision.
Ascent climb_to_estimates(const Likelihood& likelihood, const Vector& start,
                          const Executor& executor,
                          const std::vector<Index>& fixed = {});

// The Newton decrement at which a fit to this many rows has full precision.
double final_tolerance(Index rows, double least);

// Stops at full precision. A parameter that falls to its floor is held there,
// which gives the limiting model.
Ascent climb(const Likelihood& likelihood, const Vector& start,
             int max_iterations, const Executor& executor,
             const std::vector<Index>& fixed = {});

// Improves a start on ever larger subsamples, so that few passes over all the
// rows remain.
Vector approach(const Likelihood& likelihood, const Vector& start,
                const Executor& executor);

// The fewest rows of a block that still show the likelihood's shape.
Index smallest_subsample(const Likelihood& likelihood);

}  // namespace selfselect
