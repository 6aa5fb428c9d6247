// A link takes a parameter to an index that can be any number. It also tells
// the solver how far to step and where to stop, and the search where to look.
#pragma once

#include <cmath>

#include "numerics/linalg.h"
#include "simd/routines.h"

namespace selfselect {

class Link {
 public:
  using Name = simd::LinkName;
  // The gauge at which a parameter has reached the end of its range.
  static constexpr double kBoundary = 12;
  // The index that stands for the floor of a logarithm.
  static constexpr double kFloor = -30;

  explicit Link(Name name = Name::kIdentity) : name_(name) {}
  Name name() const { return name_; }

  double value(double index) const;
  double slope(double index) const;  // Of the value.
  double index(double value) const;  // Finite at either end.

  // The gauge of a copula's parameter is about the atanh(rho) of the normal
  // copula that is as dependent. So one grid serves every link.
  double gauge(double index) const;
  double index_at(double gauge) const;
  double pace(double index) const;  // The index's derivative in the gauge.

  double longest_step(double index) const;
  // A floor is independence: a valid model, at the gauge 0.
  bool has_floor() const {
    return name_ == Name::kLog || name_ == Name::kLogAboveOne;
  }
  bool is_at_floor(double index) const;
  // Degrees of freedom are 1 / index^2. The likelihood is then smooth where
  // they are infinite, and a maximum there is like any other.
  bool is_inverse_square() const { return name_ == Name::kInverseSquare; }
  bool is_infinite(double index) const {
    return is_inverse_square() && std::abs(index) < 1e-3;
  }
  bool is_at_boundary(double index) const {
    return std::abs(gauge(index)) > kBoundary;
  }

 private:
  double least() const { return name_ == Name::kLogAboveOne ? 1 : 0; }

  Name name_;
};

// A parameter that a link governs.
struct Linked {
  Index position;
  Link link;
  bool is_alone = true;  // Whether it is the whole of its index.

  double gauge(const Vector& at) const { return link.gauge(at[position]); }
};

inline std::vector<Index> positions_of(const std::vector<Linked>& linked) {
  std::vector<Index> positions;
  positions.reserve(linked.size());
  for (const Linked& own : linked) positions.push_back(own.position);
  return positions;
}

}  // namespace selfselect
