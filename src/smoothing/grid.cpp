#include "smoothing/grid.h"

#include <cmath>
#include <utility>

namespace selfselect {
namespace {

// Each chunk of rows has its own bins, so rows are priced low to keep the
// chunks few.
constexpr Index kRowDiscount = -160;

// The coordinates, the left factors, then the right ones.
Table product_table(Variables coordinates, const Products& products,
                    const Rows& rows) {
  append(coordinates, products.left);
  append(coordinates, products.right);
  return {rows, coordinates};
}

std::vector<Vector> empty_columns(Index count, Index size) {
  std::vector<Vector> columns(count);
  for (Vector& column : columns) column.resize(size);
  return columns;
}

Variables as_variables(std::vector<Vector> columns) {
  Variables variables;
  for (Vector& column : columns) variables.emplace_back(std::move(column));
  return variables;
}

}  // namespace

Index Grid::stride(Index axis) const {
  Index stride = 1;
  for (Index a = 0; a < axis; ++a) stride *= axes[a].count;
  return stride;
}

Point Grid::position(Index node) const {
  Point point{};
  for (Index a = 0; a < dimension(); ++a) {
    point[a] = axes[a].at(node % axes[a].count);
    node /= axes[a].count;
  }
  return point;
}

Index Grid::nearest(const Point& point) const {
  Index node = 0;
  for (Index a = dimension() - 1; a >= 0; --a) {
    node = node * axes[a].count + std::lrint(axes[a].place(point[a]));
  }
  return node;
}

void Products::add(const Variables& columns, const Variable& factor) {
  append(left, columns);
  right.resize(left.size(), factor);
}

Matrix bin(const Grid& grid, const Variables& coordinates,
           const Products& products, const Rows& rows,
           const Executor& executor) {
  const Index width = products.size();
  const Index dimension = grid.dimension();
  const Table table = product_table(coordinates, products, rows);
  const Index padded = width + width % 2;  // For arithmetic in pairs.
  const auto add_tile = [&](Index, const Tile& tile, double* sums) {
    Matrix values = Matrix::Zero(padded, tile.count);
    for (Index j = 0; j < width; ++j) {
      const double* const left = tile.columns[dimension + j];
      const double* const right = tile.columns[dimension + width + j];
      for (int r = 0; r < tile.count; ++r) values(j, r) = left[r] * right[r];
    }
    for (int r = 0; r < tile.count; ++r) {
      const Corners corners(grid, point_of(tile, dimension, r));
      for (int c = 0; c < corners.count; ++c) {
        const double share = tile.weight[r] * corners.shares[c];
        const double* const from = &values(0, r);
        double* const to = sums + corners.nodes[c] * padded;
        for (Index j = 0; j < padded; j += 2) {
          Eigen::Vector2d::Map(to + j) +=
              share * Eigen::Vector2d::Map(from + j);
        }
      }
    }
  };
  const Vector sums = sum_tiles({&table}, padded * grid.size(), kRowDiscount,
                                executor, add_tile);
  return Matrix::Map(sums.data(), padded, grid.size()).topRows(width);
}

Variables subtract_fits(const Grid& grid, const Variables& coordinates,
                        const Products& products, const Matrix& fits,
                        const Rows& rows, Index size,
                        const Executor& executor) {
  const Index width = products.size();
  const Index dimension = grid.dimension();
  std::vector<Vector> residuals = empty_columns(width, size);
  const Table table = product_table(coordinates, products, rows);
  for_each_tile(table, executor, [&](const Tile& tile) {
    Matrix fitted = Matrix::Zero(width, tile.count);
    for (int r = 0; r < tile.count; ++r) {
      const Corners corners(grid, point_of(tile, dimension, r));
      for (int c = 0; c < corners.count; ++c) {
        fitted.col(r) += corners.shares[c] * fits.col(corners.nodes[c]);
      }
    }
    for (Index j = 0; j < width; ++j) {
      const double* const left = tile.columns[dimension + j];
      const double* const right = tile.columns[dimension + width + j];
      for (int r = 0; r < tile.count; ++r) {
        residuals[j][tile.rows[r]] = left[r] * right[r] - fitted(j, r);
      }
    }
  });
  return as_variables(std::move(residuals));
}

Variables interpolate_lines(const Grid& grid, const Variable& position,
                            const Variable& x, const Matrix& intercepts,
                            const Matrix& slopes, const Rows& rows, Index size,
                            const Executor& executor) {
  const Index width = slopes.rows();
  std::vector<Vector> lines = empty_columns(width, size);
  for_each_tile(Table(rows, {position, x}), executor, [&](const Tile& tile) {
    for (int r = 0; r < tile.count; ++r) {
      const Corners corners(grid, point_of(tile, 1, r));
      for (Index j = 0; j < width; ++j) {
        lines[j][tile.rows[r]] =
            corners.interpolate(&intercepts(j, 0), width) +
            corners.interpolate(&slopes(j, 0), width) * tile.columns[1][r];
      }
    }
  });
  return as_variables(std::move(lines));
}

Matrix rebin(const Grid& from, const Matrix& sums, const Grid& to) {
  Matrix moved = Matrix::Zero(sums.rows(), to.size());
  for (Index node = 0; node < sums.cols(); ++node) {
    if (sums.col(node).isZero(0)) continue;
    const Corners corners(to, from.position(node));
    for (int c = 0; c < corners.count; ++c) {
      moved.col(corners.nodes[c]) += corners.shares[c] * sums.col(node);
    }
  }
  return moved;
}

Vector binned_quantiles(const Axis& axis, const Vector& mass,
                        const Vector& shares) {
  const double total = mass.sum();
  Vector places(shares.size());
  for (Index k = 0; k < shares.size(); ++k) {
    // The margin keeps rounding from deciding between two distant nodes.
    double left = shares[k] * total * (1 - 1e-9);
    Index node = 0;
    while (node + 1 < axis.count && left > mass[node]) left -= mass[node++];
    places[k] =
        std::clamp(axis.at(node) + axis.step * (left / mass[node] - 0.5),
                   axis.origin, axis.end());
  }
  return places;
}

}  // namespace selfselect
