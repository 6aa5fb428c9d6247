// Variables on a set of rows, read one tile at a time.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "design/rows.h"
#include "design/variable.h"
#include "simd/routines.h"

namespace selfselect {

struct Tile {
  int count = 0;  // Rows of data.
  int size = 0;   // With padding: copies of the last row, at zero weight.
  const int* rows = nullptr;
  const double* weight = nullptr;
  const double* ones = nullptr;  // 1 on the rows of data, 0 on the padding.
  std::vector<const double*> columns;  // One for each variable.

  simd::Columns slice(Index first, Index width) const {
    return {columns.data() + first, width};
  }
  // Views for elementwise arithmetic on the tile's rows.
  Eigen::Map<Eigen::ArrayXd> array(double* values) const {
    return {values, size};
  }
  Eigen::Map<const Eigen::ArrayXd> array(const double* values) const {
    return {values, size};
  }
  Eigen::Map<const Eigen::ArrayXd> column(Index j) const {
    return array(columns[j]);
  }
  // Writes one value for each row of data to its place in a full column.
  void scatter(const double* values, double* column) const {
    for (int r = 0; r < count; ++r) column[rows[r]] = values[r];
  }
};

class Table {
 public:
  Table(Rows rows, const Variables& variables);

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

  Index line_of(const Column& column);
  Index line_of(const Variable& variable);
  void fill(Index tile, const simd::Routines& simd, simd::Line* lines) const;

  Rows rows_;
  std::map<Column, Index> column_lines_;  // Each column is read only once.
  std::vector<Combination> combinations_;
  std::vector<Index> variable_lines_;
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
