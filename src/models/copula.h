// Which copula joins the choice's error to an outcome's, and how it is turned.
#pragma once

#include <string>

#include "design/rows.h"
#include "likelihood/chain.h"
#include "numerics/link.h"

namespace selfselect {

struct Copula {
  std::string name = "normal";
  // Each is -1 if that error is reflected.
  double choice_sign = 1;
  double outcome_sign = 1;

  bool is_normal() const { return name == "normal"; }
  // The bivariate t has no kernel of this kind: it changes the choice's margin.
  bool is_student() const { return name == "t"; }
  bool has_correlation() const { return is_normal() || is_student(); }
  const simd::Kernel& kernel(const simd::Routines& simd) const {
    return simd.kernel(simd::Part::kCopula, name);
  }
  Link link(const simd::Routines& simd) const {
    return Link(is_student() ? Link::Name::kAtanh : kernel(simd).link);
  }
  // The sign of the errors' correlation when the parameter is positive.
  double direction() const { return choice_sign * outcome_sign; }
  // The kernel's signs for the probability of a choice, with the choice's index
  // z as its first input. 1 is chosen where V > -z.
  Chain::Signs signs(Regime choice) const {
    return {choice == kSelected ? -choice_sign : choice_sign, -choice_sign,
            outcome_sign};
  }
};

}  // namespace selfselect
