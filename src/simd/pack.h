// A pack of doubles as wide as the instruction set, and its elementary
// functions. Like all that table.h includes, it is compiled once for each path.
#pragma once

#include "simd/prelude.h"

namespace selfselect::simd::SELFSELECT_PATH {

constexpr int kLanes = SELFSELECT_LANES;
using Pack = double __attribute__((vector_size(8 * kLanes)));
using Bits = std::uint64_t __attribute__((vector_size(8 * kLanes)));

SELFSELECT_INLINE Pack load(const double* from) {
  Pack pack;
  std::memcpy(&pack, from, sizeof pack);
  return pack;
}

SELFSELECT_INLINE void store(double* to, Pack pack) {
  std::memcpy(to, &pack, sizeof pack);
}

SELFSELECT_INLINE Pack all(double x) { return x - Pack{}; }
SELFSELECT_INLINE Bits to_bits(Pack x) { return reinterpret_cast<Bits>(x); }
SELFSELECT_INLINE Pack to_pack(Bits x) { return reinterpret_cast<Pack>(x); }
SELFSELECT_INLINE Pack abs(Pack x) { return to_pack(to_bits(x) << 1 >> 1); }

// Both return x if it is NaN.
SELFSELECT_INLINE Pack at_most(Pack x, Pack top) { return top < x ? top : x; }
SELFSELECT_INLINE Pack at_least(Pack x, Pack low) { return low > x ? low : x; }

SELFSELECT_INLINE double sum_lanes(Pack x) {
  using Pair = double __attribute__((vector_size(16)));
  Pair pairs[kLanes / 2];
  std::memcpy(pairs, &x, sizeof x);
  SELFSELECT_UNROLL
  for (int i = 1; i < kLanes / 2; ++i) pairs[0] += pairs[i];
  return pairs[0][0] + pairs[0][1];
}

template <class Mask>
SELFSELECT_INLINE bool any(const Mask& mask) {
  return sum_lanes(mask ? all(1) : Pack{}) != 0;
}

// Horner's rule on the even and odd terms apart, which halves its latency.
template <int N>
SELFSELECT_INLINE Pack polynomial(Pack x, const double (&coefficients)[N]) {
  const Pack square = x * x;
  Pack top = all(coefficients[N - 1]);
  Pack next = all(coefficients[N - 2]);
  SELFSELECT_UNROLL
  for (int k = N - 3; k >= 0; k -= 2) {
    top = top * square + coefficients[k];
    if (k > 0) next = next * square + coefficients[k - 1];
  }
  return N % 2 == 1 ? top + x * next : next + x * top;
}

// log(2) in two parts; a small integer times the first is exact.
constexpr double kLog2High = 0x1.62e42feep-1;
constexpr double kLog2Low = 0x1.a39ef35793c76p-33;
// Adding this rounds to an integer, which lands in the low bits.
constexpr double kRounder = 0x1.8p52;

// (exp(x) - 1) / x, to full precision for |x| up to log(2) / 2.
constexpr double kExpSeriesAfterOne[] = {1.0,
                                         1.0 / 2,
                                         1.0 / 6,
                                         1.0 / 24,
                                         1.0 / 120,
                                         1.0 / 720,
                                         1.0 / 5040,
                                         1.0 / 40320,
                                         1.0 / 362880,
                                         1.0 / 3628800,
                                         1.0 / 39916800,
                                         1.0 / 479001600,
                                         1.0 / 6227020800};

// exp(x + small) for x < 709, without the rounding error of the sum. Results
// too small for a normal double are 0.
SELFSELECT_INLINE Pack exp(Pack x, Pack small = Pack{}) {
  const Pack rounded = x * (1 / (kLog2High + kLog2Low)) + kRounder;
  const Pack power = rounded - kRounder;
  const Pack rest = (x - power * kLog2High) + (small - power * kLog2Low);
  const Pack two_to_power = to_pack((to_bits(rounded) + 1023) << 52);
  return x < -708
             ? Pack{}
             : (1 + rest * polynomial(rest, kExpSeriesAfterOne)) * two_to_power;
}

// exp(x) - 1, which keeps its relative accuracy near 0.
SELFSELECT_INLINE Pack expm1(Pack x) {
  return abs(x) < 0.3 ? x * polynomial(x, kExpSeriesAfterOne) : exp(x) - 1;
}

// log(x) for a positive, normal x. Passing x - 1 as well keeps the relative
// accuracy near 1, as log1p does.
SELFSELECT_INLINE Pack log(Pack x, Pack x_minus_1) {
  constexpr double kAtanh[] = {2.0 / 3,  2.0 / 5,  2.0 / 7,  2.0 / 9, 2.0 / 11,
                               2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19};
  // x = 2^power * (1 + f), with 1 + f between sqrt(1/2) and sqrt(2).
  const Bits exponent = to_bits(x * 1.4142135623730951) >> 52;
  const Pack power =
      to_pack(exponent + to_bits(all(kRounder))) - (kRounder + 1023);
  const Pack mantissa = to_pack(to_bits(x) - ((exponent - 1023) << 52));
  const Pack f = power == 0 ? x_minus_1 : mantissa - 1;
  const Pack s = f / (2 + f);
  const Pack series = s * s * polynomial(s * s, kAtanh);
  return power * (kLog2High + kLog2Low) + (f - s * (f - series));
}

SELFSELECT_INLINE Pack log(Pack x) { return log(x, x - 1); }

SELFSELECT_INLINE Pack sqrt(Pack x) { return exp(0.5 * log(x)); }

}  // namespace selfselect::simd::SELFSELECT_PATH
