#include "models/mte.h"

#include <cmath>
#include <utility>

#include "numerics/failure.h"

namespace selfselect {
namespace {

constexpr Index kLeastLocalScores = 10;
// A Gaussian smooth is so nearly a polynomial that its values at this many
// Chebyshev nodes to a bandwidth, and a few more, determine it everywhere.
constexpr double kNodesPerBandwidth = 3;
constexpr double kSpareNodes = 8;
constexpr double kMostNodes = 400;

// What every method starts from.
struct Problem {
  const Sample& sample;
  const Executor& executor;
  const Propensity& propensity;
  const Rows rows;
  const Variable response;
  const Centred base;  // The regressors of the untreated outcome.
  const Centred gain;  // Those of the gain from treatment.

  Variable times(const Variable& a, const Variable& b) const {
    return multiply(a, b, rows, sample.size, executor);
  }
  void require_scores(Index count) const {
    const Index found = propensity.count_distinct(rows, count);
    if (found < count) throw Failure{"few_scores", static_cast<int>(found)};
  }
};

// The second step, and the derivative of its fitted values in the index.
struct Step {
  Estimate estimate;
  std::function<Variable(const Executor&)> slope;
};

// density * (linear + curve(score)) on these rows, and 0 elsewhere.
template <class Curve>
Variable slope_column(const Variable& linear, const Curve& curve,
                      const Propensity& propensity, const Rows& rows,
                      Index size, const Executor& executor) {
  Vector slopes = Vector::Zero(size);
  const Table table(rows, {linear, propensity.score, propensity.density});
  for_each_tile(table, executor, [&](const Tile& tile) {
    for (int r = 0; r < tile.count; ++r) {
      slopes[tile.rows[r]] =
          tile.columns[2][r] * (tile.columns[0][r] + curve(tile.columns[1][r]));
    }
  });
  return Variable(std::move(slopes));
}

// The chain rule: MTE(x, P) times the link's density.
template <class Curve>
Step step_of(Estimate estimate, const Problem& problem, const Vector& gains,
             Curve curve) {
  return {std::move(estimate),
          [linear = combine(problem.gain.columns, gains), curve,
           propensity = problem.propensity, rows = problem.rows,
           size = problem.sample.size](const Executor& executor) {
            return slope_column(linear, curve, propensity, rows, size,
                                executor);
          }};
}

void mark_aliased_slopes(const Problem& problem, Index intercepts,
                         Vector& coefficients) {
  Index first = 0;
  for (const Centred* part : {&problem.base, &problem.gain}) {
    const Index count = part->to_raw.rows() - 1;
    first += intercepts;
    coefficients.segment(first, count) =
        part->mark_aliased(coefficients.segment(first, count));
    first += count;
  }
}

PartiallyLinear double_residuals(const Problem& problem,
                                 const MteSettings& settings) {
  const Variable& score = problem.propensity.score;
  const double spread =
      extent_of({score}, problem.rows, problem.executor).deviation[0];
  PartiallyLinearData data{
      {score},
      {},
      concatenate(problem.base.squares, spread * spread * problem.gain.squares),
      problem.base.raw,
      problem.response,
      kBothRegimes,
      problem.rows,
      settings.sampling_weights};
  data.regressors.add(problem.base.columns);
  data.regressors.add(problem.gain.columns, score);
  for (const Index j : problem.gain.raw) {
    data.numbers.push_back(settings.varying[j]);
  }
  return {
      data, {settings.residual_bandwidth}, 0, problem.sample, problem.executor};
}

Vector chebyshev_nodes(const Propensity& propensity, double bandwidth) {
  const double width = propensity.high - propensity.low;
  const double count = kNodesPerBandwidth * width / bandwidth + kSpareNodes;
  if (count > kMostNodes) throw Failure{"narrow_bandwidth"};
  const Vector angles =
      Vector::LinSpaced(static_cast<Index>(count), 0, std::acos(-1.0));
  return propensity.low + width * (1 - angles.array().cos()) / 2;
}

// From the centred slopes and the functionals of K to the reported ones.
Matrix local_iv_map(const Problem& problem, double middle, Index functionals) {
  const Matrix& base = problem.base.to_raw;
  const Matrix& gain = problem.gain.to_raw;
  Matrix map = block_diagonal(block_diagonal(base.bottomRows(base.rows() - 1),
                                             gain.bottomRows(gain.rows() - 1)),
                              Matrix::Identity(functionals, functionals));
  const Index level = map.rows() - functionals;
  map.row(level).head(base.cols()) = base.row(0);
  for (Index q = 0; q < functionals; ++q) {
    map.row(level + q).segment(base.cols(), gain.cols()) =
        (q == 0 ? middle : 1) * gain.row(0);
  }
  return map;
}

Step fit_local_iv(const Problem& problem, MteSettings& settings) {
  problem.require_scores(kLeastLocalScores);
  const PartiallyLinear fit = double_residuals(problem, settings);
  const Scatter& scatter = fit.scatter();
  settings.residual_bandwidth = fit.smoothing().bandwidth;
  if (settings.bandwidth.size() == 0) {
    settings.bandwidth.setConstant(
        1, derivative_bandwidth(scatter, settings.degree));
  }
  if (settings.nodes.size() == 0) {
    settings.nodes = chebyshev_nodes(problem.propensity, settings.bandwidth[0]);
  }
  const Vector& nodes = settings.nodes;
  const double middle = (nodes[0] + nodes[nodes.size() - 1]) / 2;
  const Smoothing plain{settings.bandwidth, settings.degree};
  const Smoothing corrected{settings.bandwidth, settings.degree + 1};
  std::vector<Vector> kernels = {scatter.kernel_at({middle}, corrected, 0)};
  for (const Smoothing& smoothing : {plain, corrected}) {
    for (Index q = 0; q < nodes.size(); ++q) {
      kernels.push_back(scatter.kernel_at({nodes[q]}, smoothing, 1));
    }
  }
  SlopeCurve curve{nodes, Vector(nodes.size())};
  for (Index q = 0; q < nodes.size(); ++q) {
    curve.slopes[q] = kernels[1 + q].dot(scatter.sums);
  }
  Estimate estimate =
      fit.estimate(kernels, local_iv_map(problem, middle, length(kernels)));
  mark_aliased_slopes(problem, 0, estimate.coefficients);
  return step_of(estimate, problem,
                 fit.coefficients().tail(problem.gain.size()), curve);
}

// Regresses the response on x, on `treatment` times x, and on `curve`.
LinearFit regress_states(const Problem& problem, const Variable& treatment,
                         const Variables& curve, const MteSettings& settings) {
  Variables columns = {Variable::one()};
  append(columns, problem.base.columns);
  columns.push_back(treatment);
  const Index first_gain = length(columns);
  for (const Variable& x : problem.gain.columns) {
    columns.push_back(problem.times(x, treatment));
  }
  append(columns, curve);
  LinearFit fit = fit_least_squares(columns, problem.response, problem.rows,
                                    problem.executor);
  for (Index j = 0; j < length(columns); ++j) {
    if (fit.basis.keeps(j)) continue;
    const Index k = j - first_gain;
    if (k < 0 || k >= problem.gain.size()) throw Failure{"collinear_curve"};
    throw Failure{"collinear_gain",
                  static_cast<int>(settings.varying[problem.gain.raw[k]])};
  }
  return fit;
}

Estimate report_states(const Problem& problem, const LinearFit& fit) {
  Matrix map;
  for (const Centred* part : {&problem.base, &problem.gain}) {
    Matrix own(part->to_raw.rows(), part->size() + 1);
    own << Vector::Unit(own.rows(), 0), part->to_raw;
    map = block_diagonal(map, own);
  }
  const Index curve_size = fit.coefficients.size() - map.cols();
  map = block_diagonal(map, Matrix::Identity(curve_size, curve_size));
  Influence influence = fit.influence(fit.residual, kBothRegimes, curve_size);
  influence.bread = product(map, influence.bread);
  Vector coefficients = product(map, fit.coefficients);
  mark_aliased_slopes(problem, 1, coefficients);
  return robust_estimate(coefficients,
                         [influence](const Executor&) { return influence; });
}

// (u - knot)_+^power, less its mean over the unit interval.
struct SeriesTerm {
  double knot;
  int power;

