// Automatic derivatives. A jet carries a value with its first and second
// derivatives in a kernel's inputs, so a formula written in jets gives all
// three. Its type records which derivatives can be other than 0, and no
// arithmetic is compiled for the rest.
#pragma once

#include "simd/kernel.h"
#include "simd/normal.h"

namespace selfselect::simd::SELFSELECT_PATH {

constexpr int kJetInputs = 4;
constexpr int kJetPairs = kJetInputs * (kJetInputs + 1) / 2;

constexpr bool has(unsigned mask, int place) {
  return (mask >> place & 1U) != 0;
}

// The second derivatives that pair an input of `a` with one of `b`.
constexpr unsigned pairs(unsigned a, unsigned b) {
  unsigned mask = 0;
  for (int k = 0, pair = 0; k < kJetInputs; ++k) {
    for (int l = 0; l <= k; ++l, ++pair) {
      if ((has(a, k) && has(b, l)) || (has(a, l) && has(b, k))) {
        mask |= 1U << pair;
      }
    }
  }
  return mask;
}

template <unsigned First, unsigned Second>
struct Jet {
  static constexpr unsigned kFirst = First;
  Pack value;
  Pack first[kJetInputs];
  Pack second[kJetPairs];  // The lower triangle, row by row.

  // Derivatives start at -0, since compilers drop an addition of that.
  SELFSELECT_INLINE explicit Jet(Pack value) : value(value) {
    SELFSELECT_UNROLL
    for (int k = 0; k < kJetInputs; ++k) first[k] = -Pack{};
    SELFSELECT_UNROLL
    for (int pair = 0; pair < kJetPairs; ++pair) second[pair] = -Pack{};
  }

  // Adds `scale` times the derivatives of `a`.
  template <unsigned F, unsigned S>
  SELFSELECT_INLINE void add(Pack scale, const Jet<F, S>& a) {
    SELFSELECT_UNROLL
    for (int k = 0; k < kJetInputs; ++k) {
      if (has(F, k)) first[k] += scale * a.first[k];
    }
    SELFSELECT_UNROLL
    for (int pair = 0; pair < kJetPairs; ++pair) {
      if (has(S, pair)) second[pair] += scale * a.second[pair];
    }
  }

