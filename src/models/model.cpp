#include "models/model.h"

#include <utility>

namespace selfselect {

Vector mark_aliased(const Basis& basis, Vector raw) {
  for (Index j = 0; j < raw.size(); ++j) {
    if (!basis.keeps(j)) raw[j] = NAN;
  }
  return raw;
}

Vector without_aliased(const Vector& coefficients) {
  return coefficients.array().isNaN().select(0, coefficients);
}

Estimate reexpress(Estimate estimate, Vector coefficients,
                   const Matrix& jacobian) {
  estimate.coefficients = std::move(coefficients);
  if (estimate.vcov.size() == 0) return estimate;  // A replicate has none.
  estimate.vcov = sandwich(jacobian, estimate.vcov);
  estimate.influence = [inner = std::move(estimate.influence),
                        jacobian](const Executor& executor) {
    Influence influence = inner(executor);
    influence.bread = product(jacobian, influence.bread);
    return influence;
  };
  return estimate;
}

Estimate likelihood_estimate(std::shared_ptr<const Likelihood> likelihood,
                             const Ascent& ascent, Vector coefficients,
                             const Matrix& jacobian, const Sample& sample) {
  const Index size = likelihood->size();
  const Matrix inverse = ascent.converged() ? ascent.factor.inverse()
                                            : Matrix::Constant(size, size, NAN);
  Estimate estimate;
  estimate.coefficients = std::move(coefficients);
  estimate.vcov = sandwich(jacobian, inverse);
  estimate.status = ascent.status;
  estimate.iterations = ascent.iterations;
  estimate.log_likelihood = ascent.top.value;
  estimate.influence = [likelihood = std::move(likelihood), at = ascent.at,
                        jacobian, inverse,
                        rows = sample.size](const Executor& executor) {
    return Influence{likelihood->scores(at, rows, executor),
                     product(jacobian, inverse)};
  };
  return estimate;
}

}  // namespace selfselect
