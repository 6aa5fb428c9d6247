// The multinomial logit, and the controls that carry it into a second step.
#pragma once

#include "simd/jet_functions.h"

namespace selfselect::simd::SELFSELECT_PATH {

// The log probability of a level. Inputs: an index for each level but the
// first, of which there may be any number. Data: the level, from 0.
inline double evaluate_multinomial(const KernelTile& tile, int size) {
  const int count = tile.count;
  Pack total = {};
  for (int r = 0; r < size; r += kLanes) {
    const Pack level = load(tile.inputs[count] + r);
    const Pack weight = load(tile.weight + r);
    Pack shares[kMostInputs], top = {}, own = {};
    for (int k = 0; k < count; ++k) {
      shares[k] = load(tile.inputs[k] + r);
      top = at_least(shares[k], top);
      own = level == k + 1.0 ? shares[k] : own;
    }
    Pack sum = exp(-top);
    for (int k = 0; k < count; ++k) sum += shares[k] = exp(shares[k] - top);
    const Pack value = own - top - log(sum) + 0 * sum, inverse = 1 / sum;
    total += weight * value;
    store(tile.results[kValueLine].values + r, value);
    for (int k = 0; k < count; ++k) {
      shares[k] *= inverse;
      const Pack weighted = weight * shares[k];
      store(tile.results[first_line(k)].values + r,
            (level == k + 1.0 ? weight : Pack{}) - weighted);
      for (int l = 0; l <= k; ++l) {
        store(tile.results[second_line(k, l)].values + r,
              weighted * ((k == l ? 1.0 : 0.0) - shares[l]));
      }
    }
  }
  return sum_lanes(total);
}

// The next two take a level's log probability. It stays just short of 0.
template <class Input>
SELFSELECT_INLINE Input uncertain(Input log_p) {
  log_p.value = at_most(log_p.value, all(-1e-12));
  return log_p;
}

// P log P / (1 - P): the mean of a level's Gumbel error among those who choose
// another (Dubin and McFadden 1984). Its series serves where that cancels.
struct OtherLevel {
  template <class Input>
  static SELFSELECT_INLINE auto of(const Input& log_p) {
    const auto x = uncertain(log_p);
    const auto square = x * x;
    const auto series =
        -1.0 - 0.5 * x +
        square * (-1.0 / 12 + square * (1.0 / 720 - (1.0 / 30240) * square));
    return select(x.value > -0.05, widened(series),
                  widened(x * exp(x - log_complement(x))));
  }
};

// The Mills ratio at the probit index that gives P (Lee 1983).
struct LeeRatio {
  template <class Input>
  static SELFSELECT_INLINE auto of(const Input& log_p) {
    const auto x = uncertain(log_p);
    const auto z = normal_score(x - log_complement(x));
    return exp(-kLogRoot2Pi - 0.5 * z * z - x);
  }
};

}  // namespace selfselect::simd::SELFSELECT_PATH
