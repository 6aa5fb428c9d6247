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
// Where the dependence varies, climbs also start from each of its first slopes
// at these gauges, with either sign, and from the level at each of them.
constexpr double kTiltedStarts[] = {-0.7, 0, 0.7};
constexpr Index kMaxTiltedSlopes = 6;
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
  if (a.converged()) {
    const auto is_same = [&](const Linked& own) {
      return std::abs(own.gauge(a.at) - own.gauge(b.at)) < 1e-3;
    };
    // What is left of an index that has fallen to its floor is arbitrary.
    const bool is_floored = !a.held.empty() && a.held == b.held;
    return is_floored ? distance(likelihood, a.at, b.at) < 1e-3
                      : std::all_of(likelihood.dependence().begin(),
                                    likelihood.dependence().end(), is_same);
  }
  const Vector gap = gauges(likelihood, a.at).array().tanh() -
                     gauges(likelihood, b.at).array().tanh();
  return gap.lpNorm<Eigen::Infinity>() < 1e-2;
}

struct Survey {
  Maxima maxima;
  std::vector<Profile> profiles;
};

// A profile holds the slopes of the dependence still, so it can miss a maximum
// at which they have other signs.
std::vector<Vector> tilted_starts(const Likelihood& likelihood,
                                  const Vector& origin) {
  std::vector<Vector> starts;
  const Linked* level = nullptr;
  Index slopes = 0;
  for (const Linked& own : likelihood.dependence()) {
    const auto& levels = likelihood.levels();
    const auto is_own = [&](const Linked& x) {
      return x.position == own.position;
    };
    if (std::any_of(levels.begin(), levels.end(), is_own)) {
      level = &own;
      slopes = 0;
    } else if (level != nullptr && ++slopes <= kMaxTiltedSlopes) {
      for (const double gauge : kTiltedStarts) {
        if (own.link.has_floor() && gauge <= 0) continue;
        for (const double sign : {-1, 1}) {
          Vector& start = starts.emplace_back(origin);
          start[level->position] = own.link.index_at(gauge);
          start[own.position] = sign * own.link.longest_step(0);
        }
      }
    }
  }
  return starts;
}

// The others are fitted to that dependence before it is let go.
void add_tilted_maxima(const Likelihood& likelihood, const Vector& origin,
                       int max_iterations, const Executor& executor,
                       Maxima& maxima) {
  const std::vector<Vector> starts = tilted_starts(likelihood, origin);
  std::vector<Ascent> tops(starts.size());
  executor.run(length(starts), [&](Index k, const Executor& nested) {
    const Ascent fitted = climb_roughly(
        likelihood, starts[k], positions_of(likelihood.dependence()), nested);
    tops[k] = climb(likelihood, fitted.at, max_iterations, nested);
  });
  for (Ascent& top : tops) {
    if (top.converged() && top.held.empty()) {
      add_maximum(likelihood, std::move(top), maxima);
    }
  }
}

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
  add_tilted_maxima(likelihood, origin, max_iterations, executor, found.maxima);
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
