// Student's t distribution, as jets in t and in tau = 1 / df. They are smooth
// at tau = 0, which is the normal distribution.
//
// With f the density and x = 1 / (1 + tau t^2), the tail beyond |t| is
//   |t| f tau F((df + 1) / 2, 1; df / 2 + 1; x)      where x < 1/2, and
//   1/2 - |t| f F((df + 1) / 2, 1; 3 / 2; 1 - x)     elsewhere,
// for Gauss's hypergeometric series F. The second cancels if df is large. The
// expansion of DiDonato and Morris (1992) then takes its place.
#pragma once

#include "simd/jet_functions.h"

namespace selfselect::simd::SELFSELECT_PATH {

class Student {
 public:
  explicit Student(double tau)
      : tau_(input<1>(all(tau))), log_constant_(log_constant(tau_)) {}

  SELFSELECT_INLINE Jet2 log_density(Pack t) const {
    const auto square = input<0>(t) * input<0>(t);
    return log_constant_ -
           0.5 * (1.0 + tau_) * square * log1p_ratio(tau_ * square);
  }

 protected:
  using Tau = Jet<2, 0>;
  using OfTau = Jet<2, 4>;

  Tau tau_;
  OfTau log_constant_;  // Of the density.

 private:
  static OfTau log_constant(const Tau& tau) {
    if (tau.value[0] > 0.05) {
      const auto half = 0.5 * reciprocal(tau);
      return -kLogRoot2Pi + log_gamma(0.5 + half) - log_gamma(half) -
             0.5 * log(half);
    }
    constexpr double kSeries[] = {691.0 / 88, -31.0 / 36, 17.0 / 112,
                                  -1.0 / 20,  1.0 / 24,   -1.0 / 4};
    OfTau sum(Pack{});
    for (const double term : kSeries) sum = term + sum * tau * tau;
    return -kLogRoot2Pi + sum * tau;
  }
};

class StudentCdf : public Student {
 public:
  // The first lane has the far series' coefficients, and the next the near's.
  explicit StudentCdf(double tau) : Student(tau), is_wide_(tau >= 0.1) {
    Pack is_near = {};
    is_near[1] = is_wide_ ? 1 : 0;
    OfTau term(all(1));
    for (int n = 0; n < kTerms; ++n) {
      for (const int lane : {0, 1}) {
        terms_[n][lane] = {term.value[lane], term.first[1][lane],
                           term.second[2][lane]};
      }
      term = term * (1.0 + (2.0 * n + 1) * tau_) *
             reciprocal(1 - is_near + (2.0 * n + 2 + is_near) * tau_);
    }
  }

  Jet2 log_odds(Pack t) const {
    const Pack sign = t < 0 ? all(1) : all(-1);
    return compose(sign * log_odds_of(log_tail(abs(t))), -sign * input<0>(t),
                   tau_);
  }

 private:
  static constexpr int kTerms = 56;

  struct Term {
    double value, slope, curvature;
  };

  SELFSELECT_INLINE Jet2 log_tail(Pack t) const {
    const auto is_far = tau_.value * t * t > 1;
    if (is_wide_) return by_series(t);
    const Jet2 near = by_expansion(is_far ? Pack{} : t);
    if (!any(is_far)) return near;
    return select(is_far, by_series(t), near);
  }

  // The argument is at most 1/2, where all the terms are needed.
  static SELFSELECT_INLINE int terms_for(Pack argument) {
    double most = 0;
    for (int k = 0; k < kLanes; ++k)
      most = argument[k] > most ? argument[k] : most;
    return most < 0.5 ? 12 + static_cast<int>(2 * (kTerms - 12) * most)
                      : kTerms;
  }

  Jet2 by_series(Pack size) const {
    const auto t = input<0>(size);
    const auto is_far = tau_.value * size * size > 1;
    const Jet2 x = reciprocal(1.0 + tau_ * t * t);
    const Jet2 argument = select(is_far, x, 1.0 - x);
    Jet2 sum(Pack{});
    for (int n = terms_for(argument.value) - 1; n >= 0; --n) {
      const auto& [far, near] = terms_[n];
      OfTau term(is_far ? all(far.value) : all(near.value));
      term.first[1] = is_far ? all(far.slope) : all(near.slope);
      term.second[2] = is_far ? all(far.curvature) : all(near.curvature);
      sum = term + sum * input<0>(argument.value);
    }
    const Jet2 product = t * compose(sum, argument, tau_);
    const Jet2 log_f = log_density(size);
    const Jet2 log_rest =
        log(select(is_far, tau_ * product, 0.5 - product * exp(log_f)));
    return select(is_far, log_f + log_rest, log_rest);
  }

  // With kappa = 1 / (df - 1/2) and log(1 + tau t^2) = kappa r^2, r has a
  // normal density times the root of (kappa r^2 / 2) / sinh(kappa r^2 / 2).
  // Each term of that root's series is a partial moment of the normal.
  Jet2 by_expansion(Pack size) const {
    constexpr double kRoot[] = {-0.020833333333333332,  0.000390625,
                                -7.879670965608466e-06, 1.6967665791721782e-07,
                                -3.805064191721906e-09, 8.748377596315407e-11,
                                -2.044523359411974e-12, 4.833351797967704e-14,
                                -1.152434101767386e-15, 2.76605204359937e-17};
    const auto t = input<0>(size);
    const auto shrink = 1.0 - 0.5 * tau_;
    const auto kappa = tau_ * reciprocal(shrink);
    const Jet2 r = t * sqrt(shrink * log1p_ratio(tau_ * t * t));
    const Jet2 xi = kappa * r * r;
    const Pack ratio = tail_over_density(r.value);
    const Pack slope = -mean_excess(r.value) * ratio;
    Jet2 moment = compose(Taylor{ratio, slope, ratio + r.value * slope}, r);
    Jet2 sum = moment, edge = r;
    double order = 1;
    for (const double term : kRoot) {
      for (int half = 0; half < 2; ++half, order += 2) {
        moment = kappa * (edge + order * moment);
        edge = edge * xi;
      }
      sum = sum + term * moment;
    }
    return log_constant_ + log(sum) - 0.5 * (log(shrink) + r * r);
  }

  bool is_wide_;  // Whether the near series serves.
  Term terms_[kTerms][2];
};

}  // namespace selfselect::simd::SELFSELECT_PATH
