#include "models/separation.h"

#include <utility>

#include "numerics/failure.h"

namespace selfselect {
namespace {

// A row with less curvature than this is predicted perfectly. For a probit,
// its index is 5 or more on the right side.
constexpr double kLeastCurvature = 7e-6;
// Variances this many times those of least squares suggest separation.
constexpr double kSuspectInflation = 1e5;

bool may_be_separated(const MarginFit& fit) {
  if (fit.family == Family::kTruncated) return false;
  if (!fit.ascent.converged()) return std::isfinite(fit.ascent.top.value);
  const Index size = fit.basis.size();
  const Vector variances = fit.ascent.factor.inverse().diagonal().head(size);
  return !((variances.array() * fit.basis.root.diagonal().array().square()) <
           kSuspectInflation)
              .all();
}

Rows informative_rows(const Rows& rows, const Column& curvatures) {
  std::vector<int> numbers;
  for (const int row : rows) {
    if (curvatures[row] > kLeastCurvature) numbers.push_back(row);
  }
  return {std::move(numbers), rows.weight()};
}

// The raw columns that take part in a dependence which `narrow` finds and
// `wide` does not.
std::vector<Index> newly_dependent(const Basis& wide, const Basis& narrow) {
  const Vector norms = wide.coordinates.colwise().norm();
  std::vector<Index> found;
  for (const Index i : wide.kept) {
    for (const Index j : wide.kept) {
      if (narrow.keeps(j)) continue;
      if (std::abs(narrow.transform(i, j)) * norms[i] > 1e-7 * norms[j]) {
        found.push_back(i);
        break;
      }
    }
  }
  return found;
}

}  // namespace

std::vector<Index> freeze_separation(const Equation& equation,
                                     const Likelihood& likelihood,
                                     const Sample& sample,
                                     const Executor& executor, MarginFit& fit) {
  if (!may_be_separated(fit)) return {};
  const Rows informative = informative_rows(
      sample.rows_in(equation.regimes),
      likelihood.curvatures(fit.ascent.at, 1, sample.size, executor)[0]
          .columns[0]);
  if (informative.size() == 0) {
    throw Failure{"complete_separation", equation.number};
  }
  Basis narrow = make_basis(equation.design, informative, executor);
  std::vector<Index> separated = newly_dependent(fit.basis, narrow);
  if (separated.empty()) return separated;
  const Vector reported = fit.report(fit.ascent.at);
  fit.basis = std::move(narrow);
  fit.set_anchor(equation, reported.head(fit.anchor.size()));
  fit.ascent.at = fit.place(reported);
  return separated;
}

}  // namespace selfselect
