// Entry points for building a sample.
#include <algorithm>
#include <thread>

#include "bindings.h"
#include "design/groups.h"
#include "design/screen.h"

using namespace selfselect;
using Rcpp::Named;

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_machine() {
  Rcpp::CharacterVector names;
  for (const simd::Routines* routines : simd::available_routines()) {
    names.push_back(routines->name);
  }
  const int cores = static_cast<int>(std::thread::hardware_concurrency());
  return Rcpp::List::create(Named("cores") = std::max(cores, 1),
                            Named("simd") = names);
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_distinct_values(SEXP values, SEXP regimes, SEXP regime,
                                        int most) {
  return distinct_values({r::as_column(values), r::as_regimes(regime)},
                         r::as_column(regimes).integer, Rf_xlength(values),
                         most);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_screen_rows(SEXP indicator, double selected, int size,
                           const Rcpp::List& columns,
                           const Rcpp::List& column_regimes,
                           const Rcpp::List& machine) {
  auto regimes = r::unfilled<Rcpp::IntegerVector>(size);
  code_regimes(r::as_column(indicator), selected, size, regimes.begin());
  std::vector<Requirement> requirements;
  for (R_xlen_t j = 0; j < columns.size(); ++j) {
    requirements.push_back(
        {r::as_column(columns[j]), r::as_regimes(column_regimes[j])});
  }
  const Screening found =
      screen(requirements, size, r::as_executor(machine), regimes.begin());
  const auto count = [&](int regime) {
    return static_cast<int>(std::count(regimes.begin(), regimes.end(), regime));
  };
  return Rcpp::List::create(
      Named("regime") = regimes, Named("infinite") = found.has_infinite,
      Named("fingerprints") = r::wrap(found.fingerprints),
      Named("counts") = Rcpp::IntegerVector{count(0), count(1)});
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_fingerprints(const Rcpp::List& columns,
                                     const Rcpp::List& machine) {
  const Executor executor = r::as_executor(machine);
  Rcpp::NumericVector fingerprints(columns.size());
  std::vector<Requirement> borrowed;
  std::vector<Index> sizes;
  for (SEXP column : columns) {
    borrowed.push_back({r::as_column(column), kAllRegimes});
    sizes.push_back(Rf_xlength(column));
  }
  double* const out = fingerprints.begin();
  executor.run(length(borrowed), [&](Index j, const Executor& nested) {
    out[j] = screen({borrowed[j]}, sizes[j], nested, nullptr).fingerprints[0];
  });
  return fingerprints;
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_is_between(SEXP values, SEXP lower, SEXP upper,
                                   const Rcpp::List& machine) {
  auto codes = r::unfilled<Rcpp::IntegerVector>(Rf_xlength(values));
  code_between(
      {r::as_variable(values), r::as_variable(lower), r::as_variable(upper)},
      codes.size(), r::as_executor(machine), codes.begin());
  return codes;
}

// The least weight in a complete row; the total weight in each of `count`
// regimes; and the number of rows there that have any.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_sum_weights(const Rcpp::NumericVector& weights,
                           const Rcpp::IntegerVector& regimes, int count) {
  const WeightSums sums =
      sum_weights(weights.begin(), regimes.begin(), count, regimes.size());
  return Rcpp::List::create(Named("least") = sums.least,
                            Named("totals") = r::wrap(sums.totals),
                            Named("rows") = r::wrap(sums.counts));
}

// Numbers from 1 for the values, in order of appearance. NULL unless they are
// whole numbers in a range that a table can span.
// [[Rcpp::export(rng = false)]]
SEXP cpp_group_numbers(SEXP values) {
  auto numbers = r::unfilled<Rcpp::IntegerVector>(Rf_xlength(values));
  return number_groups(r::as_column(values), numbers.size(), numbers.begin())
             ? SEXP(numbers)
             : R_NilValue;
}

// Over the rows in use.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_range(const Rcpp::NumericVector& values,
                              const Rcpp::List& sample) {
  Range range;
  for (const int row : r::as_rows(sample)) range.add(values.begin()[row]);
  return {range.low, range.high};
}

// A column for each combination of the columns that is 0 in the rows in use.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_null_space(const Rcpp::List& columns,
                                   const Rcpp::List& sample,
                                   const Rcpp::List& machine) {
  return r::wrap(make_basis(r::as_design(columns), r::as_rows(sample),
                            r::as_executor(machine))
                     .null_space());
}

// For each of `count` groups: its rows of positive weight in a regime, and the
// first of them.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_tally_groups(SEXP numbers, int count, const Rcpp::List& sample,
                            SEXP regime) {
  Rcpp::IntegerVector rows(count);
  Rcpp::IntegerVector firsts(count, NA_INTEGER);
  Rcpp::NumericVector totals(count);
  tally_groups({r::as_column(numbers).integer, count}, r::as_regimes(regime),
               r::as_column(r::optional(sample, "regime")).integer,
               r::as_column(r::optional(sample, "weights")).real,
               Rf_xlength(numbers),
               {rows.begin(), firsts.begin(), totals.begin()});
  return Rcpp::List::create(Named("rows") = rows, Named("first") = firsts,
                            Named("total") = totals);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_group_means(const Rcpp::List& equation, const Rcpp::List& groups,
                           const Rcpp::List& sample,
                           const Rcpp::List& machine) {
  const Variables design = r::as_design(equation);
  const Groups numbers = r::as_groups(groups);
  const Rows rows = r::as_rows(sample);
  std::vector<GroupMeans> found(design.size());
  r::as_executor(machine).run(length(design), [&](Index j, const Executor&) {
    found[j] = group_means(design[j].columns[0], numbers, rows);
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
