#include "smoothing/bandwidth.h"

#include <cmath>
#include <limits>
#include <utility>

namespace selfselect {
namespace {

// By the number of axes.
constexpr double kRuleConstant[] = {0.4, 0.9, 1.3};
constexpr double kNodesPerDeviation[] = {8, 4, 3};
constexpr double kLeastNodes[] = {512, 128, 48};
constexpr double kMostNodes[] = {32768, 400, 56};

// Cp's usual price for a degree of freedom, 2, often picks far too rough a fit.
constexpr double kRoughnessPrice = 2.8;
constexpr double kPilotPrice = 4;
// At the minimum itself, intervals miss sharp peaks too often. This share of
// it removes over half the bias left after correction, for about 14% more
// error.
constexpr double kDerivativeShrinkage = 0.8;
constexpr Index kLeastPilotDegree = 5;
constexpr Index kMostPilotDegree = 20;
constexpr double kFarDeviations = 6;
constexpr int kMostTrims = 10;
constexpr Index kSearchNodes = 160;
constexpr Index kSearchPoints = 12;
constexpr Index kSearchBandwidths = 11;

Matrix mass_and_centred_sums(const Scatter& scatter) {
  Matrix both(2, scatter.mass.size());
  both.row(0) = scatter.mass;
  both.row(1) =
      scatter.sums - scatter.mass * (scatter.sums.sum() / scatter.mass.sum());
  return both;
}

// The same box with about two nodes to a standard deviation of the kernel.
Grid coarse_grid(Grid grid, const Smoothing& smoothing) {
  for (Index a = 0; a < grid.dimension(); ++a) {
    Axis& axis = grid.axes[a];
    const double spread =
        smoothing.bandwidth[a] * window_spread(smoothing.window);
    const auto count = static_cast<Index>(2 * axis.width() / spread) + 4;
    if (2 * count < axis.count) {
      axis = Axis::spanning(axis.origin, axis.end(), count);
    }
  }
  return grid;
}

double mallows_cp(const Scatter& scatter, const Matrix& bins,
                  const Smoothing& smoothing, const Executor& executor) {
  const Grid coarse = coarse_grid(scatter.grid, smoothing);
  const Matrix moved = rebin(scatter.grid, bins, coarse);
  const Smoother smoother(coarse, moved.row(0), smoothing, executor);
  const Matrix fits = smoother.fit(moved.row(1), executor);
  double loss = 0;
  for (Index node = 0; node < bins.cols(); ++node) {
    if (bins(0, node) == 0) continue;
    const double fit =
        Corners(coarse, scatter.grid.position(node)).interpolate(fits.data());
    loss += fit * (bins(0, node) * fit - 2 * bins(1, node));
  }
  return loss + kRoughnessPrice * scatter.variance * scatter.unit *
                    smoother.degrees_of_freedom();
}

// A polynomial's values at the nodes, and its slopes at some points.
struct Pilot {
  Vector values, slopes;
};

// Builds the polynomials that are orthonormal under the mass by their
// three-term recurrence, on the nodes and the points together.
Pilot fit_pilot(const Scatter& scatter, const Vector& points) {
  using Array = Eigen::ArrayXd;
  const Axis& axis = scatter.grid.axes[0];
  const Index nodes = axis.count;
  const Array x =
      concatenate(Vector::LinSpaced(nodes, axis.origin, axis.end()), points);
  const auto total = [&](const Array& values, const Vector& weights) {
    return values.head(nodes).matrix().dot(weights);
  };
  const Array zero = Array::Zero(x.size());
  Array value = zero + 1 / std::sqrt(scatter.mass.sum());
  Array slope = zero, last_value = zero, last_slope = zero;
  Array fit = zero, fit_slope = zero;
  Pilot best;
  double norm = 0, gain = 0;
  for (Index degree = 1; degree <= kMostPilotDegree; ++degree) {
    const Array shifted = x - total(x * value * value, scatter.mass);
    last_value = shifted * value - norm * last_value;
    last_slope = value + shifted * slope - norm * last_slope;
    norm = std::sqrt(total(last_value * last_value, scatter.mass));
    if (norm < 1e-6 * axis.width()) break;
    value.swap(last_value /= norm);
    slope.swap(last_slope /= norm);
    const double coefficient = total(value, scatter.sums);
    fit += coefficient * value;
    fit_slope += coefficient * slope;
    gain += coefficient * coefficient -
            kPilotPrice * scatter.variance * scatter.unit;
    if (degree > kLeastPilotDegree && gain <= 0) continue;
    best = {fit.head(nodes), fit_slope.tail(points.size())};
    gain = 0;
  }
  return best;
}

double derivative_error(const Scatter& scatter, const Pilot& pilot,
                        const Vector& points, const Smoothing& smoothing) {
  double error = 0;
  for (Index k = 0; k < points.size(); ++k) {
    const Vector kernel = scatter.kernel_at({points[k]}, smoothing, 1);
    const Vector weights = kernel.cwiseProduct(scatter.mass);
    const double bias = weights.dot(pilot.values) - pilot.slopes[k];
    error +=
        bias * bias + scatter.variance * scatter.unit * weights.dot(kernel);
  }
  return error;
}

// The place of the least value, refined by a parabola through its neighbours.
double place_of_minimum(const Vector& values) {
  Index k = 0;
  values.minCoeff(&k);
  const auto place = static_cast<double>(k);
  if (k == 0 || k == values.size() - 1) return place;
  const double curvature = values[k - 1] - 2 * values[k] + values[k + 1];
  return place + (values[k - 1] - values[k + 1]) / (2 * curvature);
}

struct Spread {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  double mean = 0;
  double deviation = 0;
};

// Of the values between `from` and `to`. Sums are taken about one of
// them, so that a shift loses nothing.
Spread spread_within(const Table& table, double from, double to,
                     const Executor& executor) {
  Spread spread;
  double origin = 0, mass = 0, sum = 0, squares = 0;
  for_each_tile(table, executor.serial(), [&](const Tile& tile) {
    const auto values = tile.column(0);
    simd::Line kept;
    auto weights = tile.array(kept.values) = tile.array(tile.weight);
    if (values.minCoeff() < from || values.maxCoeff() > to) {
      weights *= (values >= from && values <= to).cast<double>();
    }
    Index heaviest = 0;
    if (mass == 0 && weights.maxCoeff(&heaviest) > 0) origin = values[heaviest];
    const auto moved = values.max(from).min(to) - origin;
    spread.low = std::max(from, std::min(spread.low, values.minCoeff()));
    spread.high = std::min(to, std::max(spread.high, values.maxCoeff()));
    mass += weights.sum();
    sum += (weights * moved).sum();
    squares += (weights * moved.square()).sum();
  });
  spread.mean = origin + sum / mass;
  spread.deviation = std::sqrt(squares / mass - (sum / mass) * (sum / mass));
  return spread;
}

// A few far values would otherwise set the bandwidth for all the rest.
double deviation_of_bulk(const Table& table, Spread spread,
                         const Executor& executor) {
  for (int round = 0; round < kMostTrims; ++round) {
    const double reach = kFarDeviations * spread.deviation;
    const double from = std::max(spread.mean - reach, spread.low);
    const double to = std::min(spread.mean + reach, spread.high);
    if (from == spread.low && to == spread.high) break;
    const Spread bulk = spread_within(table, from, to, executor);
    if (!(bulk.deviation > 0)) break;
    spread = bulk;
  }
  return spread.deviation;
}

}  // namespace

Extent extent_of(const Variables& coordinates, const Rows& rows,
                 const Executor& executor) {
  const Index dimension = length(coordinates);
  const double infinity = std::numeric_limits<double>::infinity();
  Extent extent{Vector(dimension), Vector(dimension), Vector(dimension)};
  for (Index a = 0; a < dimension; ++a) {
    const Table table(rows, {coordinates[a]});
    const Spread all = spread_within(table, -infinity, infinity, executor);
    extent.low[a] = all.low;
    extent.high[a] = all.high;
    extent.deviation[a] = deviation_of_bulk(table, all, executor);
  }
  return extent;
}

Vector undersmoothing_bandwidth(const Extent& extent, double rows, int degree,
                                Window window) {
  const Index dimension = extent.deviation.size();
  const double rate = std::pow(rows, -1 / (3 + static_cast<double>(dimension)));
  return extent.deviation * (kRuleConstant[dimension - 1] * rate *
                             (degree > 1 ? 1.6 : 1) / window_spread(window));
}

Grid grid_for(const Extent& extent, const Smoothing& smoothing) {
  const Index last = extent.low.size() - 1;
  // Epanechnikov's kernel has corners, which need a finer grid.
  const double density = kNodesPerDeviation[last] *
                         (smoothing.window == Window::kGaussian ? 1 : 2) /
                         window_spread(smoothing.window);
  Grid grid;
  for (Index a = 0; a <= last; ++a) {
    const double wanted =
        density * (extent.high[a] - extent.low[a]) / smoothing.bandwidth[a];
    const double count =
        std::clamp(wanted, kLeastNodes[last], kMostNodes[last]);
    grid.axes.push_back(Axis::spanning(extent.low[a], extent.high[a],
                                       static_cast<Index>(count + 1e-3) + 1));
  }
  return grid;
}

Vector narrowest_bandwidth(const Grid& grid, Window window) {
  Vector bandwidth(grid.dimension());
  for (Index a = 0; a < grid.dimension(); ++a) {
    bandwidth[a] = 1.25 * grid.axes[a].step / window_spread(window);
  }
  return bandwidth;
}

Vector level_bandwidth(const Scatter& scatter, const Extent& extent,
                       Smoothing smoothing, const Executor& executor) {
  const Matrix bins = mass_and_centred_sums(scatter);
  const Vector floor = 2 * narrowest_bandwidth(scatter.grid, smoothing.window);
  smoothing.bandwidth = extent.deviation * 2 / window_spread(smoothing.window);
  Vector best = smoothing.bandwidth.cwiseMax(floor);
  double least = std::numeric_limits<double>::infinity();
  for (; (smoothing.bandwidth - floor).minCoeff() >= 0;
       smoothing.bandwidth /= std::sqrt(2.0)) {
    const double loss = mallows_cp(scatter, bins, smoothing, executor);
    if (loss >= least) continue;
    least = loss;
    best = smoothing.bandwidth;
  }
  return best;
}

double derivative_bandwidth(const Scatter& scatter, int degree) {
  const Axis& fine = scatter.grid.axes[0];
  Scatter coarse = scatter;
  coarse.grid = {{Axis::spanning(fine.origin, fine.end(), kSearchNodes)}};
  const Matrix bins =
      rebin(scatter.grid, mass_and_centred_sums(scatter), coarse.grid);
  coarse.mass = bins.row(0);
  coarse.sums = bins.row(1);
  const Vector points = binned_quantiles(
      fine, scatter.mass, Vector::LinSpaced(kSearchPoints, 0.08, 0.92));
  const Pilot pilot = fit_pilot(coarse, points);
  const auto candidate = [&](double k) {
    return 0.4 * fine.width() * std::pow(0.72, k);
  };
  Vector errors(kSearchBandwidths);
  for (Index k = 0; k < errors.size(); ++k) {
    const Vector bandwidth =
        Vector::Constant(1, candidate(static_cast<double>(k)));
    errors[k] =
        std::log(derivative_error(coarse, pilot, points, {bandwidth, degree}));
  }
  return kDerivativeShrinkage * candidate(place_of_minimum(errors));
}

}  // namespace selfselect
