// Bivariate normal probabilities that keep their relative accuracy in the
// tails, at any correlation. Those of bivariate.h are quicker, but do not.
//
// With c = cosh(theta), s = sinh(theta) and rho = s / c >= 0,
//   P(v > -z, lower < u < upper) = integral of phi(u) Phi(c z + s u) du.
// Split the range where t = c z + s u is 0. Below, Phi(t) = phi(t) R(-t), and
// above it is 1 - phi(t) R(t), where R is Mills's slowly varying ratio. Then
// phi(u) phi(t) = phi(z) phi(x) for x = c u + s z, so each part is a smooth
// function against a normal density, and the one subtraction loses at most a
// bit.
#pragma once

#include "simd/legendre.h"
#include "simd/normal.h"

namespace selfselect::simd::SELFSELECT_PATH {

// The integral of phi(x) R(|t0 + rho x|) from a to b.
inline Scaled mills_integral(Pack a, Pack b, Pack t0, double rho) {
  const Pack peak = at_most(at_least(Pack{}, a), b);
  const Pack reach = 48 / (abs(peak) + 6);  // The density falls by e^30.
  const Pack from = at_least(a - peak, -reach);
  const Pack half = 0.5 * (at_most(b - peak, reach) - from);
  const Pack t_peak = t0 + rho * peak;
  Pack sum = {};
  for (const auto& [place, weight] : kLegendre32) {
    SELFSELECT_UNROLL
    for (int side = -1; side <= 1; side += 2) {
      const Pack d = from + half * (1 + side * place);
      sum += weight * exp(-d * (0.5 * d + peak)) *
             tail_over_density(abs(t_peak + rho * d));
    }
  }
  return {-0.5 * peak * peak - kLogRoot2Pi, half * sum};
}

// The limits must be finite, and s at least 0.
inline Pack log_selected_mass(Pack z, Pack lower, Pack upper, double c,
                              double s) {
  const double rho = std::max(s / c, 1e-100);
  const Pack knee = at_most(at_least(-z / rho, lower), upper);
  const Pack x_knee = c * knee + s * z;
  Scaled parts[] = {mills_integral(c * lower + s * z, x_knee, z / c, rho),
                    mills_integral(x_knee, c * upper + s * z, z / c, rho),
                    normal_mass(knee, upper)};
  const Pack log_density = -0.5 * z * z - (kLogRoot2Pi + std::log(c));
  parts[0].log_scale += log_density;
  parts[1].log_scale += log_density;
  Pack top = all(-1e300);
  for (Scaled& part : parts) {
    part.log_scale = part.factor == 0 ? all(-1e300) : part.log_scale;
    top = at_least(part.log_scale, top);
  }
  parts[1].factor = -parts[1].factor;
  Pack total = {};
  for (const Scaled& part : parts) {
    total += part.factor * exp(part.log_scale - top);
  }
  return log_of({top, total});
}

}  // namespace selfselect::simd::SELFSELECT_PATH
