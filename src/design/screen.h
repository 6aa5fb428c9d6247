// Finds the missing and infinite values in the caller's columns.
#pragma once

#include <vector>

#include "design/rows.h"
#include "numerics/executor.h"

namespace selfselect {

// A column that must be present in the rows of a regime.
struct Requirement {
  Column column;
  Regimes regimes;
};

// Writes 1 where the column equals `selected`, 0 elsewhere, and missing where
// it is missing.
void code_regimes(const Column& indicator, double selected, Index size,
                  int* regimes);

struct Screening {
  bool has_infinite = false;
  // For each column, its sum with weights that look random. Any edit or
  // reordering that matters changes it.
  Vector fingerprints;
};

// Marks as missing the rows that lack a required value. Without `regimes`, it
// only takes the fingerprints.
Screening screen(const std::vector<Requirement>& requirements, Index size,
                 const Executor& executor, int* regimes);

// Writes 1 where the value lies strictly between the limits, 0 where it does
// not, and missing where any of the three is.
void code_between(const Variables& value_and_limits, Index size,
                  const Executor& executor, int* codes);

// Over the complete rows: the least weight and, in each regime, the total
// weight and the number of rows that have any.
struct WeightSums {
  double least;
  Vector totals, counts;
};
WeightSums sum_weights(const double* weights, const int* regimes, int count,
                       Index size);

// The first `most` distinct values present in the rows of a regime, or in all
// rows if `regimes` is null, in ascending order.
std::vector<double> distinct_values(const Requirement& where,
                                    const int* regimes, Index size, Index most);

}  // namespace selfselect
