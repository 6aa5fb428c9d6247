// The rows that a fit uses, by regime, with their weights.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "design/variable.h"

namespace selfselect {

// Ascending row numbers. Copies share the list.
class Rows {
 public:
  Rows() = default;
  Rows(std::vector<int> numbers, const Column& weight);
  static Rows all(Index count);

  Index size() const { return length(*numbers_); }
  const int* data() const { return numbers_->data(); }
  const int* begin() const { return data(); }
  const int* end() const { return data() + size(); }
  const Column& weight() const { return weight_; }
  double total_weight() const { return total_weight_; }
  // Kish's effective number of rows.
  double effective_size() const;

  // At most `count` rows, spread evenly but not periodically.
  Rows thinned(Index count) const;

 private:
  std::shared_ptr<const std::vector<int>> numbers_;
  Column weight_;
  double total_weight_ = 0;
};

enum Regime { kUnselected = 0, kSelected = 1, kBothRegimes = 2 };

inline bool covers(Regime wide, Regime narrow) {
  return wide == narrow || wide == kBothRegimes;
}

struct Sample {
  // `regimes` holds 0 or 1 for a row in use, and a negative number otherwise.
  // Rows of zero weight are left out as well.
  Sample(const int* regimes, Index size, const Column& weight);

  Index size;                // Of the columns, rows not in use included.
  Column selected;           // 0 or 1.
  std::array<Rows, 3> rows;  // By regime.
};

}  // namespace selfselect
