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

void add_coefficients(const Estimate& step, Estimate& whole) {
  for (const Index j : step.separated)
    whole.separated.push_back(whole.coefficients.size() + j);
  whole.coefficients = concatenate(whole.coefficients, step.coefficients);
  if (step.status != Status::kConverged) whole.status = step.status;
}

Estimate ascent_estimate(const Ascent& ascent, Vector coefficients,
                         const Matrix& jacobian, Scores scores) {
  const Index size = ascent.at.size();
  const Matrix inverse = ascent.converged() ? ascent.factor.inverse()
                                            : Matrix::Constant(size, size, NAN);
  Estimate estimate;
  estimate.coefficients = std::move(coefficients);
  estimate.vcov = sandwich(jacobian, inverse);
  estimate.status = ascent.status;
  estimate.iterations = ascent.iterations;
  estimate.log_likelihood = ascent.top.value;
  estimate.influence = [scores = std::move(scores), jacobian,
                        inverse](const Executor& executor) {
    return Influence{scores(executor), product(jacobian, inverse)};
  };
  return estimate;
}

Estimate likelihood_estimate(std::shared_ptr<const Likelihood> likelihood,
                             const Ascent& ascent, Vector coefficients,
                             const Matrix& jacobian, const Sample& sample) {
  return ascent_estimate(ascent, std::move(coefficients), jacobian,
                         [likelihood = std::move(likelihood), at = ascent.at,
                          rows = sample.size](const Executor& executor) {
                           return likelihood->scores(at, rows, executor);
                         });
}

}  // namespace selfselect
