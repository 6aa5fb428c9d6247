// Scores summed within groups of rows.
#pragma once

#include "inference/influence.h"

namespace selfselect {

// The weighted sums of the scores, a column for each group.
Matrix group_scores(const Influence& influence, const Sample& sample,
                    const Groups& groups, const Executor& executor);

// Their weighted sum over some rows, which are given by regime.
Vector total_scores(const Influence& influence, const std::vector<Rows>& rows,
                    const Executor& executor);

// The sum over groups of their total score times its transpose.
Matrix group_meat(const Influence& influence, const Sample& sample,
                  const Groups& groups, const Executor& executor);

}  // namespace selfselect
