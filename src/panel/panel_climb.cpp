#include "panel/panel_climb.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "likelihood/climb.h"
#include "numerics/outer.h"

namespace selfselect {
namespace {

constexpr double kRoughTolerance = 1e-4;
constexpr double kSettledTolerance = 0.1;
constexpr double kFinalTolerance = 1e-13;
// The nodes move with the parameters, so the gradient is the value's only up
// to the error of the quadrature.
constexpr double kSlack = 0.05;
constexpr double kLargestSensitivity = 0.01;
// A rule that is too coarse stalls Newton's method, or keeps it from settling
// within this many iterations.
constexpr int kPatience = 25;
// Beyond this atanh(rho), the integrand is a step that no rule resolves.
constexpr double kSteepTheta = 4;

// Person effects this many times sigma swamp the pooled start's slopes.
constexpr double kDominantEffect = 4;

constexpr Index kLadderRatio = 12;
constexpr Index kPeopleForEachParameter = 40;
constexpr double kLadderTolerance = 0.5;

int finer(int points) { return points == 1 ? 1 : points + (points + 1) / 2; }

class Climber {
 public:
  Climber(const People& people, NewtonOptions options, double unit,
          const Executor& executor)
      : people_(people),
        options_(std::move(options)),
        unit_(unit),
        executor_(executor) {
    options_.linked = {panel_dependence(people.width())};
    options_.slack = kSlack * unit;
  }

  // Carries on from the last point, within what is left of the iterations.
  void climb(double tolerance, int most, PanelAscent& state,
             Index stride = 1) const {
    const std::vector<NodeTile> nodes = product_rule(state.points);
    const int spent = state.ascent.iterations;
    NewtonOptions options = options_;
    options.tolerance = tolerance * unit_;
    options.max_iterations = std::min(most, options_.max_iterations - spent);
    state.ascent = maximise(
        [&](const Vector& at) {
          return evaluate_panel(people_, nodes, at, executor_, stride);
        },
        state.ascent.at, options);
    state.ascent.iterations += spent;
    if (std::abs(options.linked[0].gauge(state.ascent.at)) > kSteepTheta) {
      state.ascent.status = Status::kBoundary;
    }
  }

  // Improves the start on ever more of the people, while they are many.
  void approach(Index stride, PanelAscent& state) const {
    const Index people = length(people_.people()) / stride;
    if (people < kPeopleForEachParameter * state.ascent.at.size()) return;
    approach(stride * kLadderRatio, state);
    PanelAscent trial = state;
    climb(kLadderTolerance, kPatience, trial, stride);
    if (trial.ascent.converged()) state.ascent.at = trial.ascent.at;
  }

  // Tries more points in each direction, and returns whether it kept any.
  bool refine(PanelAscent& state) const {
    const Points before = state.points;
    state.sensitivity = 0;
    for (const int k : {0, 1}) {
      Points trial = before;
      trial[k] = finer(before[k]);
      if (trial == before) continue;
      const double change = sensitivity(state.ascent, trial);
      state.sensitivity = std::max(state.sensitivity, change);
      if (change > kLargestSensitivity)
        state.points[k] = std::min(trial[k], kMaxPoints);
    }
    return state.points != before;
  }

 private:
  // The larger of the Newton step that these points call for, in standard
  // errors, and a bound on the relative change in any standard error.
  double sensitivity(const Ascent& ascent, const Points& points) const {
    Evaluation change =
        evaluate_panel(people_, product_rule(points), ascent.at, executor_);
    for (const Index j : options_.fixed) change.gradient[j] = 0;
    const Matrix relative =
        outer(ascent.factor.inverse(),
              change.information.holding(options_.fixed).dense() -
                  ascent.top.information.holding(options_.fixed).dense(),
              executor_);
    return std::sqrt(
        std::max(change.gradient.dot(ascent.factor.solve(change.gradient)),
                 relative.cwiseProduct(relative.transpose()).sum() / 4));
  }

  const People& people_;
  NewtonOptions options_;
  double unit_;
  const Executor& executor_;
};

}  // namespace

Ascent settle_panel(const People& people, const Vector& start,
                    const Points& points, const NewtonOptions& options,
                    double unit, const Executor& executor) {
  PanelAscent state{{}, points};
  state.ascent.at = start;
  Climber(people, options, unit, executor)
      .climb(kSettledTolerance, kPatience, state);
  return state.ascent;
}

PanelAscent climb_panel(const People& people, const Vector& start,
                        const Quadrature& quadrature, NewtonOptions options,
                        double unit, const Executor& executor) {
  const int most = options.max_iterations;
  const Climber climber(people, options, unit, executor);
  PanelAscent state{{}, quadrature.points};
  state.ascent.at = start;
  if (start.tail(2).norm() > kDominantEffect) {
    // Until the slopes are right, a free rho would run off to fit their error.
    options.fixed.push_back(people.width() + kTheta);
    Climber(people, options, unit, executor)
        .climb(kRoughTolerance, kPatience, state);
  }
  climber.approach(kLadderRatio, state);
  while (quadrature.refine) {
    climber.climb(kRoughTolerance, kPatience, state);
    if (state.ascent.converged()) {
      if (climber.refine(state)) continue;
      break;
    }
    const bool is_hopeless = state.ascent.status == Status::kBoundary ||
                             !std::isfinite(state.ascent.top.value);
    const bool is_spent =
        state.ascent.iterations == most || state.points[1] == kMaxPoints;
    if (is_hopeless || is_spent) return state;
    for (int& points : state.points)
      points = std::min(finer(points), kMaxPoints);
  }
  climber.climb(final_tolerance(length(people.people()), kFinalTolerance), most,
                state);
  return state;
}

}  // namespace selfselect
