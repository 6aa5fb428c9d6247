// Newton's method with a line search: the one maximiser of every likelihood.
#pragma once

#include <functional>
#include <vector>

#include "numerics/cholesky.h"
#include "numerics/link.h"

namespace selfselect {

struct Evaluation {
  double value = 0;
  Vector gradient;
  SymmetricSum information;  // Minus the Hessian.
};

using Objective = std::function<Evaluation(const Vector&)>;

struct NewtonOptions {
  double tolerance = 0;  // On the Newton decrement, g' H^-1 g.
  int max_iterations = 0;
  std::vector<Index> fixed;
  std::vector<Linked>
      linked;        // Their links limit the steps, and end the climb.
  double slack = 0;  // How far a step may lower an inexact objective.
};

enum class Status { kConverged, kBoundary, kIterationLimit, kStalled };

struct Ascent {
  Vector at;
  Evaluation top;
  Cholesky factor;  // Of the information in the parameters that are free.
  Status status = Status::kStalled;
  int iterations = 0;
  // The last step, if the steps had stopped shrinking fast. The climb may then
  // have been following a few rows into the flat tail of their likelihood.
  Vector creep;
  // The parameters that fell to their links' floors, and were held there.
  std::vector<Index> held;

  bool converged() const { return status == Status::kConverged; }
};

Ascent maximise(const Objective& objective, const Vector& start,
                const NewtonOptions& options);

}  // namespace selfselect
