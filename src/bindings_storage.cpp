// How a fit stores its rows.
#include <algorithm>
#include <functional>
#include <map>
#include <vector>

#include "bindings.h"

using namespace selfselect;

namespace {

constexpr R_xlen_t kShortestPooled = 64;
constexpr int kFewestThreadedRows = 50000;
constexpr const char* kMark = "selfselect_pooled";

// A copy of a nested list with each of its other elements replaced.
SEXP map_leaves(SEXP node, const std::function<SEXP(SEXP)>& replace) {
  if (TYPEOF(node) != VECSXP) return replace(node);
  const Rcpp::Shield<SEXP> copy(Rf_shallow_duplicate(node));
  for (R_xlen_t k = 0; k < Rf_xlength(node); ++k) {
    SET_VECTOR_ELT(copy, k, map_leaves(VECTOR_ELT(node, k), replace));
  }
  return copy;
}

// A job that copies the columns of `from`, but for the `blank` rows.
template <class Value>
std::function<void()> copier(const Value* from, Value* to, R_xlen_t length,
                             int rows, const std::vector<int>& blank,
                             Value missing) {
  prefer_large_pages(to, length * sizeof(Value));
  return [=, &blank] {
    std::copy_n(from, length, to);
    for (R_xlen_t first = 0; first < length; first += rows) {
      for (const int row : blank) to[first + row - 1] = missing;
    }
  };
}

// A vector like `from`. Numbers are left to one more of the `jobs`.
SEXP start_copy(SEXP from, int rows, const std::vector<int>& blank,
                std::vector<std::function<void()>>& jobs) {
  const R_xlen_t size = Rf_xlength(from);
  const Rcpp::Shield<SEXP> to(Rf_allocVector(TYPEOF(from), size));
  DUPLICATE_ATTRIB(to, from);
  if (TYPEOF(from) == REALSXP) {
    jobs.push_back(copier(REAL_RO(from), REAL(to), size, rows, blank, NA_REAL));
  } else if (TYPEOF(from) == STRSXP) {
    Rf_copyVector(to, from);
    for (R_xlen_t first = 0; first < size; first += rows) {
      for (const int row : blank)
        SET_STRING_ELT(to, first + row - 1, NA_STRING);
    }
  } else {
    jobs.push_back(copier(r::as_column(from).integer, INTEGER(to), size, rows,
                          blank, NA_INTEGER));
  }
  return to;
}

bool is_column(SEXP leaf, int rows) {
  const int type = TYPEOF(leaf);
  return (type == REALSXP || type == INTSXP || type == LGLSXP ||
          type == STRSXP) &&
         Rf_nrows(leaf) == rows;
}

}  // namespace

// The nested list with a copy of each column of that many `rows`, in which the
// `blank` rows are missing. Columns that were shared stay so.
// [[Rcpp::export(rng = false)]]
SEXP cpp_copy_columns(SEXP columns, int rows, const std::vector<int>& blank,
                      const Rcpp::List& machine) {
  std::map<SEXP, SEXP> copies;
  std::vector<std::function<void()>> jobs;
  const Rcpp::Shield<SEXP> copied(map_leaves(columns, [&](SEXP leaf) {
    if (!is_column(leaf, rows)) return leaf;
    const auto known = copies.find(leaf);
    if (known != copies.end()) return known->second;
    return copies[leaf] = start_copy(leaf, rows, blank, jobs);
  }));
  const Executor executor = r::as_executor(machine);
  (rows < kFewestThreadedRows ? executor.serial() : executor)
      .run(length(jobs), [&](Index k, const Executor&) { jobs[k](); });
  return copied;
}

// An object that has an identity, and nothing to save or to compare.
// [[Rcpp::export(rng = false)]]
SEXP cpp_new_token() {
  return R_MakeExternalPtr(nullptr, R_NilValue, R_NilValue);
}

// A sample refers to each of the data's columns from several places. That is
// free in memory, but saveRDS() would write each reference out in full. So a
// fit stores every long vector once, in a pool, and a number in its place.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_pool_vectors(SEXP sample) {
  std::map<SEXP, int> places;
  std::vector<SEXP> vectors;
  const Rcpp::Shield<SEXP> mark(Rf_mkString(kMark));
  const Rcpp::Shield<SEXP> frame(map_leaves(sample, [&](SEXP leaf) {
    if (Rf_isVectorAtomic(leaf) == FALSE ||
        Rf_xlength(leaf) < kShortestPooled) {
      return leaf;
    }
    const auto [entry, is_new] = places.emplace(leaf, vectors.size());
    if (is_new) vectors.push_back(leaf);
    const Rcpp::Shield<SEXP> place(Rf_ScalarInteger(entry->second));
    Rf_setAttrib(place, R_ClassSymbol, mark);
    return SEXP(place);
  }));
  return Rcpp::List::create(
      Rcpp::Named("frame") = frame,
      Rcpp::Named("pool") = Rcpp::List(vectors.begin(), vectors.end()));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_restore_vectors(SEXP frame, SEXP pool) {
  return map_leaves(frame, [&](SEXP leaf) {
    return Rf_inherits(leaf, kMark) == TRUE ? VECTOR_ELT(pool, INTEGER(leaf)[0])
                                            : leaf;
  });
}
