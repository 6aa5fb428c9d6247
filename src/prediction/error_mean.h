// The mean of an outcome's error, or of its exponential, under any margin and
// copula: given a choice, or given that the choice's error V just makes the
// chooser indifferent.
#pragma once

#include <optional>

#include "models/copula.h"
#include "models/distribution.h"
#include "prediction/operations.h"

namespace selfselect::operations {

// The inputs are the choice's index z, the copula's parameter, sigma, and any
// shapes.
struct ErrorMean {
  Copula copula;
  Distribution distribution;
  bool is_exponential;
  std::optional<Regime> choice;  // If there is none, V = -z is given.
  // If only z varies by row, the mean and its derivatives may be given at the
  // nodes of an axis for z, a row for each node.
  Axis axis = {};
  Matrix table = {};
};

// NaN where the mean is infinite.
Operation error_mean(ErrorMean mean);

// The outcome's normal score at a probability, given V. The inputs are that
// probability, V and the copula's parameter. It has no slopes.
Operation score_quantile(Copula copula);

}  // namespace selfselect::operations
