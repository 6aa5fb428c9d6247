// The mean of an outcome's normal score W under any copula: given a choice, or
// given that the choice's error V just makes the chooser indifferent.
#pragma once

#include <optional>

#include "models/copula.h"
#include "prediction/operations.h"

namespace selfselect::operations {

// The inputs are the choice's index z and the copula's parameter.
struct ScoreMean {
  Copula copula;
  std::optional<Regime> choice;  // If there is none, V = -z is given.
  // If the parameter is the same in all rows, the mean and its two derivatives
  // may be given at the nodes of an axis for z, a row for each node.
  Axis axis = {};
  Matrix table = {};
};

Operation score_mean(ScoreMean mean);

}  // namespace selfselect::operations
