#include "models/choice.h"

#include <utility>

#include "design/passes.h"
#include "numerics/failure.h"

namespace selfselect {
namespace {

// A choice with its index this far on the right side is predicted perfectly.
constexpr double kCertainIndex = 5;
// Variances this many times those of least squares suggest separation.
constexpr double kSuspectInflation = 1e5;

std::shared_ptr<const Likelihood> choice_likelihood(const Input& index,
                                                    const Sample& sample,
                                                    const Executor& executor) {
  const Block block{simd::Kernel::kProbit,
                    kBothRegimes,
                    {0},
                    {Variable(sample.selected)},
                    sample.rows[kBothRegimes]};
  return std::make_shared<const Likelihood>(
      std::vector<Input>{index}, std::vector<Block>{block}, executor.simd);
}

bool may_be_separated(const ChoiceFit& fit) {
  if (!fit.ascent.converged()) return true;
  const Matrix inflation =
      sandwich(fit.basis.root, fit.ascent.factor.inverse());
  return !(inflation.trace() < kSuspectInflation);
}

Rows uncertain_rows(const ChoiceFit& fit, const Sample& sample,
                    const Executor& executor) {
  const Rows& all = sample.rows[kBothRegimes];
  Vector index(sample.size);
  write_values(fit.fitted_index(), all, executor, index.data());
  std::vector<int> numbers;
  for (const int row : all) {
    const double own_side = (2 * sample.selected[row] - 1) * index[row];
    if (own_side < kCertainIndex) numbers.push_back(row);
  }
  return {std::move(numbers), all.weight()};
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

// Freezes the directions that only perfectly predicted rows inform, which
// leaves a regular model in the rest. Returns the coefficients affected.
std::vector<Index> freeze_separation(const Equation& equation,
                                     const Sample& sample,
                                     const Executor& executor, ChoiceFit& fit) {
  const Rows uncertain = uncertain_rows(fit, sample, executor);
  if (uncertain.size() == 0) throw Failure{"complete_separation"};
  Basis narrow = make_basis(equation.design, uncertain, executor);
  std::vector<Index> separated = newly_dependent(fit.basis, narrow);
  if (separated.empty()) return separated;
  const Vector raw = product(fit.basis.to_raw(), fit.ascent.at);
  fit.ascent.at = narrow.to_working(raw);
  fit.anchor = raw - product(narrow.to_raw(), fit.ascent.at);
  fit.index = {Input::kIndex, narrow.columns,
               equation.offset + combine(equation.design, fit.anchor)};
  fit.basis = std::move(narrow);
  return separated;
}

}  // namespace

Vector ChoiceFit::report(const Vector& working) const {
  const Vector raw = anchor + product(basis.to_raw(), working);
  return estimate.coefficients.array().isNaN().select(NAN, raw);
}

ChoiceFit fit_choice(const Equation& equation, const Sample& sample,
                     const Controls& controls, const Executor& executor) {
  if (sample.rows[kSelected].size() == 0) throw Failure{"none_selected"};
  if (sample.rows[kUnselected].size() == 0) throw Failure{"all_selected"};
  ChoiceFit fit;
  fit.basis = make_basis(equation.design, sample.rows[kBothRegimes], executor);
  fit.anchor = Vector::Zero(fit.basis.raw_size());
  fit.index = {Input::kIndex, fit.basis.columns, equation.offset};
  fit.estimate.coefficients = mark_aliased(fit.basis, fit.anchor);
  auto likelihood = choice_likelihood(fit.index, sample, executor);
  const Vector start =
      controls.start.size() > 0
          ? fit.basis.to_working(without_aliased(controls.start))
          : approach(*likelihood, Vector::Zero(fit.basis.size()), executor);
  fit.ascent = climb(*likelihood, start, controls.max_iterations, executor);
  std::vector<Index> separated;
  if (may_be_separated(fit)) {
    separated = freeze_separation(equation, sample, executor, fit);
  }
  if (!separated.empty()) {
    likelihood = choice_likelihood(fit.index, sample, executor);
    fit.ascent =
        climb(*likelihood, fit.ascent.at, controls.max_iterations, executor);
  }
  fit.estimate =
      likelihood_estimate(likelihood, fit.ascent, fit.report(fit.ascent.at),
                          fit.basis.to_raw(), sample);
  fit.estimate.separated = separated;
  return fit;
}

}  // namespace selfselect
