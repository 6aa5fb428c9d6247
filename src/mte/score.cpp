#include "mte/score.h"

#include <utility>

#include "design/passes.h"
#include "models/added_columns.h"

namespace selfselect {
namespace {

// The link bends if its score statistic, on two degrees of freedom, has p <
// 0.01.
constexpr double kBendingStatistic = 9.21;
// Rows are left out if the instruments are this many, and have a lower F. The
// bias that it cures is about 1 / F times that of least squares.
constexpr Index kManyInstruments = 5;
constexpr double kStrongF = 100;
constexpr double kMostLeverage = 0.95;

Variable stored(const Variable& variable, const Sample& sample,
                const Executor& executor) {
  Vector values = full_column(sample.size);
  write_values(variable, sample.used, executor, values.data());
  return Variable(std::move(values));
}

bool needs_bends(Equation choice, const Variable& index, const Sample& sample,
                 const Executor& executor) {
  const Variables bends = bends_of(index, kTestedBends, sample, executor);
  choice.design = {Variable::one(), index};
  const Estimate step =
      step_with_columns(choice, index, bends, sample, executor);
  if (step.status != Status::kConverged || step.coefficients.hasNaN())
    return false;
  const auto [bread, meat] = step.covariance(executor);
  const Cholesky covariance(
      product(product(bread, meat), Matrix(bread.transpose())));
  return step.coefficients.dot(covariance.solve(step.coefficients)) >
         kBendingStatistic;
}

// The choice's rows as least squares would weigh them.
class Linearised {
 public:
  Linearised(const Equation& equation, const ChoiceFit& choice,
             const ScoreSettings& settings, const Sample& sample,
             const Executor& executor)
      : choice_(choice), sample_(sample) {
    const auto likelihood =
        margin_likelihood(equation, choice, sample, executor.simd);
    const Vector& at = choice.ascent.at;
    score_ =
        likelihood->scores(at, sample.size, executor)[0].multiplier.columns[0];
    curvature_ =
        likelihood->curvatures(at, 1, sample.size, executor)[0].columns[0];
    Vector weights = zero_column(sample.size);
    for (const int row : sample.used)
      weights[row] = sample.used.weight()[row] * curvature_[row];
    Variables columns;
    for (const Index j : settings.controls)
      columns.push_back(equation.design.at(j));
    columns.push_back(choice.fitted_index() - equation.offset);
    const Rows rows({sample.used.begin(), sample.used.end()},
                    Variable(std::move(weights)).columns[0]);
    joint_ = make_basis(columns, rows, executor);
    controls_ = joint_.head(length(settings.controls));
  }

  bool has_many_weak_instruments() const {
    const Index count = choice_.size() - controls_.size();
    const double wald =
        joint_.residual_squares(controls_.raw_size(), controls_.size());
    return count >= kManyInstruments &&
           wald < kStrongF * static_cast<double>(count);
  }

  Vector projection() const {
    return product(controls_.to_raw(),
                   joint_.regress(controls_.raw_size(), controls_.size()));
  }

  // One Newton step on the other rows, in the instruments' part of the index. A
  // frequency weight loses one copy, and any other all of itself.
  Variable left_out(bool is_whole, const int* companions,
                    const Executor& executor) const {
    Vector all = full_column(sample_.size), own = zero_column(sample_.size);
    write_quadratic(choice_.index.design, choice_.ascent.factor.inverse(),
                    sample_.used, executor, all.data());
    write_quadratic(controls_.columns, controls_.inverse_gram(), sample_.used,
                    executor, own.data());
    const auto group = [&](int row) {
      return companions == nullptr ? row : companions[row] - 1;
    };
    Vector scores = zero_column(sample_.size), curvatures = scores;
    for (const int row : sample_.used) {
      const double weight = is_whole ? sample_.used.weight()[row] : 1;
      scores[group(row)] += weight * score_[row];
      curvatures[group(row)] += weight * curvature_[row];
    }
    for (const int row : sample_.used) {
      const double leverage =
          std::min(curvatures[group(row)] * all[row], kMostLeverage);
      own[row] = (own[row] - all[row]) * scores[group(row)] / (1 - leverage);
    }
    return Variable(std::move(own));
  }

