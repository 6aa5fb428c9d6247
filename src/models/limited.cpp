#include "models/limited.h"

namespace selfselect {

std::vector<Block> limited_blocks(const Equation& equation,
                                  const MarginFit& fit, const Sample& sample,
                                  const simd::Routines& simd) {
  const auto block = [&](const char* kernel, Regimes regimes,
                         const Variables& data) {
    return Block{Chain::of(simd.kernel(simd::Part::kTuned, kernel)),
                 regimes,
                 {0, 1},
                 fit.shifted(data),
                 sample.rows_in(regimes)};
  };
  const Variables limits{equation.lower, equation.upper};
  const Variables all{equation.response, equation.lower, equation.upper};
  if (equation.family == Family::kCensored) {
    return {block("censored", kUnselected, all),
            block("normal", kSelected, {equation.response})};
  }
  if (equation.family == Family::kTruncated) {
    return {block("truncated", equation.regimes, all)};
  }
  require(equation.family == Family::kInterval, "This family has no limits.");
  return {block("interval", equation.regimes, limits)};
}

}  // namespace selfselect
