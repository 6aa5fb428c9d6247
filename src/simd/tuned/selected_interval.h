// The likelihood of a choice together with an outcome that is known only to
// lie in an interval, or on one side of zero.
#pragma once

#include "simd/bivariate.h"
#include "simd/tuned/limited.h"

namespace selfselect::simd::SELFSELECT_PATH {

// log P(q (z + v) > 0, lower < u < upper), and its derivatives in z, in two
// inputs that move the limits, and in theta = atanh(rho).
class SelectedMass {
 public:
  struct End {
    Pack u;
    Pack first, second;  // Its slopes in those two inputs.
  };

  // Turning the choice's sign q turns those of z and theta.
  SelectedMass(double q, double theta, double least)
      : q_(q), least_(least), normal_(q * theta) {}

  RowTerms<4> terms(Pack index, const End& low, const End& high) const {
    const double c = normal_.c, s = normal_.s;
    // Any further, and a choice that is certain would overflow the integral.
    const Pack z = at_most(q_ * index, all(1e8));
    RowTerms<4> terms = {normal_.log_mass(z, low.u, high.u, least_), {}, {}};
    const Pack inside =
        log_of(normal_mass(c * low.u + s * z, c * high.u + s * z));
    const Pack d_z = density_over(z, terms.value - inside);
    terms.first[0] = q_ * d_z;
    terms.second[0] = -z * d_z;
    add_end(z, low, -1, terms);
    add_end(z, high, 1, terms);
    for (int k = 0, entry = 0; k < 4; ++k) {
      for (int l = 0; l <= k; ++l, ++entry) {
        terms.second[entry] =
            terms.first[k] * terms.first[l] - terms.second[entry];
      }
    }
    return terms;
  }

 private:
  // Adds one limit's part of the derivatives of P, each divided by P.
  SELFSELECT_INLINE void add_end(Pack z, const End& end, double side,
                                 RowTerms<4>& terms) const {
    const double c = normal_.c, s = normal_.s, q = q_;
    const auto& [u, a, b] = end;
    const Pack t = c * z + s * u;
    const Pack x = c * u + s * z;
    const LogCdf given = log_normal_cdf(t);
    const Pack edge = side * density_over(u, terms.value - given.value);
    const Pack corner = edge * given.mills_ratio;
    const Pack uu = s * corner - u * edge;
    const Pack zu = (q * c) * corner, turn = q * x * corner;
    const Pack first[] = {Pack{}, a * edge, b * edge, (-q / c) * corner};
    const Pack second[] = {
        s * corner,                          //
        a * zu,     a * a * uu,              //
        b * zu,     a * b * uu, b * b * uu,  //
        t * corner, a * turn,   b * turn,   (t * x + s / c) * corner / c};
    for (int k = 0; k < 4; ++k) terms.first[k] += first[k];
    for (int k = 0; k < 10; ++k) terms.second[k] += second[k];
  }

  double q_, least_;
  Bivariate normal_;
};

// Inputs: z, m, tau and theta, as for SelectedNormal. Data: the two limits. In
// all three kernels, q is the tile's sign.
struct SelectedInterval {
  static constexpr int kInputs = 4;
  static constexpr int kIndexes = 2;
  static constexpr int kData = 2;
  const double tau;
  const SelectedMass mass;

  explicit SelectedInterval(const KernelTile& tile)
      : tau(*tile.inputs[2] > 0 ? *tile.inputs[2] : NAN),
        mass(tile.signs[0], *tile.inputs[3], Bivariate::kLeastAccurate) {}

  RowTerms<4> operator()(const Pack* index, const Pack* data) const {
    const Limit low = standardise(data[0], index[1], tau);
    const Limit high = standardise(data[1], index[1], tau);
    return mass.terms(index[0], {low.u, all(-1), low.y},
                      {high.u, all(-1), high.y});
  }
};

// Inputs: z, the two limits and theta. A large count's interval is always
// narrow, and its limits are no more accurate than this.
struct SelectedBetween {
  static constexpr int kInputs = 4;
  static constexpr int kIndexes = 3;
  static constexpr int kData = 0;
  const SelectedMass mass;

  explicit SelectedBetween(const KernelTile& tile)
      : mass(tile.signs[0], *tile.inputs[3], 1e-6) {}

  RowTerms<4> operator()(const Pack* index, const Pack* /*data*/) const {
    const Pack low = index[1] < index[2] ? index[1] : all(NAN);
    return mass.terms(index[0], {at_least(low, all(-1e8)), all(1), Pack{}},
                      {at_most(index[2], all(1e8)), Pack{}, all(1)});
  }
};

// A binary outcome. Inputs: z, m and theta. Data: the outcome, 0 or 1.
struct SelectedBinary {
  static constexpr int kInputs = 3;
  static constexpr int kIndexes = 2;
  static constexpr int kData = 1;
  const double q;
  const Bivariate normal;

  explicit SelectedBinary(const KernelTile& tile)
      : q(tile.signs[0]), normal(*tile.inputs[2]) {}

  SELFSELECT_INLINE RowTerms<3> operator()(const Pack* index,
                                           const Pack* data) const {
    const Pack sign = 2 * data[0] - 1;
    const auto a = q * input<0>(index[0]);
    const auto b = sign * input<1>(index[1]);
    return terms_of<3>(compose(normal.log_cdf(a.value, b.value, q * sign), a, b,
                               input<2>(Pack{})));
  }
};

}  // namespace selfselect::simd::SELFSELECT_PATH
