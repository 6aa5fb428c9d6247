#include "models/model.h"

#include <utility>

namespace selfselect {
namespace {

// The means' influence were the coefficients known. A constant score for each
// term centres its rows.
Influence influence_of(const Means& means) {
  const Index count = means.values.size();
  Influence own{means.terms, Matrix::Zero(count, count + length(means.terms))};
  own.bread.diagonal() = means.totals.cwiseInverse();
  Index first = 0;
  for (const ScoreTerm& term : means.terms) {
    own.bread.col(count + length(own.terms) - length(means.terms))
        .segment(first, term.width()) =
        -means.values.cwiseQuotient(means.totals).segment(first, term.width());
    own.terms.push_back({{Variable::one()}, Variable::one(), term.regimes});
    first += term.width();
  }
  return own;
}

}  // namespace

Vector mark_aliased(const Basis& basis, Vector raw) {
  for (Index j = 0; j < raw.size(); ++j) {
    if (!basis.keeps(j)) raw[j] = NAN;
  }
  return raw;
}

Vector without_aliased(const Vector& coefficients) {
  return coefficients.array().isNaN().select(0, coefficients);
}

Estimate reexpress(Estimate estimate, Vector coefficients, Matrix jacobian) {
  estimate.coefficients = std::move(coefficients);
  const auto slopes = std::make_shared<const Matrix>(std::move(jacobian));
  const auto mapped = [slopes](auto inner) {
    return [slopes, inner](const Executor& executor) {
      auto result = inner(executor);
      result.bread = product(*slopes, result.bread);
      return result;
    };
  };
  if (estimate.covariance) estimate.covariance = mapped(estimate.covariance);
  if (estimate.influence) estimate.influence = mapped(estimate.influence);
  return estimate;
}

Estimate map_linearly(Estimate estimate, const Matrix& map) {
  Vector coefficients = product(map, estimate.coefficients);
  return reexpress(std::move(estimate), std::move(coefficients), map);
}

void add_coefficients(const Estimate& step, Estimate& whole) {
  for (const Index j : step.separated)
    whole.separated.push_back(whole.coefficients.size() + j);
  whole.coefficients = concatenate(whole.coefficients, step.coefficients);
  if (step.status != Status::kConverged) whole.status = step.status;
}

Estimate with_means(Estimate estimate, Means means) {
  estimate.coefficients = concatenate(estimate.coefficients, means.values);
  estimate.covariance = nullptr;
  estimate.influence = [first = estimate.influence,
                        means = std::move(means)](const Executor& executor) {
    Influence all = first(executor);
    const Influence own = influence_of(means);
    Matrix slopes = Matrix::Zero(own.bread.cols(), means.slopes.cols());
    slopes.topRows(means.values.size()) =
        means.totals.asDiagonal() * means.slopes;
    all.add_step(own, slopes, Matrix(all.bread), executor);
    return all;
  };
  return estimate;
}

Estimate robust_estimate(Vector coefficients,
                         std::function<Influence(const Executor&)> influence) {
  Estimate estimate;
  estimate.coefficients = std::move(coefficients);
  estimate.influence = std::move(influence);
  return estimate;
}

Estimate ascent_estimate(const Ascent& ascent, Vector coefficients,
                         Matrix jacobian, Scores scores) {
  for (const Index j : ascent.held) jacobian.col(j).setZero();
  const auto slopes = std::make_shared<const Matrix>(std::move(jacobian));
  Estimate estimate;
  estimate.coefficients = std::move(coefficients);
  estimate.status = ascent.status;
  estimate.iterations = ascent.iterations;
  estimate.held = ascent.held;
  estimate.log_likelihood = ascent.top.value;
  estimate.covariance = [slopes, factor = ascent.factor](const Executor&) {
    return Covariance{*slopes, factor.inverse()};
  };
  estimate.influence = [scores = std::move(scores), slopes,
                        factor = ascent.factor](const Executor& executor) {
    return Influence{scores(executor), product(*slopes, factor.inverse())};
  };
  return estimate;
}

Estimate likelihood_estimate(std::shared_ptr<const Likelihood> likelihood,
                             const Ascent& ascent, Vector coefficients,
                             Matrix jacobian, const Sample& sample) {
  const auto scores = [likelihood = std::move(likelihood), at = ascent.at,
                       held = ascent.held,
                       rows = sample.size](const Executor& executor) {
    std::vector<ScoreTerm> terms = likelihood->scores(at, rows, executor);
    const Index count = length(terms);
    const auto pairs = [=](const Sample& /*all*/, const Executor& workers) {
      return likelihood->curvatures(at, count, rows, workers);
    };
    terms[0].curvature = std::make_shared<const Curvature>(
        Curvature{count, pairs, held, likelihood->dependence().empty()});
    return terms;
  };
  return ascent_estimate(ascent, std::move(coefficients), std::move(jacobian),
                         scores);
}

}  // namespace selfselect
