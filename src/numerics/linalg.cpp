#include "numerics/linalg.h"

#include <Eigen/Cholesky>
#include <cmath>

namespace selfselect {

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

Vector product(const Matrix& a, const Vector& b) { return a * b; }

Matrix product(const Matrix& a, const Matrix& b) { return a * b; }

Matrix outer(const Matrix& a) { return from_lower(a * a.transpose()); }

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

Cholesky::Cholesky(const Matrix& symmetric) {
  const Eigen::LLT<Matrix> factor(symmetric);
  lower_ = factor.matrixLLT();
  positive_definite_ =
      factor.info() == Eigen::Success && lower_.diagonal().allFinite();
}

Vector Cholesky::solve(const Vector& b) const {
  if (b.size() == 0) return b;
  const auto lower = lower_.triangularView<Eigen::Lower>();
  return lower.transpose().solve(lower.solve(b));
}

Matrix Cholesky::inverse() const {
  const Index size = lower_.rows();
  if (!positive_definite_) return Matrix::Constant(size, size, NAN);
  return outer(solve_upper(lower_.transpose(), Matrix::Identity(size, size)));
}

}  // namespace selfselect
