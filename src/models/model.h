// What every estimator is given, and what it returns.
#pragma once

#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "design/basis.h"
#include "inference/influence.h"
#include "likelihood/climb.h"
#include "models/copula.h"
#include "models/distribution.h"

namespace selfselect {

enum class Family {
  kNormal,
  kProbit,
  kLogit,
  kCensored,
  kTruncated,
  kInterval
};

inline bool is_binary(Family family) {
  return family == Family::kProbit || family == Family::kLogit;
}

// The scale or the dependence of an outcome's error: one number to estimate,
// unless it is fixed or has a design.
struct ErrorTerm {
  std::optional<double> fixed;
  std::string name;  // Of the design's equation.
  Variables design;  // It starts with an intercept.
  Variable offset;

  bool varies() const { return !design.empty(); }
  bool is_plain() const { return !fixed && !varies(); }
};

struct Equation {
  Variables design;
  Variable offset;
  Variable response;  // For an interval, a value inside it to start from.
  Regimes regimes = kAllRegimes;  // Where the equation is observed.
  Family family = Family::kProbit;
  Variable lower = {};  // Limits, for the families that have them.
  Variable upper = {};
  Variables instruments = {};  // None if the regressors are exogenous.
  int number = 0;              // Its place in the model, for messages.
  std::string name = {};
  // These four are of an outcome that goes with a choice.
  ErrorTerm scale = {};
  ErrorTerm dependence = {};
  Copula copula = {};
  Distribution distribution = {};
};

// When to trace a likelihood for its intervals; see likelihood/trace.h.
enum class Tracing { kNever, kIfCurved, kAlways };

struct Controls {
  Vector start;  // As the coefficients are reported; empty for none.
  int max_iterations = kDefaultIterations;
  // A bootstrap replicate needs only coefficients, which converge sooner.
  bool is_replicate = false;
  Tracing tracing = Tracing::kNever;
  bool sampling_weights = false;
  // A climb from a known maximum needs no other start, and no two-step's check.
  bool is_rerun = false;
};

// bread * meat * bread'. The meat is well conditioned, whatever the units.
struct Covariance {
  Matrix bread;
  Matrix meat;
};

struct Estimate {
  Vector coefficients;  // NaN where aliased.
  Status status = Status::kConverged;
  int iterations = 0;
  double log_likelihood = NAN;
  // Coefficients that run to infinity, because they predict some choices
  // perfectly. They are held at large values.
  std::vector<Index> separated;
  // Coefficients of a dependence that has fallen to its floor in some or all
  // rows, or infinite degrees of freedom; and the likelihood's parameters that
  // are held on a floor.
  std::vector<Index> floored;
  std::vector<Index> held;
  // Both are valid while the sample lasts, if the estimate has converged. The
  // first is model-based, and is empty for an estimator that has none.
  std::function<Covariance(const Executor&)> covariance;
  std::function<Influence(const Executor&)> influence;
};

// Raw coefficients with NaN for the columns that a basis finds aliased.
Vector mark_aliased(const Basis& basis, Vector raw);

// Coefficients fit to start from: 0 in place of NaN.
Vector without_aliased(const Vector& coefficients);

// The same estimate in other coefficients, which have these derivatives in the
// present ones.
Estimate reexpress(Estimate estimate, Vector coefficients, Matrix jacobian);

// The same where the coefficients are `map` times the present ones.
Estimate map_linearly(Estimate estimate, const Matrix& map);

// Appends the coefficients of one more step, and notes how it ended.
void add_coefficients(const Estimate& step, Estimate& whole);

// Means over the rows of some functions of an estimate's coefficients.
struct Means {
  Vector values;
  Vector totals;                 // Of the rows' weights, for each.
  Matrix slopes;                 // Each mean's derivatives in the coefficients.
  std::vector<ScoreTerm> terms;  // What is averaged, in each row.
};

// The estimate with those as further coefficients.
Estimate with_means(Estimate estimate, Means means);

// An estimate whose only covariance comes from its influence values.
Estimate robust_estimate(Vector coefficients,
                         std::function<Influence(const Executor&)> influence);

using Scores = std::function<std::vector<ScoreTerm>(const Executor&)>;

// The estimate at the top of a likelihood. `jacobian` is the derivative of the
// reported coefficients in the likelihood's parameters.
Estimate ascent_estimate(const Ascent& ascent, Vector coefficients,
                         Matrix jacobian, Scores scores);

// The same for a likelihood that is a sum over rows.
Estimate likelihood_estimate(std::shared_ptr<const Likelihood> likelihood,
                             const Ascent& ascent, Vector coefficients,
                             Matrix jacobian, const Sample& sample);

}  // namespace selfselect
