// Conversions between R's lists and the core's types. Columns are borrowed,
// never copied.
#pragma once

#include <Rcpp/Lightest>
#include <string>

#include "models/model.h"
#include "numerics/failure.h"

namespace selfselect::r {

// `machine` names the threads and the instruction set.
Executor as_executor(const Rcpp::List& machine);

Column as_column(SEXP values);
// NULL is 0, and a single number is a constant.
Variable as_variable(SEXP values);
Regime as_regime(SEXP regime);
Variables as_design(const Rcpp::List& equation);
Equation as_equation(const Rcpp::List& equation);
std::vector<Equation> as_equations(const Rcpp::List& equations);
Sample as_sample(const Rcpp::List& sample);
Groups as_groups(const Rcpp::List& groups);
Vector as_vector(SEXP values);
Controls as_controls(const Rcpp::List& controls);

Rcpp::NumericVector wrap(const Vector& values);
Rcpp::NumericMatrix wrap(const Matrix& values);
const char* status_name(Status status);

Rcpp::List wrap(const Estimate& estimate);
// Adds what `request` asks of the influence values.
Rcpp::List wrap(const Estimate& estimate, const Sample& sample,
                const Rcpp::List& request, const Executor& executor);

bool wants(const Rcpp::List& request, const std::string& what);

// The estimator runs in worker threads, so it must not touch R's objects.
using Estimator = std::function<Estimate(const Sample&, const Executor&)>;

// Answers a request for "bootstrap": each replicate's coefficients and outcome.
Rcpp::List bootstrap(const Sample& sample, const Rcpp::List& request,
                     const Executor& executor, const Estimator& estimator);

// Runs an estimator, and returns any failure as a list for R to word.
Rcpp::List catch_failure(const std::function<Rcpp::List()>& estimator);

}  // namespace selfselect::r
