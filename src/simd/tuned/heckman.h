// Heckman's likelihood: a probit, the normal margin and the normal copula in
// one kernel, for a constant sigma and rho.
#pragma once

#include "simd/kernel.h"
#include "simd/normal.h"

namespace selfselect::simd::SELFSELECT_PATH {

// log Phi(a) + log(tau phi(u)), with u = tau y - m and
// a = q (z cosh(theta) + u sinh(theta)), where q is the tile's sign.
// Inputs: z, m = x'beta / sigma, tau = 1 / sigma, theta = atanh(rho). Data: y.
// It is concave in the first three (Olsen 1982).
struct SelectedNormal {
  static constexpr int kInputs = 4;
  static constexpr int kIndexes = 2;
  static constexpr int kData = 1;
  const double tau, c, s, constant;

  explicit SelectedNormal(const KernelTile& tile)
      : tau(tile.inputs[2][0]),
        c(tile.signs[0] * std::cosh(tile.inputs[3][0])),
        s(tile.signs[0] * std::sinh(tile.inputs[3][0])),
        constant(std::log(tau) - kLogRoot2Pi) {}

  SELFSELECT_INLINE RowTerms<4> operator()(const Pack* index,
                                           const Pack* data) const {
    const Pack z = index[0];
    const Pack y = data[0];
    const Pack u = tau * y - index[1];
    const Pack a = c * z + s * u;
    const Pack a_theta = s * z + c * u;
    const auto [log_cdf, mills, delta] = log_normal_cdf(a);
    const Pack d_u = s * mills - u;
    // Minus the second derivatives in (z, u, theta).
    const Pack uz = (c * s) * delta;
    const Pack uu = (s * s) * delta + 1;
    const Pack theta_z = c * delta * a_theta - s * mills;
    const Pack theta_u = s * delta * a_theta - c * mills;
    return {log_cdf - 0.5 * u * u + constant,
            {c * mills, -d_u, y * d_u + 1 / tau, mills * a_theta},
            {(c * c) * delta,                                //
             -uz, uu,                                        //
             y * uz, -y * uu, y * y * uu + 1 / (tau * tau),  //
             theta_z, -theta_u, y * theta_u,
             delta * a_theta * a_theta - mills * a}};
  }
};

}  // namespace selfselect::simd::SELFSELECT_PATH
