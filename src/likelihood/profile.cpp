#include "likelihood/profile.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "likelihood/climb.h"

namespace selfselect {
namespace {

constexpr double kGrid[] = {0.2,  0.45, 0.75, 1.1, 1.5,  1.95,
                            2.45, 3,    3.5,  4,   4.5,  5,
                            5.6,  6.4,  7.5,  9,   10.5, Link::kBoundary};
// Beyond this gauge, a profile that is low and falling is not followed: rows
// that contradict perfect dependence then dominate it, and cost ever more.
constexpr double kNearBoundary = 3;
// A profile that has a floor starts at these.
constexpr double kNearFloor[] = {0.002, 0.06};
constexpr double kLevel = 1e-6;
constexpr int kCubicSteps = 16;

// The maximiser moves about linearly in asin(tanh(gauge)), even near the
// boundary.
Vector predict(const ProfilePoint& from, const Linked& which, double gauge) {
  const double angle =
      std::atan(std::sinh(gauge)) - std::atan(std::sinh(from.gauge));
  Vector at = from.at + angle * std::cosh(from.gauge) * from.tangent;
  at[which.position] = which.link.index_at(gauge);
  return at;
}

std::optional<ProfilePoint> settle(const Likelihood& likelihood,
                                   const Vector& start, const Linked& which,
                                   const Executor& executor) {
  const std::vector<Index> fixed = positions_of(likelihood.dependence());
  const Ascent ascent = climb_roughly(likelihood, start, fixed, executor);
  if (!ascent.converged()) return std::nullopt;
  const Index place = which.position;
  const double pace = which.link.pace(ascent.at[place]);
  Vector pull = ascent.top.information * -Vector::Unit(start.size(), place);
  for (const Index j : fixed) pull[j] = j == place ? 1 : 0;
  return ProfilePoint{ascent.at, pace * ascent.factor.solve(pull),
                      which.gauge(ascent.at), ascent.top.value,
                      pace * ascent.top.gradient[place]};
}

std::optional<ProfilePoint> advance(const Likelihood& likelihood,
                                    const ProfilePoint& from,
                                    const Linked& which, double gauge,
                                    const Executor& executor) {
  auto point = settle(likelihood, predict(from, which, gauge), which, executor);
  if (point) return point;
  Vector unmoved = from.at;  // The prediction may have left the domain.
  unmoved[which.position] = which.link.index_at(gauge);
  return settle(likelihood, unmoved, which, executor);
}

// The grid beyond `from` on one side, measured toward that side.
std::vector<double> gauges_beyond(double from, double side, const Link& link) {
  std::vector<double> gauges(std::begin(kGrid), std::end(kGrid));
  if (link.has_floor()) {
    gauges.insert(gauges.end(), std::begin(kNearFloor), std::end(kNearFloor));
  } else {
    for (const double gauge : kGrid) gauges.push_back(-gauge);
  }
  const double least_gap = std::min(link.has_floor() ? from / 4 : 1, 0.1);
  std::vector<double> beyond;
  for (const double gauge : gauges) {
    if (side * (gauge - from) >= least_gap) beyond.push_back(side * gauge);
  }
  std::sort(beyond.begin(), beyond.end());
  return beyond;
}

Profile trace_side(const Likelihood& likelihood, const ProfilePoint& origin,
                   const Linked& which, double side, const Executor& executor) {
  Profile points;
  double best = origin.value;
  for (const double gauge : gauges_beyond(origin.gauge, side, which.link)) {
    auto point = advance(likelihood, points.empty() ? origin : points.back(),
                         which, side * gauge, executor);
    if (!point) break;
    best = std::max(best, point->value);
    const bool is_hopeless =
        side * point->slope < 0 &&
        point->value < best - kImplausible * likelihood.unit();
    const bool is_level = std::abs(point->slope) < kLevel * likelihood.unit();
    points.push_back(std::move(*point));
    if (gauge < kNearBoundary) continue;
    if (is_level)
      points.back().slope = side * kLevel;  // It ends at the boundary.
    if (is_level || is_hopeless) break;
  }
  return points;
}

// The slope, a fraction t of the way from a to b, of the cubic that matches
// their values and slopes.
double cubic_slope(const ProfilePoint& a, const ProfilePoint& b, double t) {
  const double chord = (b.value - a.value) / (b.gauge - a.gauge);
  return 6 * t * (1 - t) * chord + (1 - t) * (1 - 3 * t) * a.slope +
         t * (3 * t - 2) * b.slope;
}

Vector cubic_point(const ProfilePoint& a, const ProfilePoint& b, double t) {
  const double blend = t * t * (3 - 2 * t);
  const double reach = (b.gauge - a.gauge) * t * (1 - t);
  return (1 - blend) * a.at + blend * b.at +
         reach * ((1 - t) * a.tangent - t * b.tangent);
}

}  // namespace

Profile trace_profile(const Likelihood& likelihood, const Vector& from,
                      const Linked& which, const Executor& executor) {
  Vector start = from;
  if (which.link.has_floor() && which.gauge(from) < kNearFloor[0]) {
    start[which.position] = which.link.index_at(kNearFloor[0]);
  }
  const auto origin = settle(likelihood, start, which, executor);
  if (!origin) return {};
  Profile sides[2];
  const auto trace = [&](Index k, const Executor& nested) {
    sides[k] = trace_side(likelihood, *origin, which, k == 0 ? -1 : 1, nested);
  };
  if (likelihood.largest_block() > 8 * smallest_subsample(likelihood)) {
    for (const Index k : {0, 1}) trace(k, executor);  // Each pass is threaded.
  } else {
    executor.run(2, trace);
  }
  Profile profile(sides[0].rbegin(), sides[0].rend());
  profile.push_back(*origin);
  append(profile, sides[1]);
  return profile;
}

std::vector<Vector> interior_peaks(const Profile& profile,
                                   const Linked& which) {
  std::vector<Vector> peaks;
  for (Index k = 1; k < length(profile); ++k) {
    const ProfilePoint& a = profile[k - 1];
    const ProfilePoint& b = profile[k];
    for (int step = 0; step < kCubicSteps; ++step) {
      const double before = cubic_slope(a, b, 1.0 * step / kCubicSteps);
      const double after = cubic_slope(a, b, (step + 1.0) / kCubicSteps);
      if (before > 0 && after <= 0) {
        const double t = (step + before / (before - after)) / kCubicSteps;
        peaks.push_back(cubic_point(a, b, t));
        peaks.back()[which.position] =
            which.link.index_at(a.gauge + t * (b.gauge - a.gauge));
      }
    }
  }
  return peaks;
}

std::vector<Vector> rising_ends(const Profile& profile) {
  std::vector<Vector> ends;
  if (profile.empty()) return ends;
  if (profile.front().slope < 0) ends.push_back(profile.front().at);
  if (profile.back().slope > 0) ends.push_back(profile.back().at);
  return ends;
}

}  // namespace selfselect
