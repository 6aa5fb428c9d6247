#include "smoothing/robinson.h"

#include <utility>

#include "models/control.h"
#include "numerics/failure.h"
#include "smoothing/slopes.h"

namespace selfselect {
namespace {

// A node with less than this many rows under its kernel has no estimate.
constexpr double kLeastDensity = 0.01;
constexpr Index kSlopePoints = 41;

// Chooses the curve's bandwidth. A curve so rough that the rule for the
// residuals oversmooths it sets their bandwidth too.
PartiallyLinear fit_with_bandwidths(const PartiallyLinearData& data,
                                    const Sample& sample,
                                    RobinsonSettings& settings,
                                    const Executor& executor) {
  Smoothing& smoothing = settings.residualising;
  Vector& curve = settings.curve_bandwidth;
  const bool is_given = smoothing.bandwidth.size() > 0;
  PartiallyLinear fit(data, smoothing, settings.trim, sample, executor);
  smoothing = fit.smoothing();
  if (curve.size() > 0) {
    Index axis = 0;
    const Vector floor =
        narrowest_bandwidth(fit.scatter().grid, smoothing.window);
    if ((curve - floor).minCoeff(&axis) >= 0) return fit;
    throw Failure{"narrow_bandwidth", static_cast<int>(axis)};
  }
  curve = level_bandwidth(fit.scatter(), fit.extent(), smoothing, executor);
  if (is_given || curve[0] >= smoothing.bandwidth[0]) return fit;
  smoothing.bandwidth = smoothing.bandwidth.cwiseMin(curve);
  return {data, smoothing, settings.trim, sample, executor};
}

Smoothing curve_smoothing(const RobinsonSettings& settings, int extra_degree) {
  return {settings.curve_bandwidth,
          settings.residualising.degree + extra_degree,
          settings.residualising.window};
}

Polyline slope_curve(const Scatter& scatter) {
  const Axis& axis = scatter.grid.axes[0];
  const Smoothing smoothing{
      Vector::Constant(1, derivative_bandwidth(scatter, 2)), 2};
  Polyline curve{Axis::spanning(axis.origin, axis.end(), kSlopePoints),
                 Vector(kSlopePoints)};
  for (Index k = 0; k < kSlopePoints; ++k) {
    curve.values[k] =
        scatter.kernel_at({curve.axis.at(k)}, smoothing, 1).dot(scatter.sums);
  }
  return curve;
}

}  // namespace

Vector RobinsonFit::surface(const Executor& executor) const {
  const Smoother smoother(scatter.grid, scatter.mass,
                          curve_smoothing(settings, 0), executor);
  Vector values = smoother.fit(scatter.sums.transpose(), executor).row(0);
  for (Index node = 0; node < values.size(); ++node) {
    const bool is_far = scatter.mass[node] == 0 &&
                        smoother.density()[node] < kLeastDensity * scatter.unit;
    values[node] = is_far ? NAN : values[node] + intercept;
  }
  return values;
}

RobinsonFit fit_robinson(const Equation& outcome, const Variables& coordinates,
                         const Sample& sample, const RobinsonSettings& settings,
                         const Executor& executor) {
  const Rows& rows = sample.rows_in(outcome.regimes);
  const Variable response = outcome.response - outcome.offset;
  const Slopes x(outcome.design, response, rows, executor);
  PartiallyLinearData data{coordinates,
                           x.columns,
                           Matrix::Zero(x.size(), 2),
                           x.squares,
                           x.raw,
                           response,
                           x.response_mean,
                           outcome.regimes,
                           rows,
                           settings.sampling_weights};
  data.centres.col(0) = x.means;
  RobinsonSettings used = settings;
  const PartiallyLinear fit = fit_with_bandwidths(data, sample, used, executor);
  std::vector<Vector> kernels;
  for (int extra = 0; extra <= static_cast<int>(used.corrects_bias); ++extra) {
    for (const Point& point : used.points) {
      executor.poll();
      kernels.push_back(
          fit.scatter().kernel_at(point, curve_smoothing(used, extra), 0));
    }
  }
  const Index slopes = x.raw_size();
  const Index count = length(kernels);
  Matrix map = block_diagonal(x.to_raw.bottomRows(slopes),
                              Matrix::Identity(count, count));
  if (count > 0) {
    const Matrix level =
        x.centred_intercept() + product(Matrix(used.regressors.transpose()),
                                        Matrix(x.to_raw.bottomRows(slopes)));
    map.bottomLeftCorner(count, x.size()) = level.replicate(count, 1);
  }
  Estimate estimate = map_linearly(fit.estimate(kernels), map);
  estimate.coefficients.head(slopes) =
      x.mark_aliased(estimate.coefficients.head(slopes));
  return {estimate, used, fit.scatter(),
          x.centred_intercept().row(0).dot(fit.coefficients()),
          fit.regression_rows()};
}

RobinsonFit fit_semiparametric_selection(const ChoiceFit& choice,
                                         const Equation& outcome,
                                         const Sample& sample,
                                         const RobinsonSettings& settings,
                                         const Executor& executor) {
  const Rows rows = sample.rows_in(outcome.regimes);
  Vector values = full_column(sample.size);
  write_values(choice.fitted_index(), rows, executor, values.data());
  const Variable index(std::move(values));
  RobinsonFit fit = fit_robinson(outcome, {index}, sample, settings, executor);
  const auto slope = [index, rows, scatter = fit.scatter,
                      size = sample.size](const Executor&) {
    const Polyline curve = slope_curve(scatter);
    Vector slopes = full_column(size);
    for (const int row : rows) slopes[row] = curve(index.columns[0][row]);
    return Variable(std::move(slopes));
  };
  fit.estimate = after_choice(first_step(choice), fit.estimate, slope, sample);
  return fit;
}

}  // namespace selfselect
