// Entry points for quantities that have a value in each row.
#include <map>
#include <set>
#include <string>
#include <utility>

#include "bindings.h"
#include "numerics/outer.h"
#include "prediction/delta.h"
#include "prediction/error_mean.h"

using namespace selfselect;

namespace {

operations::ErrorMean as_error_mean(const Rcpp::List& quantity) {
  operations::ErrorMean mean{
      r::as_copula(quantity), Distribution::named(quantity["family"]),
      Rcpp::as<bool>(quantity["is_exponential"]), std::nullopt};
  SEXP choice = r::optional(quantity, "choice");
  if (Rf_isNull(choice) == FALSE) mean.choice = Rcpp::as<int>(choice);
  mean.table = r::as_matrix(r::optional(quantity, "table"));
  if (mean.table.rows() > 0)
    mean.axis = r::as_grid(quantity["axes"]).axes.at(0);
  return mean;
}

Operation as_operation(const std::string& name, const Rcpp::List& quantity) {
  using simd::Function;
  static const std::map<std::string, Operation> kPlain{
      {"product", operations::product},
      {"ratio", operations::ratio},
      {"root", operations::root},
      {"t_score", operations::student_score},
      {"t_mills_ratio", operations::student_mills_ratio},
      {"log_normal_mass", operations::log_normal_mass},
      {"exp", operations::function(Function::kExp)},
      {"probit", operations::function(Function::kNormalCdf)},
      {"logit", operations::function(Function::kLogisticCdf)},
      {"log_probit", operations::function(Function::kLogNormalCdf)},
      {"log_logit", operations::function(Function::kLogLogisticCdf)},
      {"mills_ratio", operations::function(Function::kMillsRatio)}};
  if (name == "sum")
    return operations::weighted_sum(r::as_vector(quantity["weights"]));
  if (name == "log_joint_choice") {
    return operations::log_joint_choice(Rcpp::as<double>(quantity["sign"]));
  }
  if (name == "choose")
    return operations::choose(Rf_length(quantity["inputs"]) - 1);
  if (name == "link_value")
    return operations::link_value(r::as_link(quantity["link"]));
  if (name == "error_mean")
    return operations::error_mean(as_error_mean(quantity));
  if (name == "score_quantile")
    return operations::score_quantile(r::as_copula(quantity));
  if (name == "surface") {
    return operations::surface(r::as_grid(quantity["axes"]),
                               r::as_vector(quantity["surface"]));
  }
  if (name != "cubic") return kPlain.at(name);
  const Vector limits = r::as_vector(quantity["limits"]);
  return operations::cubic(
      {r::as_grid(quantity["axes"]).axes[0], r::as_matrix(quantity["heights"]),
       r::as_matrix(quantity["slopes"]), limits[0], limits[1]});
}

// A column whose coefficient is 0 stays, since a row that lacks it has no
// index.
Variable index_of(const Variables& design, const Vector& coefficients) {
  Variable index = combine(design, without_aliased(coefficients));
  std::set<decltype(Column().source())> sources;
  for (const Column& column : index.columns) sources.insert(column.source());
  for (const Variable& variable : design) {
    if (!sources.insert(variable.columns[0].source()).second) continue;
    index.columns.push_back(variable.columns[0]);
    index.coefficients.push_back(0);
  }
  return index;
}

// R's nested quantities as a list of steps. One that is shared appears once.
class Flattener {
 public:
  std::vector<Step> steps;

  Index add(SEXP quantity) {
    const auto known = places_.find(quantity);
    if (known != places_.end()) return known->second;
    Step step;
    if (TYPEOF(quantity) == VECSXP) {
      step = read(quantity);
    } else {
      step.value = r::as_variable(quantity);
    }
    steps.push_back(std::move(step));
    return places_[quantity] = length(steps) - 1;
  }