 private:
  const ChoiceFit& choice_;
  const Sample& sample_;
  Column score_, curvature_;
  Basis joint_, controls_;
};

// The derivative of the second probit's index in a, at its coefficients `c`.
Variable stretch_of(const Variable& index, const Vector& c, Index bend_count,
                    const Sample& sample, const Executor& executor) {
  Vector stretch = full_column(sample.size);
  for_each_tile(Table(sample.used, {index}), executor, [&](const Tile& tile) {
    simd::Line score, density, sum;
    tile.simd->apply(simd::Function::kNormalCdf, tile.columns[0], tile.size,
                     score.values, density.values);
    auto slope = tile.array(sum.values);
    slope = 0;
    for (Index k = bend_count; k > 0; --k) {
      slope = slope * (2 * tile.array(score.values) - 1) +
              static_cast<double>(k) * c[1 + k];
    }
    slope = 1 + c[1] + 2 * tile.array(density.values) * slope;
    tile.scatter(sum.values, stretch.data());
  });
  return Variable(std::move(stretch));
}

// The second probit's scores move with the first's parameters, through a.
FirstStep stack(const FirstStep& first, const ChoiceFit& second,
                Index bend_count, const Variable& own_index,
                const Sample& sample, const Executor& executor) {
  FirstStep both{first.estimate, second.fitted_index(), {}, {}};
  add_coefficients(second.estimate, both.estimate);
  if (!second.estimate.influence) return both;

  const Variable stretch =
      stretch_of(own_index, without_aliased(second.estimate.coefficients),
                 bend_count, sample, executor);
  both.gradient = times(first.gradient, stretch.columns[0]);
  const Influence own = second.estimate.influence(executor);
  const Matrix slopes = -cross_products(
      second.index.design, own.terms[0].curvature->pairs(sample, executor)[0],
      both.gradient, sample.used, executor);
  append(both.gradient, second.index.design);
  Influence working{{}, first.bread};
  working.add_step({{}, second.ascent.factor.inverse()}, slopes, first.bread,
                   executor);
  both.bread = std::move(working.bread);
  both.estimate.influence = [first, own, slopes](const Executor& workers) {
    Influence all = first.estimate.influence(workers);
    all.add_step(own, slopes, first.bread, workers);
    return all;
  };
  return both;
}

}  // namespace

void add_score_parameters(const Equation& choice, const ScoreSettings& settings,
                          ParameterTable& table) {
  const auto add = [&](const std::string& term) {
    table.add_term(choice, term, Role::kScore).index = "score";
  };
  if (settings.is_plain()) return;
  for (const char* term : {"shift", "index"}) add(term);
  if (settings.bends.value_or(false)) {
    for (Index k = 1; k <= kBends; ++k) add("bend" + std::to_string(k));
  }
  if (settings.leaves_out.value_or(false)) add("controls");
}

ScoreFit fit_score(const Equation& choice, const Sample& sample,
                   const Controls& controls, ScoreSettings& settings,
                   const Executor& executor) {
  const ChoiceFit plain = fit_choice(choice, sample, controls, executor);
  ScoreFit fit{first_step(plain)};
  const bool may_be_many =
      plain.size() - length(settings.controls) >= kManyInstruments;
  if (settings.leaves_out.value_or(may_be_many)) {
    const Linearised rows(choice, plain, settings, sample, executor);
    if (!settings.leaves_out)
      settings.leaves_out = rows.has_many_weak_instruments();
    if (*settings.leaves_out) {
      fit.left_out =
          rows.left_out(controls.sampling_weights || controls.is_replicate ||
                            settings.companions != nullptr,
                        settings.companions, executor);
      fit.projection = rows.projection();
    }
  }
  settings.leaves_out = !fit.left_out.is_zero();
  if (settings.is_plain() && settings.bends) return fit;

  const Variable index = fit.step.index =
      stored(fit.step.index + fit.left_out, sample, executor);
  if (!settings.bends)
    settings.bends = needs_bends(choice, index, sample, executor);
  if (settings.is_plain()) return fit;
  const Index bend_count = *settings.bends ? kBends : 0;

  Equation second = choice;
  second.offset = index;
  second.design = {Variable::one(), index};
  append(second.design, bends_of(index, bend_count, sample, executor));
  if (*settings.leaves_out) {
    Variables own;
    for (const Index j : settings.controls) own.push_back(choice.design[j]);
    second.design.push_back(
        stored(combine(own, fit.projection), sample, executor));
  }
  Controls from_zero = controls;
  from_zero.start = Vector();
  fit.step = stack(fit.step, fit_choice(second, sample, from_zero, executor),
                   bend_count, index, sample, executor);
  return fit;
}

}  // namespace selfselect
