// A Poisson count with the mean exp(m + sigma w), where w is standard normal
// and correlated with a choice's error (Terza 1998). A row's likelihood is
//   the integral of phi(w) Poisson(y | w) Phi(q (c z + s w)),
// with c = cosh(theta) and s = sinh(theta). The integrand is log-concave. Each
// row has its own nodes, which start from its mode.
#pragma once

#include "simd/jet_functions.h"
#include "simd/legendre.h"

namespace selfselect::simd::SELFSELECT_PATH {

// The plain log likelihood. Inputs: m. Data: the count.
struct Poisson {
  template <class M>
  static SELFSELECT_INLINE auto of(const M& m, Pack count) {
    return -log_factorial(count) + count * m - exp(m);
  }
};

// The integrand, for a pack of rows. The inputs are m, log(sigma) and, if it
// has a choice, z and theta.
template <bool HasChoice>
class PoissonIntegral {
 public:
  static constexpr int kInputs = HasChoice ? 4 : 2;
  using Sum =
      Jet<(1U << kInputs) - 1, pairs((1U << kInputs) - 1, (1U << kInputs) - 1)>;

  SELFSELECT_INLINE PoissonIntegral(const Pack* index, Pack count, double q,
                                    double c, double s)
      : m_(index[0]),
        sigma_(exponential(index[1]).value),
        z_(HasChoice ? index[kInputs - 2] : Pack{}),
        count_(count),
        q_(q),
        c_(c),
        s_(s) {
    find_mode();
  }

  Sum log_likelihood() const {
    const Sum sum = std::abs(s_) > kSteep ? by_panels() : by_trapezoids();
    return (top_.value - kLogRoot2Pi - log_factorial(count_) + 0 * sum.value) +
           log(sum);
  }

 private:
  // Beyond this s, the choice's probability is nearly a step in w.
  static constexpr double kSteep = 3;
  static constexpr double kNegligible = 25;  // A fall in the integrand's log.

  // The integrand's log, without its constants.
  SELFSELECT_INLINE Taylor height(Pack w) const {
    const Pack u = m_ + sigma_ * w, mean = exponential(u).value;
    Taylor f{count_ * u - mean - 0.5 * w * w, sigma_ * (count_ - mean) - w,
             -1 - sigma_ * sigma_ * mean};
    if constexpr (HasChoice) {
      const LogCdf share = log_normal_cdf(q_ * (c_ * z_ + s_ * w));
      f = {f.value + share.value, f.slope + q_ * s_ * share.mills_ratio,
           f.curvature - s_ * s_ * share.delta};
    }
    return f;
  }

  // Newton's method, kept within a bracket.
  void find_mode() {
    const Pack precision = sigma_ * (count_ + 0.5);
    mode_ = (log(count_ + 0.5) - m_) * precision / (1 + sigma_ * precision);
    Pack low = all(-HUGE_VAL), high = all(HUGE_VAL);
    for (int k = 0; k < 100; ++k) {
      top_ = height(mode_);
      const Pack step = -top_.slope / top_.curvature;
      const auto is_far = step * top_.slope > 0.05;
      if (!any(is_far)) return;
      low = step > 0 ? mode_ : low;
      high = step > 0 ? high : mode_;
      const Pack next = mode_ + at_most(step, 2 / sigma_);
      const Pack inside =
          (next > low) & (next < high) ? next : 0.5 * (low + high);
      mode_ = is_far ? inside : mode_;
    }
  }

  // The integrand over its value at the mode.
  SELFSELECT_INLINE Sum term(Pack w) const {
    const auto u = input<0>(m_) + w * compose(Taylor{sigma_, sigma_, sigma_},
                                              input<1>(Pack{}));
    const Pack mean = exp(at_most(u.value, all(100)));
    const Pack value = count_ * u.value - mean - 0.5 * w * w - top_.value;
    const auto own = compose(Taylor{value, count_ - mean, -mean}, u);
    if constexpr (HasChoice) {
      const auto c =
          compose(Taylor{all(c_), all(s_), all(c_)}, input<3>(Pack{}));
      const auto s =
          compose(Taylor{all(s_), all(c_), all(s_)}, input<3>(Pack{}));
      return exp(own + log_normal_cdf(q_ * (c * input<2>(z_) + w * s)));
    } else {
      return exp(own);
    }
  }

  // The step resolves the peak, the Poisson's upper cliff, and the choice's.
  Sum by_trapezoids() const {
    const Pack step =
        0.85 / sqrt(s_ * s_ + 4 * sigma_ * sigma_ - top_.curvature);
    Sum sum = term(mode_);
    for (const double side : {-1, 1}) {
      for (double k = 1; k < 2000; ++k) {
        const Sum next = term(mode_ + side * k * step);
        sum = sum + next;
        if (!any(next.value > 1e-10)) break;
      }
    }
    return step * sum;
  }

  // Two panels on each side of where the choice becomes certain.
  Sum by_panels() const {
    const Pack low = end(-1), high = end(1);
    const Pack knee = at_most(at_least((6 * q_ - c_ * z_) / s_, low), high);
    const Pack edges[] = {low, 0.5 * (low + knee), knee, 0.5 * (knee + high),
                          high};
    Sum sum(Pack{});
    for (int k = 0; k < 4; ++k) {
      const Pack half = 0.5 * (edges[k + 1] - edges[k]);
      if (!any(half != 0)) continue;
      for (const auto& [place, weight] : kLegendre20) {
        sum = sum + weight * half *
                        (term(edges[k] + half * (1 - place)) +
                         term(edges[k] + half * (1 + place)));
      }
    }
    return sum;
  }

  // Where the integrand becomes negligible, by bisection in the distance's log.
  Pack end(double side) const {
    Pack log_distance = all(2.1);
    for (double step = 8; step > 0.1; step /= 2) {
      const Pack nearer = log_distance - step;
      const Pack fall = top_.value - height(mode_ + side * exp(nearer)).value;
      log_distance = fall > kNegligible ? nearer : log_distance;
    }
    return mode_ + side * exp(log_distance);
  }

  Pack m_, sigma_, z_, count_, mode_;
  Taylor top_;
  double q_, c_, s_;
};

// Data: the count. The tile's sign is q.
template <bool HasChoice>
struct PoissonLognormal {
  static constexpr int kInputs = HasChoice ? 4 : 2;
  static constexpr int kIndexes = HasChoice ? 3 : 2;
  static constexpr int kData = 1;
  const double q, c, s;

  explicit PoissonLognormal(const KernelTile& tile)
      : q(tile.signs[0]),
        c(HasChoice ? std::cosh(*tile.inputs[3]) : 1),
        s(HasChoice ? std::sinh(*tile.inputs[3]) : 0) {}

  SELFSELECT_INLINE RowTerms<kInputs> operator()(const Pack* index,
                                                 const Pack* data) const {
    return terms_of<kInputs>(
        PoissonIntegral<HasChoice>(index, data[0], q, c, s).log_likelihood());
  }
};

}  // namespace selfselect::simd::SELFSELECT_PATH
