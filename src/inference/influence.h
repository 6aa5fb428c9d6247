// Per-row influence values, the one source of robust and clustered errors.
// A row moves the estimates by weight * bread * score.
#pragma once

#include <vector>

#include "design/rows.h"
#include "numerics/executor.h"

namespace selfselect {

// A run of scores: design * multiplier in one regime, and 0 elsewhere.
struct ScoreTerm {
  Variables design;
  Variable multiplier;
  Regime regime;
};

struct Influence {
  std::vector<ScoreTerm> terms;
  Matrix bread;
};

// The sum over rows of weight * influence * influence'. A sampling weight
// counts twice, since it scales one row where a frequency repeats it.
Matrix row_covariance(const Influence& influence, const Sample& sample,
                      bool sampling_weights, const Executor& executor);

struct Groups {
  const int* of_row;  // Counts from 1.
  Index count;
  // Whether a frequency weight repeats the whole group, as in a panel.
  bool repeat = false;
};

// The weighted sums of the scores, a column for each group.
Matrix group_scores(const Influence& influence, const Sample& sample,
                    const Groups& groups, const Executor& executor);

// The sum over groups of their total influence times its transpose.
Matrix group_covariance(const Influence& influence, const Sample& sample,
                        const Groups& groups, const Executor& executor);

}  // namespace selfselect
