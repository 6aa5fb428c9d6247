// A component is a run of a likelihood's parameters. They are chosen to suit
// the solver, so it maps them to and from the coefficients that are reported.
#pragma once

#include <vector>

#include "models/model.h"

namespace selfselect {

class Component {
 public:
  virtual ~Component() = default;

  virtual std::vector<Input> inputs() const = 0;
  virtual Index size() const = 0;
  virtual Index reported_size() const = 0;

  // The coefficients, their derivatives in the parameters, and the parameters
  // that give them. Each argument starts with the component's own.
  virtual Vector report(const Vector& at) const = 0;
  virtual Matrix jacobian(const Vector& at) const = 0;
  virtual Vector place(const Vector& reported) const = 0;
};

// One index. A design is reported by its coefficients, and a scalar or a fixed
// number by its value.
class LinkedIndex : public Component {
 public:
  // A location, as a step from the raw coefficients `anchor`.
  LinkedIndex(Basis basis, Vector anchor);
  // One number that shapes a distribution.
  explicit LinkedIndex(Link link)
      : input_{Role::kShape, {Variable::one()}, {}, link},
        anchor_(Vector::Zero(1)) {}
  // An outcome's scale or dependence, on the rows where it is seen.
  LinkedIndex(const ErrorTerm& term, Role role, Link link, const Rows& rows,
              const Executor& executor);

  std::vector<Input> inputs() const override { return {input_}; }
  Index size() const override { return length(input_.design); }
  Index reported_size() const override { return anchor_.size(); }
  Vector report(const Vector& at) const override;
  Matrix jacobian(const Vector& at) const override;
  Vector place(const Vector& reported) const override;

  // The parameters that give every row this index, but for any offset.
  Vector level(double index) const;
  // The value at the first of them, or the one that is fixed.
  double typical(const Vector& at) const {
    return size() == 0 ? anchor_[0] : input_.link.value(at[0]);
  }

 private:
  void standardise();

  Input input_;
  std::optional<Basis> basis_;  // Only a design has one.
  Vector anchor_;               // NaN where aliased.
  Matrix standard_;  // From the parameters to the basis's coefficients.
};

}  // namespace selfselect
