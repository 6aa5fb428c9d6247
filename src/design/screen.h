// Finds the missing and infinite values in the caller's columns.
#pragma once

#include <vector>

#include "design/rows.h"
#include "numerics/executor.h"

namespace selfselect {

constexpr int kMissingInteger = -2147483647 - 1;  // As in R.

// A column that must be present in the rows of a regime.
struct Requirement {
  Column column;
  Regime regime;
};

// Writes 1 where the column equals `selected`, 0 elsewhere, and missing where
// it is missing.
void code_regimes(const Column& indicator, double selected, Index size,
                  int* regimes);

// Marks as missing the rows that lack a required value. Returns whether any
// required value is infinite.
bool drop_incomplete(const std::vector<Requirement>& requirements, Index size,
                     const Executor& executor, int* regimes);

// The rows in which none of the variables is missing.
Rows complete_rows(const Variables& variables, Index size,
                   const Executor& executor);

// The first `most` distinct values present in the rows of a regime, or in all
// rows if `regimes` is null, in ascending order.
std::vector<double> distinct_values(const Requirement& where,
                                    const int* regimes, Index size, Index most);

}  // namespace selfselect
