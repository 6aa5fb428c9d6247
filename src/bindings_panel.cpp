// Entry points for the panel and schooling models.
#include <string>

#include "bindings.h"
#include "design/group_means.h"
#include "models/panel_ml.h"
#include "models/panel_two_step.h"
#include "models/schooling.h"

using namespace selfselect;
using Rcpp::Named;

namespace {

PanelModel as_panel_model(const Rcpp::List& sample,
                          const Rcpp::List& controls) {
  const std::vector<Equation> equations = r::as_equations(sample["equations"]);
  const auto points = Rcpp::as<std::vector<int>>(controls["points"]);
  return {equations[0],
          equations[1],
          r::as_groups(controls["ids"]),
          static_cast<PersonEffects>(Rcpp::as<int>(controls["person_effects"])),
          {{points[0], points[1]}, Rcpp::as<bool>(controls["refine"])}};
}

SchoolingModel as_schooling_model(const Rcpp::List& sample) {
  const std::vector<Equation> all = r::as_equations(sample["equations"]);
  return {all.front(), {all.begin() + 1, all.end() - 1}, all.back()};
}

Controls controls_for(const Rcpp::List& request, const Rcpp::List& controls) {
  Controls given = r::as_controls(controls);
  given.is_replicate = r::wants(request, "bootstrap");
  return given;
}

// For an estimator whose only covariance comes from its influence values.
Rcpp::List run_steps(const Rcpp::List& sample, const Rcpp::List& request,
                     const Rcpp::List& machine, const r::Estimator& estimator) {
  return r::catch_failure([&] {
    const Executor executor = r::as_executor(machine);
    const Sample rows = r::as_sample(sample);
    if (r::wants(request, "bootstrap"))
      return r::bootstrap(rows, request, executor, estimator);
    Estimate estimate = estimator(rows, executor);
    estimate.vcov.setConstant(estimate.coefficients.size(),
                              estimate.coefficients.size(), NAN);
    return r::wrap(estimate, rows, request, executor);
  });
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_group_means(const Rcpp::List& equation, const Rcpp::List& groups,
                           const Rcpp::List& sample,
                           const Rcpp::List& machine) {
  const Variables design = r::as_design(equation);
  const Groups numbers = r::as_groups(groups);
  const Sample rows = r::as_sample(sample);
  std::vector<GroupMeans> found(design.size());
  r::as_executor(machine).run(length(design), [&](Index j, const Executor&) {
    found[j] =
        group_means(design[j].columns[0], numbers, rows.rows[kBothRegimes]);
  });
  Rcpp::List columns(length(found));
  for (Index j = 0; j < length(found); ++j) {
    columns[j] =
        Rcpp::List::create(Named("means") = r::wrap(found[j].means),
                           Named("is_complete") = found[j].is_complete,
                           Named("varies_within") = found[j].varies_within,
                           Named("varies_between") = found[j].varies_between);
  }
  return columns;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_panel_ml(const Rcpp::List& sample,
                            const Rcpp::List& controls,
                            const Rcpp::List& request,
                            const Rcpp::List& machine) {
  return r::catch_failure([&] {
    const Executor executor = r::as_executor(machine);
    const Sample rows = r::as_sample(sample);
    const PanelModel model = as_panel_model(sample, controls);
    const Controls given = controls_for(request, controls);
    if (given.is_replicate) {
      return r::bootstrap(
          rows, request, executor,
          [&](const Sample& drawn, const Executor& workers) {
            return fit_panel_ml(model, drawn, given, workers).estimate;
          });
    }
    const PanelMl fit = fit_panel_ml(model, rows, given, executor);
    Rcpp::List result = r::wrap(fit.estimate, rows, request, executor);
    result["points"] = Rcpp::IntegerVector{fit.points[0], fit.points[1]};
    result["sensitivity"] = fit.sensitivity;
    return result;
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_panel_two_step(const Rcpp::List& sample,
                                  const Rcpp::List& controls,
                                  const Rcpp::List& request,
                                  const Rcpp::List& machine) {
  const Equation choice = r::as_equation(controls["probit"]);
  const Equation outcome = r::as_equations(sample["equations"])[1];
  const Groups periods = r::as_groups(controls["periods"]);
  const Controls given = controls_for(request, controls);
  return run_steps(sample, request, machine,
                   [&](const Sample& rows, const Executor& workers) {
                     return fit_panel_two_step(choice, outcome, periods, rows,
                                               given, workers);
                   });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_schooling(const Rcpp::List& sample,
                             const Rcpp::List& controls,
                             const Rcpp::List& request,
                             const Rcpp::List& machine) {
  const SchoolingModel model = as_schooling_model(sample);
  const Controls given = controls_for(request, controls);
  if (r::wants(request, "excluded")) {
    return r::catch_failure([&] {
      const Matrix excluded = excluded_coordinates(model, r::as_sample(sample),
                                                   r::as_executor(machine));
      return Rcpp::List::create(Named("excluded") = r::wrap(excluded));
    });
  }
  return run_steps(sample, request, machine,
                   [&](const Sample& rows, const Executor& workers) {
                     return fit_schooling(model, rows, given, workers);
                   });
}
