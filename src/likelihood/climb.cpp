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
constexpr double kPlateauTheta = 1.5;
constexpr double kPlateauVariance = 1e4;

Ascent run_newton(const Likelihood& likelihood, const Vector& start,
                  double tolerance, int max_iterations,
                  const std::vector<Index>& fixed, const Executor& executor) {
  return maximise(
      [&](const Vector& at) { return likelihood.evaluate(at, executor); },
      start,
      {tolerance * likelihood.unit(), max_iterations, fixed,
       likelihood.correlations()});
}

// A row with a huge regressor, such as 1e16, has nearly all the curvature even
// when it is predicted well, so Newton's steps shrink to nothing far below the
// maximum. A leap that makes the row certain lets the others be heard.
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

// With a discrete outcome, the likelihood can level off well before |rho| = 1.
// A climb that stops on that plateau has reached the boundary.
bool has_flattened(const Likelihood& likelihood, const Ascent& ascent) {
  if (ascent.status == Status::kIterationLimit) return false;
  for (const Index j : likelihood.correlations()) {
    if (std::abs(ascent.at[j]) < kPlateauTheta) continue;
    if (!ascent.converged()) return true;
    const double variance =
        ascent.factor.solve(Vector::Unit(ascent.at.size(), j))[j];
    if (variance * likelihood.unit() > kPlateauVariance) return true;
  }
  return false;
}

}  // namespace

Ascent climb_roughly(const Likelihood& likelihood, const Vector& start,
                     const std::vector<Index>& fixed,
                     const Executor& executor) {
  return run_newton(likelihood, start, kRoughTolerance, kDefaultIterations,
                    fixed, executor);
}

Ascent climb_to_estimates(const Likelihood& likelihood, const Vector& start,
                          const Executor& executor) {
  return run_past_plateaus(likelihood, start, kLoosestTolerance,
                           kDefaultIterations, {}, executor);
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
  Ascent ascent = run_past_plateaus(likelihood, start, tolerance,
                                    max_iterations, fixed, executor);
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
