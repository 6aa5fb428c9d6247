#include "numerics/link.h"

#include <algorithm>

namespace selfselect {
namespace {

// Near independence, the parameter's rise for each unit of the gauge.
constexpr double kIdentityUnit = 6;
constexpr double kLogUnit = 1.2;
constexpr double kLongestGaugeStep = 0.75;
constexpr double kLongestLogStep = 1.5;
// A parameter of exp(-9) above its floor cannot be told from it.
constexpr double kNearFloor = -9;

}  // namespace

double Link::value(double index) const {
  if (is_inverse_square())
    return is_infinite(index) ? HUGE_VAL : std::pow(index, -2);
  if (has_floor()) return least() + (index > kFloor ? std::exp(index) : 0);
  return name_ == Name::kAtanh ? std::tanh(index) : index;
}

double Link::slope(double index) const {
  if (is_inverse_square())
    return is_infinite(index) ? 0 : -2 * std::pow(index, -3);
  if (has_floor()) return std::exp(index);
  return name_ == Name::kAtanh ? std::pow(std::cosh(index), -2) : 1;
}

double Link::index(double value) const {
  if (is_inverse_square()) return 1 / std::sqrt(value);
  if (has_floor()) {
    return value <= least() ? kFloor
                            : std::max(std::log(value - least()), kFloor);
  }
  if (name_ == Name::kIdentity) return value;
  return std::clamp(std::atanh(value), -kBoundary, kBoundary);
}

double Link::gauge(double index) const {
  if (has_floor()) return std::asinh(std::exp(index) / kLogUnit);
  return name_ == Name::kAtanh ? index : std::asinh(index / kIdentityUnit);
}

double Link::index_at(double gauge) const {
  if (!has_floor()) {
    return name_ == Name::kAtanh ? gauge : kIdentityUnit * std::sinh(gauge);
  }
  return gauge > 0 ? std::log(kLogUnit * std::sinh(gauge)) : kFloor;
}

double Link::pace(double index) const {
  if (has_floor()) return 1 / std::tanh(gauge(index));
  return name_ == Name::kAtanh ? 1 : std::hypot(kIdentityUnit, index);
}

double Link::longest_step(double index) const {
  const double step = kLongestGaugeStep * pace(index);
  return has_floor() ? std::min(step, kLongestLogStep) : step;
}

bool Link::is_at_floor(double index) const {
  return has_floor() && index < kNearFloor;
}

}  // namespace selfselect
