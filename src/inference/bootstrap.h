// The bootstrap. A replicate is a vector of counts that scales the weights, so
// no data are copied. Its random stream depends only on the seed and its
// number, so threads, workers and batches cannot change it.
#pragma once

#include <cstdint>
#include <vector>

#include "design/rows.h"

namespace selfselect {

class Resampler {
 public:
  // To reweight is to give each unit an exponential weight in place of a count
  // (Rubin 1981). No unit is then left out.
  enum Scheme { kResample, kReweight };

  // Draws rows if `clusters.of_row` is null. Rows with frequency weights are
  // drawn as if they were repeated.
  Resampler(const Sample& sample, const Groups& clusters,
            bool frequency_weights, Scheme scheme);

  Sample draw(std::uint32_t seed, std::uint32_t replicate) const;

 private:
  const Sample& sample_;
  Scheme scheme_;
  std::vector<int> unit_of_row_;  // For each row in use.
  Index units_ = 0;
  std::vector<double> cumulative_frequency_;  // Empty if each unit counts once.
};

}  // namespace selfselect
