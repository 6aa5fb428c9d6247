#include "prediction/error_mean.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "numerics/failure.h"

namespace selfselect::operations {
namespace {

using simd::first_line;
using simd::kTileRows;
using simd::kValueLine;
using simd::Line;
using simd::second_line;

// The integrals run over v = asinh(error / sigma), in which heavy tails are
// short. The density changes fastest near a point, over a width that shrinks as
// the dependence grows. The trapezoid rule in t, with v = point + width
// sinh(t), resolves both that and the margin's own bulk.
constexpr double kReach = 9;  // In the normal score, beyond that point and 0.
constexpr double kNegligible = 36;  // A fall in the integrand's log.
constexpr int kFirstNodes = 64;
constexpr int kMostNodes = 8192;
// The next rule's error is about the square of this.
constexpr double kTolerance = 1e-6;
constexpr int kSurveyNodes = 64;
constexpr double kSurveyEnd = 4.6;  // In asinh(v).
constexpr int kMostInputs = 5;
constexpr int kBisections = 44;

using Inputs = Eigen::Matrix<double, kMostInputs, 1>;
// A value, and then its slope in each input.
using Sloped = Eigen::Matrix<double, kMostInputs + 1, 1>;
using Array = Eigen::Map<Eigen::ArrayXd>;

// A kernel with room for its results.
struct Runner {
  const simd::Kernel& kernel;
  Line results[simd::result_lines(4)] = {};
};

class Integral {
 public:
  Integral(const ErrorMean& mean, const simd::Routines& simd)
      : mean_(mean),
        simd_(simd),
        copula_{mean.copula.kernel(simd)},
        density_{simd.kernel(simd::Part::kDensity, mean.distribution.kernel)},
        score_{simd.kernel(simd::Part::kScore, mean.distribution.kernel)},
        links_{Link(), Link(copula_.kernel.link), Link(Link::Name::kLog)} {
    for (const auto& shape : mean.distribution.shapes)
      links_.push_back(shape.link);
    std::fill_n(ones_.values, kTileRows, 1.0);
  }

  Index input_count() const { return length(links_); }

  // Neighbouring rows often have the same inputs.
  const Sloped& at(const Inputs& inputs) {
    if (inputs == inputs_) return result_;
    const bool is_new_margin =
        inputs.tail(kMostInputs - 2) != inputs_.tail(kMostInputs - 2);
    inputs_ = inputs;
    if (!std::isfinite(inputs[0]) || inputs.hasNaN()) {
      inputs_.setConstant(NAN);
      return result_.setConstant(NAN);
    }
    for (Index k = 0; k < input_count(); ++k) {
      std::fill_n(indexes_[k].values, kTileRows, links_[k].index(inputs[k]));
    }
    if (is_new_margin) survey();
    return result_ = in_values(integrate());
  }

 private:
  double index(Index k) const { return indexes_[k].values[0]; }

  // Turns slopes in the indexes to slopes in the inputs. A parameter at the end
  // of its range is held, and needs none.
  Sloped in_values(Sloped mean) const {
    for (Index k = 1; k < input_count(); ++k) {
      const double slope = links_[k].slope(index(k));
      const bool is_held = slope == 0 || (k == 1 && links_[k].has_floor() &&
                                          index(k) <= Link::kFloor);
      mean[k + 1] = is_held ? 0 : mean[k + 1] / slope;
    }
    if (links_[1].value(index(1)) == links_[1].value(links_[1].index_at(0))) {
      // Under independence, some of these are exactly 0.
      mean[1] = 0;
      if (!mean_.is_exponential) mean = mean[2] * Sloped::Unit(2);
    }
    return mean;
  }

  // The margin's normal scores over a very wide range of v.
  void survey() {
    size_ = kSurveyNodes;
    surveyed_ =
        Eigen::ArrayXd::LinSpaced(size_, -kSurveyEnd, kSurveyEnd).sinh();
    view(v_) = surveyed_;
    run_margin(score_);
    scores_ = result(score_, kValueLine);
    heights_ =
        -0.5 * scores_.square() +
        (mean_.is_exponential ? Eigen::ArrayXd(view(error_)) : surveyed_.abs());
  }

  // The v on this side beyond which nothing counts; NaN if there is none.
  double end(int side, double point) const {
    double top = -HUGE_VAL;
    for (Index j = kSurveyNodes / 2; j >= 0 && j < kSurveyNodes; j += side) {
      top = std::max(top, heights_[j]);
      const bool is_beyond =
          side * scores_[j] > kReach + std::max(side * point, 0.0);
      if (is_beyond && heights_[j] < top - kNegligible) return surveyed_[j];
    }
    return mean_.is_exponential && side > 0 ? NAN : side * surveyed_.maxCoeff();
  }

