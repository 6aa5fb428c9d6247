#include "panel/panel_ml.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "numerics/failure.h"

namespace selfselect {
namespace {

enum { kSigma, kRho, kSdOutcome, kSdSelection, kCorEffects };

// The likelihood is even in C, and in A and B together. So the boundaries of
// the reported terms are ordinary stationary points, which a climb reaches to
// well within this distance and cannot start from.
constexpr double kVanished = 1e-4;
constexpr double kOffBoundary = 0.2;
constexpr double kLargestStartingRho = 0.8;
constexpr double kSameRho = 0.01;

std::vector<Index> absent_loadings(PersonEffects effects, Index first_scalar) {
  if (effects == PersonEffects::kCorrelated) return {};
  if (effects == PersonEffects::kIndependent) return {first_scalar + kB};
  return {first_scalar + kA, first_scalar + kB};
}

// The share of the variance of the outcome's residuals that lies within people.
double within_share(const People& people, const Variable& residual,
                    const Sample& sample, const Executor& executor) {
  Vector residuals = full_column(sample.size);
  write_values(residual, sample.rows[kSelected], executor, residuals.data());
  double squares = 0, count = 0, within = 0, degrees = 0;
  for (const Person& person : people.people()) {
    if (person.selected == 0) continue;
    double sum = 0, own_squares = 0;
    for (Index t = 0; t < person.selected; ++t) {
      const double y =
          residuals[people.table().rows().data()[person.first + t]];
      sum += y;
      own_squares += y * y;
    }
    const auto seen = static_cast<double>(person.selected);
    squares += person.weight * own_squares;
    count += person.weight * seen;
    within += person.weight * (own_squares - sum * sum / seen);
    degrees += person.weight * (seen - 1);
  }
  if (degrees == 0) throw Failure{"no_repeats", 1};
  return std::clamp(within / degrees / (squares / count), 1e-6, 0.9);
}

// The two equations, and the maps between parameters and coefficients.
struct Margins {
  ChoiceFit choice;
  MarginFit outcome;
  PersonEffects effects;

  Index width() const { return choice.size() + outcome.basis.size(); }
  Index first_error() const {
    return choice.anchor.size() + outcome.anchor.size();
  }
  Index reported_size() const {
    return first_error() + kPanelScalars - length(absent_loadings(effects, 0));
  }

  // Splits the errors of the pooled model, which is consistent for their sums.
  Vector from_pooled(const Vector& pooled, double within) const {
    const double sigma = pooled[first_error()];
    const double rho = std::clamp(pooled[first_error() + 1],
                                  -kLargestStartingRho, kLargestStartingRho);
    Vector start = concatenate(pooled, Eigen::Vector3d(0, 1, 0));
    start.tail(kPanelScalars) << sigma * std::sqrt(within), rho,
        sigma * std::sqrt(1 - within), 1, rho;
    if (effects != PersonEffects::kOutcomeOnly)
      start.head(choice.anchor.size()) *= std::sqrt(2.0);
    return start.head(reported_size());
  }

  Vector place(const Vector& coefficients) const {
    Vector errors = Vector::Zero(kPanelScalars);
    errors.head(reported_size() - first_error()) =
        coefficients.tail(reported_size() - first_error());
    const double spread = errors[kSdOutcome] / errors[kSigma];
    const double cor = errors[kCorEffects];
    const auto inside = [](double loading) {
      return loading > 0 ? loading : kOffBoundary;
    };
    const Eigen::Vector4d scalars(
        std::atanh(errors[kRho]),
        effects == PersonEffects::kOutcomeOnly ? 0
                                               : inside(errors[kSdSelection]),
        spread * cor, inside(spread * std::sqrt(1 - cor * cor)));
    const Vector margins =
        concatenate(choice.place(coefficients),
                    outcome.place(coefficients.segment(
                        choice.anchor.size(), outcome.reported_size())));
    return concatenate(margins, scalars);
  }

  // The coefficients, and their derivatives in the parameters.
  std::pair<Vector, Matrix> report(const Vector& at) const {
    const Vector own = at.segment(choice.size(), outcome.size());
    const auto scalars = at.tail(kPanelScalars);
    const auto settle = [](double x) {
      return std::abs(x) < kVanished ? 0 : x;
    };
    const double sign = std::copysign(1, scalars[kA]);
    const double b = scalars[kB];
    const double c = settle(scalars[kC]);
    const double spread = std::hypot(b, c);
    const double over = spread > 0 ? 1 / spread : 0;
    const double sigma = 1 / scalars[kTau];
    const double rho = std::tanh(scalars[kTheta]);
    const Eigen::Vector4d errors(rho, sigma * spread,
                                 settle(sign * scalars[kA]),
                                 spread > 0 ? sign * b / spread : 0);
    const double bend = sign * c * over * over * over;
    Matrix jacobian = block_diagonal(
        block_diagonal(choice.jacobian(at), outcome.jacobian(own)),
        Matrix::Zero(4, 4));
    jacobian.bottomRightCorner(4, kPanelScalars) << 0, 1 - rho * rho, 0, 0,
        0,                                                                  //
        -sigma * sigma * spread, 0, 0, sigma * b * over, sigma * c * over,  //
        0, 0, sign, 0, 0,                                                   //
        0, 0, 0, bend * c, -bend * b;
    for (const Index j : absent_loadings(effects, width()))
      jacobian.col(j).setZero();
    const Vector all = concatenate(
        concatenate(choice.report(at), outcome.report(own)), errors);
    return {all.head(reported_size()), jacobian.topRows(reported_size())};
  }
};

// A person's score is shared equally among their rows.
ScoreTerm person_scores(const People& people, const Groups& ids,
                        const Points& points, const Vector& at,
                        const Executor& executor) {
  Matrix scores = Matrix::Zero(ids.count, at.size());
  evaluate_panel(people, product_rule(points), at, executor, 1, &scores);
  for (const Person& person : people.people()) {
    scores.row(person.number) /= static_cast<double>(person.rows);
  }
  ScoreTerm term{{}, Variable::one(), kAllRegimes};
  for (Index j = 0; j < at.size(); ++j) {
    term.design.emplace_back(
        Column{nullptr, nullptr, ids.of_row}.looking_up(scores.col(j)));
  }
  return term;
}

struct Start {
  Vector coefficients;
  double disagreement = NAN;
};

// The pooled model's chosen maximum, and then its other interior ones.
std::vector<Start> pooled_starts(const SelectionMl& pooled,
                                 const Margins& margins, double within) {
  std::vector<Start> starts;
  for (Index k = 0; k < length(pooled.modes); ++k) {
    const Mode& mode = pooled.modes[k];
    if (k != pooled.chosen && mode.status != Status::kConverged) continue;
    starts.insert(
        k == pooled.chosen ? starts.begin() : starts.end(),
        {margins.from_pooled(mode.coefficients, within), mode.disagreement});
  }
  return starts;
}

struct Summits {
  std::vector<PanelAscent> tops;  // Highest first.
  std::vector<Mode> modes;

