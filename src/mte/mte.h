// Marginal treatment effects. With P the propensity score,
//   E[y | x, P] = x'b0 + P x'(b1 - b0) + K(P)
//   MTE(x, u) = x'(b1 - b0) + K'(u)
#pragma once

#include <vector>

#include "models/parameters.h"
#include "models/selection_ml.h"
#include "mte/propensity.h"
#include "mte/score.h"

namespace selfselect {

enum class MteMethod { kLocalIv, kNormal, kNormalMl, kSeries };

// What is left empty is chosen from the data. A fit returns its choices, so
// that a replicate can estimate the same parameters.
struct MteSettings {
  MteMethod method = MteMethod::kLocalIv;
  // The outcome's slopes that differ by state, counted from 0.
  std::vector<Index> varying;
  int degree = 2;  // Of the local fit of K, or of the series for K'.
  bool sampling_weights = false;
  Vector bandwidth, residual_bandwidth;
  Vector nodes;  // Where local IV estimates K'.
  Index knot_count = 0;
  Vector knots;
  ScoreSettings score = {};
};

// The choice's, the score's, b0 and b1 - b0, then:
//  - series: those of series_terms();
//  - normal: in each state, the coefficient on E[v | choice] or, by maximum
//    likelihood, sigma and rho;
//  - local IV, in which K absorbs both intercepts: none.
ParameterTable mte_parameters(const Equation& selection,
                              const Equation& outcome,
                              const MteSettings& settings);

// After those, local IV's estimate has its curve: K at the middle of the nodes,
// K' at the nodes, and K' again from fits of the next degree, which correct its
// bias.
struct MteFit {
  Estimate estimate;
  MteSettings settings;
  Propensity propensity;
  ScoreFit score;
};

MteFit fit_mte(const Equation& selection, const Equation& outcome,
               const Sample& sample, const MteSettings& settings,
               const Controls& controls, const Executor& executor);

// The normal model by maximum likelihood: the switching model, rearranged.
SelectionMl fit_mte_ml(const Equation& selection, const Equation& outcome,
                       const Sample& sample, const Search& search,
                       Controls controls, const Executor& executor);

}  // namespace selfselect
