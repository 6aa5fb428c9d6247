// The delta method for quantities that have a value in each row.
#pragma once

#include <vector>

#include "inference/influence.h"

namespace selfselect {

// In both functions the terms, side by side, are each row's gradient.

// Writes gradient' * covariance * gradient into a full column.
void write_row_variances(const std::vector<ScoreTerm>& gradient,
                         const Matrix& covariance, const Rows& rows,
                         const Executor& executor, double* column);

// The weighted sum of the gradients.
Vector sum_gradients(const std::vector<ScoreTerm>& gradient, const Rows& rows,
                     const Executor& executor);

}  // namespace selfselect
