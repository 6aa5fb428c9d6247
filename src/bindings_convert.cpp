#include <map>
#include <string>

#include "bindings.h"

namespace selfselect::r {

Executor as_executor(const Rcpp::List& machine) {
  const auto name = Rcpp::as<std::string>(machine["simd"]);
  for (const simd::Routines* routines : simd::available_routines()) {
    if (name != routines->name) continue;
    return {*routines, Rcpp::as<int>(machine["threads"]),
            Rcpp::checkUserInterrupt};
  }
  Rcpp::stop("This processor has no SIMD path named " + name + ".");
}

SEXP optional(const Rcpp::List& list, const char* name) {
  return list.containsElementNamed(name) ? SEXP(list[name]) : R_NilValue;
}

Column as_column(SEXP values) {
  switch (TYPEOF(values)) {
    case NILSXP:
      return {};
    case REALSXP:
      return {REAL_RO(values)};
    case INTSXP:
      return {nullptr, INTEGER_RO(values)};
    case LGLSXP:
      return {nullptr, LOGICAL_RO(values)};
    default:
      Rcpp::stop("A column must be numeric.");
  }
}

Regimes as_regimes(SEXP regimes) {
  const Rcpp::IntegerVector ends(regimes);
  if (ends.at(0) < 0) return kAllRegimes;
  return {ends[0], ends[ends.size() - 1]};
}

// In the order of the enumeration.
constexpr const char* kLinkNames[] = {"identity", "atanh", "log",
                                      "log_above_one", "inverse_square"};

Link as_link(SEXP name) {
  const auto* const found =
      std::find(std::begin(kLinkNames), std::end(kLinkNames),
                Rcpp::as<std::string>(name));
  require(found != std::end(kLinkNames), "There is no such link.");
  return Link(static_cast<Link::Name>(found - kLinkNames));
}

Copula as_copula(const Rcpp::List& errors) {
  const int rotation = errors["rotation"];
  return {Rcpp::as<std::string>(errors["copula"]),
          rotation == 90 || rotation == 180 ? -1.0 : 1.0,
          rotation >= 180 ? -1.0 : 1.0};
}

namespace {

// Cells that no row in use has are NA, and do not count.
int only_cell(const Column& column) {
  const auto values = Eigen::ArrayXd::Map(column.lookup, column.cells);
  if ((values.abs() > 0).count() != 1) return 0;
  const double* const one =
      std::find(column.lookup, column.lookup + column.cells, 1);
  return static_cast<int>(one - column.lookup + 1) % (column.cells + 1);
}

Family as_family(SEXP family) {
  if (Rf_isNull(family) == TRUE) return Family::kProbit;
  static const std::map<std::string, Family> kFamilies{
      {"normal", Family::kNormal},       {"probit", Family::kProbit},
      {"logit", Family::kLogit},         {"censored", Family::kCensored},
      {"truncated", Family::kTruncated}, {"interval", Family::kInterval}};
  return kFamilies.at(Rcpp::as<std::string>(family));
}

}  // namespace

Variable as_variable(SEXP values) {
  if (Rf_isNull(values) == TRUE) return {};
  if (Rf_xlength(values) != 1) return Variable(as_column(values));
  return combine({Variable::one()}, as_vector(values));
}

Variables as_design(const Rcpp::List& equation) {
  const Rcpp::List values = equation["values"];
  const Rcpp::List cells = equation["cells"];
  const Rcpp::List lookups = equation["lookups"];
  Variables design;
  for (R_xlen_t j = 0; j < values.size(); ++j) {
    if (Rf_xlength(values[j]) == 1 && Rf_isNull(cells[j]) == TRUE) {
      design.push_back(Variable::constant(Rf_asReal(values[j])));
      continue;
    }
    Column column = as_column(values[j]);
    column.cell = as_column(cells[j]).integer;
    column.lookup = as_column(lookups[j]).real;
    column.cells = Rf_length(lookups[j]);
    column.only_cell = only_cell(column);
    design.emplace_back(column);
  }
  return design;
}

Equation as_equation(const Rcpp::List& equation) {
  SEXP instruments = optional(equation, "instruments");
  return {
      as_design(equation),
      as_variable(equation["offset"]),
      as_variable(optional(equation, "response")),
      as_regimes(equation["regime"]),
      as_family(optional(equation, "family")),
      as_variable(optional(equation, "lower")),
      as_variable(optional(equation, "upper")),
      Rf_isNull(instruments) == TRUE ? Variables() : as_design(instruments)};
}

std::vector<Equation> as_equations(const Rcpp::List& equations) {
  std::vector<Equation> converted;
  const Rcpp::CharacterVector names = equations.names();
  for (int k = 0; k < equations.size(); ++k) {
    converted.push_back(as_equation(equations[k]));
    converted.back().number = k;
    converted.back().name = names[k];
  }
  return converted;
}

Sample as_sample(const Rcpp::List& sample) {
  SEXP regimes = sample["regime"];
  return {INTEGER_RO(regimes), Rf_length(sample["counts"]), Rf_xlength(regimes),
          as_column(sample["weights"])};
}

Rows as_rows(const Rcpp::List& sample) {
  SEXP regimes = optional(sample, "regime");
  if (Rf_isNull(regimes) == TRUE)
    return Rows::all(Rcpp::as<int>(sample["size"]));
  return Rows::in_use(INTEGER_RO(regimes), Rf_xlength(regimes),
                      as_column(optional(sample, "weights")));
}

Groups as_groups(const Rcpp::List& groups) {
  return {INTEGER_RO(groups["of_row"]), Rcpp::as<int>(groups["count"]),
          Rf_asLogical(optional(groups, "repeats")) == TRUE};
}

Vector as_vector(SEXP values) {
  if (Rf_isNull(values) == TRUE) return {};
  const Rcpp::NumericVector numbers(values);
  return Vector::Map(numbers.begin(), numbers.size());
}

Matrix as_matrix(SEXP values) {
  if (Rf_isNull(values) == TRUE) return {};
  const Rcpp::NumericMatrix numbers(values);
  return Matrix::Map(numbers.begin(), numbers.nrow(), numbers.ncol());
}

Grid as_grid(SEXP axes) {
  const Matrix ends = as_matrix(axes);
  Grid grid;
  for (Index a = 0; a < ends.cols(); ++a) {
    grid.axes.push_back(
        Axis::spanning(ends(0, a), ends(1, a), static_cast<Index>(ends(2, a))));
  }
  return grid;
}

bool wants(const Rcpp::List& request, const std::string& what) {
  return Rcpp::as<std::string>(request["wanted"]) == what;
}

// `traces` is TRUE for always, NA for where they matter, and absent for never.
Controls as_controls(const Rcpp::List& controls, const Rcpp::List& request) {
  Controls given{as_vector(controls["start"]),
                 Rcpp::as<int>(controls["iterlim"]),
                 wants(request, "bootstrap")};
  SEXP traces = optional(request, "traces");
  if (Rf_isNull(traces) == FALSE) {
    given.tracing =
        Rf_asLogical(traces) == TRUE ? Tracing::kAlways : Tracing::kIfCurved;
  }
  given.sampling_weights =
      Rf_asLogical(optional(request, "sampling_weights")) == TRUE;
  given.is_rerun = given.is_replicate ||
                   Rf_asLogical(optional(controls, "is_rerun")) == TRUE;
  return given;
}

Search as_search(const Rcpp::List& controls) {
  SEXP search = optional(controls, "search");
  if (TYPEOF(search) == REALSXP) return {Search::kNearest, as_vector(search)};
  if (Rf_isNull(search) == TRUE) return {Search::kClimb};
  static const std::map<std::string, Search::Rule> kRules{
      {"auto", Search::kAuto},
      {"highest", Search::kHighest},
      {"climb", Search::kClimb}};
  return {kRules.at(Rcpp::as<std::string>(search))};
}

Rcpp::NumericVector wrap(const Vector& values) {
  auto copy = unfilled<Rcpp::NumericVector>(values.size());
  std::copy_n(values.data(), values.size(), copy.begin());
  return copy;
}

Rcpp::NumericMatrix wrap(const Matrix& values) {
  return {static_cast<int>(values.rows()), static_cast<int>(values.cols()),
          values.data()};
}

Rcpp::List wrap(const std::vector<Mode>& modes, Index chosen) {
  using Rcpp::Named;
  Vector values(length(modes));
  Vector disagreements(length(modes));
  Matrix dependence(length(modes), modes[0].dependence.size());
  Matrix gauges = dependence;
  Matrix coefficients(length(modes), modes[0].coefficients.size());
  Rcpp::CharacterVector statuses;
  for (Index k = 0; k < length(modes); ++k) {
    values[k] = modes[k].log_likelihood;
    disagreements[k] = modes[k].disagreement;
    dependence.row(k) = modes[k].dependence;
    gauges.row(k) = modes[k].gauges;
    coefficients.row(k) = modes[k].coefficients;
    statuses.push_back(status_name(modes[k].status));
  }
  return Rcpp::List::create(
      Named("log_likelihood") = wrap(values), Named("rho") = wrap(dependence),
      Named("gauge") = wrap(gauges), Named("status") = statuses,
      Named("disagreement") = wrap(disagreements),
      Named("coefficients") = wrap(coefficients),
      Named("chosen") = static_cast<int>(chosen) + 1);
}

Rcpp::List wrap(const std::vector<Trace>& traces) {
  Rcpp::List wrapped;
  for (const Trace& trace : traces) {
    Matrix points(length(trace.points), trace.tangent.size());
    for (Index k = 0; k < points.rows(); ++k) points.row(k) = trace.points[k];
    wrapped.push_back(
        Rcpp::List::create(Rcpp::Named("points") = wrap(points),
                           Rcpp::Named("roots") = trace.roots,
                           Rcpp::Named("tangent") = wrap(trace.tangent)));
  }
  return wrapped;
}

void add_modes(const SelectionMl& fit, const Executor& /*executor*/,
               Rcpp::List& result) {
  if (fit.modes.empty()) return;
  result["modes"] = wrap(fit.modes, fit.chosen);
  result["traces"] = wrap(fit.traces);
  result["is_exhaustive"] = fit.is_exhaustive;
  result["independent_log_likelihood"] = fit.independent_log_likelihood;
}

Rcpp::List wrap(const ParameterTable& table) {
  using Rcpp::Named;
  // In the order of the enumerations.
  constexpr const char* kRoles[] = {
      "location",          "scale",      "shape",   "dependence",
      "control",           "curve",      "score",   "effect_scale",
      "effect_dependence", "covariance", "restated"};
  constexpr const char* kStandings[] = {"free", "fixed", "implied"};
  const Index size = length(table.rows);
  Rcpp::CharacterVector owner(size), role(size), index(size), term(size),
      link(size), standing(size);
  Rcpp::IntegerVector column(size, NA_INTEGER), regime(size, NA_INTEGER);
  for (Index k = 0; k < size; ++k) {
    const Parameter& row = table.rows[k];
    owner[k] = row.owner;
    role[k] = kRoles[static_cast<int>(row.role)];
    index[k] = row.index;
    term[k] = row.term;
    link[k] = kLinkNames[static_cast<int>(row.link.name())];
    standing[k] = kStandings[static_cast<int>(row.standing)];
    if (row.column >= 0) column[k] = static_cast<int>(row.column) + 1;
    if (row.regimes.is_single()) regime[k] = row.regimes.first;
  }
  return Rcpp::List::create(
      Named("owner") = owner, Named("role") = role, Named("index") = index,
      Named("column") = column, Named("term") = term, Named("link") = link,
      Named("regime") = regime, Named("standing") = standing);
}

const char* status_name(Status status) {
  constexpr const char* kNames[] = {"converged", "boundary", "iteration_limit",
                                    "stalled"};
  return kNames[static_cast<int>(status)];
}

}  // namespace selfselect::r
