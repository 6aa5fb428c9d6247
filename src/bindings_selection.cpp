// Entry points for the choice and selection models.
#include <string>

#include "bindings.h"
#include "models/selection_ml.h"
#include "models/two_step.h"

using namespace selfselect;
using Rcpp::Named;

namespace {

// Sums of squares, from which R takes R-squared for the response and the
// control. `centre` is the number of leading columns that are an intercept.
Rcpp::List wrap_steps(const std::vector<SecondStep>& steps) {
  Rcpp::List wrapped;
  for (const SecondStep& step : steps) {
    const Basis& basis = step.basis;
    const Index centre = basis.columns[0].is_one() ? 1 : 0;
    const auto r_squared = [&](Index column) {
      return 1 - basis.residual_squares(column, basis.head(column).size()) /
                     basis.residual_squares(column, centre);
    };
    wrapped.push_back(Rcpp::List::create(
        Named("r_squared") = r_squared(step.response_column()),
        Named("control_r_squared") = r_squared(step.control_column()),
        Named("untruncated_rho") = step.untruncated_rho));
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
Rcpp::List cpp_fit_choice(const Rcpp::List& sample, const Rcpp::List& controls,
                          const Rcpp::List& request,
                          const Rcpp::List& machine) {
  return r::catch_failure([&] {
    const Executor executor = r::as_executor(machine);
    const Sample rows = r::as_sample(sample);
    const ChoiceFit fit = fit_choice(r::as_equations(sample["equations"])[0],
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
    const auto steps = fit_second_steps(choice, outcomes, rows, executor);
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
      result = r::wrap(two_step_estimate(choice, steps, rows, executor), rows,
                       request, executor);
    }
    result["steps"] = wrap_steps(steps);
    return result;
  });
}
