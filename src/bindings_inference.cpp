// Entry points for tests and intervals after a fit.
#include "bindings.h"
#include "design/passes.h"
#include "inference/reach.h"
#include "models/added_columns.h"

using namespace selfselect;

// A column for each quantity: how far it can fall and rise at its `critical`
// root, and the root at which it has moved by its `gap`. Each trace has `roots`
// and a column of `moves` for each quantity.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_profile_reach(const Rcpp::List& traces,
                                      const Rcpp::NumericVector& variances,
                                      const Rcpp::NumericVector& critical,
                                      const Rcpp::NumericVector& gaps) {
  std::vector<std::pair<Vector, Matrix>> paths;
  for (const Rcpp::List trace : traces) {
    paths.emplace_back(r::as_vector(trace["roots"]),
                       r::as_matrix(trace["moves"]));
    require(paths.back().second.cols() == variances.size(),
            "Each quantity needs its moves.");
  }
  Matrix result = Matrix::Constant(3, variances.size(), NA_REAL);
  for (Index q = 0; q < result.cols(); ++q) {
    if (!std::isfinite(variances[q] + critical.at(q) + gaps.at(q))) continue;
    for (const Index side : {0, 1}) {
      const double sign = side == 0 ? -1 : 1;
      Reach reach(variances[q]);
      for (const auto& [roots, moves] : paths)
        reach.add(roots, sign * moves.col(q));
      result(side, q) = sign * reach.at(critical[q]);
      if (sign * gaps[q] >= 0) result(2, q) = reach.root_for(sign * gaps[q]);
    }
  }
  return r::wrap(result);
}

// One scoring step toward a choice with more `columns`, or else with a bent
// link, from its fitted `index`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_add_columns(const Rcpp::List& sample, const Rcpp::List& controls,
                           const Rcpp::List& request,
                           const Rcpp::List& machine) {
  const Equation choice = r::as_equations(sample["equations"]).at(0);
  const Variable index = r::as_variable(controls["index"]);
  const Rcpp::List columns = r::optional(controls, "columns");
  const Variables given =
      columns.size() > 0 ? r::as_design(columns) : Variables();
  return r::answer(
      sample, request, machine,
      [&](const Sample& rows, const Executor& executor) {
        const Variables added =
            given.empty() ? bends_of(index, kTestedBends, rows, executor)
                          : given;
        return step_with_columns(choice, index, added, rows, executor);
      });
}

// x' (X'WX)^-1 x for each row x of these columns; 0 in the rows not in use.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_leverages(const Rcpp::List& columns,
                                  const Rcpp::List& sample,
                                  const Rcpp::List& machine) {
  const Executor executor = r::as_executor(machine);
  const Rows rows = r::as_rows(sample);
  const Basis basis = make_basis(r::as_design(columns), rows, executor);
  Rcpp::NumericVector values(Rcpp::as<int>(sample["size"]));
  write_quadratic(basis.columns, basis.inverse_gram(), rows, executor,
                  values.begin());
  return values;
}
