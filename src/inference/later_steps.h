// Influence values for a step that takes earlier estimates as given.
#pragma once

#include <vector>

#include "inference/influence.h"

namespace selfselect {

// The weighted sum of multiplier * left * right' over the rows.
Matrix cross_products(const Variables& left, const Variable& multiplier,
                      const Variables& right, const Rows& rows,
                      const Executor& executor);

// Appends a step's coefficients. `own` is their influence were the earlier ones
// known, and `slopes` the derivative of its summed scores in the earlier ones.
void add_step(const Influence& own, const Matrix& slopes, Influence& influence);

}  // namespace selfselect
