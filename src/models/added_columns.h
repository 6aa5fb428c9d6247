// The score test of more columns in a binary choice.
#pragma once

#include "models/model.h"

namespace selfselect {

// A link bends by the powers of t = 2 Phi(a) - 1, for the index a. They level
// off in the tails, where the index goes on rising. The first two give skewness
// and heavy tails, and serve as a test; five follow links as sharp as Cauchy's.
constexpr Index kTestedBends = 2;
constexpr Index kBends = 5;
Variables bends_of(const Variable& index, Index count, const Sample& sample,
                   const Executor& executor);

// The coefficients that one scoring step from the fitted `index` gives to the
// `added` columns. Their Wald statistic is the score statistic.
Estimate step_with_columns(Equation choice, const Variable& index,
                           const Variables& added, const Sample& sample,
                           const Executor& executor);

}  // namespace selfselect
