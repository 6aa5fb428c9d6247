#include "likelihood/trace.h"

#include <algorithm>
#include <optional>

namespace selfselect {
namespace {

// With a standard error below this, as a gauge, the likelihood is quadratic;
// and above that, it is not.
constexpr double kNarrow = 0.08;
constexpr double kWide = 0.3;
// Otherwise it is judged this many standard errors from the maximum. The root
// there, and the other parameters, may stray this far from what the curvature
// predicts.
constexpr double kJudged = 2;
constexpr double kRootStray = 0.33;
constexpr double kParameterStray = 1;
// A path is followed in steps of about kStride in the root, as far as kDepth.
constexpr double kStride = 0.4;
constexpr double kDepth = 4.5;
constexpr double kFarGauge = 6;
constexpr double kLeastGauge = 1e-3;  // Above a floor.
constexpr int kMaxSteps = 60;
// Another maximum matters if its root is below this.
constexpr double kRival = 2.5;

class Path {
 public:
  Path(const Traced& likelihood, const Ascent& top, const Linked& level)
      : likelihood_(likelihood), top_(top), level_(level), held_(top.held) {
    for (const Linked& other : likelihood.levels) {
      if (other.position != level.position &&
          !contains(held_, other.position)) {
        held_.push_back(other.position);
      }
    }
    const Cholesky factor = held_.size() == top.held.size()
                                ? top.factor
                                : Cholesky(top.top.information.holding(held_));
    tangent_ = factor.solve(Vector::Unit(top.at.size(), level.position));
    tangent_ /= std::sqrt(tangent_[level.position]);
    held_.push_back(level.position);
  }

  // The gauge's standard error.
  double error() const {
    return std::sqrt(likelihood_.unit) * tangent_[level_.position] /
           level_.link.pace(top_.at[level_.position]);
  }

  bool is_nearly_quadratic() const {
    const double lowest = level_.gauge(top_.at) - kJudged * error();
    if (error() > kWide || lowest != within_range(lowest)) return false;
    if (error() < kNarrow) return true;
    const Vector errors =
        (likelihood_.unit * top_.factor.inverse().diagonal()).cwiseSqrt();
    for (const double side : {-1, 1}) {
      const double gauge = level_.gauge(top_.at) + side * kJudged * error();
      if (gauge != within_range(gauge)) return false;
      const Vector line = along_tangent(gauge);
      const auto point = settle(line, gauge);
      if (!point || std::abs(point->root - kJudged) > kRootStray) return false;
      Vector strays = (point->at - line).cwiseAbs().cwiseQuotient(errors);
      for (const Index j : held_) strays[j] = 0;
      if (strays.maxCoeff() > kParameterStray) return false;
    }
    return true;
  }

  Trace trace() const {
    std::vector<Point> points = walk(-1);
    std::reverse(points.begin(), points.end());
    points.pop_back();
    append(points, walk(1));
    Trace whole{{}, {}, tangent_};
    for (const Point& point : points) {
      whole.points.push_back(point.at);
      whole.roots.push_back(point.root * std::sqrt(likelihood_.unit));
    }
    return whole;
  }

 private:
  struct Point {
    Vector at;
    double gauge;
    double root;  // In units. It is negative above the maximum.
  };

  double within_range(double gauge) const {
    const double far = std::max(kFarGauge, std::abs(level_.gauge(top_.at)));
    return std::clamp(gauge, level_.link.has_floor() ? kLeastGauge : -far, far);
  }

  Vector along_tangent(double gauge) const {
    const double errors = (gauge - level_.gauge(top_.at)) / error();
    return top_.at + errors * std::sqrt(likelihood_.unit) * tangent_;
  }

  std::optional<Point> settle(Vector start, double gauge) const {
    start[level_.position] = level_.link.index_at(gauge);
    const Ascent ascent = likelihood_.climb(start, held_);
    if (!ascent.converged()) return std::nullopt;
    const double deviance =
        2 * (top_.top.value - ascent.top.value) / likelihood_.unit;
    return Point{ascent.at, gauge,
                 std::copysign(std::sqrt(std::abs(deviance)), deviance)};
  }

  std::vector<Point> walk(double side) const {
    std::vector<Point> points{{top_.at, level_.gauge(top_.at), 0}};
    Vector slope = tangent_ * std::sqrt(likelihood_.unit) / error();
    double step = kStride * error();
    while (length(points) < kMaxSteps && points.back().root < kDepth) {
      const Point& last = points.back();
      step = std::min(step, 0.15 + 0.15 * std::abs(last.gauge));
      const double gauge = within_range(last.gauge + side * step);
      if (!(side * (gauge - last.gauge) > 0)) break;
      auto point = settle(last.at + (gauge - last.gauge) * slope, gauge);
      if (!point) point = settle(last.at, gauge);
      if (!point) break;
      slope = (point->at - last.at) / (gauge - last.gauge);
      step *= std::clamp(kStride / std::abs(point->root - last.root), 0.5, 2.0);
      points.push_back(std::move(*point));
    }
    return without_higher_peak(std::move(points));
  }

  // A higher peak that the fit passed over, beyond a valley that a test would
  // reject, is no part of this one.
  static std::vector<Point> without_higher_peak(std::vector<Point> points) {
    const auto is_above = [](const Point& point) {
      return point.root < -kRootStray;
    };
    const auto is_lower = [](const Point& a, const Point& b) {
      return a.root < b.root;
    };
    const auto above = std::find_if(points.begin(), points.end(), is_above);
    const auto valley = std::max_element(points.begin(), above, is_lower);
    if (above != points.end() && valley->root > kRival)
      points.erase(valley + 1, points.end());
    for (Point& point : points) point.root = std::max(point.root, 0.0);
    return points;
  }

  const Traced& likelihood_;
  const Ascent& top_;
  Linked level_;
  std::vector<Index> held_;
  Vector tangent_;
};

std::vector<Path> paths_of(const Traced& likelihood, const Ascent& top) {
  std::vector<Path> paths;
  for (const Linked& level : likelihood.levels) {
    if (!contains(top.held, level.position))
      paths.emplace_back(likelihood, top, level);
  }
  return paths;
}

}  // namespace

bool is_nearly_quadratic(const Traced& likelihood, const Ascent& top,
                         const std::vector<Ascent>& others) {
  for (const Ascent& other : others) {  // The highest comes first.
    const double deviance =
        2 * (top.top.value - other.top.value) / likelihood.unit;
    // To pass over an interior peak is to distrust the likelihood far from
    // here.
    if (deviance < 0 && other.converged()) return true;
    if (deviance > 0 && deviance < kRival * kRival) return false;
  }
  const std::vector<Path> paths = paths_of(likelihood, top);
  return std::all_of(paths.begin(), paths.end(),
                     std::mem_fn(&Path::is_nearly_quadratic));
}

std::vector<Trace> trace_levels(const Traced& likelihood, const Ascent& top) {
  std::vector<Trace> traces;
  for (const Path& path : paths_of(likelihood, top))
    traces.push_back(path.trace());
  return traces;
}

}  // namespace selfselect
