#include "panel/people.h"

#include <algorithm>

#include "design/passes.h"

namespace selfselect {
namespace {

std::vector<Person> count_rows(const Groups& ids, const Sample& sample) {
  std::vector<Person> people(ids.count);
  const Rows& rows = sample.rows[kBothRegimes];
  for (const int row : rows) {
    Person& person = people[ids.of_row[row] - 1];
    person.number = ids.of_row[row] - 1;
    person.selected += sample.selected.integer[row];
    ++person.rows;
    person.weight = rows.weight()[row];
  }
  return people;
}

std::vector<Index> sorted_places(std::vector<Person> people, const Groups& ids,
                                 const Sample& sample) {
  std::vector<Index> places(sample.size);
  for (const Regime regime : {kSelected, kUnselected}) {
    for (const int row : sample.rows[regime]) {
      places[row] = people[ids.of_row[row] - 1].first++;
    }
  }
  return places;
}

}  // namespace

Index People::form_cohorts(std::vector<Person>& people) {
  Index end = 0;
  for (Person& person : people) {
    if (person.rows == 0) continue;
    if (cohorts_.empty() || cohorts_.back().size >= simd::kTileRows) {
      end = padded(end);
      cohorts_.push_back({{}, end});
    }
    Cohort& cohort = cohorts_.back();
    person.first = end;
    end += person.rows;
    cohort.people.push_back(person);
    cohort.size = padded(end - cohort.first);
    longest_ = std::max(longest_, person.rows);
  }
  return end;
}

People::People(const ChoiceFit& choice, const MarginFit& outcome,
               const Groups& ids, const Sample& sample,
               const Executor& executor)
    : choice_width_(choice.size()) {
  std::vector<Person> people = count_rows(ids, sample);
  columns_.setZero(form_cohorts(people) + simd::kRowMultiple,
                   choice.size() + outcome.basis.size() + 2);
  const std::vector<Index> places = sorted_places(people, ids, sample);
  // The last variable goes to the column `last`, and the rest from `first` on.
  const auto store = [&](Regime regime, Variables variables,
                         const Variable& extra, Index first, Index last) {
    variables.push_back(extra);
    for_each_tile(
        Table(sample.rows[regime], variables), executor, [&](const Tile& tile) {
          for (Index j = 0; j < length(variables); ++j) {
            double* const to =
                &columns_(0, j + 1 < length(variables) ? first + j : last);
            for (int r = 0; r < tile.count; ++r)
              to[places[tile.rows[r]]] = tile.columns[j][r];
          }
        });
  };
  store(kBothRegimes, choice.index.design, choice.index.offset, 0, width());
  store(kSelected, outcome.index.design, outcome.response, choice_width_,
        width() + 1);
}

}  // namespace selfselect
