#include "models/selection.h"

#include <utility>

#include "design/passes.h"
#include "models/selection_model.h"
#include "models/two_step.h"

namespace selfselect {
namespace {

// A profile is drawn from this many times the rows that a search needs.
constexpr Index kProfileSubsamples = 8;

// The steps with which both estimators begin. They take the log of any outcome
// whose distribution describes that, and `jacobian` restores its likelihood.
struct Steps {
  std::vector<Equation> outcomes;
  double jacobian = 0;
  ChoiceFit choice;
  std::vector<SecondStep> second;

  Steps(const Selection& model, const Sample& sample, const Controls& controls,
        const Executor& executor)
      : outcomes(model.outcomes),
        choice(fit_choice(model.choice, sample, controls, executor)) {
    for (Equation& outcome : outcomes) {
      if (outcome.distribution.is_logged) take_log(outcome, sample, executor);
    }
    if (outcomes.at(0).family == Family::kNormal) {
      second = fit_second_steps(choice, outcomes, sample, executor);
    }
  }

  void take_log(Equation& outcome, const Sample& sample,
                const Executor& executor) {
    Vector logs = zero_column(sample.size);
    const Table table(sample.rows_in(outcome.regimes), {outcome.response});
    jacobian -= sum_tiles(
        {&table}, {1, 100}, executor,
        [&](Index, const Tile& tile, double* sum) {
          for (int r = 0; r < tile.count; ++r) {
            *sum += tile.weight[r] *
                    (logs[tile.rows[r]] = std::log(tile.columns[0][r]));
          }
        })[0];
    outcome.response = Variable(std::move(logs));
  }
};

}  // namespace

ParameterTable selection_parameters(const Selection& model,
                                    const simd::Routines& simd) {
  return model.is_ml ? joint_parameters(model.choice, model.outcomes, simd)
                     : two_step_parameters(model.choice, model.outcomes);
}

SelectionFit fit_selection(const Selection& model, const Sample& sample,
                           const Controls& controls, const Executor& executor) {
  // A likelihood's start and limit on iterations are not its first step's.
  const bool is_own = !model.is_ml || controls.is_replicate;
  auto [outcomes, jacobian, choice, steps] =
      Steps(model, sample, is_own ? controls : Controls{}, executor);
  SelectionMl fit;
  if (model.is_ml) {
    fit = fit_selection_ml(choice, outcomes, steps, sample, model.search,
                           controls, executor);
    fit.estimate.log_likelihood += jacobian;
    fit.independent_log_likelihood += jacobian;
    for (Mode& mode : fit.modes) mode.log_likelihood += jacobian;
  } else {
    fit.estimate = in_reported_terms(two_step_estimate(choice, steps, sample),
                                     choice, steps);
  }
  return {std::move(fit), std::move(steps)};
}

std::vector<Profile> selection_profiles(const Selection& model,
                                        const Vector& estimates,
                                        const Sample& sample,
                                        const Executor& executor) {
  const Steps steps(model, sample, {}, executor);
  const SelectionModel joint(steps.choice, steps.outcomes, steps.second, sample,
                             executor);
  const Vector top = joint.point_of(estimates);
  const Likelihood likelihood = joint.likelihood().thinned_at(
      kProfileSubsamples * smallest_subsample(joint.likelihood()), top,
      executor);
  const Vector through =
      likelihood.dependence().size() > 1 ? top : joint.independent(executor).at;
  std::vector<Profile> profiles;
  for (const Linked& which : likelihood.levels()) {
    profiles.push_back(trace_profile(likelihood, through, which, executor));
    for (ProfilePoint& point : profiles.back()) point.value += steps.jacobian;
  }
  return profiles;
}

}  // namespace selfselect