  // Finds the point and the width from the normal score at which choices turn.
  void centre_on(double score, double gauge) {
    Index j = kSurveyNodes / 2;
    while (j > 1 && scores_[j - 1] > score) --j;
    while (j < kSurveyNodes - 1 && scores_[j] < score) ++j;
    const double pace =
        (surveyed_[j] - surveyed_[j - 1]) / (scores_[j] - scores_[j - 1]);
    point_ = std::clamp(surveyed_[j] + pace * (score - scores_[j]),
                        surveyed_[j - 1], surveyed_[j]);
    width_ = 0.5 * pace / std::cosh(gauge);
  }

  // Halves the spacing until the mean and the mass settle.
  Sloped integrate() {
    const double gauge = links_[1].gauge(index(1));
    const double turn =
        -index(0) * mean_.copula.direction() * std::copysign(1.0, gauge);
    centre_on(turn, gauge);
    const double low = std::asinh((end(-1, turn) - point_) / width_);
    const double high = std::asinh((end(1, turn) - point_) / width_);
    if (std::isnan(high)) return Sloped::Constant(NAN);
    shift_ = -HUGE_VAL;
    mass_ = moment_ = Sloped::Zero();
    double step = (high - low) / kFirstNodes;
    add_nodes(low, step, kFirstNodes);
    for (int count = kFirstNodes; count < kMostNodes; count *= 2, step /= 2) {
      const double log_mass = shift_ + std::log(2 * mass_[0]);
      const double before = moment_[0] / mass_[0];
      add_nodes(low + step / 2, step, count);
      const double change =
          std::abs(shift_ + std::log(mass_[0]) - log_mass) +
          std::abs(moment_[0] / mass_[0] - before) /
              (mean_.is_exponential ? before : 1 + std::abs(before));
      if (change < kTolerance) break;
    }
    const double mean = moment_[0] / mass_[0];
    Sloped all = (moment_ - mean * mass_) / mass_[0];
    all[0] = mean;
    return all;
  }

  void add_nodes(double first, double step, int count) {
    const double growth = std::exp(step);
    double power = std::exp(first);
    for (int done = 0; done < count; done += kTileRows) {
      size_ = std::min(count - done, kTileRows);
      for (int r = 0; r < size_; ++r, power *= growth) {
        v_.values[r] = point_ + width_ * (power - 1 / power) / 2;
        stretch_.values[r] = power + 1 / power;
      }
      run_margin(score_);
      view(stretch_) *= view(spare_);
      if (mean_.is_exponential) {
        simd_.apply(simd::Function::kExp, error_.values, size_,
                    averaged_.values, spare_.values);
      } else {
        view(averaged_) = view(error_);
      }
      if (mean_.choice) {
        add_given_choice();
      } else {
        add_given_error();
      }
    }
  }

  // The density is proportional to f(error) P(choice | its score).
  void add_given_choice() {
    run_margin(density_);
    run_copula(indexes_[0], score_.results[kValueLine],
               mean_.copula.signs(*mean_.choice));
    result(copula_, kValueLine) += result(density_, kValueLine);
    const Array mass = scaled_exp();
    add(0, mass);
    add(1, mass * result(copula_, first_line(0)));
    add(2, mass * result(copula_, first_line(2)));
    for (int k = 1; k < score_.kernel.inputs; ++k) {
      add(k + 2, mass * (result(density_, first_line(k)) +
                         result(copula_, first_line(1)) *
                             result(score_, first_line(k))));
    }
  }

  // The density is the derivative of P(W < w | V) in the error. The copulas are
  // symmetric in their two errors, so the kernel serves with these exchanged.
  void add_given_error() {
    const Copula& copula = mean_.copula;
    run_copula(score_.results[kValueLine], indexes_[0],
               {copula.outcome_sign, copula.outcome_sign, -copula.choice_sign});
    const Array cdf = scaled_exp();
    const Array slope = result(copula_, first_line(0));
    const auto pace = -result(score_, first_line(0));  // dw / d error
    // The derivative of cdf * slope in the copula's input k, over the cdf.
    const auto bend = [&](int k) {
      return slope * result(copula_, first_line(k)) -
             result(copula_, second_line(k, 0));
    };
    add(0, cdf * slope * pace);
    for (const int k : {1, 2}) add(k, cdf * bend(k) * pace);
    for (int k = 1; k < score_.kernel.inputs; ++k) {
      add(k + 2, cdf * (bend(0) * pace * result(score_, first_line(k)) +
                        slope * result(score_, second_line(k, 0))));
    }
  }

  // Leaves cosh(v) in `spare_`.
  void run_margin(Runner& runner) {
    simd_.apply(simd::Function::kExp, v_.values, size_, spare_.values,
                error_.values);
    view(spare_) = (view(spare_) + view(spare_).inverse()) / 2;
    view(error_) = inputs_[2] * (view(error_) - view(spare_));
    const double* arguments[kMostInputs] = {zeros_.values};
    for (Index k = 2; k < input_count(); ++k)
      arguments[k - 1] = indexes_[k].values;
    arguments[input_count() - 1] = error_.values;
    runner.kernel.evaluate({arguments, ones_.values, runner.results}, size_);
  }

