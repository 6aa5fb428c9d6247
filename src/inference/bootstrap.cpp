#include "inference/bootstrap.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace selfselect {
namespace {

// SplitMix64 (Steele, Lea and Flood 2014), which costs nothing to seed.
class RandomStream {
 public:
  RandomStream(std::uint32_t seed, std::uint32_t replicate)
      : state_(std::uint64_t{seed} << 32U | replicate) {
    state_ = next();
  }
  double uniform() {
    return static_cast<double>(static_cast<std::int64_t>(next() >> 11U)) *
           0x1p-53;
  }

 private:
  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31U);
  }

  std::uint64_t state_;
};

// In both, `ends` has the units' cumulative frequencies, or none if all are 1.
Vector draw_counts(Index units, const std::vector<double>& ends,
                   RandomStream& random) {
  const double total = ends.empty() ? static_cast<double>(units) : ends.back();
  Vector counts = Vector::Zero(units);
  for (Index k = std::llround(total); k > 0; --k) {
    const double place = random.uniform() * total;
    ++counts[ends.empty()
                 ? static_cast<Index>(place)
                 : std::upper_bound(ends.begin(), ends.end() - 1, place) -
                       ends.begin()];
  }
  return counts;
}

Vector draw_weights(Index units, const std::vector<double>& ends,
                    RandomStream& random) {
  Vector weights = Vector::Zero(units);
  for (Index unit = 0; unit < units; ++unit) {
    const double frequency =
        ends.empty() ? 1 : ends[unit] - (unit > 0 ? ends[unit - 1] : 0);
    const Index copies = std::max<Index>(std::llround(frequency), 1);
    for (Index k = 0; k < copies; ++k) {
      weights[unit] -= std::log1p(-random.uniform());
    }
    weights[unit] *= frequency / static_cast<double>(copies);
  }
  return weights;
}

}  // namespace

Resampler::Resampler(const Sample& sample, const Groups& clusters,
                     bool frequency_weights, Scheme scheme)
    : sample_(sample), scheme_(scheme) {
  const Rows& rows = sample.used;
  std::vector<int> unit_of_cluster(clusters.count + 1, -1);
  double total = 0;
  for (const int row : rows) {
    int own = -1;
    int& unit = clusters.of_row == nullptr
                    ? own
                    : unit_of_cluster[clusters.of_row[row]];
    const bool is_new = unit < 0;
    if (is_new) unit = static_cast<int>(units_++);
    unit_of_row_.push_back(unit);
    if (is_new && frequency_weights &&
        (clusters.of_row == nullptr || clusters.repeat)) {
      cumulative_frequency_.push_back(total += rows.weight()[row]);
    }
  }
}

Sample Resampler::draw(std::uint32_t seed, std::uint32_t replicate) const {
  const std::vector<double>& ends = cumulative_frequency_;
  RandomStream random(seed, replicate);
  const Vector counts = scheme_ == kResample
                            ? draw_counts(units_, ends, random)
                            : draw_weights(units_, ends, random);
  const Rows& rows = sample_.used;
  const bool keeps_weights = ends.empty() && !rows.weight().is_one();
  Vector weights = zero_column(sample_.size);
  for (Index k = 0; k < rows.size(); ++k) {
    const int row = rows.data()[k];
    weights[row] =
        counts[unit_of_row_[k]] * (keeps_weights ? rows.weight()[row] : 1);
  }
  return {sample_.regime.integer, sample_.regime_count(), sample_.size,
          Variable(std::move(weights)).columns[0]};
}

}  // namespace selfselect
