// A panel's rows in order of person, each person's selected rows first. Every
// pass reads them person by person, so they are sorted and stored once.
#pragma once

#include <vector>

#include "models/margin.h"

namespace selfselect {

struct Person {
  Index number = 0;  // Among all the groups, from 0.
  Index first = 0;   // Row.
  Index selected = 0;
  Index rows = 0;
  double weight = 0;
};

// Whole people on a few hundred rows, padded with zeros for the SIMD routines.
struct Cohort {
  std::vector<Person> people;
  Index first = 0;
  int size = 0;
};

class People {
 public:
  People(const ChoiceFit& choice, const MarginFit& outcome, const Groups& ids,
         const Sample& sample, const Executor& executor);

  const std::vector<Cohort>& cohorts() const { return cohorts_; }
  Index rows() const { return columns_.rows(); }
  Index longest() const { return longest_; }
  Index choice_width() const { return choice_width_; }
  Index outcome_width() const { return width() - choice_width_; }
  // The choice's working columns, then the outcome's: 0 where it is not seen.
  Index width() const { return columns_.cols() - 2; }
  const double* column(Index j) const { return &columns_(0, j); }
  const double* offset() const { return column(width()); }
  const double* response() const { return column(width() + 1); }

 private:
  // Cuts the people into cohorts, and returns the number of rows that they
  // span.
  Index form_cohorts(std::vector<Person>& people);

  Index choice_width_;
  Index longest_ = 0;
  std::vector<Cohort> cohorts_;
  Matrix columns_;
};

}  // namespace selfselect
