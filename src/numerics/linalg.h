// Dense matrices. Products are compiled once, in linalg.cpp, which keeps build
// time and installed size down. They skip the zeros of a large matrix that is
// mostly zeros, as those of a factor are.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <vector>

namespace selfselect {

using Index = Eigen::Index;
using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;

template <class Container>
Index length(const Container& items) {
  return static_cast<Index>(items.size());
}

template <class Item>
void append(std::vector<Item>& items, const std::vector<Item>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

inline bool contains(const std::vector<Index>& items, Index item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

Vector concatenate(const Vector& a, const Vector& b);
Matrix block_diagonal(const Matrix& a, const Matrix& b);

bool is_sparse(const Matrix& a);

Vector product(const Matrix& a, const Vector& b);
Matrix product(const Matrix& a, const Matrix& b);

// a * a', exactly symmetric.
Matrix outer(const Matrix& a);

// The symmetric matrix that has this lower triangle.
Matrix from_lower(Matrix lower);

// Solves upper * x = b for an upper triangular matrix.
Matrix solve_upper(const Matrix& upper, const Matrix& b);

}  // namespace selfselect
