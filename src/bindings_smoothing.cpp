// Entry points for Robinson's regression and marginal treatment effects.
#include <string>

#include "bindings.h"
#include "models/mte.h"
#include "models/robinson.h"

using namespace selfselect;

namespace {

Matrix as_matrix(const Rcpp::NumericMatrix& values) {
  return Matrix::Map(values.begin(), values.nrow(), values.ncol());
}

// A matrix with a row for each point.
std::vector<Point> as_points(const Rcpp::NumericMatrix& values) {
  std::vector<Point> points(values.nrow());
  for (int k = 0; k < values.nrow(); ++k) {
    for (int a = 0; a < values.ncol(); ++a) points[k][a] = values(k, a);
  }
  return points;
}

// A matrix with a column for each axis: its two ends and its number of nodes.
Grid as_grid(const Rcpp::NumericMatrix& axes) {
  Grid grid;
  for (int a = 0; a < axes.ncol(); ++a) {
    grid.axes.push_back(
        Axis::spanning(axes(0, a), axes(1, a), static_cast<Index>(axes(2, a))));
  }
  return grid;
}

Rcpp::NumericMatrix wrap_grid(const Grid& grid) {
  Matrix axes(3, grid.dimension());
  for (Index a = 0; a < axes.cols(); ++a) {
    const Axis& axis = grid.axes[a];
    axes.col(a) << axis.origin, axis.end(), static_cast<double>(axis.count);
  }
  return r::wrap(axes);
}

RobinsonSettings as_robinson_settings(const Rcpp::List& controls) {
  const bool is_gaussian =
      Rcpp::as<std::string>(controls["kernel"]) == "gaussian";
  return {{r::as_vector(controls["bw"]), Rcpp::as<int>(controls["degree"]),
           is_gaussian ? Window::kGaussian : Window::kEpanechnikov},
          r::as_vector(controls["bw_curve"]),
          Rcpp::as<double>(controls["trim"]),
          Rcpp::as<bool>(controls["sampling_weights"]),
          as_points(controls["points"]),
          Rcpp::as<bool>(controls["corrects_bias"])};
}

MteSettings as_mte_settings(const Rcpp::List& controls) {
  const auto method = Rcpp::as<std::string>(controls["method"]);
  MteSettings settings{method == "liv"      ? MteMethod::kLocalIv
                       : method == "normal" ? MteMethod::kNormal
                                            : MteMethod::kSeries,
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
  return settings;
}

Controls first_step_controls(const Rcpp::List& controls,
                             const Rcpp::List& request) {
  Controls first = r::as_controls(controls);
  first.is_replicate = r::wants(request, "bootstrap");
  return first;
}

// Runs an estimator, whose fit has an `estimate`, on bootstrap replicates or on
// the sample itself. For the latter, `describe` adds to the result.
template <class Estimator, class Describe>
Rcpp::List answer(const Rcpp::List& sample, const Rcpp::List& request,
                  const Rcpp::List& machine, const Estimator& estimator,
                  const Describe& describe) {
  return r::catch_failure([&] {
    const Executor executor = r::as_executor(machine);
    const Sample rows = r::as_sample(sample);
    if (r::wants(request, "bootstrap")) {
      return r::bootstrap(rows, request, executor,
                          [&](const Sample& drawn, const Executor& workers) {
                            return estimator(drawn, workers).estimate;
                          });
    }
    const auto fit = estimator(rows, executor);
    Rcpp::List result = r::wrap(fit.estimate, rows, request, executor);
    describe(fit, executor, result);
    return result;
  });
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
}

struct PlainFit {
  Estimate estimate;
};

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_robinson(const Rcpp::List& sample,
                            const Rcpp::List& controls,
                            const Rcpp::List& request,
                            const Rcpp::List& machine) {
  const std::vector<Equation> equations = r::as_equations(sample["equations"]);
  const bool has_choice = Rcpp::as<bool>(controls["has_choice"]);
  const RobinsonSettings settings = as_robinson_settings(controls);
  const Controls first = first_step_controls(controls, request);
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
  return answer(sample, request, machine, estimator, add_smoothing);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_mte(const Rcpp::List& sample, const Rcpp::List& controls,
                       const Rcpp::List& request, const Rcpp::List& machine) {
  const std::vector<Equation> equations = r::as_equations(sample["equations"]);
  const MteSettings settings = as_mte_settings(controls);
  const Controls first = first_step_controls(controls, request);
  const auto estimator = [&](const Sample& rows, const Executor& executor) {
    return fit_mte(equations[0], equations[1], rows, settings, first, executor);
  };
  return answer(sample, request, machine, estimator, add_choices);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_propensity(const Rcpp::List& sample, SEXP index,
                          const Rcpp::List& machine) {
  return r::catch_failure([&] {
    Rcpp::List result;
    add_propensity(
        {r::as_variable(index), r::as_equations(sample["equations"])[0].family,
         r::as_sample(sample), r::as_executor(machine)},
        result);
    return result;
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_instrumental(const Rcpp::List& sample,
                                const Rcpp::List& controls,
                                const Rcpp::List& request,
                                const Rcpp::List& machine) {
  const Variables exogenous = r::as_design(controls["exogenous"]);
  const Variables endogenous = r::as_design(controls["endogenous"]);
  const Variables instruments = r::as_design(controls["instruments"]);
  const Variable response = r::as_variable(controls["response"]);
  const auto estimator = [&](const Sample& rows, const Executor& executor) {
    const LinearFit fit =
        fit_instrumental(exogenous, endogenous, instruments, response,
                         rows.rows[kBothRegimes], executor);
    return PlainFit{robust_estimate(
        mark_aliased(fit.basis, fit.coefficients), [fit](const Executor&) {
          return fit.influence(fit.residual, kBothRegimes);
        })};
  };
  return answer(sample, request, machine, estimator, [](const auto&...) {});
}

// Bins, for each block, its `columns` times its `factor`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_bin(const Rcpp::List& sample, SEXP position,
                            const Rcpp::NumericMatrix& axes,
                            const Rcpp::List& blocks,
                            const Rcpp::List& machine) {
  Products products;
  for (const Rcpp::List block : blocks) {
    products.add(r::as_design(block["columns"]),
                 r::as_variable(block["factor"]));
  }
  return r::wrap(bin(as_grid(axes), {r::as_variable(position)}, products,
                     r::as_sample(sample).rows[kBothRegimes],
                     r::as_executor(machine)));
}

// The covariance of sums over the rows. Each row adds, for each of the
// `parts`, lines in `x` whose coefficients depend on that part's position.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_sum_covariance(const Rcpp::List& sample,
                              const Rcpp::List& controls,
                              const Rcpp::List& request,
                              const Rcpp::List& machine) {
  const Executor executor = r::as_executor(machine);
  const Sample rows = r::as_sample(sample);
  Variables terms;
  for (const Rcpp::List part : Rcpp::List(controls["parts"])) {
    const Variables lines = interpolate_lines(
        as_grid(part["axes"]), r::as_variable(part["position"]),
        r::as_variable(controls["x"]), as_matrix(part["intercepts"]),
        as_matrix(part["slopes"]), rows.rows[kBothRegimes], rows.size,
        executor);
    terms.resize(lines.size());
    for (Index j = 0; j < length(lines); ++j) terms[j] = terms[j] + lines[j];
  }
  const Index count = length(terms);
  const auto influence = [&](const Executor&) {
    return Influence{{{terms, Variable::one(), kBothRegimes}},
                     Matrix::Identity(count, count)};
  };
  return r::wrap(robust_estimate(Vector::Zero(count), influence), rows, request,
                 executor);
}

// NA at a point that is missing or outside the grid.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_interpolate(const Rcpp::NumericMatrix& axes,
                                    const Rcpp::NumericVector& values,
                                    const Rcpp::NumericMatrix& points) {
  const Grid grid = as_grid(axes);
  Rcpp::NumericVector results(points.nrow(), NA_REAL);
  for (int k = 0; k < points.nrow(); ++k) {
    Point point{};
    bool is_inside = true;
    for (int a = 0; a < grid.dimension(); ++a) {
      const Axis& axis = grid.axes[a];
      point[a] = points(k, a);
      is_inside = is_inside && point[a] > axis.origin - axis.step &&
                  point[a] < axis.end() + axis.step;
    }
    if (!is_inside) continue;
    const double value = Corners(grid, point).interpolate(values.begin());
    if (!std::isnan(value)) results[k] = value;
  }
  return results;
}
