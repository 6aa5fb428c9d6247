#include "numerics/outer.h"

#include <algorithm>
#include <memory>
#include <vector>

namespace selfselect {
namespace {

using simd::kTileRows;

constexpr Index kTaskCost = 4000000;  // The least that repays a thread.
constexpr Index kMaxPartialSums = Index{1} << 21;

// A run of a matrix's columns, transposed, with a line for each of its rows.
class Transposed {
 public:
  explicit Transposed(const Matrix& source)
      : source_(source), lines_(new simd::Line[source.rows()]) {
    for (Index i = 0; i < source.rows(); ++i)
      starts_.push_back(lines_[i].values);
  }

  simd::Columns read(Index first, int count, int size) {
    constexpr Index kStrip = 8;  // Rows that share a cache line.
    for (Index top = 0; top < source_.rows(); top += kStrip) {
      const Index bottom = std::min(top + kStrip, source_.rows());
      for (int r = 0; r < size; ++r) {
        for (Index i = top; i < bottom; ++i) {
          lines_[i].values[r] = r < count ? source_(i, first + r) : 0;
        }
      }
    }
    return {starts_.data(), source_.rows()};
  }

 private:
  const Matrix& source_;
  std::unique_ptr<simd::Line[]> lines_;
  std::vector<const double*> starts_;
};

}  // namespace

Matrix outer(const Matrix& a, const Matrix& b, const Executor& executor,
             bool is_symmetric) {
  if (is_sparse(a) || is_sparse(b)) {
    Matrix whole = product(a, Matrix(b.transpose()));
    return is_symmetric ? from_lower(std::move(whole)) : whole;
  }
  const Index size = a.rows() * b.rows();
  const Index tiles = (a.cols() + kTileRows - 1) / kTileRows;
  const Index most = std::min(tiles, 2 + kMaxPartialSums / (size + 1));
  const Index tasks = std::max<Index>(
      std::min({size * a.cols() / kTaskCost, most, Index{16}}), 1);
  Matrix whole =
      sum_tasks(tasks, executor, [&](Index task, const Executor& nested) {
        Matrix sums = Matrix::Zero(a.rows(), b.rows());
        Transposed left(a), right(b);
        for (Index tile = task; tile < tiles; tile += tasks) {
          nested.poll();
          const Index first = tile * kTileRows;
          const int count =
              static_cast<int>(std::min<Index>(kTileRows, a.cols() - first));
          const int rows = count + (-count & (simd::kRowMultiple - 1));
          const simd::Columns own = left.read(first, count, rows);
          nested.simd.cross(
              {own, &a == &b ? own : right.read(first, count, rows), nullptr,
               sums.data(), a.rows(), is_symmetric},
              rows);
        }
        return sums;
      });
  return is_symmetric ? from_lower(std::move(whole)) : std::move(whole);
}

Matrix sandwich(const Matrix& bread, const Matrix& meat,
                const Executor& executor) {
  const Matrix half =
      is_sparse(bread) ? product(bread, meat) : outer(bread, meat, executor);
  return outer(half, bread, executor, true);
}

}  // namespace selfselect
