// The likelihoods of a normal outcome that is seen exactly, or within limits.
// Inputs: m = x'beta / sigma and tau = 1 / sigma. A value y stands at
// u = tau y - m.
#pragma once

#include "simd/kernel.h"
#include "simd/normal.h"

namespace selfselect::simd::SELFSELECT_PATH {

// A limit, standardised. One that is infinite is put far away, and made
// independent of tau.
struct Limit {
  Pack u;
  Pack y;
};

SELFSELECT_INLINE Limit standardise(Pack y, Pack m, double tau) {
  constexpr double kFarLimit = 1e8;
  const Pack u =
      at_most(at_least(tau * y - m, all(-kFarLimit)), all(kFarLimit));
  return {u, abs(u) == kFarLimit ? Pack{} : y};
}

// The terms of f(u), from f, f' and -f''.
SELFSELECT_INLINE RowTerms<2> terms_at(Pack y, Pack value, Pack slope,
                                       Pack curvature) {
  return {value,
          {-slope, y * slope},
          {curvature, -y * curvature, y * y * curvature}};
}

// log(tau phi(u)). Data: y.
struct Normal {
  static constexpr int kInputs = 2;
  static constexpr int kIndexes = 1;
  static constexpr int kData = 1;
  const double tau, constant;

  explicit Normal(const KernelTile& tile)
      : tau(tile.inputs[1][0]), constant(std::log(tau) - kLogRoot2Pi) {}

  SELFSELECT_INLINE RowTerms<2> operator()(const Pack* index,
                                           const Pack* data) const {
    const Pack u = tau * data[0] - index[0];
    RowTerms<2> terms = terms_at(data[0], constant - 0.5 * u * u, -u, all(1));
    terms.first[1] += 1 / tau;
    terms.second[2] += 1 / (tau * tau);
    return terms;
  }
};

// The log probability of lying beyond the limit that y has reached.
// Data: y, and the left and right limits.
struct Censored {
  static constexpr int kInputs = 2;
  static constexpr int kIndexes = 1;
  static constexpr int kData = 3;
  const double tau;

  explicit Censored(const KernelTile& tile) : tau(tile.inputs[1][0]) {}

  SELFSELECT_INLINE RowTerms<2> operator()(const Pack* index,
                                           const Pack* data) const {
    const auto is_left = data[0] - data[1] < data[2] - data[0];
    const Pack limit = is_left ? data[1] : data[2];
    const Pack q = is_left ? all(1) : all(-1);
    const LogCdf tail = log_normal_cdf(q * (tau * limit - index[0]));
    return terms_at(limit, tail.value, q * tail.mills_ratio, tail.delta);
  }
};

// The log probability of an interval. Data: its lower and upper limits.
struct Interval {
  static constexpr int kInputs = 2;
  static constexpr int kIndexes = 1;
  static constexpr int kData = 2;
  const double tau;

  explicit Interval(const KernelTile& tile)
      : tau(tile.inputs[1][0] > 0 ? tile.inputs[1][0] : NAN) {}

  SELFSELECT_INLINE RowTerms<2> operator()(const Pack* index,
                                           const Pack* data) const {
    const Limit low = standardise(data[0], index[0], tau);
    const Limit high = standardise(data[1], index[0], tau);
    const Pack value = log_of(normal_mass(low.u, high.u));
    const Pack a = -density_over(low.u, value);
    const Pack b = density_over(high.u, value);
    const Pack d_m = -a - b;
    const Pack d_tau = low.y * a + high.y * b;
    const Pack au = a * low.u;
    const Pack bu = b * high.u;
    return {value,
            {d_m, d_tau},
            {d_m * d_m + au + bu, d_m * d_tau - low.y * au - high.y * bu,
             d_tau * d_tau + low.y * low.y * au + high.y * high.y * bu}};
  }
};

// The normal density, given that y lies in an interval.
// Data: y, and the lower and upper limits.
struct Truncated {
  static constexpr int kInputs = 2;
  static constexpr int kIndexes = 1;
  static constexpr int kData = 3;
  const Normal density;
  const Interval mass;

  explicit Truncated(const KernelTile& tile) : density(tile), mass(tile) {}

  SELFSELECT_INLINE RowTerms<2> operator()(const Pack* index,
                                           const Pack* data) const {
    const RowTerms<2> a = density(index, data);
    const RowTerms<2> b = mass(index, data + 1);
    return {a.value - b.value,
            {a.first[0] - b.first[0], a.first[1] - b.first[1]},
            {a.second[0] - b.second[0], a.second[1] - b.second[1],
             a.second[2] - b.second[2]}};
  }
};

}  // namespace selfselect::simd::SELFSELECT_PATH
