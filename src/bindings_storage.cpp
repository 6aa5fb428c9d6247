// A sample refers to each of the data's columns from several places. That is
// free in memory, but saveRDS() would write each reference out in full. So a
// fit stores every long vector once, in a pool, and a number in its place.
#include <Rcpp/Lightest>
#include <functional>
#include <map>
#include <vector>

namespace {

constexpr R_xlen_t kShortestPooled = 64;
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

}  // namespace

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
