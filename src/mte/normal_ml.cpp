// The normal model of the MTE by maximum likelihood.
#include <utility>

#include "models/selection.h"
#include "mte/mte.h"
#include "numerics/failure.h"

namespace selfselect {
namespace {

// The switching model has the choice's coefficients, then b, sigma and rho in
// each state. The MTE has the choice's, b0, b1 - b0, and then the same errors.
struct Rearrangement {
  Index choice, width;

  Index size() const { return choice + 2 * width + 4; }
  Index state(Regime regime) const { return choice + regime * (width + 2); }

  // Of vectors, or of each column of a matrix.
  Matrix to_mte(const Matrix& x) const {
    Matrix result(size(), x.cols());
    result << x.topRows(choice + width),
        x.middleRows(state(kSelected), width) - x.middleRows(choice, width),
        x.middleRows(choice + width, 2), x.bottomRows(2);
    return result;
  }
  Vector to_switching(const Vector& x) const {
    Vector result(size());
    result << x.head(choice + width), x.segment(size() - 4, 2),
        x.segment(choice, width) + x.segment(choice + width, width), x.tail(2);
    return result;
  }
};

// A column that one state alone lacks has no gain.
void require_same_aliasing(const Rearrangement& order, const Vector& both) {
  for (Index j = 0; j < order.width; ++j) {
    if (std::isnan(both[order.state(kUnselected) + j]) !=
        std::isnan(both[order.state(kSelected) + j])) {
      throw Failure{"collinear_gain", static_cast<int>(j) - 1};
    }
  }
}

}  // namespace

SelectionMl fit_mte_ml(const Equation& selection, const Equation& outcome,
                       const Sample& sample, const Search& search,
                       Controls controls, const Executor& executor) {
  Selection model{selection, {outcome, outcome}, true, search};
  for (const Regime state : {kUnselected, kSelected}) {
    model.outcomes[state].regimes = state;
    model.outcomes[state].family = Family::kNormal;
  }
  const Rearrangement order{length(selection.design), length(outcome.design)};
  if (controls.start.size() > 0) {
    require(controls.start.size() == order.size(),
            "The start has the wrong size.");
    controls.start = order.to_switching(controls.start);
  }
  SelectionMl fit = fit_selection(model, sample, controls, executor);
  require_same_aliasing(order, fit.estimate.coefficients);
  for (Mode& mode : fit.modes)
    mode.coefficients = order.to_mte(mode.coefficients);
  for (Trace& trace : fit.traces) {
    trace.tangent = order.to_mte(trace.tangent);
    for (Vector& point : trace.points) point = order.to_mte(point);
  }
  fit.estimate =
      reexpress(std::move(fit.estimate), fit.modes[fit.chosen].coefficients,
                order.to_mte(Matrix::Identity(order.size(), order.size())));
  return fit;
}

}  // namespace selfselect
