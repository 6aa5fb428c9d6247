// The likelihood of a choice together with an outcome that is known only to
// lie in an interval, or on one side of zero.
#pragma once

#include "simd/bivariate.h"
#include "simd/tuned/limited.h"

namespace selfselect::simd::SELFSELECT_PATH {

// log P(q (z + v) > 0, lower < u < upper), where q is the tile's sign.
// Inputs: z, m, tau and theta, as for SelectedNormal. Data: the two limits.
struct SelectedInterval {
  static constexpr int kInputs = 4;
  static constexpr int kIndexes = 2;
  static constexpr int kData = 2;
  static constexpr double kCertain = 1e8;
  // Turning the choice's sign q turns those of z and theta.
  const double q, tau, c, s;

  SelectedInterval(double sign, double tau, double theta)
      : q(sign),
        tau(tau > 0 ? tau : NAN),
        c(std::cosh(theta)),
        s(sign * std::sinh(theta)) {}
  explicit SelectedInterval(const KernelTile& tile)
      : SelectedInterval(tile.signs[0], tile.inputs[2][0], tile.inputs[3][0]) {}

  // Adds one limit's part of the derivatives of P, each divided by P.
  SELFSELECT_INLINE void add_limit(Pack z, const Limit& limit, double side,
                                   RowTerms<4>& terms) const {
    const Pack t = c * z + s * limit.u;
    const Pack x = c * limit.u + s * z;
    const LogCdf given = log_normal_cdf(t);
    const Pack edge = side * density_over(limit.u, terms.value - given.value);
    const Pack corner = edge * given.mills_ratio;
    const Pack uu = s * corner - limit.u * edge;
    const Pack y = limit.y;
    const Pack first[] = {Pack{}, -edge, y * edge, (-q / c) * corner};
    const Pack second[] = {s * corner,                //
                           (-q * c) * corner,    uu,  //
                           (q * c) * y * corner, -y * uu,
                           y * y * uu,  //
                           t * corner,           -q * x * corner,
                           q * y * x * corner,   (t * x + s / c) * corner / c};
    for (int k = 0; k < 4; ++k) terms.first[k] += first[k];
    for (int k = 0; k < 10; ++k) terms.second[k] += second[k];
  }

  RowTerms<4> operator()(const Pack* index, const Pack* data) const {
    // Any further, and a choice that is certain would overflow the integral.
    const Pack z = q * index[0] > kCertain ? all(kCertain) : q * index[0];
    const Limit low = standardise(data[0], index[1], tau);
    const Limit high = standardise(data[1], index[1], tau);
    RowTerms<4> terms = {s >= 0 ? log_selected_mass(z, low.u, high.u, c, s)
                                : log_selected_mass(z, -high.u, -low.u, c, -s),
                         {},
                         {}};
    const Pack inside =
        log_of(normal_mass(c * low.u + s * z, c * high.u + s * z));
    const Pack d_z = density_over(z, terms.value - inside);
    terms.first[0] = q * d_z;
    terms.second[0] = -z * d_z;
    add_limit(z, low, -1, terms);
    add_limit(z, high, 1, terms);
    for (int k = 0, entry = 0; k < 4; ++k) {
      for (int l = 0; l <= k; ++l, ++entry) {
        terms.second[entry] =
            terms.first[k] * terms.first[l] - terms.second[entry];
      }
    }
    return terms;
  }
};

// A binary outcome: the interval above 0 or below it, with tau = 1.
// Inputs: z, m and theta. Data: the outcome, 0 or 1.
struct SelectedBinary {
  static constexpr int kInputs = 3;
  static constexpr int kIndexes = 2;
  static constexpr int kData = 1;
  const SelectedInterval interval;

  explicit SelectedBinary(const KernelTile& tile)
      : interval(tile.signs[0], 1, tile.inputs[2][0]) {}

  SELFSELECT_INLINE RowTerms<3> operator()(const Pack* index,
                                           const Pack* data) const {
    const Pack limits[] = {(data[0] - 1) * kFar, data[0] * kFar};
    const auto [value, first, second] = interval(index, limits);
    return {value,
            {first[0], first[1], first[3]},
            {second[0], second[1], second[2], second[6], second[7], second[9]}};
  }
};

}  // namespace selfselect::simd::SELFSELECT_PATH
