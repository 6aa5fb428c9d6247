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
                           const Vector& errors, const Sample& sample) {
  const std::vector<Index> correlations = model.likelihood().correlations();
  std::vector<Mode> modes;
  for (const Ascent& top : maxima) {
    Vector rhos(length(correlations));
    for (Index k = 0; k < rhos.size(); ++k) {
      rhos[k] = std::tanh(top.at[correlations[k]]);
    }
    modes.push_back({top.top.value, rhos, top.status,
                     disagreement(model.lambdas(top.at), steps, errors),
                     model.estimate(top, sample).coefficients});
  }
  return modes;
}

bool is_interior(const Mode& mode) { return mode.status == Status::kConverged; }

bool agrees(const Mode& mode) {
  return is_interior(mode) && !(mode.disagreement > kAgreement);
}

}  // namespace

Index choose_mode(const std::vector<Mode>& modes, const Search& search) {
  // Ties go to the first, which is the highest.
  const auto distance = [&](const Mode& mode) -> double {
    if (!is_interior(mode)) return HUGE_VAL;
    if (search.rule == Search::kNearest) {
      const auto stretch = [](double rho) { return std::atanh(rho); };
      return (mode.rhos.unaryExpr(stretch) - search.rhos.unaryExpr(stretch))
          .norm();
    }
    return search.rule == Search::kAuto && !agrees(mode) ? mode.disagreement
                                                         : 0;
  };
  const auto is_nearer = [&](const Mode& a, const Mode& b) {
    return distance(a) < distance(b);
  };
  return std::min_element(modes.begin(), modes.end(), is_nearer) -
         modes.begin();
}

SelectionMl fit_selection_ml(const ChoiceFit& choice,
                             const std::vector<Equation>& outcomes,
                             const std::vector<SecondStep>& steps,
                             const Sample& sample, const Search& search,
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
  if (search.rule != Search::kClimb) {
    maxima = find_maxima(likelihood, origin, guess, controls.max_iterations,
                         executor);
  }
  fit.modes = describe(maxima, model, steps, errors, sample);
  if (std::none_of(fit.modes.begin(), fit.modes.end(), agrees)) {
    const Vector start =
        controls.start.size() > 0 ? model.point_of(controls.start) : guess;
    add_maximum(likelihood,
                climb(likelihood, start, controls.max_iterations, executor),
                maxima);
    fit.modes = describe(maxima, model, steps, errors, sample);
  }
  if (maxima.empty()) throw Failure{"no_likelihood"};
  fit.chosen = choose_mode(fit.modes, search);
  fit.estimate = model.estimate(maxima[fit.chosen], sample);
  fit.independent_log_likelihood = model.independent_value();
  return fit;
}

}  // namespace selfselect
