#include "panel/cohort.h"

#include <algorithm>

namespace selfselect {

CohortReader::CohortReader(const People& people, const simd::Routines& simd)
    : people_(people), reader_(people.table(), simd) {
  Index slots = kFirstSlot;
  for (const Design* design : {&people.choice(), &people.outcome()}) {
    for (const Design::Piece& piece : design->pieces) {
      slots += piece.is_factor() ? 2 : piece.width;
    }
  }
  values_.setZero(people.longest() + simd::kTileRows + simd::kRowMultiple,
                  slots);
}

void CohortReader::for_each_tile(
    const std::function<void(const Tile&, Index)>& visit) {
  if (only_tile_ != nullptr) return visit(*only_tile_, 0);
  for (Index first = 0; first < cohort_.rows; first += simd::kTileRows) {
    const Index count = std::min<Index>(cohort_.rows - first, simd::kTileRows);
    const Tile& tile =
        reader_.read_rows(cohort_.first_row + first, static_cast<int>(count));
    tile.clear_missing();  // Unselected rows may lack the outcome's columns.
    visit(tile, first);
    if (count == cohort_.rows) only_tile_ = &tile;
  }
}

void CohortReader::read(const Cohort& cohort, const Vector& parameters) {
  cohort_ = cohort;
  only_tile_ = nullptr;
  for_each_tile(
      [&](const Tile& tile, Index first) { store(tile, first, parameters); });
}

void CohortReader::store(const Tile& tile, Index first,
                         const Vector& parameters) {
  const auto slot = [&](Index k) { return tile.array(&values_(first, k)); };
  people_.choice().write_index(tile, parameters.data(), slot(kZ).data());
  slot(kZ) += tile.column(People::kOffset);
  people_.outcome().write_index(tile, &parameters[people_.choice().width],
                                slot(kM).data());
  slot(kResponse) = tile.column(People::kResponse);
  Index next = kFirstSlot;
  for (const Design* design : {&people_.choice(), &people_.outcome()}) {
    for (const Design::Piece& piece : design->pieces) {
      if (!piece.is_factor()) {
        for (Index j = 0; j < piece.width; ++j)
          slot(next++) = tile.column(piece.place + j);
        continue;
      }
      const TileFactor& factor = tile.factors[piece.place];
      for (int r = 0; r < tile.count; ++r) {
        values_(first + r, next) = piece.column_of_cell[factor.cell[r]];
      }
      slot(next + 1) = tile.array(factor.value);
      next += 2;
    }
  }
}

// Adds a column for each level of a factor that the person has.
void CohortReader::add_levels(Index first_parameter, Index slot, Index row) {
  std::vector<Index>& parameters = person_.parameters;
  const Index first = length(parameters);
  const Index first_level = level_count_;
  for (Index t = 0; t < person_.rows; ++t) {
    const auto column = static_cast<Index>(values_(row + t, slot));
    if (column < 0) continue;
    const Index place = std::find(parameters.begin() + first, parameters.end(),
                                  first_parameter + column) -
                        parameters.begin();
    if (place == length(parameters)) {
      if (level_count_ == length(levels_))
        levels_.emplace_back(people_.longest());
      levels_[level_count_].head(person_.rows).setZero();
      parameters.push_back(first_parameter + column);
      person_.columns.push_back(levels_[level_count_++].data());
    }
    levels_[first_level + place - first][t] = values_(row + t, slot + 1);
  }
}

const PersonRows& CohortReader::rows_of(const Person& person) {
  const Index row = person.first - cohort_.first_row;
  person_.selected = person.selected;
  person_.rows = person.rows;
  person_.z = &values_(row, kZ);
  person_.m = &values_(row, kM);
  person_.response = &values_(row, kResponse);
  person_.columns.clear();
  person_.parameters.clear();
  level_count_ = 0;
  Index next = kFirstSlot;
  Index first_parameter = 0;
  for (const Design* design : {&people_.choice(), &people_.outcome()}) {
    const bool is_outcome = design == &people_.outcome();
    if (is_outcome) person_.choice_columns = length(person_.columns);
    for (const Design::Piece& piece : design->pieces) {
      if (piece.is_factor()) {
        add_levels(first_parameter, next, row);
        next += 2;
        continue;
      }
      for (Index j = 0; j < piece.width; ++j) {
        person_.columns.push_back(&values_(row, next++));
        person_.parameters.push_back(first_parameter + piece.first + j);
      }
    }
    first_parameter += design->width;
  }
  return person_;
}

}  // namespace selfselect
