// The control h = E[v | choice], where the choice is 1 if a + v > 0 for an
// index a and a standard normal v. It is the Mills ratio for those who choose
// 1, and minus that of the other tail for the rest. It carries a probit into a
// later step, and is also the factor on the regressors in the probit's scores.
#pragma once

#include <functional>

#include "models/single.h"

namespace selfselect {

// delta = -dh/da = 1 - Var(v | choice)
template <class Array>
auto control_delta(const Array& h, const Array& a) {
  return h * (h + a);
}

// Its derivative in a.
template <class Array>
auto delta_slope(const Array& h, const Array& a) {
  return h - control_delta(h, a) * (2 * h + a);
}

// On one tile.
struct TileControl {
  simd::Line value, delta;

  TileControl(const Tile& tile, const double* index, const double* choice);
};

// Writes the control, and perhaps delta, into full columns. Returns the
// weighted sum of delta for each choice.
Vector write_control(const ChoiceFit& choice, const Sample& sample,
                     const Executor& executor, double* control,
                     double* deltas = nullptr);

// The influence on a probit's coefficients, from its control.
Influence probit_influence(const ChoiceFit& probit, const Variable& control);

// An estimated index of the choice, for a later step to build on.
struct FirstStep {
  Estimate estimate;
  Variable index;
  Variables gradient;  // The index's derivatives in some parameters.
  Matrix bread;        // Of those parameters; empty in a bootstrap replicate.
};

FirstStep first_step(const ChoiceFit& choice);

// Puts a choice's coefficients before those of a step that is linear in its
// response and takes the fitted index as given. `slope` gives the derivative
// of each row's fitted value in the index, through which the choice's error
// enters.
Estimate after_choice(const FirstStep& choice, const Estimate& step,
                      std::function<Variable(const Executor&)> slope,
                      const Sample& sample);

}  // namespace selfselect
