// Per-row influence values, the one source of robust and clustered errors.
// A row moves the estimates by weight * bread * score.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "design/bins.h"

namespace selfselect {

// Smooth functions of the rows' coordinates: a row of `values` for each.
struct Smooths {
  Placing placing;
  Matrix values;
};

// How the scores of one step fall as its indexes rise. Without this, a term is
// a step of its own, and of least squares.
struct Curvature {
  Index terms = 1;  // This one and those that follow.
  // For each pair of their indexes, row by row in the lower triangle: minus a
  // row's second derivative, unweighted.
  std::function<Variables(const Sample&, const Executor&)> pairs;
  std::vector<Index> held = {};  // The scores of parameters that cannot move.
  bool is_concave = true;
};

// A run of scores: design * multiplier in some regimes, and 0 elsewhere. Any
// `smooths` are first taken off the design, which may have fewer columns.
struct ScoreTerm {
  Variables design;
  Variable multiplier;
  Regimes regimes;
  std::shared_ptr<const Smooths> smooths = nullptr;
  std::shared_ptr<const Curvature> curvature = nullptr;

  Index width() const {
    return smooths ? smooths->values.rows() : length(design);
  }
};

struct Influence {
  std::vector<ScoreTerm> terms;
  Matrix bread;

  // Where each term's scores start, and then their number.
  std::vector<Index> first_scores() const;

  // Appends a step's coefficients: the one way in which an estimator carries
  // one step's error into the next. `own` is their influence were the earlier
  // steps known. `slopes` is the derivative of its summed scores in some
  // earlier estimates, whose bread on the first scores is `earlier`.
  void add_step(const Influence& own, const Matrix& slopes,
                const Matrix& earlier, const Executor& executor);
};

// The sum over rows of weight * score * score'. A sampling weight counts twice,
// since it scales one row where a frequency repeats it.
Matrix row_meat(const Influence& influence, const Sample& sample,
                bool sampling_weights, const Executor& executor);

// The weighted sum of the term's columns times multiplier * right'.
Matrix cross_products(const ScoreTerm& left, const Variable& multiplier,
                      const Variables& right, const Sample& sample,
                      const Executor& executor);

}  // namespace selfselect
