// Least squares and two-stage least squares, for every estimator that has
// either.
#pragma once

#include <optional>

#include "models/model.h"

namespace selfselect {

// Fails, in the name of the equation with this number, if the basis's last
// column leaves no residual.
void check_residual(const Basis& basis, const Rows& rows, int equation);

struct LinearFit {
  Basis joint;     // It starts with the regressors, and ends with the response.
  Basis basis;     // Of the regressors.
  Vector working;  // The coefficients on its columns.
  Vector residual_coordinates;  // In the orthonormal columns of `joint`.
  // Those columns as any instruments predict them, and their cross products.
  Variables predicted;
  Matrix predicted_gram;

  LinearFit() = default;
  // Regresses on the first `count` raw columns, after check_residual().
  LinearFit(Basis all, Index count, const Rows& rows, int equation);

  // Refits by two-stage least squares. Returns each working column's slope in
  // the last instrument; nothing if the instruments do not identify the fit.
  std::optional<Vector> instrument(Variables instruments,
                                   const Variable& response, const Rows& rows,
                                   const Executor& executor);

  Vector coefficients() const { return product(basis.to_raw(), working); }
  Vector report() const { return mark_aliased(basis, coefficients()); }
  Variable residual(const Variable& response) const {
    return response - combine(basis.columns, working);
  }

  // The influence on the coefficients, if the scores use this residual. The
  // last `collinear` columns of least squares may enter the scores
  // orthonormalised, which keeps their rounding out of the covariance.
  Influence influence(const Variable& error, Regimes regimes,
                      Index collinear = 0) const;

 private:
  void set_working(Vector coefficients);
};

LinearFit fit_least_squares(Variables regressors, const Variable& response,
                            const Rows& rows, int equation,
                            const Executor& executor);

// Two-stage least squares on all the rows in use. The coefficients are the
// exogenous columns', then the endogenous ones'.
Estimate fit_instrumental(const Variables& exogenous,
                          const Variables& endogenous,
                          const Variables& instruments,
                          const Variable& response, const Sample& sample,
                          const Executor& executor);

}  // namespace selfselect
