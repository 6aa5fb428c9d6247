// Wooldridge's (1995) correction: a probit for each period, then pooled least
// squares with each period's Mills ratio.
#pragma once

#include "models/parameters.h"

namespace selfselect {

// `probits` has the columns of every period's probit.
ParameterTable panel_two_step_parameters(const Equation& probits,
                                         const Equation& outcome,
                                         Index periods);

// Rows of a period beyond `periods.count` have no probit and no Mills ratio.
// The estimate has influence values, but no model-based covariance.
Estimate fit_panel_two_step(const Equation& choice, const Equation& outcome,
                            const Groups& periods, const Sample& sample,
                            const Controls& controls, const Executor& executor);

}  // namespace selfselect
