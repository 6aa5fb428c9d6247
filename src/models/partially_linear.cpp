#include "models/partially_linear.h"

#include <cmath>
#include <utility>

#include "numerics/failure.h"

namespace selfselect {
namespace {

// A regressor is a function of the coordinates if its residual keeps less than
// kExplained of its variation, or less than kSuspect and is itself so smooth
// that a second pass leaves under kSmoothResidual of it: that is bias alone.
constexpr double kExplained = 1e-4;
constexpr double kSuspect = 0.1;
constexpr double kSmoothResidual = 0.3;
// The relative error allowed in a functional's influence values.
constexpr double kSpanTolerance = 1e-4;

double sum_squares(const Variable& variable, const Rows& rows,
                   const Executor& executor) {
  return gram_matrix({variable}, rows, executor)(0, 0);
}

// The rows left when the sparsest share `trim` of the weight goes.
Rows densest_rows(const Grid& grid, const Vector& density,
                  const PartiallyLinearData& data, double trim,
                  const Executor& executor) {
  std::vector<std::pair<double, int>> ranked;
  const Table table(data.rows, data.coordinates);
  for_each_tile(table, executor.serial(), [&](const Tile& tile) {
    for (int r = 0; r < tile.count; ++r) {
      const Corners corners(grid, point_of(tile, grid.dimension(), r));
      ranked.emplace_back(corners.interpolate(density.data()), tile.rows[r]);
    }
  });
  const auto in_order = ranked;
  std::sort(ranked.begin(), ranked.end());
  auto cut = ranked.begin();
  double allowance = trim * data.rows.total_weight() * (1 + 1e-9);
  while ((allowance -= data.rows.weight()[cut->second]) >= 0) ++cut;
  std::vector<int> numbers;
  for (const auto& [height, row] : in_order) {
    if (height >= cut->first) numbers.push_back(row);
  }
  return {std::move(numbers), data.rows.weight()};
}

// Orthonormal vectors that span some kernels, and each kernel's loadings on
// them. Kernels at nearby points are much alike, so few vectors are needed.
struct KernelSpan {
  std::vector<Vector> vectors;
  Matrix loadings;

