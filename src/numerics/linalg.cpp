#include "numerics/linalg.h"

#include <Eigen/Cholesky>
#include <Eigen/SparseCholesky>
#include <cmath>

namespace selfselect {
namespace {

using Sparse = Eigen::SparseMatrix<double>;

bool is_sparse(const Matrix& a) {
  return a.size() > 20000 && (a.array() != 0).count() < a.size() / 6;
}

}  // namespace

Vector concatenate(const Vector& a, const Vector& b) {
  Vector both(a.size() + b.size());
  both.head(a.size()) = a;
  both.tail(b.size()) = b;
  return both;
}

Matrix block_diagonal(const Matrix& a, const Matrix& b) {
  Matrix both = Matrix::Zero(a.rows() + b.rows(), a.cols() + b.cols());
  both.topLeftCorner(a.rows(), a.cols()) = a;
  both.bottomRightCorner(b.rows(), b.cols()) = b;
  return both;
}

// Eigen's products take the address of a first element, even if there is none.
Vector product(const Matrix& a, const Vector& b) {
  if (a.size() == 0) return Vector::Zero(a.rows());
  return a * b;
}

Matrix product(const Matrix& a, const Matrix& b) {
  if (a.size() == 0 || b.size() == 0) return Matrix::Zero(a.rows(), b.cols());
  if (is_sparse(b)) return a * Sparse(b.sparseView());
  if (is_sparse(a))
    return product(Matrix(b.transpose()), Matrix(a.transpose())).transpose();
  return a * b;
}

Matrix outer(const Matrix& a) {
  return from_lower(product(a, Matrix(a.transpose())));
}

Matrix sandwich(const Matrix& bread, const Matrix& meat) {
  return from_lower(product(product(bread, meat), Matrix(bread.transpose())));
}

Matrix from_lower(const Matrix& lower) {
  return lower.selfadjointView<Eigen::Lower>();
}

Matrix solve_upper(const Matrix& upper, const Matrix& b) {
  if (b.size() == 0) return b;
  return upper.triangularView<Eigen::Upper>().solve(b);
}

// One of the two is used. The sparse one orders a factor's levels first, so
// that they cause no fill-in.
struct Cholesky::Solver {
  Eigen::LLT<Matrix> dense;
  std::unique_ptr<Eigen::SimplicialLLT<Sparse>> sparse;
};

Cholesky::Cholesky(const Matrix& symmetric) : size_(symmetric.rows()) {
  auto solver = std::make_shared<Solver>();
  bool is_valid = false;
  if (is_sparse(symmetric)) {
    const Sparse entries = symmetric.sparseView();
    solver->sparse = std::make_unique<Eigen::SimplicialLLT<Sparse>>(entries);
    is_valid = solver->sparse->info() == Eigen::Success &&
               std::isfinite(entries.sum());
  } else {
    is_valid = solver->dense.compute(symmetric).info() == Eigen::Success &&
               solver->dense.matrixLLT().diagonal().allFinite();
  }
  if (is_valid) solver_ = std::move(solver);
}

Vector Cholesky::solve(const Vector& b) const {
  if (!solver_ || size_ == 0) return Vector::Constant(size_, NAN);
  if (solver_->sparse) return solver_->sparse->solve(b);
  return solver_->dense.solve(b);
}

Matrix Cholesky::inverse() const {
  if (!solver_) return Matrix::Constant(size_, size_, NAN);
  const Matrix identity = Matrix::Identity(size_, size_);
  if (solver_->sparse) {
    Matrix inverse(size_, size_);
    for (Index j = 0; j < size_; ++j) inverse.col(j) = solve(identity.col(j));
    return from_lower(inverse);
  }
  return outer(solve_upper(solver_->dense.matrixU(), identity));
}

}  // namespace selfselect
