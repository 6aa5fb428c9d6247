// The rows that a fit uses, by regime, with their weights.
#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <vector>

#include "design/variable.h"
#include "numerics/memory.h"

namespace selfselect {

// Row numbers, which are quickest to read in ascending order. Copies share the
// list.
class Rows {
 public:
  Rows() = default;
  // The weight is 1, or a plain column of doubles.
  Rows(std::vector<int> numbers, const Column& weight);
  static Rows all(Index count);
  // Those whose regime is not negative, and whose weight is positive.
  static Rows in_use(const int* regimes, Index size, const Column& weight);

  Index size() const { return length(*numbers_); }
  const int* data() const { return numbers_->data(); }
  const int* begin() const { return data(); }
  const int* end() const { return data() + size(); }
  const Column& weight() const { return weight_; }
  double total_weight() const { return total_weight_; }
  // Kish's effective number of rows.
  double effective_size() const {
    return total_weight_ * total_weight_ / total_squares_;
  }

  // At most `count` rows, spread evenly but not periodically.
  Rows thinned(Index count) const;

 private:
  std::shared_ptr<const std::vector<int>> numbers_;
  Column weight_;
  double total_weight_ = 0;
  double total_squares_ = 0;
};

struct Groups {
  const int* of_row;  // Counts from 1.
  Index count;
  // Whether a frequency weight repeats the whole group, as in a panel.
  bool repeat = false;
};

// What a row chose, counted from 0. A row that is not in use has a negative
// one.
using Regime = int;
constexpr Regime kUnselected = 0;
constexpr Regime kSelected = 1;

// Consecutive regimes: where an equation is observed, say.
struct Regimes {
  Regime first, last;

  constexpr Regimes(Regime first, Regime last) : first(first), last(last) {}
  // NOLINTNEXTLINE(google-explicit-constructor): one regime is a run of them.
  constexpr Regimes(Regime only) : Regimes(only, only) {}
  bool is_single() const { return first == last; }
  // One comparison, since a branch on the regime would be mispredicted.
  bool has(Regime regime) const {
    return static_cast<unsigned>(regime) - first <=
           static_cast<unsigned>(last - first);
  }
};

constexpr Regimes kAllRegimes{0, std::numeric_limits<Regime>::max() - 1};

inline Regimes overlap(const Regimes& a, const Regimes& b) {
  return {std::max(a.first, b.first), std::min(a.last, b.last)};
}

struct Sample {
  // Each of `regimes` is below `count`. Rows of zero weight are left out.
  Sample(const int* regimes, int count, Index size, const Column& weight);

  int regime_count() const { return static_cast<int>(rows.size()); }
  Rows rows_in(const Regimes& regimes) const;

  Index size;  // Of the columns, rows not in use included.
  Column regime;
  Rows used;
  std::vector<Rows> rows;  // By regime.
};

}  // namespace selfselect
