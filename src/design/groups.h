// Groups of rows: their numbers, their sizes, and a column's mean in each.
#pragma once

#include <algorithm>
#include <cmath>

#include "design/rows.h"

namespace selfselect {

// NaN does not count.
struct Range {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  void add(double x) {
    low = std::min(low, x);
    high = std::max(high, x);
  }
  double width() const { return high - low; }
};

// Numbers the values from 1, in order of appearance. Fails, and returns false,
// unless they are whole numbers in a range that a table can span.
bool number_groups(const Column& values, Index size, int* numbers);

// For each group, its number of rows, the first of them (counted from 1), and
// their total weight.
struct Tally {
  int* rows;
  int* firsts;
  double* totals;
};

// Counts the rows of a regime whose weight, if there are weights, is positive.
// Without `regimes`, every row is in it.
void tally_groups(const Groups& groups, Regimes wanted, const int* regimes,
                  const double* weights, Index size, const Tally& tally);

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
