// Entry points for the panel and schooling models.
#include <string>

#include "bindings.h"
#include "models/schooling.h"
#include "panel/panel_ml.h"
#include "panel/panel_two_step.h"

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
          {{points[0], points[1]}, Rcpp::as<bool>(controls["refine"])},
          r::as_search(controls)};
}

SchoolingModel as_schooling_model(const Rcpp::List& sample) {
  const std::vector<Equation> all = r::as_equations(sample["equations"]);
  return {all.front(), {all.begin() + 1, all.end() - 1}, all.back()};
}

void add_details(const PanelMl& fit, const Executor& /*executor*/,
                 Rcpp::List& result) {
  result["points"] = Rcpp::IntegerVector{fit.points[0], fit.points[1]};
  result["sensitivity"] = fit.sensitivity;
  result["modes"] = r::wrap(fit.modes, fit.chosen);
  result["traces"] = r::wrap(fit.traces);
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_panel_ml(const Rcpp::List& sample,
                            const Rcpp::List& controls,
                            const Rcpp::List& request,
                            const Rcpp::List& machine) {
  const PanelModel model = as_panel_model(sample, controls);
  if (r::wants(request, "parameters")) return r::wrap(panel_parameters(model));
  const Controls given = r::as_controls(controls, request);
  const auto fitter = [&](const Sample& rows, const Executor& executor) {
    return fit_panel_ml(model, rows, given, executor);
  };
  return r::answer(sample, request, machine, fitter, add_details);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_panel_two_step(const Rcpp::List& sample,
                                  const Rcpp::List& controls,
                                  const Rcpp::List& request,
                                  const Rcpp::List& machine) {
  const Equation choice = r::as_equation(controls["probit"]);
  const std::vector<Equation> equations = r::as_equations(sample["equations"]);
  const Equation& outcome = equations.at(1);
  const Groups periods = r::as_groups(controls["periods"]);
  if (r::wants(request, "parameters")) {
    return r::wrap(
        panel_two_step_parameters(equations[0], outcome, periods.count));
  }
  const Controls given = r::as_controls(controls, request);
  return r::answer(sample, request, machine,
                   [&](const Sample& rows, const Executor& executor) {
                     return fit_panel_two_step(choice, outcome, periods, rows,
                                               given, executor);
                   });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_schooling(const Rcpp::List& sample,
                             const Rcpp::List& controls,
                             const Rcpp::List& request,
                             const Rcpp::List& machine) {
  const SchoolingModel model = as_schooling_model(sample);
  if (r::wants(request, "parameters"))
    return r::wrap(schooling_parameters(model));
  const Controls given = r::as_controls(controls, request);
  if (r::wants(request, "excluded")) {
    return r::run(
        sample, machine, [&](const Sample& rows, const Executor& executor) {
          return Rcpp::List::create(
              Named("excluded") =
                  r::wrap(excluded_coordinates(model, rows, executor)));
        });
  }
  return r::answer(sample, request, machine,
                   [&](const Sample& rows, const Executor& executor) {
                     return fit_schooling(model, rows, given, executor);
                   });
}
