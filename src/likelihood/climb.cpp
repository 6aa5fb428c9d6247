#include "likelihood/climb.h"

#include <algorithm>
#include <utility>

namespace selfselect {
namespace {

constexpr double kRoughTolerance = 0.02;
constexpr double kLoosestTolerance = 1e-8;
constexpr Index kLadderRatio = 20;
constexpr double kLeap = 1000;  // In steps.
constexpr double kLeastGain = 1e-5;
constexpr double kPlateauGauge = 1.5;
constexpr double kPlateauVariance = 1e4;
constexpr double kOffFloor = 0.025;  // As a gauge.
// No climb can leave infinite degrees of freedom, so none starts above 100.
constexpr double kOffInfinity = 0.1;
// A skew beyond the second changes the density by under 1e-7, and is held.
constexpr double kLargestStartingSkew = 3;
constexpr double kEndlessSkew = 8;

Ascent run_newton(const Likelihood& likelihood, Vector start, double tolerance,
                  int max_iterations, const std::vector<Index>& fixed,
                  const Executor& executor) {
  for (const Index j : likelihood.degrees()) {
    start[j] = std::max(std::abs(start[j]), kOffInfinity);
  }
  for (const Index j : likelihood.skews()) {
    start[j] =
        std::clamp(start[j], -kLargestStartingSkew, kLargestStartingSkew);
  }
  NewtonOptions options{tolerance * likelihood.unit(), max_iterations, fixed,
                        likelihood.dependence()};
  const Objective objective = [&](const Vector& at) {
    return likelihood.evaluate(at, executor);
  };
  Ascent ascent = maximise(objective, start, options);
  for (const Index j : likelihood.skews()) {
    if (!(std::abs(ascent.at[j]) > kEndlessSkew)) continue;
    ascent.at[j] = std::copysign(2 * kEndlessSkew, ascent.at[j]);
    options.fixed.push_back(j);
  }
  if (options.fixed == fixed) return ascent;
  ascent = maximise(objective, ascent.at, options);
  ascent.held.assign(options.fixed.begin() + length(fixed),
                     options.fixed.end());
  return ascent;
}

// A row with a huge regressor, such as 1e16, has nearly all the curvature even
// when it is predicted well, so Newton's steps shrink to nothing far below the
// maximum. A leap along the last step makes that row certain, and so takes
// its curvature away.
Ascent run_past_plateaus(const Likelihood& likelihood, const Vector& start,
                         double tolerance, int max_iterations,
                         const std::vector<Index>& fixed,
                         const Executor& executor) {
  Ascent ascent =
      run_newton(likelihood, start, tolerance, max_iterations, fixed, executor);
  while (ascent.converged() && ascent.creep.size() > 0) {
    Ascent beyond = run_newton(likelihood, ascent.at + kLeap * ascent.creep,
                               tolerance, max_iterations, fixed, executor);
    const double gain = beyond.top.value - ascent.top.value;
    if (!(gain > kLeastGain * likelihood.unit())) break;
    beyond.iterations += ascent.iterations;
    ascent = std::move(beyond);
  }
  return ascent;
}

// With a discrete outcome, the likelihood can level off well before the
// boundary.
// A climb that stops on that plateau has reached the boundary.
bool has_flattened(const Likelihood& likelihood, const Ascent& ascent) {
  if (ascent.status == Status::kIterationLimit) return false;
  for (const Linked& level : likelihood.levels()) {
    if (std::abs(level.gauge(ascent.at)) < kPlateauGauge) continue;
    if (!ascent.converged()) return true;
    const Index j = level.position;
    const double variance =
        ascent.factor.solve(Vector::Unit(ascent.at.size(), j))[j] /
        std::pow(level.link.pace(ascent.at[j]), 2);
    if (variance * likelihood.unit() > kPlateauVariance) return true;
  }
  return false;
}

// On a floor the likelihood is flat in the index, so no climb can start there.
Vector off_floors(const Likelihood& likelihood, Vector at,
                  const std::vector<Index>& fixed) {
  for (const auto& [j, link, is_alone] : likelihood.levels()) {
    if (link.has_floor() && at[j] <= Link::kFloor && !contains(fixed, j)) {
      at[j] = link.index_at(kOffFloor);
    }
  }
  return at;
}

// Holds the parameters that have just fallen to a floor. Returns whether there
// were any.
bool hold_fallen(const Likelihood& likelihood, Vector& at,
                 std::vector<Index>& fixed) {
  const Index before = length(fixed);
  for (const auto& [j, link, is_alone] : likelihood.dependence()) {
    if (contains(fixed, j) || !link.is_at_floor(at[j])) continue;
    fixed.push_back(j);
    if (is_alone) at[j] = Link::kFloor;
  }
  return length(fixed) > before;
}

}  // namespace

Ascent climb_roughly(const Likelihood& likelihood, const Vector& start,
                     const std::vector<Index>& fixed,
                     const Executor& executor) {
  return run_newton(likelihood, start, kRoughTolerance, kDefaultIterations,
                    fixed, executor);
}

Ascent climb_to_estimates(const Likelihood& likelihood, const Vector& start,
                          const Executor& executor,
                          const std::vector<Index>& fixed) {
  return run_past_plateaus(likelihood, start, kLoosestTolerance,
                           kDefaultIterations, fixed, executor);
}

// With a decrement of d, the last Hessian is taken sqrt(d) standard errors
// from the maximum, and is off by about sqrt(d / rows). The tolerance keeps
// that near 1e-9 where passes are cheap, and 1e-7 on a million rows.
double final_tolerance(Index rows, double least) {
  const auto count = static_cast<double>(rows);
  return std::clamp(1e-19 * count * count, least, kLoosestTolerance);
}

Ascent climb(const Likelihood& likelihood, const Vector& start,
             int max_iterations, const Executor& executor,
             const std::vector<Index>& fixed) {
  const double tolerance = final_tolerance(likelihood.largest_block(), 1e-15);
  Vector at = off_floors(likelihood, start, fixed);
  std::vector<Index> still = fixed;
  Ascent ascent;
  do {
    const int spent = ascent.iterations;
    ascent = run_past_plateaus(likelihood, at, tolerance,
                               max_iterations - spent, still, executor);
    ascent.iterations += spent;
    at = ascent.at;
  } while (hold_fallen(likelihood, at, still));
  ascent.held.insert(ascent.held.end(), still.begin() + length(fixed),
                     still.end());
  if (fixed.empty() && has_flattened(likelihood, ascent)) {
    ascent.status = Status::kBoundary;
  }
  return ascent;
}

Vector approach(const Likelihood& likelihood, const Vector& start,
                const Executor& executor) {
  const Index rows = likelihood.largest_block() / kLadderRatio;
  if (rows < smallest_subsample(likelihood) / 2) return start;
  const Likelihood subsample = likelihood.thinned(rows, executor.simd);
  const Ascent ascent = climb_roughly(
      subsample, approach(subsample, start, executor), {}, executor);
  return ascent.converged() ? ascent.at : start;
}

Index smallest_subsample(const Likelihood& likelihood) {
  return std::max<Index>(2048, 20 * likelihood.size());
}

}  // namespace selfselect