  // After the first, only a new interior maximum counts.
  void add(PanelAscent top, const Margins& margins, double disagreement) {
    Mode mode = mode_of(top.ascent, {panel_dependence(margins.width())});
    mode.disagreement = disagreement;
    mode.coefficients = margins.report(top.ascent.at).first;
    const auto is_same = [&](const Mode& known) {
      return known.status == mode.status &&
             (known.dependence - mode.dependence).norm() < kSameRho;
    };
    if (!modes.empty() && (!top.ascent.converged() ||
                           std::any_of(modes.begin(), modes.end(), is_same))) {
      return;
    }
    const double value = top.ascent.top.value;
    const auto place = std::count_if(
        modes.begin(), modes.end(),
        [&](const Mode& known) { return known.log_likelihood > value; });
    modes.insert(modes.begin() + place, std::move(mode));
    tops.insert(tops.begin() + place, std::move(top));
  }
};

}  // namespace

ParameterTable panel_parameters(const PanelModel& model) {
  ParameterTable table;
  table.add_equation(model.choice);
  table.add_margin(model.outcome);
  table.add_term(model.outcome, "rho", Role::kDependence);
  table.add_term(model.outcome, "sd_outcome", Role::kEffectScale);
  if (model.effects == PersonEffects::kOutcomeOnly) return table;
  table.add_term(model.choice, "sd_selection", Role::kEffectScale);
  if (model.effects == PersonEffects::kCorrelated) {
    table.add_term(model.outcome, "cor_effects", Role::kEffectDependence);
  }
  return table;
}

PanelMl fit_panel_ml(const PanelModel& model, const Sample& sample,
                     const Controls& controls, const Executor& executor) {
  const ChoiceFit choice = fit_choice(model.choice, sample, {}, executor);
  const std::vector<SecondStep> steps =
      fit_second_steps(choice, {model.outcome}, sample, executor);
  const Margins margins{choice,
                        least_squares_margin(model.outcome, steps[0].joint,
                                             sample.rows[kSelected]),
                        model.effects};
  const auto people = std::make_shared<const People>(choice, margins.outcome,
                                                     model.ids, sample);
  const double within =
      within_share(*people, margins.outcome.response, sample, executor);
  const std::vector<Start> starts =
      controls.start.size() > 0
          ? std::vector<Start>{{controls.start}}
          : pooled_starts(fit_selection_ml(choice, {model.outcome}, steps,
                                           sample, {}, {}, executor),
                          margins, within);
  NewtonOptions options;
  options.max_iterations = controls.max_iterations;
  options.fixed = absent_loadings(model.effects, margins.width());
  const Rows& rows = sample.used;
  const double unit = rows.total_weight() / static_cast<double>(rows.size());
  Summits summits;
  for (const Start& start : starts) {
    summits.add(climb_panel(*people, margins.place(start.coefficients),
                            model.quadrature, options, unit, executor),
                margins, start.disagreement);
  }
  const Index chosen = choose_mode(summits.modes, model.search);
  const PanelAscent& top = summits.tops[chosen];
  auto [coefficients, jacobian] = margins.report(top.ascent.at);
  Estimate estimate =
      ascent_estimate(top.ascent, std::move(coefficients), jacobian,
                      [people, ids = model.ids, points = top.points,
                       at = top.ascent.at](const Executor& workers) {
                        return std::vector<ScoreTerm>{
                            person_scores(*people, ids, points, at, workers)};
                      });
  estimate.separated = choice.estimate.separated;
  const Traced traced{
      [&](const Vector& start, const std::vector<Index>& held) {
        NewtonOptions own = options;
        append(own.fixed, held);
        return settle_panel(*people, start, top.points, own, unit, executor);
      },
      {panel_dependence(margins.width())},
      controls.sampling_weights ? rows.total_weight() / rows.effective_size()
                                : 1};
  Ascent peak = top.ascent;
  peak.held = options.fixed;
  return {std::move(estimate),
          top.points,
          top.sensitivity,
          summits.modes,
          chosen,
          reported_traces(traced, peak, {}, controls, [&](const Vector& at) {
            return margins.report(at);
          })};
}

}  // namespace selfselect
