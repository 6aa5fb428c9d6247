// Entry points for Robinson's regression and marginal treatment effects.
#include <map>
#include <string>

#include "bindings.h"
#include "mte/mte.h"
#include "mte/series.h"
#include "smoothing/robinson.h"

using namespace selfselect;

namespace {

// A matrix with a row for each point.
std::vector<Point> as_points(const Rcpp::NumericMatrix& values) {
  std::vector<Point> points(values.nrow());
  for (int k = 0; k < values.nrow(); ++k) {
    for (int a = 0; a < values.ncol(); ++a) points[k][a] = values(k, a);
  }
  return points;
}

Rcpp::NumericMatrix wrap_grid(const Grid& grid) {
  Matrix axes(3, grid.dimension());
  for (Index a = 0; a < axes.cols(); ++a) {
    const Axis& axis = grid.axes[a];
    axes.col(a) << axis.origin, axis.end(), static_cast<double>(axis.count);
  }
  return r::wrap(axes);
}

// Each block's `columns` times its `factor`, which is NULL for 1.
Variables as_blocks(const Rcpp::List& blocks) {
  Variables all;
  for (const Rcpp::List block : blocks) {
    append(all, times(r::as_design(block["columns"]),
                      r::as_column(block["factor"])));
  }
  return all;
}

RobinsonSettings as_robinson_settings(const Rcpp::List& controls) {
  const bool is_gaussian =
      Rcpp::as<std::string>(controls["kernel"]) == "gaussian";
  return {{r::as_vector(controls["bw"]), Rcpp::as<int>(controls["degree"]),
           is_gaussian ? Window::kGaussian : Window::kEpanechnikov,
           Rf_asLogical(r::optional(controls, "is_twiced")) == TRUE},
          r::as_vector(controls["bw_curve"]),
          Rcpp::as<double>(controls["trim"]),
          Rcpp::as<bool>(controls["sampling_weights"]),
          as_points(controls["points"]),
          Rcpp::as<bool>(controls["corrects_bias"]),
          r::as_vector(r::optional(controls, "regressors"))};
}

// NA leaves a choice to the data. Without settings, the score is the plain one.
ScoreSettings as_score_settings(const Rcpp::List& given) {
  if (given.size() == 0) return {false, false, {}};
  const auto choice = [&](const char* name) -> std::optional<bool> {
    const int value = Rf_asLogical(given[name]);
    if (value == NA_LOGICAL) return std::nullopt;
    return value == TRUE;
  };
  ScoreSettings settings{choice("bends"), choice("leaves_out"), {}};
  for (const int column : Rcpp::IntegerVector(given["controls"])) {
    settings.controls.push_back(column - 1);
  }
  SEXP companions = r::optional(given, "companions");
  if (Rf_isNull(companions) == FALSE)
    settings.companions = INTEGER_RO(companions);
  return settings;
}

MteSettings as_mte_settings(const Rcpp::List& controls) {
  static const std::map<std::string, MteMethod> kMethods{
      {"liv", MteMethod::kLocalIv},
      {"normal", MteMethod::kNormal},
      {"polynomial", MteMethod::kSeries},
      {"spline", MteMethod::kSeries}};
  MteSettings settings{Rcpp::as<bool>(controls["is_ml"])
                           ? MteMethod::kNormalMl
                           : kMethods.at(controls["method"]),
                       {},
                       Rcpp::as<int>(controls["degree"]),
                       Rcpp::as<bool>(controls["sampling_weights"]),
                       r::as_vector(controls["bw"]),
                       r::as_vector(controls["bw_residual"]),
                       r::as_vector(controls["nodes"]),
                       Rcpp::as<int>(controls["knot_count"]),
                       r::as_vector(controls["knots"])};
  for (const int slope : Rcpp::IntegerVector(controls["varying"])) {
    settings.varying.push_back(slope - 1);
  }
  settings.score = as_score_settings(r::optional(controls, "score"));
  return settings;
}

void add_smoothing(const RobinsonFit& fit, const Executor& executor,
                   Rcpp::List& result) {
  result["bw"] = r::wrap(fit.settings.residualising.bandwidth);
  result["bw_curve"] = r::wrap(fit.settings.curve_bandwidth);
  result["regression_weight"] = fit.regression_rows.total_weight();
  result["regression_rows"] = static_cast<int>(fit.regression_rows.size());
  if (!fit.settings.points.empty()) return;
  result["axes"] = wrap_grid(fit.scatter.grid);
  result["surface"] = r::wrap(fit.surface(executor));
}

void add_propensity(const Propensity& propensity, Rcpp::List& result) {
  result["scores"] = r::wrap(*propensity.score.columns[0].owner);
  result["support"] = Rcpp::NumericVector{propensity.low, propensity.high};
}

void add_choices(const MteFit& fit, const Executor& /*executor*/,
                 Rcpp::List& result) {
  result["bw"] = r::wrap(fit.settings.bandwidth);
  result["bw_residual"] = r::wrap(fit.settings.residual_bandwidth);
  result["nodes"] = r::wrap(fit.settings.nodes);
  result["knots"] = r::wrap(fit.settings.knots);
  add_propensity(fit.propensity, result);
  result["bends"] = fit.settings.score.bends.value_or(false);
  if (fit.score.left_out.is_zero()) return;
  result["left_out"] = r::wrap(*fit.score.left_out.columns[0].owner);
  result["projection"] = r::wrap(fit.score.projection);
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_robinson(const Rcpp::List& sample,
                            const Rcpp::List& controls,
                            const Rcpp::List& request,
                            const Rcpp::List& machine) {
  const std::vector<Equation> equations = r::as_equations(sample["equations"]);
  const bool has_choice = Rcpp::as<bool>(controls["has_choice"]);
  if (r::wants(request, "parameters")) {
    ParameterTable table;
    table.add_equation(equations.at(0));
    if (has_choice) table.add_equation(equations.at(1));
    return r::wrap(table);
  }
  const RobinsonSettings settings = as_robinson_settings(controls);
  const Controls first = r::as_controls(controls, request);
  // A selection equation comes first; without one, the coordinates come last.
  const auto estimator = [&](const Sample& rows, const Executor& executor) {
    if (!has_choice) {
      return fit_robinson(equations[0], equations[1].design, rows, settings,
                          executor);
    }
    return fit_semiparametric_selection(
        fit_choice(equations[0], rows, first, executor), equations[1], rows,
        settings, executor);
  };
  return r::answer(sample, request, machine, estimator, add_smoothing);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_mte(const Rcpp::List& sample, const Rcpp::List& controls,
                       const Rcpp::List& request, const Rcpp::List& machine) {
  const std::vector<Equation> equations = r::as_equations(sample["equations"]);
  const MteSettings settings = as_mte_settings(controls);
  if (r::wants(request, "parameters")) {
    return r::wrap(mte_parameters(equations.at(0), equations.at(1), settings));
  }
  const Controls first = r::as_controls(controls, request);
  if (settings.method == MteMethod::kNormalMl) {
    const Search search = r::as_search(controls);
    const auto fitter = [&](const Sample& rows, const Executor& executor) {
      return fit_mte_ml(equations[0], equations[1], rows, search, first,
                        executor);
    };
    return r::answer(sample, request, machine, fitter, r::add_modes);
  }
  const auto estimator = [&](const Sample& rows, const Executor& executor) {
    return fit_mte(equations[0], equations[1], rows, settings, first, executor);
  };
  return r::answer(sample, request, machine, estimator, add_choices);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_propensity(const Rcpp::List& sample, SEXP index,
                          const Rcpp::List& machine) {
  const Family link = r::as_equations(sample["equations"])[0].family;
  return r::run(
      sample, machine, [&](const Sample& rows, const Executor& executor) {
        Rcpp::List result;
        add_propensity({r::as_variable(index), link, rows, executor}, result);
        return result;
      });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_instrumental(const Rcpp::List& sample,
                                const Rcpp::List& controls,
                                const Rcpp::List& request,
                                const Rcpp::List& machine) {
  const Variables exogenous = as_blocks(controls["exogenous"]);
  const Variables endogenous = as_blocks(controls["endogenous"]);
  const Variables instruments = as_blocks(controls["instruments"]);
  const Variable response = r::as_variable(controls["response"]);
  return r::answer(sample, request, machine,
                   [&](const Sample& rows, const Executor& executor) {
                     return fit_instrumental(exogenous, endogenous, instruments,
                                             response, rows, executor);
                   });
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_bin(const Rcpp::List& sample, SEXP position, SEXP axes,
                            const Rcpp::List& blocks,
                            const Rcpp::List& machine) {
  return r::wrap(bin({r::as_grid(axes), {r::as_variable(position)}},
                     as_blocks(blocks), r::as_rows(sample),
                     r::as_executor(machine))
                     .sums);
}

// The series' `height` at each u, and its integral, `area`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_series_basis(const Rcpp::NumericVector& u, int degree,
                            SEXP knots) {
  const std::vector<SeriesTerm> terms =
      series_terms(degree, r::as_vector(knots));
  Matrix height(u.size(), length(terms)), area(u.size(), length(terms));
  for (Index j = 0; j < length(terms); ++j) {
    for (Index i = 0; i < u.size(); ++i) {
      height(i, j) = terms[j](u[i]);
      area(i, j) = terms[j].integral(u[i]);
    }
  }
  return Rcpp::List::create(Rcpp::Named("height") = r::wrap(height),
                            Rcpp::Named("area") = r::wrap(area));
}

// The covariance of the weighted sums of some columns.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_sum_covariance(const Rcpp::List& sample,
                              const Rcpp::List& columns,
                              const Rcpp::List& request,
                              const Rcpp::List& machine) {
  const Variables design = r::as_design(columns);
  const Index count = length(design);
  const auto influence = [&](const Executor&) {
    return Influence{{{design, Variable::one(), kAllRegimes}},
                     Matrix::Identity(count, count)};
  };
  return r::answer(sample, request, machine,
                   [&](const Sample&, const Executor&) {
                     return robust_estimate(Vector::Zero(count), influence);
                   });
}
