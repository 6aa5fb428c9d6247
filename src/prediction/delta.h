// An expression's values, and their sampling errors by the delta method.
#pragma once

#include <vector>

#include "models/model.h"
#include "prediction/expression.h"

namespace selfselect {

// Where to write a column for each result, with a row for each of the table's.
// `missing` stands for every NaN.
struct Output {
  double* columns;
  double missing;
};

void write_results(const Expression& expression, const Executor& executor,
                   const Output& output);

// The last result, and then its derivative in each of its inputs.
void write_slopes(const Expression& expression, const Executor& executor,
                  const Output& output);

// A covariance without bread is its meat.
void write_errors(const Expression& expression, const Covariance& covariance,
                  const Executor& executor, const Output& output);

// A column for each result: its weighted mean over the rows where it is not
// NaN, and then that mean's derivative in each of `size` coefficients.
Matrix average_results(const Expression& expression, Index size,
                       const Executor& executor);

}  // namespace selfselect
