// Entry points for the choice and selection models.
#include <string>

#include "bindings.h"
#include "models/selection_ml.h"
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

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_margin(const Rcpp::List& sample, const Rcpp::List& controls,
                          const Rcpp::List& request,
                          const Rcpp::List& machine) {
  return r::catch_failure([&] {
    const Executor executor = r::as_executor(machine);
    const Sample rows = r::as_sample(sample);
    const MarginFit fit = fit_margin(r::as_equations(sample["equations"])[0],
                                     rows, r::as_controls(controls), executor);
    return r::wrap(fit.estimate, rows, request, executor);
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
    const std::vector<Equation> all = r::as_equations(sample["equations"]);
    const std::vector<Equation> outcomes(all.begin() + 1, all.end());
    const bool is_ml = Rcpp::as<std::string>(controls["method"]) == "ml";
    const Controls given = r::as_controls(controls);
    const ChoiceFit choice =
        fit_choice(all[0], rows, is_ml ? Controls{} : given, executor);
    std::vector<SecondStep> steps;
    if (outcomes[0].family == Family::kNormal) {
      steps = fit_second_steps(choice, outcomes, rows, executor);
    }
    Rcpp::List result;
    if (is_ml) {
      const SelectionMl fit =
          fit_selection_ml(choice, outcomes, steps, rows,
                           as_search(Rcpp::as<std::string>(controls["search"])),
                           given, executor);
      result = r::wrap(fit.estimate, rows, request, executor);
      result["modes"] = wrap_modes(fit.modes);
      result["chosen"] = static_cast<int>(fit.chosen) + 1;
      result["independent_log_likelihood"] = fit.independent_log_likelihood;
    } else {
      const Estimate estimate =
          two_step_estimate(choice, steps, rows, executor);
      result = r::wrap(in_reported_terms(estimate, choice, steps), rows,
                       request, executor);
    }
    result["steps"] = wrap_steps(steps);
    return result;
  });
}
