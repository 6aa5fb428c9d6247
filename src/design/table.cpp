#include "design/table.h"

#include <algorithm>
#include <utility>

namespace selfselect {
namespace {

using simd::kTileRows;

// Fewer dummies than this are quicker as plain columns.
constexpr Index kFewestFactorColumns = 6;
constexpr Index kMaxCachedTiles = 128;
constexpr Index kMaxCachedLines = 32768;  // 66 MiB

int rows_in_tile(const Rows& rows, Index tile) {
  return static_cast<int>(
      std::min<Index>(kTileRows, rows.size() - tile * kTileRows));
}

// The end of the run of dummies, for ascending cells, that starts at `first`.
Index end_of_dummies(const Variables& variables, Index first) {
  Index end = first;
  for (int cell = 0; end < length(variables) && variables[end].is_column();
       ++end) {
    const Column& column = variables[end].columns[0];
    if (column.only_cell <= cell ||
        column.source() != variables[first].columns[0].source())
      break;
    cell = column.only_cell;
  }
  return end;
}

void read_column(const Column& column, const int* rows, const int* upcoming,
                 int size, const simd::Routines& simd, double* out) {
  if (column.real != nullptr) {
    simd.gather(column.real, rows, upcoming, size, out);
  } else if (column.integer != nullptr) {
    for (int r = 0; r < size; ++r) out[r] = column.integer[rows[r]];
  } else {
    std::fill_n(out, kTileRows, 1.0);
  }
  if (column.cell == nullptr) return;
  for (int r = 0; r < size; ++r) {
    out[r] *= column.lookup[column.cell[rows[r]] - 1];
  }
}

}  // namespace

Table::Table(Rows rows, const Variables& variables, Dummies dummies)
    : rows_(std::move(rows)),
      ones_line_(line_of(Column{})),
      weight_line_(line_of(rows_.weight())) {
  variable_lines_.reserve(variables.size());
  for (Index j = 0; j < length(variables); j = length(variable_lines_)) {
    const Index end = dummies == kFactors ? end_of_dummies(variables, j) : j;
    if (end - j >= kFewestFactorColumns) {
      add_factor(variables, j, end);
    } else {
      variable_lines_.push_back(line_of(variables[j]));
    }
  }
}

void Table::add_factor(const Variables& variables, Index first, Index end) {
  const Column& example = variables[first].columns[0];
  Vector places = Vector::Constant(example.cells, -1);
  for (Index j = first; j < end; ++j) {
    places[variables[j].columns[0].only_cell - 1] = static_cast<double>(j);
  }
  const Column which =
      Column{nullptr, nullptr, example.cell}.looking_up(std::move(places));
  factors_.push_back({first, end, line_of(which),
                      line_of(Column{example.real, example.integer})});
  variable_lines_.resize(end, -1);
}

Index Table::line_of(const Column& column) {
  const auto [entry, is_new] = column_lines_.emplace(column, line_count_);
  if (is_new) ++line_count_;
  return entry->second;
}

Index Table::line_of(const Variable& variable) {
  if (variable.is_column()) return line_of(variable.columns[0]);
  Combination combination{line_count_++, {}, variable.coefficients};
  for (const Column& column : variable.columns) {
    combination.sources.push_back(line_of(column));
  }
  combinations_.push_back(std::move(combination));
  return combinations_.back().line;
}

void Table::fill(Index tile, const simd::Routines& simd,
                 simd::Line* lines) const {
  const int count = rows_in_tile(rows_, tile);
  const int size = padded(count);
  int rows[kTileRows];
  std::copy_n(rows_.data() + tile * kTileRows, count, rows);
  std::fill(rows + count, rows + size, rows[count - 1]);
  const int* const upcoming =
      tile + 2 < tiles() ? rows_.data() + (tile + 1) * kTileRows : rows;
  for (const auto& [column, line] : column_lines_) {
    read_column(column, rows, upcoming, size, simd, lines[line].values);
  }
  std::vector<const double*> sources;
  for (const Combination& combination : combinations_) {
    sources.resize(combination.sources.size());
    for (Index k = 0; k < length(sources); ++k) {
      sources[k] = lines[combination.sources[k]].values;
    }
    simd.combine({sources.data(), length(sources)},
                 combination.coefficients.data(), size,
                 lines[combination.line].values);
  }
  for (int r = count; r < size; ++r) {
    lines[ones_line_].values[r] = lines[weight_line_].values[r] = 0;
  }
}

void Table::cache_if_small(const simd::Routines& simd) {
  if (tiles() > kMaxCachedTiles || tiles() * line_count_ > kMaxCachedLines) {
    return;
  }
  cache_.reset(new simd::Line[tiles() * line_count_]);
  for (Index tile = 0; tile < tiles(); ++tile) {
    fill(tile, simd, &cache_[tile * line_count_]);
  }
}

TableReader::TableReader(const Table& table, const simd::Routines& simd)
    : table_(table),
      simd_(simd),
      scratch_(table.cache_ ? nullptr : new simd::Line[table.line_count_]) {
  tile_.columns.resize(table.variable_lines_.size());
}

const Tile& TableReader::read(Index tile) {
  if (scratch_) table_.fill(tile, simd_, scratch_.get());
  const simd::Line* const lines =
      scratch_ ? scratch_.get() : &table_.cache_[tile * table_.line_count_];
  tile_.count = rows_in_tile(table_.rows_, tile);
  tile_.size = padded(tile_.count);
  tile_.rows = table_.rows_.data() + tile * kTileRows;
  tile_.weight = lines[table_.weight_line_].values;
  tile_.ones = lines[table_.ones_line_].values;
  for (Index j = 0; j < length(tile_.columns); ++j) {
    const Index line = table_.variable_lines_[j];
    tile_.columns[j] = line < 0 ? nullptr : lines[line].values;
  }
  tile_.factors.clear();
  for (const Table::Factor& factor : table_.factors_) {
    tile_.factors.push_back({factor.first, factor.end,
                             lines[factor.variable_line].values,
                             lines[factor.value_line].values});
  }
  return tile_;
}

}  // namespace selfselect
