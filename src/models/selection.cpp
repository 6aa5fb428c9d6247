#include "models/selection.h"

#include <utility>

#include "models/selection_model.h"
#include "models/two_step.h"

namespace selfselect {
namespace {

// A profile is drawn from this many times the rows that a search needs.
constexpr Index kProfileSubsamples = 8;

// The steps with which both estimators begin.
struct Steps {
  ChoiceFit choice;
  std::vector<SecondStep> second;

  Steps(const Selection& model, const Sample& sample, const Controls& controls,
        const Executor& executor)
      : choice(fit_choice(model.choice, sample, controls, executor)) {
    if (model.outcomes.at(0).family == Family::kNormal) {
      second = fit_second_steps(choice, model.outcomes, sample, executor);
    }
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
  auto [choice, steps] =
      Steps(model, sample, is_own ? controls : Controls{}, executor);
  SelectionMl fit;
  if (model.is_ml) {
    fit = fit_selection_ml(choice, model.outcomes, steps, sample, model.search,
                           controls, executor);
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
  const SelectionModel joint(steps.choice, model.outcomes, steps.second, sample,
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
  }
  return profiles;
}

}  // namespace selfselect
