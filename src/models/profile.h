// The profile likelihood over one correlation. With the correlations fixed a
// selection likelihood is concave, so every maximum shows in the profile.
#pragma once

#include <vector>

#include "likelihood/likelihood.h"

namespace selfselect {

struct ProfilePoint {
  Vector at;
  Vector tangent;  // How the maximiser moves with theta.
  double theta;    // atanh(rho)
  double value;
  double slope;
};

using Profile = std::vector<ProfilePoint>;  // By ascending theta.

// A point that is this far below the best, in the likelihood's units, cannot
// be the highest in a larger sample.
constexpr double kImplausible = 10;

// Traces the parameter `which` out to both boundaries, with any other
// correlation held as in `from`.
Profile trace_profile(const Likelihood& likelihood, const Vector& from,
                      Index which, const Executor& executor);

// Parameters close to each interior peak.
std::vector<Vector> interior_peaks(const Profile& profile);

// The ends at which the profile still rises outward.
std::vector<Vector> rising_ends(const Profile& profile);

}  // namespace selfselect
