// Local instrumental variables: Robinson's regression on the propensity score,
// then the derivative of a local polynomial.
#include <cmath>
#include <utility>

#include "mte/problem.h"
#include "numerics/failure.h"
#include "smoothing/partially_linear.h"

namespace selfselect {
namespace {

constexpr Index kLeastLocalScores = 10;
// A Gaussian smooth is so nearly a polynomial that its values at this many
// Chebyshev nodes to a bandwidth, and a few more, determine it everywhere.
constexpr double kNodesPerBandwidth = 3;
constexpr double kSpareNodes = 8;
constexpr double kMostNodes = 400;

PartiallyLinear double_residuals(const MteProblem& problem,
                                 const MteSettings& settings) {
  const Slopes& base = problem.base;
  const Slopes& gain = problem.gain;
  const Variable& score = problem.propensity.score;
  const double spread =
      extent_of({score}, problem.rows, problem.executor).deviation[0];
  PartiallyLinearData data{
      {score},
      base.columns,
      block_diagonal(base.means, gain.means),
      concatenate(base.squares, spread * spread * gain.squares),
      base.raw,
      problem.response,
      base.response_mean,
      kAllRegimes,
      problem.rows,
      settings.sampling_weights};
  append(data.regressors, times(gain.columns, score.columns[0]));
  for (const Index j : gain.raw) data.numbers.push_back(settings.varying[j]);
  return {
      data, {settings.residual_bandwidth}, 0, problem.sample, problem.executor};
}

Vector chebyshev_nodes(const Propensity& propensity, double bandwidth) {
  const double width = propensity.high - propensity.low;
  const double count = kNodesPerBandwidth * width / bandwidth + kSpareNodes;
  if (count > kMostNodes) throw Failure{"narrow_bandwidth"};
  const Vector angles =
      Vector::LinSpaced(static_cast<Index>(count), 0, std::acos(-1.0));
  return propensity.low + width * (1 - angles.array().cos()) / 2;
}

// Joins values at uneven nodes by lines, on an even grid that is quick to read.
Polyline through_nodes(const Vector& nodes, const Vector& values) {
  const Index last = nodes.size() - 1;
  Polyline line{Axis::spanning(nodes[0], nodes[last], 16 * last),
                Vector(16 * last)};
  for (Index i = 0, k = 1; i < line.axis.count; ++i) {
    const double x = line.axis.at(i);
    while (k < last && nodes[k] < x) ++k;
    const double share = (x - nodes[k - 1]) / (nodes[k] - nodes[k - 1]);
    line.values[i] = values[k - 1] + share * (values[k] - values[k - 1]);
  }
  return line;
}

// From the centred slopes and the functionals of K to the reported ones.
Matrix local_iv_map(const MteProblem& problem, double middle,
                    Index functionals) {
  const Matrix& base = problem.base.to_raw;
  const Matrix& gain = problem.gain.to_raw;
  Matrix map = block_diagonal(block_diagonal(base.bottomRows(base.rows() - 1),
                                             gain.bottomRows(gain.rows() - 1)),
                              Matrix::Identity(functionals, functionals));
  const Index level = map.rows() - functionals;
  map.row(level).head(base.cols()) = problem.base.centred_intercept();
  for (Index q = 0; q < functionals; ++q) {
    map.row(level + q).segment(base.cols(), gain.cols()) =
        (q == 0 ? middle : 1) * problem.gain.centred_intercept();
  }
  return map;
}

}  // namespace

MteStep fit_local_iv(const MteProblem& problem, MteSettings& settings) {
  problem.require_scores(kLeastLocalScores);
  const PartiallyLinear fit = double_residuals(problem, settings);
  const Scatter& scatter = fit.scatter();
  settings.residual_bandwidth = fit.smoothing().bandwidth;
  if (settings.bandwidth.size() == 0) {
    settings.bandwidth.setConstant(
        1, derivative_bandwidth(scatter, settings.degree));
  }
  if (settings.nodes.size() == 0) {
    settings.nodes = chebyshev_nodes(problem.propensity, settings.bandwidth[0]);
  }
  const Vector& nodes = settings.nodes;
  const double middle = (nodes[0] + nodes[nodes.size() - 1]) / 2;
  const Smoothing plain{settings.bandwidth, settings.degree};
  const Smoothing corrected{settings.bandwidth, settings.degree + 1};
  std::vector<Vector> kernels = {scatter.kernel_at({middle}, corrected, 0)};
  for (const Smoothing& smoothing : {plain, corrected}) {
    for (Index q = 0; q < nodes.size(); ++q) {
      kernels.push_back(scatter.kernel_at({nodes[q]}, smoothing, 1));
    }
  }
  Estimate estimate = map_linearly(
      fit.estimate(kernels), local_iv_map(problem, middle, length(kernels)));
  Vector slopes(nodes.size());
  for (Index q = 0; q < nodes.size(); ++q)
    slopes[q] = kernels[1 + q].dot(scatter.sums);
  problem.mark_aliased_slopes(0, estimate.coefficients);
  const Vector gains = fit.coefficients().tail(problem.gain.size());
  return problem.step_of(std::move(estimate),
                         combine(problem.gain.columns, gains) -
                             Variable::constant(problem.gain.means.dot(gains)),
                         through_nodes(nodes, slopes));
}

}  // namespace selfselect
