#include "panel/people.h"

#include <algorithm>
#include <utility>

namespace selfselect {
namespace {

std::vector<Person> count_rows(const Groups& ids, const Sample& sample) {
  std::vector<Person> people(ids.count);
  const Rows& rows = sample.used;
  for (const int row : rows) {
    Person& person = people[ids.of_row[row] - 1];
    person.number = ids.of_row[row] - 1;
    person.selected += sample.regime.integer[row];
    ++person.rows;
    person.weight = rows.weight()[row];
  }
  const auto is_absent = [](const Person& person) { return person.rows == 0; };
  people.erase(std::remove_if(people.begin(), people.end(), is_absent),
               people.end());
  for (Index k = 1; k < length(people); ++k) {
    people[k].first = people[k - 1].first + people[k - 1].rows;
  }
  return people;
}

Rows sorted_rows(const std::vector<Person>& people, const Groups& ids,
                 const Sample& sample) {
  std::vector<Index> places(ids.count);
  for (const Person& person : people) places[person.number] = person.first;
  std::vector<int> numbers = row_numbers(sample.used.size());
  for (const Regime regime : {kSelected, kUnselected}) {
    for (const int row : sample.rows[regime]) {
      numbers[places[ids.of_row[row] - 1]++] = row;
    }
  }
  return {std::move(numbers), Column{}};
}

Variables variables_of(const ChoiceFit& choice, const MarginFit& outcome) {
  Variables variables = {choice.index.offset, outcome.response};
  append(variables, choice.index.design);
  append(variables, outcome.index.design);
  return variables;
}

}  // namespace

People::People(const ChoiceFit& choice, const MarginFit& outcome,
               const Groups& ids, const Sample& sample)
    : people_(count_rows(ids, sample)),
      table_(sorted_rows(people_, ids, sample), variables_of(choice, outcome),
             Table::kFactors),
      choice_(table_.design(kFirstDesign, choice.size())),
      outcome_(
          table_.design(kFirstDesign + choice.size(), outcome.basis.size())) {
  for (Index k = 0; k < length(people_); ++k) {
    const Person& person = people_[k];
    if (cohorts_.empty() ||
        cohorts_.back().rows + person.rows > simd::kTileRows) {
      cohorts_.push_back({k, k, person.first, 0});
    }
    ++cohorts_.back().end_person;
    cohorts_.back().rows += person.rows;
    longest_ = std::max(longest_, person.rows);
  }
}

}  // namespace selfselect
