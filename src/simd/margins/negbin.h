// The negative binomial margin, with the mean mu = exp(m) and the variance
// mu + tau mu^2. Its size is 1 / tau, and its shape s, where tau = s^2. All is
// smooth at tau = 0, which is Poisson's distribution. Counts may be fractions.
#pragma once

#include "simd/bivariate.h"

namespace selfselect::simd::SELFSELECT_PATH {

// Its functions are jets in m and in tau.
class NegativeBinomial {
 public:
  SELFSELECT_INLINE NegativeBinomial(Pack m, Pack tau)
      : m_(input<0>(m)), tau_(input<1>(tau)), mean_(exp(m_)) {}

  Jet2 log_mass(Pack count) const {
    return -log_factorial(count) + log_rising(count) + count * m_ -
           (1.0 + count * tau_) * mean_ * log1p_ratio(mean_ * tau_);
  }

  // The normal score of P(Y <= count).
  Jet2 score(Pack count) const {
    const Jet2 rest = reciprocal(1.0 + mean_ * tau_);
    const Jet2 edge = (1.0 + count * tau_) * mean_ * rest;
    const Pack side =
        mean_.value * (1 + tau_.value) < count + 2 ? all(1) : all(-1);
    const Jet2 log_tail =
        log_mass(count) + log(edge) - log(fraction(count, side, rest));
    return normal_score(-side * log_odds_of(log_tail));
  }

 private:
  static constexpr int kMostTerms = 20000;

  // The log of the product of 1 + k tau, over k below the count.
  Jet<2, 4> log_rising(Pack count) const {
    if (tau_.value[0] > 0.1) {
      const auto size = reciprocal(tau_);
      return log_gamma(count + size) - log_gamma(size) + count * log(tau_);
    }
    return count * (-1.0 +
                    (1.0 + (count - 0.5) * tau_) * log1p_ratio(count * tau_)) +
           stirling_series(tau_ * reciprocal(1.0 + count * tau_)) -
           stirling_series(tau_);
  }

  // A tail is the incomplete beta function I_x(a, b): above the count, with
  // a = count + 1 and b = 1 / tau; and below it with those exchanged. This is
  // DiDonato and Morris's (1992) continued fraction for it, in terms that stay
  // finite: a = top / unit, and b x.
  Jet2 fraction(Pack count, Pack side, const Jet2& rest) const {
    const auto is_above = side > 0;
    const Pack top = is_above ? count + 1 : all(1);
    const Jet2 unit = select(is_above, Jet2(all(1)), widened(tau_));
    const Jet2 x = select(is_above, mean_ * tau_ * rest, rest);
    const Jet2 bx = select(is_above, mean_ * rest, (count + 1) * rest);
    const Jet2 lead = 1.0 + side * ((count + 1) - mean_) * rest;
    Jet2 inverse = reciprocal(top + unit);
    Jet2 value = top * lead * inverse;
    // Steed's method: `ratio` is of two successive denominators.
    Jet2 change(all(-1)), ratio(Pack{});
    for (double n = 1; n < kMostTerms; ++n) {
      const Jet2 lower = (top + (n - 1) * unit) * inverse;
      const Jet2 fall = n * (bx - n * x);
      const Jet2 spread = unit * inverse;
      const Jet2 above = lower * (lower * x + bx * spread) * fall;
      inverse = reciprocal(top + (2 * n + 1) * unit);
      const Jet2 below = n + fall * spread +
                         (top + n * unit) * inverse * (lead + n * (2.0 - x));
      const Jet2 carried = above * ratio;
      ratio = reciprocal(below + carried);
      change = n == 1 ? above * ratio : -change * carried * ratio;
      value = value + change;
      const Pack size =
          abs(change.value) +
          1e-3 * (abs(change.second[0]) + abs(change.first[1]) * tau_.value);
      if (!any(size > 1e-15 * abs(value.value))) break;
    }
    return value;
  }

