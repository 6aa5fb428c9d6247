#include "models/selection_ml.h"

#include <algorithm>

#include "models/maxima.h"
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
  const std::vector<Index> correlations = model.likelihood().correlations();
  std::vector<Mode> modes;
  for (const Ascent& top : maxima) {
    Vector rhos(length(correlations));
    for (Index k = 0; k < rhos.size(); ++k) {
      rhos[k] = std::tanh(top.at[correlations[k]]);
    }
    modes.push_back({top.top.value, rhos, top.status,
                     disagreement(model.lambdas(top.at), steps, errors)});
  }
  return modes;
}

bool is_interior(const Mode& mode) { return mode.status == Status::kConverged; }

bool agrees(const Mode& mode) {
  return is_interior(mode) && !(mode.disagreement > kAgreement);
}

Index choose(const std::vector<Mode>& modes, Search search) {
  auto found = std::find_if(modes.begin(), modes.end(),
                            search == Search::kAuto ? agrees : is_interior);
  if (found != modes.end()) return found - modes.begin();
  const auto is_nearer = [](const Mode& a, const Mode& b) {
    return is_interior(a) &&
           (!is_interior(b) || a.disagreement < b.disagreement);
  };
  return std::min_element(modes.begin(), modes.end(), is_nearer) -
         modes.begin();
}

}  // namespace

SelectionMl fit_selection_ml(const ChoiceFit& choice,
                             const std::vector<Equation>& outcomes,
                             const std::vector<SecondStep>& steps,
                             const Sample& sample, Search search,
                             const Controls& controls,
                             const Executor& executor) {
  SelectionMl fit;
  Vector errors;  // Of the two-step's lambdas; empty if there are none.
  if (!controls.is_replicate && !steps.empty() &&
      std::all_of(steps.begin(), steps.end(),
                  std::mem_fn(&SecondStep::is_identified))) {
    errors = lambda_errors(choice, steps, sample, executor);
  }
  const SelectionModel model(choice, outcomes, steps, sample, executor);
  const Likelihood& likelihood = model.likelihood();
  const Vector origin = model.independent_point();
  const Vector guess = errors.size() > 0 ? model.two_step_point(steps) : origin;
  Maxima maxima;
  if (search != Search::kClimb) {
    maxima = find_maxima(likelihood, origin, guess, controls.max_iterations,
                         executor);
  }
  fit.modes = describe(maxima, model, steps, errors);
  if (std::none_of(fit.modes.begin(), fit.modes.end(), agrees)) {
    const Vector start =
        controls.start.size() > 0 ? model.point_of(controls.start) : guess;
    add_maximum(likelihood,
                climb(likelihood, start, controls.max_iterations, executor),
                maxima);
    fit.modes = describe(maxima, model, steps, errors);
  }
  if (maxima.empty()) throw Failure{"no_likelihood"};
  fit.chosen = choose(fit.modes, search);
  fit.estimate = model.estimate(maxima[fit.chosen], sample);
  fit.independent_log_likelihood = model.independent_value();
  return fit;
}

}  // namespace selfselect
