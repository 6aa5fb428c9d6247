#include "models/linear.h"

#include <utility>

#include "design/passes.h"
#include "numerics/failure.h"

namespace selfselect {
namespace {

// The weighted sum of slope * design * z', over the step's designs.
Matrix index_jacobian(const Influence& step, const Variables& z,
                      const Variable& slope, const Sample& sample,
                      const Executor& executor) {
  Variables columns;
  for (const ScoreTerm& term : step.terms) append(columns, term.design);
  const Index k = length(columns);
  const Index p = length(z);
  append(columns, z);
  columns.push_back(slope);
  const Table table(sample.rows[step.terms[0].regime], columns);
  const Vector sums = sum_tiles(
      {&table}, k * p, k * p, executor,
      [&](Index, const Tile& tile, double* to) {
        simd::Line weight;
        tile.array(weight.values) =
            tile.array(tile.weight) * tile.column(k + p);
        executor.simd.cross(
            {tile.slice(0, k), tile.slice(k, p), weight.values, to, k},
            tile.size);
      });
  return Matrix::Map(sums.data(), k, p);
}

}  // namespace

Influence LinearFit::influence(const Variable& error, Regime regime,
                               Index collinear) const {
  const Index size = basis.size();
  const Index plain = size - collinear;
  const Matrix inverse = solve_upper(basis.root, Matrix::Identity(size, size));
  Variables design = basis.columns;
  for (Index j = plain; j < size; ++j)
    design[j] = combine(basis.columns, inverse.col(j));
  const Matrix to_orthonormal =
      block_diagonal(inverse.topLeftCorner(plain, plain).transpose(),
                     Matrix::Identity(collinear, collinear));
  return {{{design, error, regime}},
          product(basis.to_raw(), product(inverse, to_orthonormal))};
}

LinearFit fit_least_squares(const Variables& regressors,
                            const Variable& response, const Rows& rows,
                            const Executor& executor, const Variables& actual) {
  const Index last = length(regressors);
  Variables columns = regressors;
  columns.push_back(response);
  const Basis all = make_basis(columns, rows, executor);
  LinearFit fit{all.head(last), {}, {}};
  if (!all.keeps(last)) {
    const bool is_short = rows.size() <= fit.basis.size();
    throw Failure{is_short ? "too_few_rows" : "perfect_fit", 1};
  }
  const Vector working = all.regress(last, fit.basis.size());
  fit.coefficients = product(fit.basis.to_raw(), working);
  fit.residual =
      response - (actual.empty() ? combine(fit.basis.columns, working)
                                 : combine(actual, fit.coefficients));
  return fit;
}

LinearFit fit_instrumental(const Variables& exogenous,
                           const Variables& endogenous,
                           const Variables& instruments,
                           const Variable& response, const Rows& rows,
                           const Executor& executor) {
  Variables fits = exogenous;
  if (endogenous.empty()) {
    return fit_least_squares(fits, response, rows, executor);
  }
  Variables columns = exogenous;
  append(columns, instruments);
  const Index first = length(columns);
  append(columns, endogenous);
  const Basis all = make_basis(columns, rows, executor);
  const Variables known = all.head(first).columns;
  for (Index j = first; j < all.raw_size(); ++j) {
    fits.push_back(combine(known, all.regress(j, length(known))));
  }
  Variables actual = exogenous;
  append(actual, endogenous);
  return fit_least_squares(fits, response, rows, executor, actual);
}

Variable multiply(const Variable& a, const Variable& b, const Rows& rows,
                  Index size, const Executor& executor) {
  Vector values = Vector::Zero(size);
  for_each_tile(Table(rows, {a, b}), executor, [&](const Tile& tile) {
    simd::Line line;
    tile.array(line.values) = tile.column(0) * tile.column(1);
    tile.scatter(line.values, values.data());
  });
  return Variable(std::move(values));
}

Estimate robust_estimate(Vector coefficients,
                         std::function<Influence(const Executor&)> influence) {
  Estimate estimate;
  estimate.vcov.setConstant(coefficients.size(), coefficients.size(), NAN);
  estimate.coefficients = std::move(coefficients);
  estimate.influence = std::move(influence);
  return estimate;
}

Estimate after_choice(const ChoiceFit& choice, const Estimate& step,
                      std::function<Variable(const Executor&)> slope,
                      const Sample& sample) {
  Estimate estimate = robust_estimate(
      concatenate(choice.estimate.coefficients, step.coefficients),
      [choice, own = step.influence, slope = std::move(slope),
       sample](const Executor& executor) {
        Influence both = choice.estimate.influence(executor);
        const Influence second = own(executor);
        const Matrix jacobian = index_jacobian(
            second, choice.index.design, slope(executor), sample, executor);
        append(both.terms, second.terms);
        both.bread = block_diagonal(both.bread, second.bread);
        both.bread.bottomLeftCorner(second.bread.rows(), jacobian.cols()) =
            -product(second.bread,
                     product(jacobian, choice.ascent.factor.inverse()));
        return both;
      });
  estimate.status = choice.estimate.status;
  estimate.iterations = choice.estimate.iterations;
  estimate.separated = choice.estimate.separated;
  return estimate;
}

}  // namespace selfselect
