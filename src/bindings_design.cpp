// Entry points for building designs and predicting from them.
#include <algorithm>
#include <string>
#include <thread>

#include "bindings.h"
#include "design/passes.h"
#include "design/screen.h"
#include "inference/delta.h"

using namespace selfselect;

namespace {

// A term has an equation, or none for a lone coefficient, and a slope for
// each row or for all.
std::vector<ScoreTerm> as_gradient(const Rcpp::List& terms) {
  std::vector<ScoreTerm> gradient;
  for (const Rcpp::List term : terms) {
    SEXP equation = term["equation"];
    gradient.push_back({Rf_isNull(equation) == TRUE ? Variables{Variable::one()}
                                                    : r::as_design(equation),
                        r::as_variable(term["slope"]), kBothRegimes});
  }
  return gradient;
}

Rows rows_present(SEXP values, const Executor& executor) {
  return complete_rows({Variable(r::as_column(values))}, Rf_xlength(values),
                       executor);
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_machine() {
  Rcpp::CharacterVector names;
  for (const simd::Routines* routines : simd::available_routines()) {
    names.push_back(routines->name);
  }
  const int cores = static_cast<int>(std::thread::hardware_concurrency());
  return Rcpp::List::create(Rcpp::Named("cores") = std::max(cores, 1),
                            Rcpp::Named("simd") = names);
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_distinct_values(SEXP values, SEXP regimes, SEXP regime,
                                        int most) {
  return distinct_values({r::as_column(values), r::as_regime(regime)},
                         r::as_column(regimes).integer, Rf_xlength(values),
                         most);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_screen_rows(SEXP indicator, double selected, int size,
                           const Rcpp::List& columns,
                           const Rcpp::IntegerVector& column_regimes,
                           const Rcpp::List& machine) {
  Rcpp::IntegerVector regimes(Rcpp::no_init(size));
  code_regimes(r::as_column(indicator), selected, size, regimes.begin());
  std::vector<Requirement> requirements;
  for (R_xlen_t j = 0; j < columns.size(); ++j) {
    requirements.push_back(
        {r::as_column(columns[j]), static_cast<Regime>(column_regimes[j])});
  }
  const bool infinite = drop_incomplete(
      requirements, size, r::as_executor(machine), regimes.begin());
  const auto count = [&](int regime) {
    return static_cast<int>(std::count(regimes.begin(), regimes.end(), regime));
  };
  return Rcpp::List::create(
      Rcpp::Named("regime") = regimes, Rcpp::Named("infinite") = infinite,
      Rcpp::Named("counts") = Rcpp::IntegerVector{count(0), count(1)});
}

// NA in the rows that lack one of the equation's variables.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_linear_index(const Rcpp::List& equation,
                                     SEXP coefficients, int size,
                                     const Rcpp::List& machine) {
  const Executor executor = r::as_executor(machine);
  const Equation parts = r::as_equation(equation);
  Variables needed = parts.design;
  needed.push_back(parts.offset);
  Rcpp::NumericVector values(size, NA_REAL);
  write_values(combine(parts.design, r::as_vector(coefficients)) + parts.offset,
               complete_rows(needed, size, executor), executor, values.begin());
  return values;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_normal_tails(const Rcpp::NumericVector& x,
                            const Rcpp::List& machine) {
  const Executor executor = r::as_executor(machine);
  const R_xlen_t size = x.size();
  Rcpp::NumericVector log_cdf(Rcpp::no_init(size));
  Rcpp::NumericVector mills_ratio(Rcpp::no_init(size));
  Rcpp::NumericVector delta(Rcpp::no_init(size));
  const simd::NormalTails out{log_cdf.begin(), mills_ratio.begin(),
                              delta.begin()};
  const Table table(Rows::all(size), {Variable(r::as_column(x))});
  for_each_tile(table, executor, [&](const Tile& tile) {
    simd::Line lines[3];
    executor.simd.normal_tails(
        tile.columns[0], tile.size,
        {lines[0].values, lines[1].values, lines[2].values});
    tile.scatter(lines[0].values, out.log_cdf);
    tile.scatter(lines[1].values, out.mills_ratio);
    tile.scatter(lines[2].values, out.delta);
  });
  return Rcpp::List::create(Rcpp::Named("log_cdf") = log_cdf,
                            Rcpp::Named("mills_ratio") = mills_ratio,
                            Rcpp::Named("delta") = delta);
}

// NA in the rows where the quantity's value is.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_row_variances(const Rcpp::List& terms,
                                      const Rcpp::NumericMatrix& covariance,
                                      SEXP values, const Rcpp::List& machine) {
  const Executor executor = r::as_executor(machine);
  Rcpp::NumericVector variances(Rf_xlength(values), NA_REAL);
  write_row_variances(
      as_gradient(terms),
      Matrix::Map(covariance.begin(), covariance.nrow(), covariance.ncol()),
      rows_present(values, executor), executor, variances.begin());
  return variances;
}

// A kernel's value in each row, and then its derivative in each input.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_kernel(const std::string& name, const Rcpp::List& indexes,
                      SEXP scalars, const Rcpp::List& data, double sign,
                      const Rcpp::List& machine) {
  const Executor executor = r::as_executor(machine);
  const simd::Kernel kind = name == "interval" ? simd::Kernel::kInterval
                                               : simd::Kernel::kSelectedBinary;
  const Vector parameters = r::as_vector(scalars);
  Variables variables;
  for (SEXP values : indexes) variables.push_back(r::as_variable(values));
  const Index index_count = length(variables);
  for (SEXP values : data) variables.push_back(r::as_variable(values));
  const R_xlen_t size = Rf_xlength(indexes[0]);
  Rcpp::List results;
  std::vector<double*> columns;
  for (Index k = 0; k <= index_count + parameters.size(); ++k) {
    Rcpp::NumericVector column(size);
    results.push_back(column);
    columns.push_back(column.begin());
  }
  for_each_tile(
      Table(Rows::all(size), variables), executor, [&](const Tile& tile) {
        simd::KernelTile kernel;
        kernel.sign = sign;
        kernel.weight = tile.weight;
        for (Index k = 0; k < index_count; ++k) {
          tile.array(kernel.index[k].values) = tile.column(k);
        }
        std::copy_n(parameters.data(), parameters.size(), kernel.scalar);
        std::copy(tile.columns.begin() + index_count, tile.columns.end(),
                  kernel.data);
        executor.simd.evaluate(kind, kernel, tile.size);
        tile.scatter(kernel.value.values, columns[0]);
        for (Index k = 1; k < length(columns); ++k) {
          tile.scatter(kernel.first[k - 1].values, columns[k]);
        }
      });
  return results;
}

// The weighted sum of the gradient over the rows where `weights` is present.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_sum_gradients(const Rcpp::List& terms, SEXP weights,
                                      const Rcpp::List& machine) {
  const Executor executor = r::as_executor(machine);
  const Rows present = rows_present(weights, executor);
  const Rows rows({present.begin(), present.end()}, r::as_column(weights));
  return r::wrap(sum_gradients(as_gradient(terms), rows, executor));
}
