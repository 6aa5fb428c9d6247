// The bivariate normal distribution function P(a, b; rho), to about 2e-16.
//
// Its derivative in rho is the density. For |rho| up to 0.925, that is
// integrated from 0, over asin(rho), by as few nodes as Genz (2004) finds
// enough. Beyond, it is integrated from 1, over x = sqrt(1 - rho^2):
//   P = Phi(min(a, b)) - the integral of exp(-(a - b)^2 / (2 x^2)) g / (2 pi),
// where g = exp(-a b / (1 + rho)) / rho. Each term of g's series in x^2 has an
// exact integral.
#pragma once

#include "simd/bivariate_tails.h"
#include "simd/jet_functions.h"

namespace selfselect::simd::SELFSELECT_PATH {

constexpr double kInverse2Pi = 0.15915494309189535;

class Bivariate {
 public:
  // Below this, a probability has lost the relative accuracy 1e-11.
  static constexpr double kLeastAccurate = 3e-5;
  const double c, s;  // cosh and sinh of atanh(rho).

  explicit Bivariate(double atanh_rho)
      : c(std::cosh(atanh_rho)), s(std::sinh(atanh_rho)) {
    const double rho = std::abs(s / c);
    if (rho < 0.3) {
      set_nodes(kLegendre6);
    } else if (rho < 0.75) {
      set_nodes(kLegendre12);
    } else if (rho < 0.925) {
      set_nodes(kLegendre20);
    } else {
      set_series();
    }
  }

  // P(a, b; q rho), where q is 1 or -1, given Phi(a) and Phi(b).
  Pack probability(Pack a, Pack b, Pack q, Pack cdf_a, Pack cdf_b) const {
    if (is_series_) {
      const Pack sign = s < 0 ? -q : q;
      const Pack rest = from_one(a, sign * b);
      return sign > 0 ? at_most(cdf_a, cdf_b) - rest
                      : at_least(cdf_a + cdf_b - 1, Pack{}) + rest;
    }
    const Pack product = q * a * b, squares = 0.5 * (a * a + b * b);
    Pack sum = {};
    for (int k = 0; k < count_; ++k) {
      const auto& [sine, stretch, weight] = terms_[k];
      sum += weight * exp(stretch * (sine * product - squares));
    }
    return cdf_a * cdf_b + q * sum;
  }

  // log P(v > -z, lower < u < upper), where v and u have the correlation rho.
  // The limits must be finite.
  Pack log_mass(Pack z, Pack lower, Pack upper,
                double least = kLeastAccurate) const {
    const Pack cdf = normal_cdf(z).value;
    const Pack mass =
        probability(z, upper, all(-1), cdf, normal_cdf(upper).value) -
        probability(z, lower, all(-1), cdf, normal_cdf(lower).value);
    const auto is_small = !(mass >= least);
    if (!any(is_small)) return log(mass);
    return is_small ? log_tail_mass(z, lower, upper, all(1)) : log(mass);
  }

  // log P(a, b; q rho) as a jet in a, b and atanh(rho). It is only
  // absolutely accurate down to `least`.
  SELFSELECT_INLINE Jet<7, 63> log_cdf(Pack a, Pack b, Pack q,
                                       double least = kLeastAccurate) const {
    a = at_most(a, all(kCertain));
    b = at_most(b, all(kCertain));
    const Pack x = c * b - s * q * a, y = c * a - s * q * b;
    const auto [value, by_a, by_b, density] = slopes(a, b, q, x, y, least);
    const Pack rho = (s / c) * q, by_index = q * density / (c * c);
    Jet<7, 63> jet(value);
    const Pack first[] = {by_a, by_b, by_index};
    const Pack second[] = {
        -a * by_a - rho * density, density,
        -b * by_b - rho * density, -c * y * by_index,
        -c * x * by_index,         q * (x * y - rho) * by_index};
    SELFSELECT_UNROLL
    for (int pair = 0; pair < 6; ++pair) {
      const int k = pair < 1 ? 0 : pair < 3 ? 1 : 2;
      jet.first[k] = first[k];
      jet.second[pair] =
          second[pair] - first[k] * first[pair - k * (k + 1) / 2];
    }
    return jet;
  }

