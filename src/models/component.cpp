#include "models/component.h"

#include <utility>

namespace selfselect {

LinkedIndex::LinkedIndex(Basis basis, Vector anchor)
    : input_{Role::kLocation, basis.columns},
      basis_(std::move(basis)),
      anchor_(std::move(anchor)),
      standard_(Matrix::Identity(basis_->size(), basis_->size())) {}

LinkedIndex::LinkedIndex(const ErrorTerm& term, Role role, Link link,
                         const Rows& rows, const Executor& executor)
    : input_{role, {Variable::one()}, term.offset, link},
      anchor_(Vector::Constant(1, term.fixed.value_or(0))) {
  if (term.fixed) {
    input_.design.clear();
    input_.offset = Variable::constant(link.index(*term.fixed));
  }
  if (!term.varies()) return;
  require(term.design[0].is_one(), "An error's design needs an intercept.");
  basis_ = make_basis(term.design, rows, executor);
  anchor_ = mark_aliased(*basis_, Vector::Zero(basis_->raw_size()));
  input_.design = basis_->columns;
  standardise();
}

// Centres and scales each column but a factor's. The first parameter is then
// the index of a typical row, and the link's limits suit the others too.
void LinkedIndex::standardise() {
  const Matrix& gram = basis_->gram;
  standard_.setIdentity(size(), size());
  for (Index j = 1; j < size(); ++j) {
    Variable& column = input_.design[j];
    const Column& first = column.columns[0];
    const bool is_dummy = column.is_column() && first.only_cell > 0 &&
                          first.real == nullptr && first.integer == nullptr;
    if (is_dummy) continue;
    const double mean = gram(0, j) / gram(0, 0);
    standard_(j, j) = 1 / std::sqrt(gram(j, j) / gram(0, 0) - mean * mean);
    standard_(0, j) = -mean * standard_(j, j);
    column = combine({Variable::one(), column},
                     Eigen::Vector2d(standard_(0, j), standard_(j, j)));
  }
}

Vector LinkedIndex::report(const Vector& at) const {
  if (basis_) return anchor_ + product(jacobian(at), Vector(at.head(size())));
  return Vector::Constant(1, typical(at));
}

Matrix LinkedIndex::jacobian(const Vector& at) const {
  if (basis_) return product(basis_->to_raw(), standard_);
  return Matrix::Constant(1, size(),
                          size() == 0 ? 0 : input_.link.slope(at[0]));
}

Vector LinkedIndex::place(const Vector& reported) const {
  if (!basis_) return level(input_.link.index(reported[0]));
  const Vector step = without_aliased(reported.head(reported_size())) -
                      without_aliased(anchor_);
  return solve_upper(standard_, basis_->to_working(step));
}

Vector LinkedIndex::level(double index) const {
  Vector parameters = Vector::Zero(size());
  if (size() > 0) parameters[0] = index;
  return parameters;
}

}  // namespace selfselect
