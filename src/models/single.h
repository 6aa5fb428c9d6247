// Maximum likelihood for one equation: a binary choice, or a normal outcome
// that is censored, truncated or known by its interval.
#pragma once

#include "models/margin.h"

namespace selfselect {

// Least squares for an outcome with a scale, and zeros for a choice.
MarginFit starting_fit(const Equation& equation, const Rows& rows,
                       const Executor& executor);

std::shared_ptr<const Likelihood> margin_likelihood(const Equation& equation,
                                                    const MarginFit& fit,
                                                    const Sample& sample,
                                                    const simd::Routines& simd);

MarginFit fit_margin(const Equation& equation, const Sample& sample,
                     const Controls& controls, const Executor& executor);

// The same for the equation that decides the regimes, all of which must occur.
ChoiceFit fit_choice(const Equation& equation, const Sample& sample,
                     const Controls& controls, const Executor& executor);

}  // namespace selfselect
