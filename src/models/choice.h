// The binary choice: a model of its own, and the first step of the others.
#pragma once

#include <memory>

#include "models/model.h"

namespace selfselect {

struct ChoiceFit {
  Basis basis;    // Without the directions that separation leaves free.
  Vector anchor;  // The raw coefficients' position in those directions.
  Input index;    // The working columns, and the offset with the anchor.
  Ascent ascent;
  Estimate estimate;

  Variable fitted_index() const {
    return combine(index.design, ascent.at) + index.offset;
  }
  // Raw coefficients from working ones, with NaN where aliased.
  Vector report(const Vector& working) const;
};

ChoiceFit fit_choice(const Equation& equation, const Sample& sample,
                     const Controls& controls, const Executor& executor);

}  // namespace selfselect
