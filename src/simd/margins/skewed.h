// The sinh-arcsinh margin (Jones and Pewsey 2009). With W the normal score,
//   X = sinh(skew + tails asinh(W)),
// and y is X, standardised to the mean mu and the standard deviation sigma. Its
// shapes are the skew and the log of the tails; it is normal where both are 0.
#pragma once

#include "simd/margins/normal.h"

namespace selfselect::simd::SELFSELECT_PATH {

// E cosh(c asinh(W)), by the trapezoid rule in asinh(W).
template <unsigned F, unsigned S>
SELFSELECT_INLINE auto mean_cosh(const Jet<F, S>& c) {
  constexpr int kNodes = 80;
  constexpr double kStep = 0.1;
  Pack t, sums[3] = {};
  for (int k = 0; k < kLanes; ++k) t[k] = kStep * (k - 0.5 * kNodes);
  for (int k = 0; k < kNodes; k += kLanes, t += kStep * kLanes) {
    const auto w = sinh(input<0>(t));
    const Pack term =
        kStep * w.first[0] *
        exponential(c.value * t - 0.5 * w.value * w.value - kLogRoot2Pi).value;
    sums[0] += term;
    sums[1] += term * t;
    sums[2] += term * t * t;
  }
  return compose(Taylor{all(sum_lanes(sums[0])), all(sum_lanes(sums[1])),
                        all(sum_lanes(sums[2]))},
                 c);
}

class SkewedMargin {
 public:
  static constexpr const char* kName = "skewed";
  static constexpr int kShapes = 2;

  SELFSELECT_INLINE SkewedMargin(const Jet<4, 0>& skew,
                                 const Jet<8, 0>& log_tails)
      : skew_(Jet<0, 0>(is_in_reach(skew, log_tails) ? Pack{} : all(NAN)) +
              skew),
        log_tails_(log_tails),
        mean_(sinh(skew) * mean_cosh(exp(log_tails))),
        deviation_(sqrt(-0.5 +
                        (0.5 + sinh(skew) * sinh(skew)) *
                            mean_cosh(2.0 * exp(log_tails)) -
                        mean_ * mean_)) {}

 private:
  // Beyond these, the moments overflow or are out of their rule's range.
  static SELFSELECT_INLINE bool is_in_reach(const Jet<4, 0>& skew,
                                            const Jet<8, 0>& log_tails) {
    return std::abs(skew.value[0]) < 25 && std::abs(log_tails.value[0]) < 3;
  }

  SELFSELECT_INLINE auto raw(Pack y, const Location& mu,
                             const LogScale& log_sigma) const {
    return mean_ + deviation_ * NormalMargin::score(y, mu, log_sigma);
  }

  template <class X>
  SELFSELECT_INLINE auto score_of(const X& x) const {
    return sinh((asinh(x) - skew_) * exp(-log_tails_));
  }

 public:
  SELFSELECT_INLINE auto score(Pack y, const Location& mu,
                               const LogScale& log_sigma) const {
    return score_of(raw(y, mu, log_sigma));
  }

  SELFSELECT_INLINE auto log_density(Pack y, const Location& mu,
                                     const LogScale& log_sigma) const {
    const auto x = raw(y, mu, log_sigma);
    const auto w = score_of(x);
    const auto square = w * w;
    return (0 * w.value - kLogRoot2Pi) + log(deviation_) - log_tails_ -
           log_sigma + 0.5 * (log(1.0 + square) - log(1.0 + x * x) - square);
  }

 private:
  using OfShapes = Jet<12, pairs(12, 12)>;

  Jet<4, 0> skew_;
  Jet<8, 0> log_tails_;
  OfShapes mean_, deviation_;  // Of X.
};

}  // namespace selfselect::simd::SELFSELECT_PATH