  // Adds scale * a[k] * b[l] to each second derivative, for k >= l.
  template <unsigned F, unsigned S, unsigned G, unsigned T>
  SELFSELECT_INLINE void add_outer(Pack scale, const Jet<F, S>& a,
                                   const Jet<G, T>& b) {
    SELFSELECT_UNROLL
    for (int entry = 0; entry < kJetInputs * kJetInputs; ++entry) {
      const int k = entry / kJetInputs;
      const int l = entry % kJetInputs;
      if (l <= k && has(F, k) && has(G, l)) {
        second[k * (k + 1) / 2 + l] += scale * a.first[k] * b.first[l];
      }
    }
  }
};

template <int K>
SELFSELECT_INLINE Jet<1U << K, 0> input(Pack value) {
  static_assert(K < kJetInputs);
  Jet<1U << K, 0> jet(value);
  jet.first[K] = all(1);
  return jet;
}

template <int Inputs, unsigned F, unsigned S>
SELFSELECT_INLINE RowTerms<Inputs> terms_of(const Jet<F, S>& jet) {
  RowTerms<Inputs> terms;
  terms.value = jet.value;
  SELFSELECT_UNROLL
  for (int k = 0; k < Inputs; ++k) terms.first[k] = jet.first[k];
  SELFSELECT_UNROLL
  for (int pair = 0; pair < Inputs * (Inputs + 1) / 2; ++pair) {
    terms.second[pair] = -jet.second[pair];
  }
  return terms;
}

// A function of one number at a point, with its two derivatives.
struct Taylor {
  Pack value;
  Pack slope;
  Pack curvature;
};

// f(x), from f at x's value.
template <unsigned F, unsigned S>
SELFSELECT_INLINE auto compose(const Taylor& f, const Jet<F, S>& x) {
  Jet<F, S | pairs(F, F)> result(f.value);
  result.add(f.slope, x);
  result.add_outer(f.curvature, x, x);
  return result;
}

template <unsigned F, unsigned S>
SELFSELECT_INLINE auto compose(const LogCdf& f, const Jet<F, S>& x) {
  return compose(Taylor{f.value, f.mills_ratio, -f.delta}, x);
}

// A function of two numbers at a point, with all its derivatives. Loops keep
// their sums in this one type.
using Jet2 = Jet<3, 7>;

template <unsigned F, unsigned S>
SELFSELECT_INLINE Jet2 widened(const Jet<F, S>& a) {
  static_assert(F <= 3 && S <= 7);
  Jet2 wide(a.value);
  wide.add(all(1), a);
  return wide;
}

// f(a, b), from f at their values.
template <unsigned F, unsigned S, unsigned G, unsigned T>
SELFSELECT_INLINE auto compose(const Jet2& f, const Jet<F, S>& a,
                               const Jet<G, T>& b) {
  Jet<F | G, S | T | pairs(F | G, F | G)> result(f.value);
  result.add(f.first[0], a);
  result.add(f.first[1], b);
  result.add_outer(f.second[0], a, a);
  result.add_outer(f.second[1], a, b);
  result.add_outer(f.second[1], b, a);
  result.add_outer(f.second[2], b, b);
  return result;
}

// f(a, b, c), from f at their values.
template <class A, class B, class C>
SELFSELECT_INLINE auto compose(const Jet<7, 63>& f, const A& a, const B& b,
                               const C& c) {
  Jet2 two(f.value);
  two.add(all(1), f);
  auto result = compose(two, a, b) +
                compose(Taylor{Pack{}, f.first[2], f.second[5]}, c) +
                Jet<0, pairs(A::kFirst | B::kFirst, C::kFirst)>(-Pack{});
  result.add_outer(f.second[3], a, c);
  result.add_outer(f.second[3], c, a);
  result.add_outer(f.second[4], b, c);
  result.add_outer(f.second[4], c, b);
  return result;
}

// In each row, `a` where the mask is set and otherwise `b`.
template <class Mask>
SELFSELECT_INLINE Jet2 select(const Mask& mask, const Jet2& a, Jet2 b) {
  b.value = mask ? a.value : b.value;
  SELFSELECT_UNROLL
  for (int k = 0; k < 3; ++k) {
    if (k < 2) b.first[k] = mask ? a.first[k] : b.first[k];
    b.second[k] = mask ? a.second[k] : b.second[k];
  }
  return b;
}

template <unsigned F, unsigned S, unsigned G, unsigned T>
SELFSELECT_INLINE auto operator+(const Jet<F, S>& a, const Jet<G, T>& b) {
  Jet<F | G, S | T> sum(a.value + b.value);
  sum.add(all(1), a);
  sum.add(all(1), b);
  return sum;
}

template <unsigned F, unsigned S, unsigned G, unsigned T>
SELFSELECT_INLINE auto operator*(const Jet<F, S>& a, const Jet<G, T>& b) {
  Jet<F | G, S | T | pairs(F, G)> product(a.value * b.value);
  product.add(b.value, a);
  product.add(a.value, b);
  product.add_outer(all(1), a, b);
  product.add_outer(all(1), b, a);
  return product;
}

// A number, or a pack of data, counts as a constant on the left of a jet.
template <unsigned F, unsigned S>
SELFSELECT_INLINE auto operator+(Pack a, const Jet<F, S>& b) {
  return Jet<0, 0>(a) + b;
}

template <unsigned F, unsigned S>
SELFSELECT_INLINE auto operator*(Pack a, const Jet<F, S>& b) {
  return Jet<0, 0>(a) * b;
}

template <unsigned F, unsigned S>
SELFSELECT_INLINE auto operator+(double a, const Jet<F, S>& b) {
  return all(a) + b;
}

template <unsigned F, unsigned S>
SELFSELECT_INLINE auto operator*(double a, const Jet<F, S>& b) {
  return all(a) * b;
}

template <unsigned F, unsigned S>
SELFSELECT_INLINE auto operator-(const Jet<F, S>& a) {
  return -1.0 * a;
}

template <class Left, unsigned F, unsigned S>
SELFSELECT_INLINE auto operator-(const Left& a, const Jet<F, S>& b) {
  return a + -b;
}

// A function of all four inputs.
using Jet4 = Jet<15, 1023>;

// The kernel of a formula in its inputs and any one datum: `Formula::of()`.
template <class Formula, int Inputs, int Data = 0, int Indexes = Inputs>
struct FormulaKernel {
  static constexpr int kInputs = Inputs;
  static constexpr int kIndexes = Indexes;
  static constexpr int kData = Data;
  const double* const* const scalars;

  explicit FormulaKernel(const KernelTile& tile) : scalars(tile.inputs) {}

  SELFSELECT_INLINE RowTerms<Inputs> operator()(const Pack* index,
                                                const Pack* data) const {
    return terms(index, data, std::make_integer_sequence<int, Inputs>());
  }

  template <int... K>
  SELFSELECT_INLINE RowTerms<Inputs> terms(
      const Pack* index, [[maybe_unused]] const Pack* data,
      std::integer_sequence<int, K...> /*inputs*/) const {
    const Pack values[] = {
        (K < Indexes ? index[K % Indexes] : all(*scalars[K]))...};
    if constexpr (Data == 0) {
      return terms_of<Inputs>(Formula::of(input<K>(values[K])...));
    } else {
      return terms_of<Inputs>(Formula::of(input<K>(values[K])..., data[0]));
    }
  }
};

}  // namespace selfselect::simd::SELFSELECT_PATH
