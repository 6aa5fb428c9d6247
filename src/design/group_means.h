// A column's mean in each group of rows, and where its variation lies.
#pragma once

#include "inference/influence.h"

namespace selfselect {

struct GroupMeans {
  Vector means;  // Unweighted; NaN for a group without a finite value.
  bool is_complete = true;
  bool varies_within = false;
  bool varies_between = false;
};

// Rows where the column is missing or infinite are skipped.
GroupMeans group_means(const Column& column, const Groups& groups,
                       const Rows& rows);

}  // namespace selfselect
