// The schooling model of Willis and Rosen (1979), in its three stages.
#pragma once

#include <vector>

#include "models/parameters.h"

namespace selfselect {

struct SchoolingModel {
  Equation reduced_form;
  // In pairs, without schooling and with it: initial earnings, their growth,
  // and perhaps later earnings.
  std::vector<Equation> earnings;
  Equation shifters;  // Of the discount rate.
};

// The two-step's; the covariance of the initial and growth errors at each
// schooling level; and a structural probit for each level of earnings.
ParameterTable schooling_parameters(const SchoolingModel& model);

// The estimate has influence values, but no model-based covariance.
Estimate fit_schooling(const SchoolingModel& model, const Sample& sample,
                       const Controls& controls, const Executor& executor);

// What the shifters leave unexplained of the reduced form's columns, of those
// of initial earnings and of growth, and of growth's offset. The rows are
// orthonormal coordinates: one for each excluded regressor.
Matrix excluded_coordinates(const SchoolingModel& model, const Sample& sample,
                            const Executor& executor);

}  // namespace selfselect
