// One equation fitted alone: a model of its own, or a part of a larger one.
//
// The parameters are b and, if the error has a scale, tau = 1 / sigma. The raw
// coefficients are anchor + to_raw * b * sigma. In these terms the likelihoods
// of a normal outcome are concave (Olsen 1978).
#pragma once

#include <vector>

#include "models/component.h"
#include "models/linear.h"

namespace selfselect {

struct MarginFit : Component {
  Family family = Family::kProbit;
  Basis basis;    // Without any directions that separation leaves free.
  Vector anchor;  // NaN where aliased.
  Input index{Role::kLocation};  // The working columns.
  // The offset and the anchor's index. It is the index's offset if there is no
  // scale, and is otherwise taken off the data.
  Variable shift;
  Variable response;  // Less the shift; only if there is a scale.
  Ascent ascent;
  Estimate estimate;

  bool has_scale() const { return !is_binary(family); }
  Index size() const override { return basis.size() + (has_scale() ? 1 : 0); }
  Index reported_size() const override {
    return anchor.size() + (has_scale() ? 1 : 0);
  }
  Variable fitted_index() const {
    return combine(index.design, ascent.at) + index.offset;
  }
  void set_anchor(const Equation& equation, const Vector& raw);
  std::vector<Input> inputs() const override;
  Variables shifted(Variables data) const;

  // The coefficients are the raw ones, then any sigma.
  Vector report(const Vector& at) const override;
  Matrix jacobian(const Vector& at) const override;
  Vector place(const Vector& reported) const override;
};

using ChoiceFit = MarginFit;

// The normal margin, by least squares. `joint` starts with the equation's
// design and ends with its response. The result has no `estimate`.
MarginFit least_squares_margin(const Equation& equation, const Basis& joint,
                               const Rows& rows);

}  // namespace selfselect
