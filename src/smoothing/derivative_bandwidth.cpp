// The bandwidth for a first derivative. One that follows the noise makes the
// estimate vary more than its standard error says, so a rule sets it. Only
// bends that stand clear of the noise narrow it, through a polynomial pilot.
#include <cmath>

#include "smoothing/bandwidth.h"

namespace selfselect {
namespace {

// The rule is this share of the range, times the best rate, rows^(-1/7).
constexpr double kWidest = 0.4;
// The chi-squared that each further degree of the pilot must gain.
constexpr double kPilotPrice = 9;
constexpr Index kLeastPilotDegree = 5;
constexpr Index kMostPilotDegree = 20;
constexpr Index kSearchNodes = 160;
constexpr Index kSearchPoints = 12;
constexpr Index kSearchBandwidths = 11;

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

}  // namespace

double derivative_bandwidth(const Scatter& scatter, int degree) {
  const Axis& fine = scatter.grid.axes[0];
  Scatter coarse = scatter;
  coarse.grid = {{Axis::spanning(fine.origin, fine.end(), kSearchNodes)}};
  const Matrix bins =
      rebin(scatter.grid, scatter.mass_and_centred_sums(), coarse.grid);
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
  const double rows = scatter.mass.sum() / scatter.unit;
  return std::min(candidate(place_of_minimum(errors)),
                  kWidest * fine.width() * std::pow(rows, -1.0 / 7));
}

}  // namespace selfselect
