// The MTE as a polynomial or a spline, or under normal errors in two steps.
#include <utility>

#include "mte/problem.h"
#include "mte/series.h"
#include "numerics/failure.h"

namespace selfselect {
namespace {

// Regresses the response on x, on `treatment` times x, and on `curve`.
LinearFit regress_states(const MteProblem& problem, const Variable& treatment,
                         const Variables& curve, const MteSettings& settings) {
  Variables columns = {Variable::one()};
  append(columns, problem.base.columns);
  columns.push_back(treatment);
  const Index first_gain = length(columns);
  append(columns, times(problem.gain.columns, treatment.columns[0]));
  append(columns, curve);
  LinearFit fit = fit_least_squares(columns, problem.response, problem.rows, 1,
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

Estimate report_states(const MteProblem& problem, const LinearFit& fit) {
  Matrix map;
  for (const Slopes* part : {&problem.base, &problem.gain}) {
    Matrix own(part->to_raw.rows(), part->size() + 1);
    own << Vector::Unit(own.rows(), 0), part->to_raw;
    map = block_diagonal(map, own);
  }
  const Index curve_size = fit.coefficients().size() - map.cols();
  map = block_diagonal(map, Matrix::Identity(curve_size, curve_size));
  Estimate estimate = map_linearly(
      robust_estimate(
          fit.coefficients(),
          [fit, curve_size, response = problem.response](const Executor&) {
            return fit.influence(fit.residual(response), kAllRegimes,
                                 curve_size);
          }),
      map);
  problem.mark_aliased_slopes(1, estimate.coefficients);
  return estimate;
}

Vector quantile_knots(const MteProblem& problem, Index count) {
  const Axis axis = Axis::spanning(0, 1, 4097);
  const Vector mass = bin({{{axis}}, {problem.propensity.score}},
                          {Variable::one()}, problem.rows, problem.executor)
                          .sums.row(0);
  return binned_quantiles(axis, mass,
                          Vector::LinSpaced(count + 2, 0, 1).segment(1, count));
}

}  // namespace

MteStep fit_series(const MteProblem& problem, MteSettings& settings) {
  problem.require_scores(settings.degree + settings.knot_count + 2);
  if (settings.knots.size() < settings.knot_count) {
    settings.knots = quantile_knots(problem, settings.knot_count);
  }
  const std::vector<SeriesTerm> terms =
      series_terms(settings.degree, settings.knots);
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
      [terms, level = fit.coefficients()[first],
       weights = Vector(fit.coefficients().tail(length(terms)))](double u) {
        double sum = level;
        for (Index j = 0; j < length(terms); ++j)
          sum += weights[j] * terms[j](u);
        return sum;
      };
  const Vector gains =
      fit.coefficients().segment(first + 1, problem.gain.size());
  return problem.step_of(report_states(problem, fit),
                         combine(problem.gain.columns, gains), curve);
}

// Heckman's two steps in both states, pooled so that they can share slopes.
MteStep fit_normal(const MteProblem& problem, MteSettings& settings) {
  problem.require_scores(2);
  const NormalControl control(problem.propensity, problem.sample,
                              problem.executor);
  const Variable treated(problem.sample.regime);
  const Variables states = {Variable::one() - treated, treated};
  const LinearFit fit = regress_states(
      problem, treated, times(states, control.value.columns[0]), settings);
  return {report_states(problem, fit),
          [slope = combine(times(states, control.slope.columns[0]),
                           fit.coefficients().tail(2))](const Executor&) {
            return slope;
          }};
}

}  // namespace selfselect
