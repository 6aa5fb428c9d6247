#include "numerics/newton.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace selfselect {
namespace {

constexpr double kSmallestRidge = 1e-12;  // Only covers rounding.
constexpr double kLargestRidge = 1e12;
constexpr int kMaxHalvings = 40;
// Near a true maximum, each decrement is far less than this share of the last.
constexpr double kCreeping = 0.1;

struct Direction {
  Vector step;
  Cholesky factor;
  double decrement = NAN;
  bool concave = true;
};

SymmetricSum with_ridge(SymmetricSum information, double ridge) {
  const Vector diagonal = information.diagonal();
  for (Index j = 0; j < diagonal.size(); ++j) {
    information.add(j, j,
                    ridge * (diagonal[j] == 0 ? 1 : std::abs(diagonal[j])));
  }
  return information;
}

// Newton's step; where the surface is not concave, Marquardt's.
Direction find_direction(const Evaluation& here,
                         const std::vector<Index>& fixed) {
  const SymmetricSum information = here.information.holding(fixed);
  Vector gradient = here.gradient;
  for (const Index j : fixed) gradient[j] = 0;
  Direction found;
  found.factor = Cholesky(information);
  double ridge = kSmallestRidge;
  while (!found.factor.is_positive_definite()) {
    if (ridge > kLargestRidge) return found;
    found.factor = Cholesky(with_ridge(information, ridge));
    found.concave = ridge == kSmallestRidge;
    ridge = std::max(4 * ridge, 1e-4);
  }
  found.step = found.factor.solve(gradient);
  found.decrement = gradient.dot(found.step);
  return found;
}

// The share of a step that every link allows.
double allowed_fraction(const Vector& at, const Vector& step,
                        const NewtonOptions& options) {
  double fraction = 1;
  for (const Linked& own : options.linked) {
    fraction = std::min(fraction, own.link.longest_step(at[own.position]) /
                                      std::abs(step[own.position]));
  }
  return fraction;
}

bool has_left_range(const Vector& at, const NewtonOptions& options) {
  return std::any_of(
      options.linked.begin(), options.linked.end(), [&](const Linked& own) {
        const double index = at[own.position];
        return !contains(options.fixed, own.position) &&
               (own.link.is_at_boundary(index) || own.link.is_at_floor(index));
      });
}

// Moves along the step, shortened until the objective does not fall.
bool search_line(const Objective& objective, const Direction& direction,
                 const NewtonOptions& options, Ascent& ascent) {
  const Vector& step = direction.step;
  // Slack alone would let steps cycle, so it comes with a demand for a gain.
  const double gain = options.slack > 0 ? direction.decrement / 4 : 0;
  const double rounding = 1e-13 * (1 + std::abs(ascent.top.value));
  double fraction = allowed_fraction(ascent.at, step, options);
  for (int halving = 0; halving < kMaxHalvings; ++halving) {
    Vector trial = ascent.at + fraction * step;
    Evaluation there = objective(trial);
    if (there.value >=
            ascent.top.value + fraction * gain - rounding - options.slack &&
        there.information.diagonal().allFinite()) {
      ascent.at = std::move(trial);
      ascent.top = std::move(there);
      return true;
    }
    fraction /= 2;
  }
  return false;
}

// The last step is so short that the quadratic model saves an evaluation.
void finish(Direction direction, Ascent& ascent) {
  ascent.at += direction.step;
  ascent.top.value += direction.decrement / 2;
  ascent.top.gradient -= ascent.top.information * direction.step;
  ascent.factor = std::move(direction.factor);
  ascent.status = direction.concave ? Status::kConverged : Status::kStalled;
}

}  // namespace

Ascent maximise(const Objective& objective, const Vector& start,
                const NewtonOptions& options) {
  Ascent ascent;
  ascent.at = start;
  ascent.top = objective(start);
  double highest = ascent.top.value;
  double last_decrement = HUGE_VAL;
  while (std::isfinite(ascent.top.value)) {
    Direction direction = find_direction(ascent.top, options.fixed);
    if (!std::isfinite(direction.decrement)) break;
    if (direction.decrement < options.tolerance) {
      if (direction.decrement > kCreeping * last_decrement) {
        ascent.creep = direction.step;
      }
      finish(std::move(direction), ascent);
      break;
    }
    last_decrement = direction.decrement;
    if (ascent.iterations >= options.max_iterations) {
      ascent.status = Status::kIterationLimit;
      break;
    }
    if (!search_line(objective, direction, options, ascent)) break;
    ++ascent.iterations;
    highest = std::max(highest, ascent.top.value);
    if (options.slack > 0 && ascent.top.value < highest - options.slack) break;
    if (has_left_range(ascent.at, options)) {
      ascent.status = Status::kBoundary;
      break;
    }
  }
  return ascent;
}

}  // namespace selfselect