  void run_copula(const Line& first, const Line& second,
                  const Chain::Signs& signs) {
    const double* const arguments[] = {first.values, second.values,
                                       indexes_[1].values};
    copula_.kernel.evaluate({arguments,
                             ones_.values,
                             copula_.results,
                             {signs[0], signs[1], signs[2]}},
                            size_);
  }

  // exp(the copula's value - shift_) d error / dt. The shift keeps it from
  // underflowing.
  Array scaled_exp() {
    Array values = result(copula_, kValueLine);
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
    moment_[k] += (values * view(averaged_)).sum();
  }

  Array view(Line& line) const { return {line.values, size_}; }
  Array result(Runner& runner, int line) const {
    return view(runner.results[line]);
  }

  Line indexes_[kMostInputs], ones_, zeros_ = {}, v_, error_, averaged_,
                                     stretch_, spare_;
  const ErrorMean& mean_;
  const simd::Routines& simd_;
  Runner copula_, density_, score_;
  std::vector<Link> links_;  // Of the inputs.
  // The survey's v, the scores there, and roughly the integrand's log.
  Eigen::ArrayXd surveyed_, scores_, heights_;
  double point_ = 0, width_ = 1, shift_ = 0;
  int size_ = 0;
  Inputs inputs_ = Inputs::Constant(NAN);
  Sloped result_, mass_, moment_;  // The last two are integrals of the density.
};

// Lagrange's polynomial through the eight nearest nodes; nothing near the
// table's ends.
std::optional<Sloped> look_up(const ErrorMean& mean, double z) {
  constexpr int kNodes = 8;
  constexpr double kScales[kNodes] = {-1 / 5040.0, 1 / 720.0,  -1 / 240.0,
                                      1 / 144.0,   -1 / 144.0, 1 / 240.0,
                                      -1 / 720.0,  1 / 5040.0};
  if (mean.table.rows() == 0) return std::nullopt;
  const double place = (z - mean.axis.origin) / mean.axis.step - 3;
  if (!(place >= 0 && place < static_cast<double>(mean.table.rows() - 7)))
    return std::nullopt;
  const auto first = static_cast<Index>(place);
  const double t = place - static_cast<double>(first) + 3;
  Eigen::Matrix<double, kNodes, 1> weights(kScales);
  double before = 1, after = 1;
  for (int k = 0, back = kNodes - 1; k < kNodes; ++k, --back) {
    weights[k] *= before;
    weights[back] *= after;
    before *= t - k;
    after *= t - back;
  }
  Sloped found = Sloped::Zero();
  for (Index j = 0; j < mean.table.cols(); ++j)
    found[j] = mean.table.col(j).segment<kNodes>(first).dot(weights);
  return found;
}

}  // namespace

Operation error_mean(ErrorMean mean) {
  require(mean.table.rows() == 0 ||
              mean.table.cols() == 4 + length(mean.distribution.shapes),
          "A table of means needs a slope for each input.");
  return [mean = std::move(mean)](const Operands& o) {
    std::unique_ptr<Integral> integral;  // Large, and often not needed.
    const Index count = 3 + length(mean.distribution.shapes);
    for (int r = 0; r < o.tile.size; ++r) {
      std::optional<Sloped> own = look_up(mean, o.inputs[0][r]);
      if (r >= o.tile.count) own = Sloped::Zero();
      if (!own) {
        if (!integral)
          integral = std::make_unique<Integral>(mean, *o.tile.simd);
        Inputs inputs = Inputs::Zero();
        for (Index k = 0; k < count; ++k) inputs[k] = o.inputs[k][r];
        own = integral->at(inputs);
      }
      o.value[r] = (*own)[0];
      for (Index k = 0; k < count; ++k) o.slopes[k].values[r] = (*own)[k + 1];
    }
  };
}

Operation score_quantile(Copula copula) {
  return [copula = std::move(copula)](const Operands& o) {
    const simd::Kernel& kernel = copula.kernel(*o.tile.simd);
    Line index, target, results[simd::result_lines(3)];
    for (int r = 0; r < o.tile.size; ++r)
      index.values[r] = Link(kernel.link).index(o.inputs[2][r]);
    o.tile.array(target.values) = o.input(0).log();
    o.result() = 0;
    const double* const arguments[] = {o.value, o.inputs[1], index.values};
    for (int k = 0; k < kBisections; ++k) {
      kernel.evaluate(
          {arguments,
           o.tile.ones,
           results,
           {copula.outcome_sign, copula.outcome_sign, copula.choice_sign}},
          o.tile.size);
      const auto gap = o.tile.array(target.values) -
                       o.tile.array(results[kValueLine].values);
      o.result() += std::ldexp(kReach, -k - 1) * gap.sign();
    }
    o.slope(0) = o.slope(1) = o.slope(2) = 0;
  };
}

}  // namespace selfselect::operations
