// The profile likelihood over one level of dependence. If the likelihood is
// concave in all else, as Heckman's is, every maximum shows in the profile.
#pragma once

#include <vector>

#include "likelihood/likelihood.h"

namespace selfselect {

struct ProfilePoint {
  Vector at;
  Vector tangent;  // How the maximiser moves with the gauge.
  double gauge;
  double value;
  double slope;
};

using Profile = std::vector<ProfilePoint>;  // By ascending gauge.

// A point that is this far below the best, in the likelihood's units, cannot
// be the highest in a larger sample.
constexpr double kImplausible = 10;

// Traces the parameter `which` out to both ends of its range, with any other
// dependence held as in `from`.
Profile trace_profile(const Likelihood& likelihood, const Vector& from,
                      const Linked& which, const Executor& executor);

// Parameters close to each interior peak.
std::vector<Vector> interior_peaks(const Profile& profile, const Linked& which);

// The ends at which the profile still rises outward.
std::vector<Vector> rising_ends(const Profile& profile);

}  // namespace selfselect
