#include "smoothing/partially_linear.h"

#include <cmath>
#include <memory>
#include <utility>

#include "numerics/failure.h"
#include "numerics/outer.h"

namespace selfselect {
namespace {

// A regressor is a function of the coordinates if its residual keeps less than
// kExplained of its variation, or less than kSuspect and is itself so smooth
// that a second pass leaves under kSmoothResidual of it: that is bias alone.
constexpr double kExplained = 1e-4;
constexpr double kSuspect = 0.1;
constexpr double kSmoothResidual = 0.3;
// A residual this small, in standard deviations, has only rounding for a sign.
constexpr double kRounding = 1e-6;

// Twicing turns the kernel K into 2 K - K * K, whose peak is this much higher.
double peak_ratio(const Smoothing& smoothing) {
  const auto axes = static_cast<double>(smoothing.bandwidth.size());
  return smoothing.is_twiced ? 2 - std::pow(2, -axes / 2) : 1;
}

// The rows left when the sparsest share `trim` of the weight goes.
Rows densest_rows(const Grid& grid, const Vector& density,
                  const PartiallyLinearData& data, double trim,
                  const Executor& executor) {
  std::vector<std::pair<double, int>> ranked;
  const Table table(data.rows, data.coordinates);
  for_each_tile(table, executor.serial(), [&](const Tile& tile) {
    simd::Line heights;
    TileCorners(grid, tile, tile.columns.data())
        .interpolate(density.data(), heights.values);
    for (int r = 0; r < tile.count; ++r)
      ranked.emplace_back(heights.values[r], tile.rows[r]);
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

}  // namespace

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
  const Index k = length(data_.regressors);
  const Variable response =
      data_.response - Variable::constant(data_.response_mean);
  Variables columns = data_.regressors;
  columns.push_back(response);
  Variables binned = columns;
  append(binned, {Variable::one(), data_.coordinates[0]});
  const Bins all = bin(placing(), binned, kept_, executor);
  scatter_.mass = all.sums.row(k + 1);
  const Smoother smoother(scatter_.grid, scatter_.mass, smoothing_, executor);
  const double degrees = smoother.degrees_of_freedom() * peak_ratio(smoothing_);
  const double free_rows = kept_.total_weight() / scatter_.unit - degrees;
  if (free_rows < static_cast<double>(k) + 2) throw Failure{"no_free_rows"};
  smooth(all, smoother, executor);
  if (trim > 0) {
    kept_ =
        densest_rows(scatter_.grid, smoother.density(), data_, trim, executor);
  }
  const Matrix gram = gram_matrix(columns, kept_, executor);
  regress(all, trim > 0 ? bin(placing(), columns, kept_, executor) : all, gram,
          smoother, executor);
  const double squares = write_residuals(response, executor);
  if (squares < 1e-20 * gram(k, k)) throw Failure{"perfect_fit", 1};
  // Smoothing shrinks the residuals; this restores their variance.
  scatter_.variance =
      squares * (1 + degrees / free_rows) / kept_.total_weight();
  scatter_.sums =
      data_.response_mean * scatter_.mass +
      product(Matrix(centred_bins_.transpose()), residual_weights());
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

// Interpolation reproduces lines, so the centres can join the fits.
void PartiallyLinear::smooth(const Bins& bins, const Smoother& smoother,
                             const Executor& executor) {
  const Index k = length(data_.regressors);
  Matrix lines = Matrix::Ones(2, scatter_.grid.size());
  for (Index node = 0; node < lines.cols(); ++node) {
    lines(1, node) = scatter_.grid.position(node)[0];
  }
  centred_bins_ = bins.sums.topRows(k + 1);
  centred_bins_.topRows(k) -=
      product(data_.centres, Matrix(bins.sums.bottomRows(2)));
  fits_ = smoother.fit(centred_bins_, executor);
  if (smoothing_.is_twiced) {
    fits_ += smoother.fit(
        centred_bins_ - bins.of_interpolated(scatter_.grid, fits_), executor);
  }
  fits_.topRows(k) += product(data_.centres, lines);
  leverages_ = smoother.leverages() * peak_ratio(smoothing_);
}

// `gram` is of the regressors and the response, on the rows that are kept.
void PartiallyLinear::regress(const Bins& all, const Bins& kept,
                              const Matrix& gram, const Smoother& smoother,
                              const Executor& executor) {
  const Index k = length(data_.regressors);
  const Grid& grid = scatter_.grid;
  const auto residual_bins = [&](const Bins& bins) -> Matrix {
    return bins.sums.topRows(k + 1) - bins.of_interpolated(grid, fits_);
  };
  const Matrix kept_bins = residual_bins(kept);
  const Matrix half =
      outer(fits_, kept.sums.topRows(k + 1) + kept_bins, executor);
  const Matrix residuals = gram - (half + half.transpose()) / 2;
  const Factoring factoring =
      factor(residuals.topLeftCorner(k, k), kExplained * data_.squares);
  const Matrix all_bins = residual_bins(all).topRows(k).transpose();
  for (Index j = 0; j < k; ++j) {
    const Failure failure{"explained", static_cast<int>(data_.numbers[j])};
    if (j == length(factoring.kept) || factoring.kept[j] != j)
      throw Failure(failure);
    const Matrix& root = factoring.root;
    if (root(j, j) * root(j, j) > kSuspect * data_.squares[j]) continue;
    // Smooths what the earlier regressors leave of it, scaled to a norm of 1.
    const Vector own =
        solve_upper(root.topLeftCorner(j + 1, j + 1), Vector::Unit(j + 1, j));
    const Matrix again = smoother.fit(
        product(Matrix(all_bins.leftCols(j + 1)), own).transpose(), executor);
    const Matrix change =
        kept.of_interpolated(grid, again) -
        2 * product(Matrix(own.transpose()), Matrix(kept_bins.topRows(j + 1)));
    if (1 + change.cwiseProduct(again).sum() < kSmoothResidual)
      throw Failure(failure);
  }
  gram_ = Cholesky(Matrix(residuals.topLeftCorner(k, k)));
  coefficients_ = gram_.solve(residuals.col(k).head(k));
}

// Returns their sum of squares in the regression.
double PartiallyLinear::write_residuals(const Variable& response,
                                        const Executor& executor) {
  const Vector curve = product(Matrix(fits_.transpose()), residual_weights());
  Variables columns = {response - combine(data_.regressors, coefficients_)};
  append(columns, data_.coordinates);
  Vector values = full_column(column_size_);
  for_each_tile(Table(data_.rows, columns), executor, [&](const Tile& tile) {
    simd::Line line;
    TileCorners(scatter_.grid, tile, &tile.columns[1])
        .interpolate(curve.data(), line.values);
    tile.array(line.values) = tile.column(0) - tile.array(line.values);
    tile.scatter(line.values, values.data());
  });
  residual_ = Variable(std::move(values));
  return gram_matrix({residual_}, kept_, executor)(0, 0);
}

// On these rows, and 0 elsewhere. A row with leverage h draws the smooth toward
// itself, so its squared residual is made up by h times the mean variance.
Variable PartiallyLinear::score_residuals(const Rows& rows,
                                          const Executor& executor) const {
  Variables columns = {residual_};
  append(columns, data_.coordinates);
  const double noise = kRounding * std::sqrt(scatter_.variance);
  Vector values = zero_column(column_size_);
  for_each_tile(Table(rows, columns), executor, [&](const Tile& tile) {
    simd::Line line;
    TileCorners(scatter_.grid, tile, &tile.columns[1])
        .interpolate(leverages_.data(), line.values);
    if (data_.sampling_weights)
      tile.multiply(line.values, tile.weight, line.values);
    const auto e = tile.column(0);
    tile.array(line.values) =
        (e.square() + tile.array(line.values).min(1) * scatter_.variance)
            .sqrt();
    for (int r = 0; r < tile.count; ++r) {
      values[tile.rows[r]] = std::copysign(line.values[r], e[r] + noise);
    }
  });
  return Variable(std::move(values));
}

// A functional l'(y - X b) has the influence l e - (l'X) times that of b.
Influence PartiallyLinear::influence(const Matrix& kernels,
                                     const Executor& executor) const {
  const Index k = length(data_.regressors);
  const Index count = kernels.rows();
  const auto term = [&](const Variables& design, Matrix smooths,
                        const Rows& rows) {
    return ScoreTerm{design, score_residuals(rows, executor), data_.regimes,
                     std::make_shared<const Smooths>(
                         Smooths{placing(), std::move(smooths)})};
  };
  Influence result;
  if (kept_.size() == data_.rows.size()) {
    Matrix both(k + count, kernels.cols());
    both.topRows(k) = fits_.topRows(k);
    both.bottomRows(count) = -kernels;
    result.terms = {term(data_.regressors, std::move(both), kept_)};
  } else {
    result.terms = {term(data_.regressors, fits_.topRows(k), kept_),
                    term({}, -kernels, data_.rows)};
  }
  const Matrix inverse = gram_.inverse();
  result.bread = block_diagonal(inverse, Matrix::Identity(count, count));
  result.bread.bottomLeftCorner(count, k) =
      -product(outer(kernels, centred_bins_.topRows(k), executor), inverse);
  return result;
}

Estimate PartiallyLinear::estimate(const std::vector<Vector>& kernels) const {
  Matrix stacked(length(kernels), scatter_.grid.size());
  for (Index q = 0; q < stacked.rows(); ++q) stacked.row(q) = kernels[q];
  return robust_estimate(
      concatenate(coefficients_, product(stacked, scatter_.sums)),
      [fit = std::make_shared<const PartiallyLinear>(*this),
       all = std::make_shared<const Matrix>(stacked)](
          const Executor& executor) { return fit->influence(*all, executor); });
}

}  // namespace selfselect