  KernelSpan(std::vector<Vector> rest, const Vector& mass) {
    const Index count = length(rest);
    const auto norm = [&](const Vector& v) {
      return std::sqrt(mass.dot(v.cwiseAbs2()));
    };
    Vector norms(count);
    for (Index q = 0; q < count; ++q) norms[q] = norm(rest[q]);
    loadings.setZero(count, count);
    for (const double tolerance : {0.5, 0.05, 3e-3, kSpanTolerance}) {
      for (Index q = 0; q < count; ++q) {
        const double left = norm(rest[q]);
        if (left <= tolerance * norms[q]) continue;
        vectors.emplace_back(rest[q] / left);
        const Vector weighted = mass.cwiseProduct(vectors.back());
        for (Index other = 0; other < count; ++other) {
          const double loading = weighted.dot(rest[other]);
          loadings(other, length(vectors) - 1) = loading;
          rest[other] -= loading * vectors.back();
        }
      }
    }
    loadings.conservativeResize(count, length(vectors));
  }
};

}  // namespace

Centred::Centred(const Variables& slopes, const Variable& response,
                 const Rows& rows, const Executor& executor) {
  Variables design = {Variable::one()};
  append(design, slopes);
  const Basis basis = fit_least_squares(design, response, rows, executor).basis;
  const Index count = basis.size() - 1;
  to_raw = basis.to_raw().rightCols(count);
  squares = basis.root.diagonal().tail(count).cwiseAbs2();
  for (Index j = 1; j <= count; ++j) {
    const double mean = basis.root(0, j) / basis.root(0, 0);
    columns.push_back(
        combine({basis.columns[j], design[0]}, Eigen::Vector2d(1, -mean)));
    to_raw(0, j - 1) -= mean;
    raw.push_back(basis.kept[j] - 1);
  }
}

Vector Centred::mark_aliased(const Vector& slopes) const {
  Vector marked = Vector::Constant(slopes.size(), NAN);
  for (const Index j : raw) marked[j] = slopes[j];
  return marked;
}

double SlopeCurve::operator()(double point) const {
  const double* const first = points.data();
  const Index k =
      std::upper_bound(first + 1, first + points.size() - 1, point) - first;
  const double share = (point - points[k - 1]) / (points[k] - points[k - 1]);
  return slopes[k - 1] + share * (slopes[k] - slopes[k - 1]);
}

PartiallyLinear::PartiallyLinear(PartiallyLinearData data, Smoothing smoothing,
                                 double trim, const Sample& sample,
                                 const Executor& executor)
    : data_(std::move(data)),
      smoothing_(std::move(smoothing)),
      extent_(extent_of(data_.coordinates, data_.rows, executor)),
      column_size_(sample.size),
      kept_(data_.rows) {
  if (data_.sampling_weights) {
    scatter_.unit = kept_.total_weight() / kept_.effective_size();
  }
  choose_grid();
  regress(sample, trim, executor);
}

void PartiallyLinear::choose_grid() {
  for (Index a = 0; a < extent_.low.size(); ++a) {
    if (!std::isfinite(extent_.deviation[a])) throw Failure{"overflow"};
    if (extent_.deviation[a] == 0) {
      throw Failure{"constant_coordinate", static_cast<int>(a)};
    }
  }
  const bool is_given = smoothing_.bandwidth.size() > 0;
  if (!is_given) {
    smoothing_.bandwidth = undersmoothing_bandwidth(
        extent_, data_.rows.total_weight() / scatter_.unit, smoothing_.degree,
        smoothing_.window);
  }
  scatter_.grid = grid_for(extent_, smoothing_);
  const Vector floor = narrowest_bandwidth(scatter_.grid, smoothing_.window);
  for (Index a = 0; a < floor.size(); ++a) {
    if (smoothing_.bandwidth[a] >= floor[a]) continue;
    // A default bandwidth may widen to fit the grid, but not out of all shape.
    if (is_given || 4 * smoothing_.bandwidth[a] < floor[a]) {
      throw Failure{"narrow_bandwidth", static_cast<int>(a)};
    }
    smoothing_.bandwidth[a] = floor[a];
  }
}

void PartiallyLinear::regress(const Sample& sample, double trim,
                              const Executor& executor) {
  const Index k = data_.regressors.size();
  const Grid& grid = scatter_.grid;
  Products products = data_.regressors;
  products.add({data_.response});
  Products with_mass = products;
  with_mass.add({Variable::one()});
  const Matrix sums = bin(grid, data_.coordinates, with_mass, kept_, executor);
  scatter_.mass = sums.row(k + 1);
  const Smoother smoother(grid, scatter_.mass, smoothing_, executor);
  const double degrees = smoother.degrees_of_freedom();
  const double free_rows = kept_.total_weight() / scatter_.unit - degrees;
  if (free_rows < static_cast<double>(k) + 2) throw Failure{"no_free_rows"};
  // Residuals are written on the whole regime, where scores are read.
  Variables residuals =
      subtract_fits(grid, data_.coordinates, products,
                    smoother.fit(sums.topRows(k + 1), executor),
                    sample.rows[data_.regime], sample.size, executor);
  const Variable response = residuals.back();
  residuals.pop_back();
  if (trim > 0) {
    kept_ = densest_rows(grid, smoother.density(), data_, trim, executor);
  }
  regression_ = fit_least_squares(residuals, response, kept_, executor);
  check_unexplained(smoother, sample, executor);
  // Smoothing shrinks the residuals; this restores their variance.
  const double inflation = std::sqrt(1 + degrees / free_rows);
  regression_.residual =
      combine({regression_.residual}, Vector::Constant(1, inflation));
  scatter_.variance =
      sum_squares(regression_.residual, kept_, executor) / kept_.total_weight();
  binned_regressors_ = sums.topRows(k);
  scatter_.sums = sums.row(k).transpose() -
                  product(binned_regressors_.transpose(), coefficients());
}

void PartiallyLinear::check_unexplained(const Smoother& smoother,
                                        const Sample& sample,
                                        const Executor& executor) const {
  const Basis& basis = regression_.basis;
  for (Index j = 0; j < basis.raw_size(); ++j) {
    const Failure failure{"explained", static_cast<int>(data_.numbers[j])};
    if (!basis.keeps(j)) throw Failure(failure);
    const double squares = basis.root(j, j) * basis.root(j, j);
    if (squares > kSuspect * data_.squares[j]) continue;
    if (squares < kExplained * data_.squares[j]) throw Failure(failure);
    const Matrix orthonormal =
        solve_upper(basis.root, Matrix::Identity(basis.size(), basis.size()));
    Products own;
    own.add({combine(basis.columns, orthonormal.col(j))});
    const Matrix sums =
        bin(scatter_.grid, data_.coordinates, own, data_.rows, executor);
    const Variables again = subtract_fits(scatter_.grid, data_.coordinates, own,
                                          smoother.fit(sums, executor), kept_,
                                          sample.size, executor);
    if (sum_squares(again[0], kept_, executor) < kSmoothResidual) {
      throw Failure(failure);
    }
  }
}

std::vector<int> PartiallyLinear::nearest_cells(
    const Executor& executor) const {
  const Grid& grid = scatter_.grid;
  std::vector<int> cells(column_size_, 1);
  for_each_tile(Table(data_.rows, data_.coordinates), executor,
                [&](const Tile& tile) {
                  for (int r = 0; r < tile.count; ++r) {
                    cells[tile.rows[r]] += static_cast<int>(
                        grid.nearest(point_of(tile, grid.dimension(), r)));
                  }
                });
  return cells;
}

// A functional l'(y - X b) has the influence l e - (l'X) times that of b.
Influence PartiallyLinear::influence(const std::vector<Vector>& kernels,
                                     const std::vector<int>& cells,
                                     const Executor& executor) const {
  const auto residual_on = [&](const Rows& rows) {
    return multiply(regression_.residual, Variable::one(), rows, column_size_,
                    executor);
  };
  const Variable residual = residual_on(kept_);
  Influence result = regression_.influence(residual, data_.regime);
  const Index count = length(kernels);
  Variables lookups;
  Matrix leaning = Matrix::Zero(count, binned_regressors_.rows());
  for (Index q = 0; q < count; ++q) {
    lookups.emplace_back(
        Column{nullptr, nullptr, cells.data(), kernels[q].data()});
    leaning.row(q) -= product(binned_regressors_, kernels[q]);
  }
  if (kept_.size() == data_.rows.size()) {
    append(result.terms[0].design, lookups);
  } else {
    result.terms.push_back({lookups, residual_on(data_.rows), data_.regime});
  }
  const Matrix through_slopes = product(leaning, result.bread);
  result.bread = block_diagonal(result.bread, Matrix::Identity(count, count));
  result.bread.bottomLeftCorner(count, through_slopes.cols()) = through_slopes;
  return result;
}

Estimate PartiallyLinear::estimate(const std::vector<Vector>& kernels,
                                   const Matrix& map) const {
  Vector functionals(length(kernels));
  for (Index q = 0; q < functionals.size(); ++q) {
    functionals[q] = kernels[q].dot(scatter_.sums);
  }
  // The scores point into this, which lasts as long as the estimate.
  struct State {
    PartiallyLinear fit;
    std::vector<Vector> kernels;
    std::vector<int> cells;
    Matrix map;

    void compress() {
      if (fit.scatter_.grid.dimension() > 1) return;  // The grid is too long.
      KernelSpan span(std::move(kernels), fit.scatter_.mass);
      const Index slopes = fit.coefficients().size();
      map = product(
          map, block_diagonal(Matrix::Identity(slopes, slopes), span.loadings));
      kernels = std::move(span.vectors);
    }
  };
  const auto state = std::make_shared<State>(State{*this, kernels, {}, map});
  return robust_estimate(
      product(map, concatenate(coefficients(), functionals)),
      [state](const Executor& executor) {
        if (state->cells.empty() && !state->kernels.empty()) {
          state->cells = state->fit.nearest_cells(executor);
          state->compress();
        }
        Influence influence =
            state->fit.influence(state->kernels, state->cells, executor);
        influence.bread = product(state->map, influence.bread);
        return influence;
      });
}

}  // namespace selfselect
