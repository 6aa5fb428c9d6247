// Robinson's (1988) double residual regression, y = x'b + g(z) + e: the core
// of robinson(), the semiparametric selection model and local IV. The residuals
// X - H F' are never stored: their cross products follow from bins.
#pragma once

#include <vector>

#include "models/linear.h"
#include "smoothing/bandwidth.h"

namespace selfselect {

struct PartiallyLinearData {
  Variables coordinates;
  Variables regressors;
  // Each regressor is smoothed, and enters g, less this line in the first
  // coordinate: a row with an intercept and a slope.
  Matrix centres;
  // For each regressor: the sum of squares against which its residual is
  // judged, and the number by which a failure names it.
  Vector squares;
  std::vector<Index> numbers;
  Variable response;
  double response_mean;
  Regimes regimes;
  Rows rows;  // All or some of the regime's.
  bool sampling_weights;
};

class PartiallyLinear {
 public:
  // An empty bandwidth is chosen by rule. The share `trim` of the rows, those
  // where the coordinates are sparsest, is left out of the regression.
  PartiallyLinear(PartiallyLinearData data, Smoothing smoothing, double trim,
                  const Sample& sample, const Executor& executor);

  const Vector& coefficients() const { return coefficients_; }
  const Smoothing& smoothing() const { return smoothing_; }
  const Extent& extent() const { return extent_; }
  const Rows& regression_rows() const { return kept_; }
  // y - x'b against the coordinates.
  const Scatter& scatter() const { return scatter_; }

  // The coefficients, and the functionals of g that these equivalent kernels
  // define.
  Estimate estimate(const std::vector<Vector>& kernels) const;

 private:
  Placing placing() const { return {scatter_.grid, data_.coordinates}; }
  // Combines the regressors and the response into y - x'b.
  Vector residual_weights() const {
    return concatenate(-coefficients_, Vector::Ones(1));
  }
  void choose_grid();
  void smooth(const Bins& bins, const Smoother& smoother,
              const Executor& executor);
  void regress(const Bins& all, const Bins& kept, const Matrix& gram,
               const Smoother& smoother, const Executor& executor);
  double write_residuals(const Variable& response, const Executor& executor);
  Variable score_residuals(const Rows& rows, const Executor& executor) const;
  Influence influence(const Matrix& kernels, const Executor& executor) const;

  PartiallyLinearData data_;
  Smoothing smoothing_;
  Extent extent_;
  Index column_size_;
  Rows kept_;
  Scatter scatter_;
  // These have a row for each regressor, and then one for the response.
  Matrix centred_bins_;
  Matrix fits_;
  Vector leverages_;
  Cholesky gram_;  // Of the regressors' residuals.
  Vector coefficients_;
  Variable residual_;
};

}  // namespace selfselect
