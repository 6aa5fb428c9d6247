// A binary choice whose error is bivariate t with an outcome's (Marchenko and
// Genton 2012). As in margins/student.h, df = 1 / s^2.
#pragma once

#include "simd/student.h"

namespace selfselect::simd::SELFSELECT_PATH {

// log T(q z), where q is 1 if the choice is 1 and -1 if it is 0, and T has
// df + Extra degrees of freedom. Inputs: z and s. Data: the choice.
template <int Extra>
struct StudentChoice {
  static constexpr int kInputs = 2;
  static constexpr int kIndexes = 1;
  static constexpr int kData = 1;
  const Jet<2, 4> tau;
  const StudentCdf student;

  explicit StudentChoice(const KernelTile& tile)
      : tau(inverse_df(input<1>(all(*tile.inputs[1])))),
        student(tau.value[0]) {}

  static SELFSELECT_INLINE Jet<2, 4> inverse_df(const Jet<2, 0>& s) {
    return s * s * reciprocal(1.0 + static_cast<double>(Extra) * s * s);
  }

  SELFSELECT_INLINE RowTerms<2> operator()(const Pack* index,
                                           const Pack* data) const {
    const auto t = (2 * data[0] - 1) * input<0>(index[0]);
    return terms_of<2>(
        compose(log_logistic_cdf(student.log_odds(t.value)), t, tau));
  }
};

// Given the outcome's standardised error e, the choice is t with one more
// degree of freedom, at this index. Inputs: z, e, atanh(rho) and s.
struct StudentIndex {
  static constexpr int kInputs = 4;
  static constexpr int kIndexes = 3;
  static constexpr int kData = 0;
  const Jet<8, 0> s;

  explicit StudentIndex(const KernelTile& tile)
      : s(input<3>(all(*tile.inputs[3]))) {}

  SELFSELECT_INLINE RowTerms<4> operator()(const Pack* index,
                                           const Pack* /*data*/) const {
    const auto z = input<0>(index[0]);
    const auto e = input<1>(index[1]);
    const auto up = exp(input<2>(index[2]));
    const auto tau = s * s;
    return terms_of<4>(0.5 * (up * (z + e) + reciprocal(up) * (z - e)) *
                       sqrt((1.0 + tau) * reciprocal(1.0 + tau * e * e)));
  }
};

}  // namespace selfselect::simd::SELFSELECT_PATH
