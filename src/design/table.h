// Variables on a set of rows, read one tile at a time.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "design/rows.h"
#include "design/tile.h"

namespace selfselect {

inline int padded(Index count) {
  const Index multiples = (count + simd::kRowMultiple - 1) / simd::kRowMultiple;
  return static_cast<int>(multiples * simd::kRowMultiple);
}

class Table {
 public:
  // With kFactors, long runs of dummies are read as one column. Only the
  // functions of design/products.h can use them.
  enum Dummies { kColumns, kFactors };

  Table(Rows rows, const Variables& variables, Dummies dummies = kColumns);

  const Rows& rows() const { return rows_; }
  Index tiles() const {
    return (rows_.size() + simd::kTileRows - 1) / simd::kTileRows;
  }
  // Keeps the tiles of a small table, for one that is read many times.
  void cache_if_small(const simd::Routines& simd);

 private:
  friend class TableReader;
  using Lines = std::unique_ptr<simd::Line[]>;

  // A variable that is computed from the lines of several columns.
  struct Combination {
    Index line;
    std::vector<Index> sources;
    std::vector<double> coefficients;
  };

  struct Factor {
    Index first;
    Index end;
    Index variable_line;
    Index value_line;
  };

  void add_factor(const Variables& variables, Index first, Index end);
  Index line_of(const Column& column);
  Index line_of(const Variable& variable);
  void fill(Index tile, const simd::Routines& simd, simd::Line* lines) const;

  Rows rows_;
  std::map<Column, Index> column_lines_;  // Each column is read only once.
  std::vector<Combination> combinations_;
  std::vector<Factor> factors_;
  std::vector<Index> variable_lines_;  // Negative within a factor.
  Index line_count_ = 0;
  Index ones_line_ = 0;
  Index weight_line_ = 0;
  Lines cache_;
};

// One thread's view of a table.
class TableReader {
 public:
  TableReader(const Table& table, const simd::Routines& simd);
  // The tile lasts until the next read.
  const Tile& read(Index tile);

 private:
  const Table& table_;
  const simd::Routines& simd_;
  Table::Lines scratch_;
  Tile tile_;
};

}  // namespace selfselect
