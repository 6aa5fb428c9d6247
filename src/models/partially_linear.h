// Robinson's (1988) double residual regression, y = x'b + g(z) + e: the core
// of robinson(), the semiparametric selection model and local IV.
#pragma once

#include <memory>
#include <vector>

#include "models/linear.h"
#include "smoothing/bandwidth.h"

namespace selfselect {

// Regressors less their means, well conditioned and with none aliased.
struct Centred {
  Variables columns;
  // Maps their coefficients to an intercept and those of the raw columns.
  Matrix to_raw;
  std::vector<Index> raw;  // The raw column behind each.
  Vector squares;          // What the earlier columns leave of each.

  // Fails if they explain the response entirely.
  Centred(const Variables& slopes, const Variable& response, const Rows& rows,
          const Executor& executor);
  Index size() const { return length(columns); }
  // The raw slopes, with NaN where aliased.
  Vector mark_aliased(const Vector& slopes) const;
};

struct PartiallyLinearData {
  Variables coordinates;
  Products regressors;
  // For each regressor: the sum of squares against which its residual is
  // judged, and the number by which a failure names it.
  Vector squares;
  std::vector<Index> numbers;
  Variable response;
  Regime regime;
  Rows rows;  // All or some of the regime's.
  bool sampling_weights;
};

// The slope of a function between the points at which it was estimated.
struct SlopeCurve {
  Vector points, slopes;
  double operator()(double point) const;
};

class PartiallyLinear {
 public:
  // An empty bandwidth is chosen by rule. The share `trim` of the rows, those
  // where the coordinates are sparsest, is left out of the regression.
  PartiallyLinear(PartiallyLinearData data, Smoothing smoothing, double trim,
                  const Sample& sample, const Executor& executor);

  const Vector& coefficients() const { return regression_.coefficients; }
  const Smoothing& smoothing() const { return smoothing_; }
  const Extent& extent() const { return extent_; }
  const Rows& regression_rows() const { return kept_; }
  // y - x'b against the coordinates.
  const Scatter& scatter() const { return scatter_; }

  // `map` times the coefficients and the functionals of g that these
  // equivalent kernels define.
  Estimate estimate(const std::vector<Vector>& kernels,
                    const Matrix& map) const;

 private:
  void choose_grid();
  void regress(const Sample& sample, double trim, const Executor& executor);
  void check_unexplained(const Smoother& smoother, const Sample& sample,
                         const Executor& executor) const;
  Influence influence(const std::vector<Vector>& kernels,
                      const std::vector<int>& cells,
                      const Executor& executor) const;
  std::vector<int> nearest_cells(const Executor& executor) const;

  PartiallyLinearData data_;
  Smoothing smoothing_;
  Extent extent_;
  Index column_size_;
  Rows kept_;
  Scatter scatter_;
  Matrix binned_regressors_;
  LinearFit regression_;
};

}  // namespace selfselect
