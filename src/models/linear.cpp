#include "models/linear.h"

#include <algorithm>
#include <utility>

#include "numerics/failure.h"
#include "numerics/outer.h"

namespace selfselect {
namespace {

// Instruments that inflate the variances this much do not identify the fit.
constexpr double kMostInflation = 1e12;

}  // namespace

void check_residual(const Basis& basis, const Rows& rows, int equation) {
  if (basis.keeps(basis.raw_size() - 1)) return;
  throw Failure{rows.size() <= basis.size() ? "too_few_rows" : "perfect_fit",
                equation};
}

LinearFit::LinearFit(Basis all, Index count, const Rows& rows, int equation)
    : joint(std::move(all)),
      basis(joint.head(count)),
      predicted(basis.columns),
      predicted_gram(basis.gram) {
  check_residual(joint, rows, equation);
  set_working(joint.regress(joint.raw_size() - 1, basis.size()));
}

void LinearFit::set_working(Vector coefficients) {
  working = std::move(coefficients);
  residual_coordinates = joint.coordinates.rightCols(1);
  residual_coordinates.head(basis.size()) -= product(basis.root, working);
}

std::optional<Vector> LinearFit::instrument(Variables instruments,
                                            const Variable& response,
                                            const Rows& rows,
                                            const Executor& executor) {
  const Index count = length(instruments);
  Variables columns = std::move(instruments);
  std::vector<Index> places;  // A regressor that is an instrument appears once.
  for (const Variable& regressor : basis.columns) {
    places.push_back(std::find(columns.begin(), columns.end(), regressor) -
                     columns.begin());
    if (places.back() == length(columns)) columns.push_back(regressor);
  }
  columns.push_back(response);
  const Basis all = make_basis(columns, rows, executor);
  const Basis own = all.head(count);

  Matrix across(basis.size(), own.size());
  Vector last_slopes(basis.size());
  for (Index j = 0; j < basis.size(); ++j) {
    across.row(j) = all.coordinates.col(places[j]).head(own.size());
    last_slopes[j] = places[j] == count - 1 ? 1 : 0;
    if (places[j] < count) continue;
    const Vector slopes = all.regress(places[j], own.size());
    predicted[j] = combine(own.columns, slopes);
    last_slopes[j] = product(own.to_raw(), slopes)[count - 1];
  }
  predicted_gram = outer(across, across, executor, true);
  const Cholesky factor(predicted_gram);
  if (!(basis.gram.cwiseProduct(factor.inverse()).sum() < kMostInflation)) {
    return std::nullopt;
  }
  set_working(factor.solve(product(
      across, Vector(all.coordinates.rightCols(1).topRows(own.size())))));
  return last_slopes;
}

Influence LinearFit::influence(const Variable& error, Regimes regimes,
                               Index collinear) const {
  const Index size = basis.size();
  const Index plain = size - collinear;
  const Matrix orthonormal = solve_upper(
      basis.root, Matrix::Identity(size, size).rightCols(collinear));
  Variables design = predicted;
  for (Index j = 0; j < collinear; ++j) {
    design[plain + j] = combine(predicted, orthonormal.col(j));
  }
  Matrix bread = Matrix::Zero(size, size);
  bread.topLeftCorner(plain, plain) =
      Cholesky(Matrix(predicted_gram.topLeftCorner(plain, plain))).inverse();
  bread.rightCols(collinear) = orthonormal;
  return {{{design, error, regimes}}, product(basis.to_raw(), bread)};
}

LinearFit fit_least_squares(Variables regressors, const Variable& response,
                            const Rows& rows, int equation,
                            const Executor& executor) {
  const Index count = length(regressors);
  regressors.push_back(response);
  return {make_basis(regressors, rows, executor), count, rows, equation};
}

Estimate fit_instrumental(const Variables& exogenous,
                          const Variables& endogenous,
                          const Variables& instruments,
                          const Variable& response, const Sample& sample,
                          const Executor& executor) {
  Variables regressors = exogenous;
  append(regressors, endogenous);
  LinearFit fit =
      fit_least_squares(regressors, response, sample.used, 1, executor);
  Variables known = exogenous;
  append(known, instruments);
  if (!instruments.empty() &&
      !fit.instrument(known, response, sample.used, executor)) {
    throw Failure{"irrelevant_instruments"};
  }
  return robust_estimate(fit.report(), [fit, response](const Executor&) {
    return fit.influence(fit.residual(response), kAllRegimes);
  });
}

}  // namespace selfselect
