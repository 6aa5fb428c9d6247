// What one step of an estimator does when a group of rows is deleted.
//
// With s the group's scores, A the step's information and M the group's part of
// it, one Newton step on the other rows moves the estimates by (A - M)^-1 s.
// That is A^-1 u for the larger score u = s + M A^-1 u. It is exact for least
// squares.
#pragma once

#include <vector>

#include "inference/influence.h"
#include "numerics/cholesky.h"

namespace selfselect {

// The columns whose leverage stands for a term's. A smooth curve counts as a
// line in its first coordinate, whose two columns come first.
Variables leverage_design(const ScoreTerm& term);

// The inverse of an information matrix in which some columns may be empty.
Matrix inverse_information(const SymmetricSum& information);

class StepDeletion {
 public:
  // The step starts with this term. A term without curvatures has
  // `masks[term]`.
  StepDeletion(const Influence& influence, Index first_term,
               const Variables& masks, const Sample& sample,
               const Executor& executor);

  Index terms() const { return length(terms_); }
  // A, for each of the step's scores; 0 for those of a curve.
  Matrix score_information() const;

  // Turns the step's part of one group's `scores` from s into u. The group is
  // these rows, by regime, at `share` times their weights.
  void enlarge(const std::vector<Rows>& rows, double share, Vector& scores,
               const Executor& executor) const;
  // Sets the step's part of `lost` to A v, where v is a direction that the
  // other rows leave undetermined and v'Av = 1; or to 0.
  void find_lost(const std::vector<Rows>& rows, double share, Vector& lost,
                 const Executor& executor) const;

 private:
  SymmetricSum information(const std::vector<Rows>& rows,
                           const Executor& executor) const;
  void write(Vector all, const std::vector<Index>& places, const Vector& values,
             Vector& to) const;
  Vector with_line(const Vector& scores, const Vector& line) const;
  Vector without_line(const Vector& own) const;

  std::vector<const ScoreTerm*> terms_;
  std::vector<Variables> designs_;
  Variables curvatures_;
  std::vector<Index> held_;
  Index first_score_, size_ = 0;
  SymmetricSum whole_;  // A
  Matrix on_line_;      // Each column's regression on a smoothed term's line.
  double total_weight_ = 0;
  Matrix inverse_;
};

}  // namespace selfselect