 private:
  static constexpr double kCertain = 1e8;  // Any further would overflow.
  static constexpr int kMostTerms = 20;

  // log P, and the derivatives of P in a, in b and in rho, each over P.
  struct Slopes {
    Pack value, by_a, by_b, density;
  };

  Slopes slopes(Pack a, Pack b, Pack q, Pack x, Pack y, double least) const {
    const Sloped first = normal_cdf(a), second = normal_cdf(b);
    const Pack p =
        at_least(probability(a, b, q, first.value, second.value), all(1e-300));
    if (!any(p < least)) {
      const Sloped given = normal_cdf(x);
      const Pack inverse = 1 / p, edge = first.slope * inverse;
      return {log(p) + 0 * p, edge * given.value,
              second.slope * inverse * normal_cdf(y).value,
              c * edge * given.slope};
    }
    const Pack value =
        p < least ? log_tail_mass(a, all(-kCertain), b, -q) : log(p) + 0 * p;
    const LogCdf given = log_normal_cdf(x);
    const Pack by_a = density_over(a, value - given.value);
    return {value, by_a, density_over(b, value - log_normal_cdf(y).value),
            c * by_a * given.mills_ratio};
  }

  // As log_mass(), for the correlation q rho, and however small it is.
  Pack log_tail_mass(Pack z, Pack lower, Pack upper, Pack q) const {
    const auto is_turned = s * q < 0;
    return log_selected_mass(z, is_turned ? -upper : lower,
                             is_turned ? -lower : upper, c, std::abs(s));
  }

  template <int Half>
  void set_nodes(const Node (&rule)[Half]) {
    const double half = 0.5 * std::atan(s);
    const double middle = std::sin(half), across = std::cos(half);
    for (const auto& [place, weight] : rule) {
      const double along = middle * std::cos(half * place);
      const double off = across * std::sin(half * place);
      for (const double sine : {along - off, along + off}) {
        terms_[count_++] = {sine, 1 / (1 - sine * sine),
                            kInverse2Pi * half * weight};
      }
    }
  }

  // The series of log g, where 1 / (1 + rho) has Catalan's numbers over 4^k.
  void set_series() {
    is_series_ = true;
    double power = 1, catalan = 0.5;
    for (int k = 1; power > 1e-15 && k < kMostTerms; ++k) {
      power /= c * c;
      catalan *= (2 * k - 1.0) / (2 * k + 2);
      terms_[count_++] = {0.5 * power, k * catalan * power, 1 / (2 * k + 1.0)};
    }
  }

  Pack from_one(Pack a, Pack b) const {
    a = at_most(at_least(a, all(-10)), all(10));
    b = at_most(at_least(b, all(-10)), all(10));
    const Pack t = at_most(c * abs(a - b), all(40)), product = a * b;
    Pack logs[kMostTerms], series[kMostTerms + 1] = {all(1)};
    Pack moment = 1 - t * tail_over_density(t), sum = moment;
    for (int n = 0; n < count_; ++n) {
      const auto& [constant, slope, share] = terms_[n];
      logs[n] = constant - slope * product;
      Pack term = {};
      for (int k = n; k >= 0; --k) term += logs[k] * series[n - k];
      series[n + 1] = term * (1.0 / (n + 1));
      moment = share * (1 - t * t * moment);
      sum += series[n + 1] * moment;
    }
    return (kInverse2Pi / c) * sum * exp(-0.5 * (t * t + product));
  }

  // For a node: its sine, 1 / cosine^2 and weight. For a term k of the series:
  // k times its constant and its slope in -a b, and 1 / (2 k + 1).
  struct Term {
    double first, second, third;
  };
  Term terms_[kMostTerms];
  int count_ = 0;
  bool is_series_ = false;
};

}  // namespace selfselect::simd::SELFSELECT_PATH
