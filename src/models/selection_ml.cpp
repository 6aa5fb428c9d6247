#include "models/selection_ml.h"

#include <algorithm>

#include "likelihood/maxima.h"
#include "models/selection_model.h"
#include "models/two_step.h"
#include "numerics/failure.h"

namespace selfselect {
namespace {

constexpr double kAgreement = 3;  // Standard errors.

// The two-step needs no normal outcome error, so it can tell selection from a
// peak at which rho merely fits the outcome's skewness.
double disagreement(const Vector& lambdas, const std::vector<SecondStep>& steps,
                    const Vector& errors) {
  double most = NAN;
  for (Index k = 0; k < errors.size(); ++k) {
    most =
        std::fmax(most, std::abs(lambdas[k] - steps[k].lambda()) / errors[k]);
  }
  return most;
}

std::vector<Mode> describe(const Maxima& maxima, const SelectionModel& model,
                           const std::vector<SecondStep>& steps,
                           const Vector& errors) {
  std::vector<Mode> modes;
  for (const Ascent& top : maxima) {
    Mode& mode = modes.emplace_back(mode_of(top, model.likelihood().levels()));
    if (errors.size() > 0) {
      mode.disagreement = disagreement(model.lambdas(top.at), steps, errors);
    }
    mode.coefficients = model.report(top.at).first;
  }
  return modes;
}

double gap(const Mode& mode, const Vector& dependence) {
  require(dependence.size() == mode.gauges.size(),
          "A search needs a value for each level of dependence.");
  Vector gauges(dependence.size());
  for (Index k = 0; k < gauges.size(); ++k) {
    gauges[k] = mode.links[k].gauge(mode.links[k].index(dependence[k]));
  }
  return (mode.gauges - gauges).norm();
}

bool is_interior(const Mode& mode) { return mode.status == Status::kConverged; }

bool agrees(const Mode& mode) {
  return is_interior(mode) && !(mode.disagreement > kAgreement);
}

}  // namespace

Mode mode_of(const Ascent& top, const std::vector<Linked>& levels) {
  const Index count = length(levels);
  Mode mode{top.top.value, {}, Vector(count), Vector(count), top.status,
            NAN,           {}};
  for (Index k = 0; k < count; ++k) {
    mode.links.push_back(levels[k].link);
    mode.dependence[k] = levels[k].link.value(top.at[levels[k].position]);
    mode.gauges[k] = levels[k].gauge(top.at);
  }
  return mode;
}

Index choose_mode(const std::vector<Mode>& modes, const Search& search) {
  // Ties go to the first, which is the highest.
  const auto distance = [&](const Mode& mode) -> double {
    if (!is_interior(mode)) return HUGE_VAL;
    if (search.rule == Search::kNearest) return gap(mode, search.dependence);
    return search.rule == Search::kAuto && !agrees(mode) ? mode.disagreement
                                                         : 0;
  };
  const auto is_nearer = [&](const Mode& a, const Mode& b) {
    return distance(a) < distance(b);
  };
  return std::min_element(modes.begin(), modes.end(), is_nearer) -
         modes.begin();
}

std::vector<Trace> reported_traces(const Traced& likelihood, const Ascent& top,
                                   const std::vector<Ascent>& others,
                                   const Controls& controls,
                                   const Report& report) {
  if (!top.converged() || controls.tracing == Tracing::kNever ||
      (controls.tracing == Tracing::kIfCurved &&
       is_nearly_quadratic(likelihood, top, others))) {
    return {};
  }
  std::vector<Trace> traces = trace_levels(likelihood, top);
  const Matrix jacobian = report(top.at).second;
  for (Trace& trace : traces) {
    trace.tangent = product(jacobian, trace.tangent);
    for (Vector& point : trace.points) point = report(point).first;
  }
  return traces;
}

SelectionMl fit_selection_ml(const ChoiceFit& choice,
                             const std::vector<Equation>& outcomes,
                             const std::vector<SecondStep>& steps,
                             const Sample& sample, const Search& search,
                             const Controls& controls,
                             const Executor& executor) {
  const SelectionModel model(choice, outcomes, steps, sample, executor);
  const Likelihood& likelihood = model.likelihood();
  const bool has_two_step =
      are_identified(steps) && length(likelihood.levels()) == length(steps) &&
      std::all_of(outcomes.begin(), outcomes.end(), [](const Equation& own) {
        return own.distribution.is_normal();
      });
  Vector errors;  // Of the two-step's lambdas; empty if they are no guide.
  if (has_two_step && model.is_normal() && !controls.is_rerun) {
    errors = lambda_errors(choice, steps, sample, executor);
  }
  SelectionMl fit;
  fit.is_exhaustive = model.is_concave();
  Vector guess;
  Maxima maxima;
  if (!controls.is_rerun) {
    const Ascent origin = model.independent(executor);
    fit.independent_log_likelihood = origin.top.value;
    guess = has_two_step ? model.two_step_point(steps) : origin.at;
    if (search.rule != Search::kClimb) {
      maxima = find_maxima(likelihood, origin.at, guess,
                           controls.max_iterations, executor);
    }
  }
  fit.modes = describe(maxima, model, steps, errors);
  if (std::none_of(fit.modes.begin(), fit.modes.end(), agrees)) {
    const bool is_given = controls.start.size() > 0 || controls.is_replicate;
    const Vector start = is_given ? model.point_of(controls.start) : guess;
    add_maximum(likelihood,
                climb(likelihood, start, controls.max_iterations, executor),
                maxima);
    fit.modes = describe(maxima, model, steps, errors);
  }
  if (maxima.empty()) throw Failure{"no_likelihood"};
  fit.chosen = choose_mode(fit.modes, search);
  fit.estimate = model.estimate(maxima[fit.chosen]);
  const Traced traced{[&](const Vector& start, const std::vector<Index>& held) {
                        return climb_roughly(likelihood, start, held, executor);
                      },
                      likelihood.levels(),
                      controls.sampling_weights ? likelihood.unit() : 1};
  fit.traces =
      reported_traces(traced, maxima[fit.chosen], maxima, controls,
                      [&](const Vector& at) { return model.report(at); });
  return fit;
}

}  // namespace selfselect
