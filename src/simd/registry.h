// The list of row kernels. To include a copula is to register it.
#pragma once

#include "simd/choices/binary.h"
#include "simd/choices/multinomial.h"
#include "simd/choices/ordered.h"
#include "simd/choices/student.h"
#include "simd/choices/two_rules.h"
#include "simd/copulas/clayton.h"
#include "simd/copulas/frank.h"
#include "simd/copulas/gumbel.h"
#include "simd/copulas/joe.h"
#include "simd/copulas/normal.h"
#include "simd/margins/gamma.h"
#include "simd/margins/negbin.h"
#include "simd/margins/normal.h"
#include "simd/margins/poisson.h"
#include "simd/margins/skewed.h"
#include "simd/margins/student.h"
#include "simd/margins/weibull.h"
#include "simd/tuned/heckman.h"
#include "simd/tuned/limited.h"
#include "simd/tuned/selected_interval.h"

namespace selfselect::simd::SELFSELECT_PATH {

template <class Numbers>
struct Registry;

template <int... Copulas>
struct Registry<std::integer_sequence<int, Copulas...>> {
  static constexpr Kernel kKernels[] = {
      kernel_of<BinaryChoice<log_normal_cdf>>(Part::kChoice, "probit", 200),
      kernel_of<BinaryChoice<log_logistic_cdf>>(Part::kChoice, "logit", 200),
      kernel_of<StudentChoice<0>>(Part::kChoice, "t", 1500),
      kernel_of<StudentChoice<1>>(Part::kChoice, "t_given", 1500),
      kernel_of<StudentIndex>(Part::kStage, "t_index", 300),
      {Part::kChoice, "multinomial", 2, kMostInputs, 1, 300,
       LinkName::kIdentity, evaluate_multinomial},
      kernel_of<FormulaKernel<Difference, 2>>(Part::kStage, "difference", 10),
      kernel_of<FormulaKernel<LevelMass, 4>>(Part::kStage, "level", 200),
      kernel_of<FormulaKernel<OtherLevel, 1>>(Part::kStage, "other_level", 300),
      kernel_of<FormulaKernel<LeeRatio, 1>>(Part::kStage, "lee_ratio", 800),
      kernel_of<FormulaKernel<IndexGiven, 3>>(Part::kStage, "index_given", 80),
      kernel_of<FormulaKernel<RulesCorrelation, 3>>(Part::kStage,
                                                    "rules_correlation", 500),
      kernel_of<FormulaKernel<ScoreBefore, 2, 1>>(Part::kStage, "score_before",
                                                  1200),
      kernel_of<NegbinMean>(Part::kStage, "negbin_mean", 100000),
      kernel_of<FormulaKernel<Poisson, 1, 1>>(Part::kDensity, "plain_poisson",
                                              200),
      kernel_of<PoissonLognormal<false>>(Part::kDensity, "poisson", 2000),
      kernel_of<FormulaKernel<OfCount<&NegativeBinomial::log_mass>, 2, 1, 1>>(
          Part::kDensity, "negbin", 600),
      kernel_of<FormulaKernel<OfCount<&NegativeBinomial::score>, 2, 1, 1>>(
          Part::kScore, "negbin", 5000),
      margin_kernel<NormalMargin, Part::kDensity>(50),
      margin_kernel<NormalMargin, Part::kScore>(50),
      margin_kernel<StudentMargin<Student>, Part::kDensity>(200),
      margin_kernel<StudentMargin<StudentCdf>, Part::kScore>(2000),
      margin_kernel<SkewedMargin, Part::kDensity>(600),
      margin_kernel<SkewedMargin, Part::kScore>(400),
      margin_kernel<GammaMargin, Part::kDensity>(400),
      margin_kernel<GammaMargin, Part::kScore>(4000),
      margin_kernel<WeibullMargin, Part::kDensity>(400),
      margin_kernel<WeibullMargin, Part::kScore>(1000),
      kernel_of<Normal>(Part::kTuned, "normal", 200),
      kernel_of<Censored>(Part::kTuned, "censored", 200),
      kernel_of<Interval>(Part::kTuned, "interval", 700),
      kernel_of<Truncated>(Part::kTuned, "truncated", 700),
      kernel_of<SelectedNormal>(Part::kTuned, "heckman", 200),
      kernel_of<SelectedInterval>(Part::kTuned, "selected_interval", 1500),
      kernel_of<SelectedBetween>(Part::kTuned, "selected_between", 1500),
      kernel_of<PoissonLognormal<true>>(Part::kTuned, "selected_poisson", 5000),
      kernel_of<SelectedBinary>(Part::kTuned, "selected_binary", 700),
      copula_kernel<Copulas>()...};
};

// Copulas may take the numbers below 16.
using Kernels = Registry<std::make_integer_sequence<int, 16>>;

}  // namespace selfselect::simd::SELFSELECT_PATH
