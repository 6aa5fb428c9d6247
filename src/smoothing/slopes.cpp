#include "smoothing/slopes.h"

#include "models/linear.h"

namespace selfselect {

Slopes::Slopes(const Variables& raw_columns, const Variable& response,
               const Rows& rows, const Executor& executor) {
  Variables design = {Variable::one()};
  append(design, raw_columns);
  design.push_back(response);
  const Basis all = make_basis(design, rows, executor);
  check_residual(all, rows, 1);
  const Basis basis = all.head(all.raw_size() - 1);
  const Index count = basis.size() - 1;
  columns.assign(basis.columns.begin() + 1, basis.columns.end());
  means = basis.root.row(0).tail(count) / basis.root(0, 0);
  squares = basis.root.diagonal().tail(count).cwiseAbs2();
  for (Index j = 1; j <= count; ++j) raw.push_back(basis.kept[j] - 1);
  to_raw = basis.to_raw().rightCols(count);
  response_mean = all.regress(all.raw_size() - 1, 1)[0];
}

Vector Slopes::mark_aliased(const Vector& slopes) const {
  Vector marked = Vector::Constant(slopes.size(), NAN);
  for (const Index j : raw) marked[j] = slopes[j];
  return marked;
}

}  // namespace selfselect
