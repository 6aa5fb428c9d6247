// Robinson's regression, alone or on the index of a selection equation.
#pragma once

#include <vector>

#include "models/margin.h"
#include "smoothing/partially_linear.h"

namespace selfselect {

// An empty bandwidth is chosen from the data.
struct RobinsonSettings {
  Smoothing residualising;
  Vector curve_bandwidth;
  double trim = 0;
  bool sampling_weights = false;
  // Where to estimate g, and whether to follow with the fits of the next
  // degree, which correct its bias.
  std::vector<Point> points;
  bool corrects_bias = false;
  Vector regressors;  // The x at those points.
};

struct RobinsonFit {
  // Any choice's coefficients, the slopes, then x'b + g at the points.
  Estimate estimate;
  RobinsonSettings settings;  // With the bandwidths that were used.
  Scatter scatter;
  double intercept;  // The scatter's curve plus this is g.
  Rows regression_rows;

  // g at every node; NaN far from the data.
  Vector surface(const Executor& executor) const;
};

// The outcome has no intercept, since g absorbs it.
RobinsonFit fit_robinson(const Equation& outcome, const Variables& coordinates,
                         const Sample& sample, const RobinsonSettings& settings,
                         const Executor& executor);

// E[y | x, selected] = x'b + g(index).
RobinsonFit fit_semiparametric_selection(const ChoiceFit& choice,
                                         const Equation& outcome,
                                         const Sample& sample,
                                         const RobinsonSettings& settings,
                                         const Executor& executor);

}  // namespace selfselect
