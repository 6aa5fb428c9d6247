// The gamma margin, for y the log of an outcome with the mean exp(mu) and the
// coefficient of variation sigma. With u = y - mu and the shape k = 1 /
// sigma^2, the density is proportional to exp(k u - k exp(u)). The tail beyond
// u, on the side away from 0, is that density times
//   the integral over s of exp(k s - k exp(u) (exp(s) - 1)).
// Ooura and Mori's double-exponential rule gives it, with the same nodes for
// any k.
#pragma once

#include "simd/margin.h"

namespace selfselect::simd::SELFSELECT_PATH {

class GammaMargin {
 public:
  static constexpr const char* kName = "gamma";
  static constexpr int kShapes = 0;

  SELFSELECT_INLINE GammaMargin() {
    Pack t;
    for (int k = 0; k < kLanes; ++k) t[k] = kFirst + kStep * k;
    for (int k = 0; k < kNodes; k += kLanes, t += kStep * kLanes) {
      const Pack node = exp(t - exp(-t));
      store(nodes_ + k, node);
      store(weights_ + k, kStep * node * (1 + exp(-t)));
    }
  }

  static SELFSELECT_INLINE auto log_density(Pack y, const Location& mu,
                                            const LogScale& log_sigma) {
    const auto u = y - mu;
    const auto shape = exp(-2.0 * log_sigma);
    return shape * (u - exp(u) - 2.0 * log_sigma) - log_gamma(shape);
  }

  SELFSELECT_INLINE auto score(Pack y, const Location& mu,
                               const LogScale& log_sigma) const {
    const Pack side = y > mu.value ? all(1) : all(-1);
    const auto shape = exp(-2.0 * log_sigma);
    const auto x = shape * exp(y - mu);
    const auto log_tail =
        log_density(y, mu, log_sigma) +
        compose(log(integral(side, shape.value, x.value)), shape, x);
    return normal_score(-side * log_odds_of(log_tail));
  }

 private:
  static constexpr int kNodes = 48;
  static constexpr double kFirst = -3.3, kStep = 0.16;

  // In k and in x = k exp(u).
  SELFSELECT_INLINE Jet2 integral(Pack side, Pack k, Pack x) const {
    // The integrand falls by about 1 over this distance.
    const Pack unit =
        1 / (abs(x - k) + (side > 0 ? sqrt(x) + 0.5 : x / sqrt(1 + k)));
    Jet2 sum(Pack{});
    for (int j = 0; j < kNodes; ++j) {
      const Pack s = side * unit * nodes_[j];
      sum = sum + weights_[j] * exp(s * input<0>(k) - expm1(s) * input<1>(x));
    }
    return unit * sum;
  }

  double nodes_[kNodes], weights_[kNodes];
};

}  // namespace selfselect::simd::SELFSELECT_PATH
