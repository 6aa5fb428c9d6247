// Maximum likelihood for selection models: finds the maxima and chooses one.
#pragma once

#include <vector>

#include "likelihood/trace.h"
#include "models/second_step.h"

namespace selfselect {

struct Search {
  enum Rule {
    kAuto,     // The highest interior maximum that agrees with the two-step.
    kHighest,  // The highest interior maximum.
    kNearest,  // The interior maximum nearest to `dependence`.
    kClimb     // One climb, from the given start or else from the two-step.
  };
  Rule rule = kAuto;
  Vector dependence = {};
};

struct Mode {
  double log_likelihood;
  // Each estimated level of dependence, as a value and in its link's gauge.
  std::vector<Link> links;
  Vector dependence;
  Vector gauges;
  Status status;
  // The largest gap between its lambdas and the two-step's, in the two-step's
  // standard errors. NaN unless the two-step estimates the same model.
  double disagreement;
  Vector coefficients;
};

// The mode at the end of a climb, with no disagreement or coefficients yet.
Mode mode_of(const Ascent& top, const std::vector<Linked>& levels);

// The position of the mode that the search asks for, among some that are
// ordered highest first.
Index choose_mode(const std::vector<Mode>& modes, const Search& search);

using Report = std::function<std::pair<Vector, Matrix>(const Vector&)>;

// The traces that `controls` ask for, in the coefficients that `report` gives
// with their derivatives.
std::vector<Trace> reported_traces(const Traced& likelihood, const Ascent& top,
                                   const std::vector<Ascent>& others,
                                   const Controls& controls,
                                   const Report& report);

struct SelectionMl {
  Estimate estimate;
  std::vector<Mode> modes;  // Highest first.
  Index chosen = 0;
  double independent_log_likelihood = NAN;
  bool is_exhaustive = false;  // Whether a search would miss no maximum.
  std::vector<Trace> traces;   // In the reported coefficients.
};

SelectionMl fit_selection_ml(const ChoiceFit& choice,
                             const std::vector<Equation>& outcomes,
                             const std::vector<SecondStep>& steps,
                             const Sample& sample, const Search& search,
                             const Controls& controls,
                             const Executor& executor);

}  // namespace selfselect