  Jet<1, 0> m_;
  Jet<2, 0> tau_;
  Jet<1, 1> mean_;
};

// Inputs: m and s. Data: the count.
template <Jet2 (NegativeBinomial::*Function)(Pack) const>
struct OfCount {
  template <class M, class S>
  static SELFSELECT_INLINE auto of(const M& m, const S& s, Pack count) {
    const auto tau = s * s;
    return compose((NegativeBinomial(m.value, tau.value).*Function)(count), m,
                   tau);
  }
};

// The normal score of the count before, from a count's own and its log mass.
struct ScoreBefore {
  template <class W, class Mass>
  static SELFSELECT_INLINE auto of(const W& w, const Mass& log_mass,
                                   Pack count) {
    const auto below = log_normal_cdf(w);
    const Jet2 share =
        select(count > 0, widened(log_mass - below), Jet2(all(-1)));
    const Jet2 score = normal_score(below + log_complement(share) -
                                    log_sum_exp(log_normal_cdf(-w), log_mass));
    return select(count > 0, score, Jet2(all(-1e8)));
  }
};

// The log of a count's mean, given a choice q (z + v) > 0 or, if q is 0, given
// v = -z. Inputs: z, m, s and atanh(rho), with q the tile's sign.
//
// The mean is the sum over k of P(Y > k). Once that is smooth in k, the sum is
// an integral, and is taken in strides that grow. They start so gently that the
// sum's end at 0 is kept.
struct NegbinMean {
  static constexpr int kInputs = 4;
  static constexpr int kIndexes = 2;
  static constexpr int kData = 0;
  const double q, s;
  const Bivariate normal;
  const double atanh_rho;

  explicit NegbinMean(const KernelTile& tile)
      : q(tile.signs[0]),
        s(*tile.inputs[2]),
        normal(*tile.inputs[3]),
        atanh_rho(*tile.inputs[3]) {}

  RowTerms<4> operator()(const Pack* index, const Pack* /*data*/) const {
    const auto z = input<0>(index[0]);
    const auto m = input<1>(at_most(index[1], all(40)));
    const auto tau = input<2>(all(s)) * input<2>(all(s));
    const NegativeBinomial counts(m.value, tau.value);
    const Pack spread =
        sqrt(tau.value + exp(-m.value)) / at_most(all(normal.c), all(20));
    const Pack growth = at_most(at_least(0.4 * spread, all(1e-3)), all(0.2));
    Jet4 sum(Pack{});
    // A row that has ended idles at a score that is quick to compute.
    Pack goes_on = all(1);
    for (double t = 0; any(goes_on > 0); ++t) {
      const double delay = 40 * std::exp(-t / 6);
      const Pack extra = exp(growth * t - delay);
      const auto w =
          goes_on * compose(counts.score(goes_on * (t + extra)), m, tau);
      const Jet4 term =
          goes_on * (1 + extra * (growth + delay / 6)) * exp(log_above(z, w));
      sum = sum + term;
      goes_on = term.value > 1e-11 * sum.value ? all(1) : Pack{};
    }
    return terms_of<4>(log(sum) + Jet<0, 0>(0 * sum.value));
  }

  // log P(W > w), given the choice.
  template <class Z, class W>
  SELFSELECT_INLINE Jet4 log_above(const Z& z, const W& w) const {
    const auto index = input<3>(all(atanh_rho));
    if (q == 0) {
      const auto up = exp(index);
      return log_normal_cdf(-0.5 * (up * (w + z) + reciprocal(up) * (w - z)));
    }
    const double least = any(q * z.value < -3) ? 1e-8 : 1e-12;
    return compose(normal.log_cdf(q * z.value, -w.value, all(q), least), q * z,
                   -w, index) -
           log_normal_cdf(q * z);
  }
};

}  // namespace selfselect::simd::SELFSELECT_PATH
