#include "mte/mte.h"

#include <string>
#include <utility>

#include "models/control.h"
#include "mte/problem.h"
#include "numerics/failure.h"

namespace selfselect {
namespace {

MteProblem pose(const Equation& outcome, const Sample& sample,
                const Propensity& propensity, const MteSettings& settings,
                const Executor& executor) {
  Rows rows = sample.used;
  if (settings.method == MteMethod::kLocalIv)
    rows = propensity.on_support(rows);
  const Variable response = outcome.response - outcome.offset;
  Variables slopes = outcome.design;
  if (!slopes.empty() && slopes[0].is_one()) slopes.erase(slopes.begin());
  Variables varying;
  for (const Index j : settings.varying) varying.push_back(slopes[j]);
  const Slopes base(slopes, response, rows, executor);
  return {sample,
          executor,
          propensity,
          rows,
          response,
          base,
          varying.size() == slopes.size()
              ? base
              : Slopes(varying, response, rows, executor)};
}

// A gain can vary with a column only if the column varies in both states. The
// regression on the score would not notice: the score is never exactly 0 or 1.
void require_both_states(const MteProblem& problem,
                         const MteSettings& settings) {
  if (problem.gain.size() == 0) return;
  Variables columns = {Variable::one()};
  append(columns, problem.gain.columns);
  for (const Regime state : {kUnselected, kSelected}) {
    const Basis basis =
        make_basis(columns, problem.sample.rows[state], problem.executor);
    for (Index k = 0; k < problem.gain.size(); ++k) {
      if (basis.keeps(k + 1)) continue;
      throw Failure{"collinear_gain",
                    static_cast<int>(settings.varying[problem.gain.raw[k]])};
    }
  }
}

void add_shape(const Equation& outcome, const MteSettings& settings,
               ParameterTable& table) {
  if (settings.method == MteMethod::kSeries) {
    for (int j = 1; j <= settings.degree; ++j) {
      table.add_term(outcome, j == 1 ? "u" : "u^" + std::to_string(j),
                     Role::kCurve);
    }
    for (Index k = 1; k <= settings.knot_count; ++k) {
      table.add_term(outcome, "knot" + std::to_string(k), Role::kCurve);
    }
  }
  for (const Regime state : {kUnselected, kSelected}) {
    if (settings.method == MteMethod::kNormal) {
      table.add_term(outcome, "lambda", Role::kCurve).regimes = state;
    } else if (settings.method == MteMethod::kNormalMl) {
      table.add_term(outcome, "sigma", Role::kScale).regimes = state;
      table.add_term(outcome, "rho", Role::kDependence).regimes = state;
    }
  }
}

}  // namespace

ParameterTable mte_parameters(const Equation& selection,
                              const Equation& outcome,
                              const MteSettings& settings) {
  ParameterTable table;
  table.add_equation(selection);
  add_score_parameters(selection, settings.score, table);
  table.add_equation(outcome);
  const Index intercepts = settings.method == MteMethod::kLocalIv ? 0 : 1;
  if (intercepts > 0) table.add_column(outcome, "gain", 0);
  for (const Index j : settings.varying) {
    table.add_column(outcome, "gain", intercepts + j);
  }
  add_shape(outcome, settings, table);
  return table;
}

void MteProblem::require_scores(Index count) const {
  const Index found = propensity.count_distinct(rows, count);
  if (found < count) throw Failure{"few_scores", static_cast<int>(found)};
}

void MteProblem::mark_aliased_slopes(Index intercepts,
                                     Vector& coefficients) const {
  Index first = 0;
  for (const Slopes* part : {&base, &gain}) {
    auto slopes = coefficients.segment(first + intercepts, part->raw_size());
    slopes = part->mark_aliased(slopes);
    first += intercepts + part->raw_size();
  }
}

MteStep MteProblem::step_of(Estimate estimate, Variable linear,
                            std::function<double(double)> curve) const {
  const auto slope = [linear = std::move(linear), curve = std::move(curve),
                      propensity = propensity, rows = rows,
                      size = sample.size](const Executor& workers) {
    Vector slopes = zero_column(size);
    const Table table(rows, {linear, propensity.index});
    for_each_tile(table, workers, [&](const Tile& tile) {
      simd::Line score, density;
      propensity.write_link(tile, 1, score, density);
      for (int r = 0; r < tile.count; ++r) {
        slopes[tile.rows[r]] =
            density.values[r] * (tile.columns[0][r] + curve(score.values[r]));
      }
    });
    return Variable(std::move(slopes));
  };
  return {std::move(estimate), slope};
}

MteFit fit_mte(const Equation& selection, const Equation& outcome,
               const Sample& sample, const MteSettings& settings,
               const Controls& controls, const Executor& executor) {
  MteSettings chosen = settings;
  ScoreFit score =
      fit_score(selection, sample, controls, chosen.score, executor);
  const Variable index = score.step.index;
  MteFit fit{{},
             chosen,
             {index, selection.family, sample, executor},
             std::move(score)};
  const auto second_step = settings.method == MteMethod::kLocalIv ? fit_local_iv
                           : settings.method == MteMethod::kSeries ? fit_series
                                                                   : fit_normal;
  const MteProblem problem =
      pose(outcome, sample, fit.propensity, settings, executor);
  // The normal model regresses on the treatment itself, and so does notice.
  if (settings.method != MteMethod::kNormal)
    require_both_states(problem, settings);
  const MteStep step = second_step(problem, fit.settings);
  fit.estimate =
      after_choice(fit.score.step, step.estimate, step.slope, sample);
  return fit;
}

}  // namespace selfselect
