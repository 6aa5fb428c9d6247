#include "likelihood/maxima.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "likelihood/climb.h"
#include "likelihood/profile.h"

namespace selfselect {
namespace {

constexpr Index kSubsampleGrowth = 8;
// A subsample settles the search if every plausible gauge is this near its
// best one.
constexpr double kNarrow = 0.5;
constexpr Index kMaxCentres = 12;
// Rounding may keep a climb along the boundary from ever converging.
constexpr int kBoundaryIterations = 12;

Vector gauges(const Likelihood& likelihood, const Vector& at) {
  Vector values(length(likelihood.levels()));
  for (Index k = 0; k < values.size(); ++k) {
    values[k] = likelihood.levels()[k].gauge(at);
  }
  return values;
}

double distance(const Likelihood& likelihood, const Vector& a,
                const Vector& b) {
  return (gauges(likelihood, a) - gauges(likelihood, b))
      .lpNorm<Eigen::Infinity>();
}

bool is_same_place(const Likelihood& likelihood, const Ascent& a,
                   const Ascent& b) {
  if (a.status != b.status) return false;
  if (a.converged()) return distance(likelihood, a.at, b.at) < 1e-3;
  const Vector gap = gauges(likelihood, a.at).array().tanh() -
                     gauges(likelihood, b.at).array().tanh();
  return gap.lpNorm<Eigen::Infinity>() < 1e-2;
}

struct Survey {
  Maxima maxima;
  std::vector<Profile> profiles;
};

// Traces each level through the origin. With several, it traces them again
// through each maximum that this finds.
Survey survey(const Likelihood& likelihood, const Vector& origin,
              int max_iterations, const Executor& executor) {
  Survey found;
  std::vector<Vector> centres{origin};
  const auto climb_from = [&](const Vector& start) {
    const Ascent top = climb(likelihood, start, max_iterations, executor);
    const bool is_new = add_maximum(likelihood, top, found.maxima);
    if (is_new && top.converged() && likelihood.levels().size() > 1) {
      centres.push_back(top.at);
    }
  };
  for (Index c = 0; c < std::min(length(centres), kMaxCentres); ++c) {
    for (const Linked& which : likelihood.levels()) {
      Profile profile = trace_profile(likelihood, centres[c], which, executor);
      for (const Vector& peak : interior_peaks(profile, which))
        climb_from(peak);
      for (const Vector& end : rising_ends(profile)) {
        if (which.link.has_floor() && which.gauge(end) < kNarrow) {
          climb_from(end);
          continue;
        }
        Ascent top = climb(likelihood, end, kBoundaryIterations, executor,
                           {which.position});
        top.status = Status::kBoundary;
        add_maximum(likelihood, std::move(top), found.maxima);
      }
      found.profiles.push_back(std::move(profile));
    }
  }
  return found;
}

bool is_settled(const Likelihood& subsample, const Survey& found) {
  if (found.maxima.empty() || !found.maxima[0].converged()) return false;
  const Ascent& best = found.maxima[0];
  const double floor = best.top.value - kImplausible * subsample.unit();
  for (const Profile& profile : found.profiles) {
    for (const ProfilePoint& point : profile) {
      if (point.value > floor &&
          distance(subsample, point.at, best.at) > kNarrow) {
        return false;
      }
    }
  }
  return true;
}

// Whether the point could be where all the rows put the subsample's peak.
bool is_consistent(const Likelihood& subsample, const Ascent& peak,
                   const Vector& point, const Executor& executor) {
  const double loss =
      peak.top.value - subsample.evaluate(point, executor).value;
  const double allowed =
      2 * kImplausible + static_cast<double>(subsample.size());
  return loss < allowed * subsample.unit();
}

}  // namespace

bool add_maximum(const Likelihood& likelihood, Ascent ascent, Maxima& maxima) {
  if (!std::isfinite(ascent.top.value)) return false;
  for (const Ascent& known : maxima) {
    if (is_same_place(likelihood, known, ascent)) return false;
  }
  const auto lower = std::find_if(
      maxima.begin(), maxima.end(),
      [&](const Ascent& known) { return known.top.value < ascent.top.value; });
  maxima.insert(lower, std::move(ascent));
  return true;
}

Maxima find_maxima(const Likelihood& likelihood, const Vector& origin,
                   const Vector& guess, int max_iterations,
                   const Executor& executor) {
  if (likelihood.levels().empty()) return {};
  for (Index rows = smallest_subsample(likelihood);
       2 * rows < likelihood.largest_block(); rows *= kSubsampleGrowth) {
    const Likelihood subsample = likelihood.thinned(rows, executor.simd);
    const Survey found =
        survey(subsample, origin, kDefaultIterations, executor);
    if (!is_settled(subsample, found)) continue;
    Maxima maxima;
    for (const Ascent& peak : found.maxima) {
      if (!peak.converged()) continue;
      const bool is_near = distance(subsample, peak.at, guess) < kNarrow / 2 &&
                           is_consistent(subsample, peak, guess, executor);
      const Vector start =
          is_near ? guess : approach(likelihood, peak.at, executor);
      add_maximum(likelihood,
                  climb(likelihood, start, max_iterations, executor), maxima);
    }
    // Rare, extreme rows that the subsample lacks can reshape the likelihood.
    if (!maxima.empty() && maxima[0].converged() &&
        is_consistent(subsample, found.maxima[0], maxima[0].at, executor)) {
      return maxima;
    }
  }
  return survey(likelihood, origin, max_iterations, executor).maxima;
}

}  // namespace selfselect
