// Conversions between R's lists and the core's types. Columns are borrowed,
// never copied.
#pragma once

#include <Rcpp/Lightest>
#include <string>

#include "models/parameters.h"
#include "models/selection_ml.h"
#include "numerics/failure.h"

namespace selfselect::r {

// `machine` names the threads and the instruction set.
Executor as_executor(const Rcpp::List& machine);

// NULL if the list has no such element.
SEXP optional(const Rcpp::List& list, const char* name);

Column as_column(SEXP values);
// NULL is 0, and a single number is a constant.
Variable as_variable(SEXP values);
// One regime, or the first and the last of several. A negative one means all.
Regimes as_regimes(SEXP regimes);
Link as_link(SEXP name);
Copula as_copula(const Rcpp::List& errors);
Variables as_design(const Rcpp::List& equation);
Equation as_equation(const Rcpp::List& equation);
std::vector<Equation> as_equations(const Rcpp::List& equations);
Sample as_sample(const Rcpp::List& sample);
// The rows that a sample uses; all of them if it has no regimes.
Rows as_rows(const Rcpp::List& sample);
Groups as_groups(const Rcpp::List& groups);
Vector as_vector(SEXP values);
Matrix as_matrix(SEXP values);
// From a matrix with a column for each axis: its ends and its number of nodes.
Grid as_grid(SEXP axes);
Controls as_controls(const Rcpp::List& controls, const Rcpp::List& request);
// From `search`, a rule's name or the dependence to stay near.
Search as_search(const Rcpp::List& controls);

// An R vector that is yet to be filled.
template <class RVector>
RVector unfilled(R_xlen_t size) {
  RVector values(Rcpp::no_init(size));
  prefer_large_pages(values.begin(), size * sizeof(*values.begin()));
  return values;
}

Rcpp::NumericVector wrap(const Vector& values);
Rcpp::NumericMatrix wrap(const Matrix& values);
Rcpp::List wrap(const std::vector<Mode>& modes, Index chosen);
Rcpp::List wrap(const ParameterTable& table);
Rcpp::List wrap(const Failure& failure);
Rcpp::List wrap(const std::vector<Trace>& traces);
// Adds the modes of a likelihood, if there are any.
void add_modes(const SelectionMl& fit, const Executor& executor,
               Rcpp::List& result);
const char* status_name(Status status);

bool wants(const Rcpp::List& request, const std::string& what);

// The estimate, with the covariance or the influence values that are wanted.
// Any `means` in the request follow its coefficients.
Rcpp::List wrap(const Estimate& fitted, const Sample& sample,
                const Rcpp::List& request, const Executor& executor);

// The estimator runs in worker threads, so it must not touch R's objects.
using Estimator = std::function<Estimate(const Sample&, const Executor&)>;

// Each replicate's coefficients and outcome.
Rcpp::List bootstrap(const Sample& sample, const Rcpp::List& request,
                     const Executor& executor, const Estimator& estimator);

// Runs a job on the sample, and returns any failure as a list for R to word.
Rcpp::List run(
    const Rcpp::List& sample, const Rcpp::List& machine,
    const std::function<Rcpp::List(const Sample&, const Executor&)>& job);

// Runs an estimator, whose fit has an `estimate`, on bootstrap replicates or on
// the sample itself. For the latter, `describe` adds to the result.
template <class Fitter, class Describe>
Rcpp::List answer(const Rcpp::List& sample, const Rcpp::List& request,
                  const Rcpp::List& machine, const Fitter& fitter,
                  const Describe& describe) {
  return run(
      sample, machine, [&](const Sample& rows, const Executor& executor) {
        if (wants(request, "bootstrap")) {
          return bootstrap(rows, request, executor,
                           [&](const Sample& drawn, const Executor& workers) {
                             return fitter(drawn, workers).estimate;
                           });
        }
        const auto fit = fitter(rows, executor);
        Rcpp::List result = wrap(fit.estimate, rows, request, executor);
        describe(fit, executor, result);
        return result;
      });
}

// The same for an estimator that has nothing to add.
Rcpp::List answer(const Rcpp::List& sample, const Rcpp::List& request,
                  const Rcpp::List& machine, const Estimator& estimator);

}  // namespace selfselect::r
