// Entry points for the choice and selection models.
#include <string>
#include <variant>

#include "bindings.h"
#include "models/selection.h"

using namespace selfselect;
using Rcpp::Named;

namespace {

// NULL is a constant to estimate, a number a fixed one, and a name an equation.
ErrorTerm as_error_term(SEXP given, const Rcpp::List& equations) {
  ErrorTerm term;
  if (TYPEOF(given) == REALSXP) term.fixed = Rcpp::as<double>(given);
  if (TYPEOF(given) != STRSXP) return term;
  term.name = Rcpp::as<std::string>(given);
  const Equation equation = r::as_equation(equations[term.name]);
  term.design = equation.design;
  term.offset = equation.offset;
  return term;
}

// The outcomes follow the choice. Any designs of their errors come last, and
// have no family.
Selection as_selection(const Rcpp::List& sample, const Rcpp::List& controls) {
  const Rcpp::List given = sample["equations"];
  std::vector<Equation> equations = r::as_equations(given);
  Selection model{equations.at(0),
                  {},
                  Rcpp::as<bool>(controls["is_ml"]),
                  r::as_search(controls)};
  for (Index k = 1; k < length(equations); ++k) {
    Equation& outcome = equations[k];
    if (Rf_isNull(r::optional(given[k], "family")) == TRUE) break;
    const Rcpp::List errors = r::optional(given[k], "errors");
    if (errors.size() > 0) {
      outcome.scale = as_error_term(errors["scale"], given);
      outcome.dependence = as_error_term(errors["dependence"], given);
      outcome.copula = r::as_copula(errors);
      outcome.distribution = Distribution::named(errors["family"]);
    }
    model.outcomes.push_back(std::move(outcome));
  }
  return model;
}

// For each profile, a matrix of the gauge, the value and its slope.
Rcpp::List wrap_profiles(const std::vector<Profile>& profiles) {
  Rcpp::List wrapped;
  for (const Profile& profile : profiles) {
    Matrix points(length(profile), 3);
    for (Index k = 0; k < points.rows(); ++k) {
      points.row(k) << profile[k].gauge, profile[k].value, profile[k].slope;
    }
    wrapped.push_back(r::wrap(points));
  }
  return Rcpp::List::create(Named("profiles") = wrapped);
}

void add_details(const SelectionFit& fit, const Executor& executor,
                 Rcpp::List& result) {
  Rcpp::List steps;
  for (const SecondStep& step : fit.steps) {
    steps.push_back(Rcpp::List::create(
        Named("r_squared") = step.r_squared(),
        Named("control_r_squared") = step.control_r_squared(),
        Named("untruncated_rho") =
            step.is_identified() ? step.untruncated_rho() : NAN));
  }
  result["steps"] = steps;
  r::add_modes(fit, executor, result);
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_margin(const Rcpp::List& sample, const Rcpp::List& controls,
                          const Rcpp::List& request,
                          const Rcpp::List& machine) {
  const Equation equation = r::as_equations(sample["equations"])[0];
  if (r::wants(request, "parameters")) {
    ParameterTable table;
    table.add_margin(equation);
    return r::wrap(table);
  }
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
  const Selection model = as_selection(sample, controls);
  if (r::wants(request, "parameters")) {
    return r::wrap(selection_parameters(model, r::as_executor(machine).simd));
  }
  const Controls given = r::as_controls(controls, request);
  if (r::wants(request, "profile")) {
    return r::run(sample, machine,
                  [&](const Sample& rows, const Executor& executor) {
                    return wrap_profiles(
                        selection_profiles(model, given.start, rows, executor));
                  });
  }
  const auto fitter = [&](const Sample& rows, const Executor& executor) {
    return fit_selection(model, rows, given, executor);
  };
  return r::answer(sample, request, machine, fitter, add_details);
}

// Fits one model for each of the samples, side by side. They have the same
// rows.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_selections(const Rcpp::List& samples,
                              const Rcpp::List& controls,
                              const Rcpp::List& request,
                              const Rcpp::List& machine) {
  std::vector<Selection> models;
  for (SEXP sample : samples) models.push_back(as_selection(sample, controls));
  const Controls given = r::as_controls(controls, request);
  return r::run(
      samples.at(0), machine,
      [&](const Sample& rows, const Executor& executor) {
        std::vector<std::variant<SelectionFit, Failure>> fits(models.size());
        executor.run(length(models), [&](Index k, const Executor& nested) {
          try {
            fits[k] = fit_selection(models[k], rows, given, nested);
          } catch (const Failure& failure) {
            fits[k] = failure;
          }
        });
        Rcpp::List results;
        for (const auto& fit : fits) {
          const auto* const own = std::get_if<SelectionFit>(&fit);
          Rcpp::List result =
              own == nullptr ? r::wrap(std::get<Failure>(fit))
                             : r::wrap(own->estimate, rows, request, executor);
          if (own != nullptr) add_details(*own, executor, result);
          results.push_back(result);
        }
        return results;
      });
}

// The values of a link's parameter at these gauges.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_gauge_values(SEXP link, SEXP gauges) {
  const Link own = r::as_link(link);
  return r::wrap(Vector(r::as_vector(gauges).unaryExpr(
      [&](double gauge) { return own.value(own.index_at(gauge)); })));
}
