// Entry points for the choice and selection models.
#include <string>

#include "bindings.h"
#include "models/profile.h"
#include "models/selection_ml.h"
#include "models/selection_model.h"
#include "models/two_step.h"

using namespace selfselect;
using Rcpp::Named;

namespace {

Rcpp::List wrap_steps(const std::vector<SecondStep>& steps) {
  Rcpp::List wrapped;
  for (const SecondStep& step : steps) {
    const Basis& basis = step.basis;
    const Index intercepts = basis.columns[0].is_one() ? 1 : 0;
    const auto r_squared = [&](Index column, double residual_squares) {
      return 1 - residual_squares / basis.residual_squares(column, intercepts);
    };
    const Index control = step.control_column();
    wrapped.push_back(Rcpp::List::create(
        Named("r_squared") = r_squared(step.response_column(),
                                       step.residual_coordinates.squaredNorm()),
        Named("control_r_squared") = r_squared(
            control,
            basis.residual_squares(control, basis.head(control).size())),
        Named("untruncated_rho") =
            step.is_identified() ? step.untruncated_rho() : NAN));
  }
  return wrapped;
}

// The steps with which both estimators of a selection model begin.
struct Steps {
  std::vector<Equation> outcomes;
  ChoiceFit choice;
  std::vector<SecondStep> second;

  Steps(const std::vector<Equation>& equations, const Sample& sample,
        const Controls& controls, const Executor& executor)
      : outcomes(equations.begin() + 1, equations.end()),
        choice(fit_choice(equations[0], sample, controls, executor)) {
    if (outcomes[0].family == Family::kNormal) {
      second = fit_second_steps(choice, outcomes, sample, executor);
    }
  }
};

// A two-step fit has no modes.
struct SelectionFit : SelectionMl {
  std::vector<SecondStep> steps;
};

// A profile is drawn from this many times the rows that a search needs.
constexpr Index kProfileSubsamples = 8;

// For each correlation, a matrix of theta, the profile's value and its slope.
Rcpp::List wrap_profiles(const Steps& steps, const Vector& estimates,
                         const Sample& sample, const Executor& executor) {
  const SelectionModel model(steps.choice, steps.outcomes, steps.second, sample,
                             executor);
  const Vector top = model.point_of(estimates);
  const Vector through =
      steps.outcomes.size() > 1 ? top : model.independent_point();
  const Likelihood likelihood = model.likelihood().thinned_at(
      kProfileSubsamples * smallest_subsample(model.likelihood()), top,
      executor);
  Rcpp::List profiles;
  for (const Index which : likelihood.correlations()) {
    const Profile profile = trace_profile(likelihood, through, which, executor);
    Matrix points(length(profile), 3);
    for (Index k = 0; k < points.rows(); ++k) {
      points.row(k) << profile[k].theta, profile[k].value, profile[k].slope;
    }
    profiles.push_back(r::wrap(points));
  }
  return Rcpp::List::create(Named("profiles") = profiles);
}

void add_details(const SelectionFit& fit, const Executor& /*executor*/,
                 Rcpp::List& result) {
  result["steps"] = wrap_steps(fit.steps);
  if (fit.modes.empty()) return;
  result["modes"] = r::wrap(fit.modes, fit.chosen);
  result["independent_log_likelihood"] = fit.independent_log_likelihood;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_margin(const Rcpp::List& sample, const Rcpp::List& controls,
                          const Rcpp::List& request,
                          const Rcpp::List& machine) {
  const Equation equation = r::as_equations(sample["equations"])[0];
  const Controls given = r::as_controls(controls, request);
  return r::answer(
      sample, request, machine,
      [&](const Sample& rows, const Executor& executor) {
        return fit_margin(equation, rows, given, executor).estimate;
      });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_selection(const Rcpp::List& sample,
                             const Rcpp::List& controls,
                             const Rcpp::List& request,
                             const Rcpp::List& machine) {
  const std::vector<Equation> equations = r::as_equations(sample["equations"]);
  const bool is_ml = Rcpp::as<std::string>(controls["method"]) == "ml";
  const Search search = r::as_search(controls);
  const Controls given = r::as_controls(controls, request);
  const Controls first = is_ml && !given.is_replicate ? Controls{} : given;
  if (r::wants(request, "profile")) {
    return r::run(sample, machine,
                  [&](const Sample& rows, const Executor& executor) {
                    return wrap_profiles({equations, rows, first, executor},
                                         given.start, rows, executor);
                  });
  }
  const auto fitter = [&](const Sample& rows, const Executor& executor) {
    auto [outcomes, choice, second] = Steps(equations, rows, first, executor);
    SelectionMl fit;
    if (is_ml) {
      fit = fit_selection_ml(choice, outcomes, second, rows, search, given,
                             executor);
    } else {
      fit.estimate = in_reported_terms(two_step_estimate(choice, second, rows),
                                       choice, second);
    }
    return SelectionFit{std::move(fit), std::move(second)};
  };
  return r::answer(sample, request, machine, fitter, add_details);
}
