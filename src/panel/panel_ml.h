// Maximum likelihood for selection in a panel with random person effects.
#pragma once

#include <vector>

#include "models/parameters.h"
#include "models/selection_ml.h"
#include "panel/panel_climb.h"

namespace selfselect {

enum class PersonEffects { kCorrelated, kIndependent, kOutcomeOnly };

struct PanelModel {
  Equation choice;
  Equation outcome;
  Groups ids;
  PersonEffects effects;
  Quadrature quadrature;
  Search search;  // A start, if there is one, comes first.
};

struct PanelMl {
  // A standard deviation on its boundary is exactly 0, and a correlation 1 or
  // -1.
  Estimate estimate;
  Points points;
  double sensitivity;
  // Where the climbs from the pooled model's maxima ended, highest first. Each
  // has the disagreement of its start.
  std::vector<Mode> modes;
  Index chosen;
  std::vector<Trace> traces;
};

ParameterTable panel_parameters(const PanelModel& model);

PanelMl fit_panel_ml(const PanelModel& model, const Sample& sample,
                     const Controls& controls, const Executor& executor);

}  // namespace selfselect
