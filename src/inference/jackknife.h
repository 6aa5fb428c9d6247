// The delete-one-group jackknife, without refitting. A group's scores are made
// larger by its leverage, as deletion.h explains. Most groups have so little
// that one factor for each term serves; at most ten for each column have more.
#pragma once

#include <vector>

#include "inference/influence.h"

namespace selfselect {

struct Jackknife {
  Matrix meat;  // The sum of u u' over the groups.
  // The coefficients that cannot be estimated without some one group.
  std::vector<Index> lost;
  // If there are any: the coefficients' moves along each direction that one
  // group determines, and a covariance on the same scale to judge them by.
  Matrix lost_moves, reference;
};

// If `groups.of_row` is null, each row is a group.
Jackknife jackknife(const Influence& influence, const Sample& sample,
                    const Groups& groups, bool sampling_weights,
                    const Executor& executor);

}  // namespace selfselect
