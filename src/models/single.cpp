#include "models/single.h"

#include <memory>
#include <utility>

#include "models/limited.h"
#include "models/separation.h"
#include "numerics/failure.h"

namespace selfselect {
namespace {

using simd::Part;

std::vector<Block> margin_blocks(const Equation& equation, const MarginFit& fit,
                                 const Sample& sample,
                                 const simd::Routines& simd) {
  if (!is_binary(equation.family)) {
    return limited_blocks(equation, fit, sample, simd);
  }
  const bool is_logit = equation.family == Family::kLogit;
  const Variable& y = equation.response;
  return {{Chain::of(simd.kernel(Part::kChoice, is_logit ? "logit" : "probit")),
           equation.regimes,
           {0},
           {y.is_zero() ? Variable(sample.regime) : y},
           sample.rows_in(equation.regimes)}};
}

}  // namespace

std::shared_ptr<const Likelihood> margin_likelihood(
    const Equation& equation, const MarginFit& fit, const Sample& sample,
    const simd::Routines& simd) {
  return std::make_shared<const Likelihood>(
      fit.inputs(), margin_blocks(equation, fit, sample, simd), simd);
}

MarginFit starting_fit(const Equation& equation, const Rows& rows,
                       const Executor& executor) {
  MarginFit fit;
  fit.family = equation.family;
  if (fit.has_scale()) {
    Variables columns = equation.design;
    columns.push_back(equation.response - equation.offset);
    return least_squares_margin(equation, make_basis(columns, rows, executor),
                                rows);
  }
  fit.basis = make_basis(equation.design, rows, executor);
  fit.set_anchor(equation,
                 mark_aliased(fit.basis, Vector::Zero(fit.basis.raw_size())));
  fit.ascent.at = Vector::Zero(fit.size());
  return fit;
}

MarginFit fit_margin(const Equation& equation, const Sample& sample,
                     const Controls& controls, const Executor& executor) {
  MarginFit fit =
      starting_fit(equation, sample.rows_in(equation.regimes), executor);
  auto likelihood = margin_likelihood(equation, fit, sample, executor.simd);
  const Vector start = controls.start.size() > 0
                           ? fit.place(controls.start)
                           : approach(*likelihood, fit.ascent.at, executor);
  fit.ascent =
      controls.is_replicate
          ? climb_to_estimates(*likelihood, start, executor)
          : climb(*likelihood, start, controls.max_iterations, executor);
  const std::vector<Index> separated =
      freeze_separation(equation, *likelihood, sample, executor, fit);
  if (!separated.empty()) {
    likelihood = margin_likelihood(equation, fit, sample, executor.simd);
    fit.ascent =
        climb(*likelihood, fit.ascent.at, controls.max_iterations, executor);
  }
  fit.estimate.coefficients = fit.report(fit.ascent.at);
  fit.estimate.status = fit.ascent.status;
  if (!controls.is_replicate) {
    fit.estimate =
        likelihood_estimate(likelihood, fit.ascent, fit.estimate.coefficients,
                            fit.jacobian(fit.ascent.at), sample);
  }
  fit.estimate.separated = separated;
  return fit;
}

ChoiceFit fit_choice(const Equation& equation, const Sample& sample,
                     const Controls& controls, const Executor& executor) {
  for (const Rows& rows : sample.rows) {
    if (rows.size() == 0) throw Failure{"one_regime"};
  }
  return fit_margin(equation, sample, controls, executor);
}

}  // namespace selfselect