  static double raise(double x, int power) {
    return x <= 0 ? 0 : power == 0 ? 1 : x * raise(x, power - 1);
  }
  double operator()(double u) const {
    return raise(u - knot, power) - raise(1 - knot, power + 1) / (power + 1);
  }
  double integral(double u) const {
    return (raise(u - knot, power + 1) - u * raise(1 - knot, power + 1)) /
           (power + 1);
  }
};

Vector quantile_knots(const Problem& problem, Index count) {
  const Axis axis = Axis::spanning(0, 1, 4097);
  Products ones;
  ones.add({Variable::one()});
  const Vector mass = bin({{axis}}, {problem.propensity.score}, ones,
                          problem.rows, problem.executor)
                          .row(0);
  return binned_quantiles(axis, mass,
                          Vector::LinSpaced(count + 2, 0, 1).segment(1, count));
}

Step fit_series(const Problem& problem, MteSettings& settings) {
  problem.require_scores(settings.degree + settings.knot_count + 2);
  if (settings.knots.size() < settings.knot_count) {
    settings.knots = quantile_knots(problem, settings.knot_count);
  }
  std::vector<SeriesTerm> terms;
  for (int j = 1; j <= settings.degree; ++j) terms.push_back({0, j});
  for (Index k = 0; k < settings.knots.size(); ++k) {
    terms.push_back({settings.knots[k], settings.degree});
  }
  const Variable& score = problem.propensity.score;
  Variables columns;
  for (const SeriesTerm& term : terms) {
    Vector values(problem.sample.size);
    for (const int row : problem.rows)
      values[row] = term.integral(score.columns[0][row]);
    columns.emplace_back(std::move(values));
  }
  const LinearFit fit = regress_states(problem, score, columns, settings);
  const Index first = problem.base.size() + 1;
  const auto curve =
      [terms, level = fit.coefficients[first],
       weights = Vector(fit.coefficients.tail(length(terms)))](double u) {
        double sum = level;
        for (Index j = 0; j < length(terms); ++j)
          sum += weights[j] * terms[j](u);
        return sum;
      };
  return step_of(report_states(problem, fit), problem,
                 fit.coefficients.segment(first + 1, problem.gain.size()),
                 curve);
}

// Heckman's two steps in both states, pooled so that they can share slopes.
Step fit_normal(const Problem& problem, Family link,
                const MteSettings& settings) {
  problem.require_scores(2);
  const NormalControl control(problem.propensity, link, problem.sample,
                              problem.executor);
  const Variable treated(problem.sample.selected);
  const Variables states = {Variable::one() - treated, treated};
  const LinearFit fit =
      regress_states(problem, treated,
                     {problem.times(control.value, states[0]),
                      problem.times(control.value, states[1])},
                     settings);
  return {
      report_states(problem, fit),
      [slope = control.slope,
       lambda = combine(states, fit.coefficients.tail(2)), rows = problem.rows,
       size = problem.sample.size](const Executor& executor) {
        return multiply(slope, lambda, rows, size, executor);
      }};
}

Problem pose(const Equation& outcome, const Sample& sample,
             const Propensity& propensity, const MteSettings& settings,
             const Executor& executor) {
  Rows rows = sample.rows[kBothRegimes];
  if (settings.method == MteMethod::kLocalIv)
    rows = propensity.on_support(rows);
  const Variable response = outcome.response - outcome.offset;
  Variables slopes = outcome.design;
  if (!slopes.empty() && slopes[0].is_one()) slopes.erase(slopes.begin());
  Variables varying;
  for (const Index j : settings.varying) varying.push_back(slopes[j]);
  const Centred base(slopes, response, rows, executor);
  return {sample,
          executor,
          propensity,
          rows,
          response,
          base,
          varying.size() == slopes.size()
              ? base
              : Centred(varying, response, rows, executor)};
}

}  // namespace

MteFit fit_mte(const Equation& selection, const Equation& outcome,
               const Sample& sample, const MteSettings& settings,
               const Controls& controls, const Executor& executor) {
  const ChoiceFit choice = fit_choice(selection, sample, controls, executor);
  MteFit fit{{},
             settings,
             {choice.fitted_index(), selection.family, sample, executor}};
  const Problem problem =
      pose(outcome, sample, fit.propensity, settings, executor);
  const Step step = settings.method == MteMethod::kLocalIv
                        ? fit_local_iv(problem, fit.settings)
                    : settings.method == MteMethod::kSeries
                        ? fit_series(problem, fit.settings)
                        : fit_normal(problem, selection.family, settings);
  fit.estimate = after_choice(choice, step.estimate, step.slope, sample);
  return fit;
}

}  // namespace selfselect
