#include "prediction/score_mean.h"

#include "numerics/failure.h"

#include <algorithm>
#include <utility>

namespace selfselect::operations {
namespace {

using simd::kTileRows;

// W's density changes fastest near a point, over a width that shrinks as the
// dependence grows. The trapezoid rule in t, with w = point + width sinh(t),
// resolves both that and the normal density's own bulk.
constexpr double kReach = 9;  // In w, beyond that point and 0.
constexpr int kFirstNodes = 64;
constexpr int kMostNodes = 8192;
constexpr double kTolerance =
    1e-6;  // The next rule's error is about its square.
constexpr double kLogRoot2Pi = 0.91893853320467274;

using Triple =
    Eigen::Vector3d;  // A value, and its slopes in z and in the index.

class Integral {
 public:
  Integral(const ScoreMean& mean, const simd::Routines& simd)
      : mean_(mean), simd_(simd), kernel_(mean.copula.kernel(simd)) {
    std::fill_n(ones_.values, kTileRows, 1.0);
  }

  Triple at(double z, double parameter) {
    if (!std::isfinite(z) || std::isnan(parameter))
      return Triple::Constant(NAN);
    const Link link(kernel_.link);
    const double index = link.index(parameter);
    const double gauge = link.gauge(index);
    std::fill_n(z_.values, kTileRows, z);
    std::fill_n(index_.values, kTileRows, index);
    point_ = -z * mean_.copula.direction() * std::copysign(1.0, gauge);
    width_ = 0.5 / std::cosh(gauge);
    // On a floor the parameter is held, so it needs no slope.
    if (link.has_floor() && index <= Link::kFloor) return Triple::Zero();
    Triple mean = refine();
    if (gauge == 0) mean.head(2).setZero();  // Exactly, under independence.
    mean[2] /= link.slope(index);
    return mean;
  }

 private:
  using Array = Eigen::Map<Eigen::ArrayXd>;

  // Halves the spacing until the mean and the mass settle.
  Triple refine() {
    const double low = std::asinh((std::min(-point_, 0.0) - kReach) / width_);
    const double high = std::asinh((std::max(-point_, 0.0) + kReach) / width_);
    shift_ = -HUGE_VAL;
    mass_ = moment_ = Triple::Zero();
    double step = (high - low) / kFirstNodes;
    add_nodes(low, step, kFirstNodes);
    for (int count = kFirstNodes; count < kMostNodes; count *= 2, step /= 2) {
      const double log_mass = shift_ + std::log(2 * mass_[0]);
      const double before = moment_[0] / mass_[0];
      add_nodes(low + step / 2, step, count);
      const double change = std::abs(shift_ + std::log(mass_[0]) - log_mass) +
                            std::abs(moment_[0] / mass_[0] - before);
      if (change < kTolerance) break;
    }
    const double mean = moment_[0] / mass_[0];
    Triple result = (moment_ - mean * mass_) / mass_[0];
    result[0] = mean;
    return result;
  }

  void add_nodes(double first, double step, int count) {
    const double growth = std::exp(step);
    double power = std::exp(first);
    for (int done = 0; done < count; done += kTileRows) {
      size_ = std::min(count - done, kTileRows);
      for (int r = 0; r < size_; ++r, power *= growth) {
        w_.values[r] = point_ + width_ * (power - 1 / power) / 2;
        stretch_.values[r] = power + 1 / power;
      }
      if (mean_.choice) {
        add_given_choice();
      } else {
        add_given_error();
      }
    }
  }

  // The density is proportional to phi(w) P(choice | w).
  void add_given_choice() {
    run(z_, w_, mean_.copula.signs(*mean_.choice));
    result(simd::kValueLine) -= 0.5 * view(w_).square() + kLogRoot2Pi;
    const Array mass = scaled_exp();
    add(0, mass);
    add(1, mass * result(simd::first_line(0)));
    add(2, mass * result(simd::first_line(2)));
  }

  // The density is the derivative of P(W < w | V). The copulas are symmetric in
  // their two errors, so the kernel serves with these exchanged.
  void add_given_error() {
    const Copula& copula = mean_.copula;
    run(w_, z_,
        {copula.outcome_sign, copula.outcome_sign, -copula.choice_sign});
    const Array cdf = scaled_exp();
    const Array slope = result(simd::first_line(0));
    add(0, cdf * slope);
    for (const int k : {1, 2}) {
      add(k, cdf * (slope * result(simd::first_line(k)) -
                    result(simd::second_line(k, 0))));
    }
  }

  void run(const simd::Line& first, const simd::Line& second,
           const Chain::Signs& signs) {
    const double* const inputs[] = {first.values, second.values, index_.values};
    kernel_.evaluate(
        {inputs, ones_.values, results_, {signs[0], signs[1], signs[2]}},
        size_);
  }

  // exp(the kernel's value - shift_) dw/dt. The shift keeps it from
  // underflowing.
  Array scaled_exp() {
    Array values = result(simd::kValueLine);
    const double shift = std::max(shift_, values.maxCoeff());
    mass_ *= std::exp(shift_ - shift);
    moment_ *= std::exp(shift_ - shift);
    values -= shift_ = shift;
    simd_.apply(simd::Function::kExp, values.data(), size_, values.data(),
                spare_.values);
    values *= view(stretch_);
    return values;
  }

  template <class Values>
  void add(int k, const Values& values) {
    mass_[k] += values.sum();
    moment_[k] += (values * view(w_)).sum();
  }
  Array view(simd::Line& line) const { return {line.values, size_}; }
  Array result(int line) { return view(results_[line]); }

  simd::Line z_, index_, ones_, w_, stretch_, spare_;
  simd::Line results_[simd::result_lines(3)];
  const ScoreMean& mean_;
  const simd::Routines& simd_;
  const simd::Kernel& kernel_;
  double point_ = 0, width_ = 1, shift_ = 0;
  int size_ = 0;
  Triple mass_, moment_;  // The integrals of the density, and of w times it.
};

// Lagrange's cubic through the four nearest nodes; nothing near the table's
// ends.
std::optional<Triple> look_up(const ScoreMean& mean, double z) {
  if (mean.table.rows() == 0) return std::nullopt;
  const double place = (z - mean.axis.origin) / mean.axis.step;
  if (!(place >= 1 && place < static_cast<double>(mean.table.rows() - 2))) {
    return std::nullopt;
  }
  const auto k = static_cast<Index>(place);
  const double t = place - static_cast<double>(k);
  const Eigen::Vector4d weights(
      -t * (t - 1) * (t - 2) / 6, (t + 1) * (t - 1) * (t - 2) / 2,
      -(t + 1) * t * (t - 2) / 2, (t + 1) * t * (t - 1) / 6);
  return mean.table.block<4, 3>(k - 1, 0).transpose() * weights;
}

}  // namespace

Operation score_mean(ScoreMean mean) {
  require(mean.table.rows() == 0 || mean.table.cols() == 3,
          "A table of means needs their two slopes.");
  return [mean = std::move(mean)](const Operands& o) {
    Integral integral(mean, *o.tile.simd);
    for (int r = 0; r < o.tile.size; ++r) {
      const auto known = look_up(mean, o.inputs[0][r]);
      const Triple own =
          known ? *known : integral.at(o.inputs[0][r], o.inputs[1][r]);
      o.value[r] = own[0];
      o.slopes[0].values[r] = own[1];
      o.slopes[1].values[r] = own[2];
    }
  };
}

}  // namespace selfselect::operations
