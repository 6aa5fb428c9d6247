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

Rcpp::List wrap_modes(const std::vector<Mode>& modes) {
  Vector values(length(modes));
  Vector disagreements(length(modes));
  Matrix rhos(length(modes), modes[0].rhos.size());
  Rcpp::CharacterVector statuses;
  for (Index k = 0; k < length(modes); ++k) {
    values[k] = modes[k].log_likelihood;
    disagreements[k] = modes[k].disagreement;
    rhos.row(k) = modes[k].rhos;
    statuses.push_back(r::status_name(modes[k].status));
  }
  return Rcpp::List::create(Named("log_likelihood") = r::wrap(values),
                            Named("rho") = r::wrap(rhos),
                            Named("status") = statuses,
                            Named("disagreement") = r::wrap(disagreements));
}

Search as_search(const std::string& name) {
  if (name == "auto") return Search::kAuto;
  return name == "highest" ? Search::kHighest : Search::kClimb;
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

Estimate replicate_selection(const std::vector<Equation>& equations, bool is_ml,
                             const Sample& sample, const Controls& controls,
                             const Executor& executor) {
  const Steps steps(equations, sample, controls, executor);
  if (is_ml) {
    return fit_selection_ml(steps.choice, steps.outcomes, steps.second, sample,
                            Search::kClimb, controls, executor)
        .estimate;
  }
  return in_reported_terms(two_step_coefficients(steps.choice, steps.second),
                           steps.choice, steps.second);
}

// For each correlation, a matrix of theta, the profile's value and its slope.
Rcpp::List wrap_profiles(const SelectionModel& model, const Vector& through,
                         const Executor& executor) {
  Rcpp::List profiles;
  for (const Index which : model.likelihood().correlations()) {
    const Profile profile =
        trace_profile(model.likelihood(), through, which, executor);
    Matrix points(length(profile), 3);
    for (Index k = 0; k < points.rows(); ++k) {
      points.row(k) << profile[k].theta, profile[k].value, profile[k].slope;
    }
    profiles.push_back(r::wrap(points));
  }
  return Rcpp::List::create(Named("profiles") = profiles);
}

Rcpp::List wrap_ml(const SelectionMl& fit, Rcpp::List estimate) {
  estimate["modes"] = wrap_modes(fit.modes);
  estimate["chosen"] = static_cast<int>(fit.chosen) + 1;
  estimate["independent_log_likelihood"] = fit.independent_log_likelihood;
  return estimate;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_margin(const Rcpp::List& sample, const Rcpp::List& controls,
                          const Rcpp::List& request,
                          const Rcpp::List& machine) {
  return r::catch_failure([&] {
    const Executor executor = r::as_executor(machine);
    const Sample rows = r::as_sample(sample);
    const Equation equation = r::as_equations(sample["equations"])[0];
    Controls given = r::as_controls(controls);
    given.is_replicate = r::wants(request, "bootstrap");
    const auto estimator = [&](const Sample& drawn, const Executor& workers) {
      return fit_margin(equation, drawn, given, workers).estimate;
    };
    return given.is_replicate
               ? r::bootstrap(rows, request, executor, estimator)
               : r::wrap(estimator(rows, executor), rows, request, executor);
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_selection(const Rcpp::List& sample,
                             const Rcpp::List& controls,
                             const Rcpp::List& request,
                             const Rcpp::List& machine) {
  return r::catch_failure([&] {
    const Executor executor = r::as_executor(machine);
    const Sample rows = r::as_sample(sample);
    const std::vector<Equation> equations =
        r::as_equations(sample["equations"]);
    const bool is_ml = Rcpp::as<std::string>(controls["method"]) == "ml";
    Controls given = r::as_controls(controls);
    if (r::wants(request, "bootstrap")) {
      given.is_replicate = true;
      return r::bootstrap(rows, request, executor,
                          [&](const Sample& drawn, const Executor& workers) {
                            return replicate_selection(equations, is_ml, drawn,
                                                       given, workers);
                          });
    }
    const Steps steps(equations, rows, is_ml ? Controls{} : given, executor);
    const auto& [outcomes, choice, second] = steps;
    if (r::wants(request, "profile")) {
      const SelectionModel model(choice, outcomes, second, rows, executor);
      const Vector through = outcomes.size() > 1 ? model.point_of(given.start)
                                                 : model.independent_point();
      return wrap_profiles(model, through, executor);
    }
    Rcpp::List result;
    if (is_ml) {
      const Search search =
          as_search(Rcpp::as<std::string>(controls["search"]));
      const SelectionMl fit = fit_selection_ml(choice, outcomes, second, rows,
                                               search, given, executor);
      result = wrap_ml(fit, r::wrap(fit.estimate, rows, request, executor));
    } else {
      const Estimate estimate =
          two_step_estimate(choice, second, rows, executor);
      result = r::wrap(in_reported_terms(estimate, choice, second), rows,
                       request, executor);
    }
    result["steps"] = wrap_steps(second);
    return result;
  });
}