 private:
  Step read(const Rcpp::List& quantity) {
    Step step;
    const Vector positions = r::as_vector(r::optional(quantity, "positions"));
    for (Index j = 0; j < positions.size(); ++j) {
      step.positions.push_back(static_cast<Index>(positions[j]) - 1);
    }
    const auto name = Rcpp::as<std::string>(quantity["operation"]);
    if (name == "index") {
      const Rcpp::List equation = quantity["equation"];
      step.design = r::as_design(equation);
      step.value =
          index_of(step.design, r::as_vector(quantity["coefficients"]));
      const Variable offset = r::as_variable(r::optional(equation, "offset"));
      append(step.value.columns, offset.columns);
      append(step.value.coefficients, offset.coefficients);
      return step;
    }
    for (SEXP input : Rcpp::List(quantity["inputs"]))
      step.inputs.push_back(add(input));
    step.operation = as_operation(name, quantity);
    return step;
  }

  std::map<SEXP, Index> places_;
};

Expression as_expression(const Rcpp::List& quantities, Rows rows,
                         bool has_gradients) {
  Flattener flattener;
  std::vector<Index> results;
  for (SEXP quantity : quantities) results.push_back(flattener.add(quantity));
  return {std::move(flattener.steps), std::move(results), std::move(rows),
          has_gradients};
}

// All of `size` rows, or those that have a regime.
Rows rows_of(int size, SEXP regimes) {
  if (Rf_isNull(regimes) == TRUE) return Rows::all(size);
  return Rows::in_use(INTEGER_RO(regimes), size, Column{});
}

Rcpp::NumericVector columns_for(const Expression& expression, Index count) {
  return r::unfilled<Rcpp::NumericVector>(expression.table().rows().size() *
                                          count);
}

}  // namespace

// The quantities' values, one after the other.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_row_values(const Rcpp::List& quantities, int size,
                                   SEXP regimes, const Rcpp::List& machine) {
  const Expression expression =
      as_expression(quantities, rows_of(size, regimes), false);
  Rcpp::NumericVector values = columns_for(expression, quantities.size());
  write_results(expression, r::as_executor(machine), {values.begin(), NA_REAL});
  return values;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_row_slopes(const Rcpp::List& quantities, int size,
                                   const Rcpp::List& machine) {
  const Expression expression =
      as_expression(quantities, Rows::all(size), false);
  Rcpp::NumericVector slopes =
      columns_for(expression, 1 + length(expression.steps().back().inputs));
  write_slopes(expression, r::as_executor(machine), {slopes.begin(), NA_REAL});
  return slopes;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_row_errors(const Rcpp::List& quantities, int size,
                                   SEXP regimes, const Rcpp::List& covariance,
                                   const Rcpp::List& machine) {
  const Expression expression =
      as_expression(quantities, rows_of(size, regimes), true);
  Rcpp::NumericVector errors = columns_for(expression, quantities.size());
  write_errors(expression,
               {r::as_matrix(r::optional(covariance, "bread")),
                r::as_matrix(covariance["meat"])},
               r::as_executor(machine), {errors.begin(), NA_REAL});
  return errors;
}

// Over the rows that the sample uses, or all if it has no regimes. With
// `coefficients` above 0, each mean is followed by its gradient.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_averages(const Rcpp::List& quantities,
                                 const Rcpp::List& sample, int coefficients,
                                 const Rcpp::List& machine) {
  return r::wrap(average_results(
      as_expression(quantities, r::as_rows(sample), coefficients > 0),
      coefficients, r::as_executor(machine)));
}

// a %*% t(b), many times as fast as a reference BLAS.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_outer(SEXP a, SEXP b, const Rcpp::List& machine) {
  return r::wrap(
      outer(r::as_matrix(a), r::as_matrix(b), r::as_executor(machine)));
}

// Which of these coefficients have a correlation near 1 or -1 with another.
// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector cpp_is_tied(const Rcpp::NumericMatrix& vcov,
                                const std::vector<int>& positions) {
  Rcpp::LogicalVector tied(length(positions));
  Vector variances(length(positions));
  for (Index k = 0; k < variances.size(); ++k)
    variances[k] = vcov(positions[k] - 1, positions[k] - 1);
  for (Index j = 0; j < variances.size(); ++j) {
    for (Index i = 0; i < j; ++i) {
      const double covariance = vcov(positions[i] - 1, positions[j] - 1);
      if (covariance * covariance > 0.99 * variances[i] * variances[j])
        tied[i] = tied[j] = TRUE;
    }
  }
  return tied;
}
