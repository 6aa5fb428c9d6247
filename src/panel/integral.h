// One person's likelihood: the integral of the product of their rows' over two
// standard normal effects, f and g.
//
// The effects add A f to the selection index z, and B f + C g to the outcome's
// standardised index m. So A, B and C act as coefficients on f and g, and the
// rows keep the kernels of the Heckman model. The derivatives are posterior
// moments: the score is the mean of the score given the effects, and the
// information is the mean of the information less the variance of that score.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "panel/cohort.h"

namespace selfselect {

// The parameters that follow the coefficients of the two indexes.
enum PanelScalar { kTau, kTheta, kA, kB, kC, kPanelScalars };

using Points = std::array<int, 2>;  // Of the quadrature, for f and for g.

// Up to a tile of the nodes of a product rule.
struct NodeTile {
  int size = 0;
  simd::Line place[2];
  simd::Line weight;
};

std::vector<NodeTile> product_rule(const Points& points);

// The posterior mean of minus a row's second derivatives. The inputs are z, m
// and then the scalars.
class RowCurvature {
 public:
  static constexpr Index kSize = 60;
  explicit RowCurvature(const double* sums) : sums_(sums) {}
  double operator()(Index a, Index b) const;

 private:
  const double* sums_;
};

// One thread's workspace, which holds the results for the last person.
class PersonIntegral {
 public:
  PersonIntegral(const People& people, const std::vector<NodeTile>& nodes,
                 const double* scalars, const simd::Routines& simd);

  // Returns the log likelihood.
  double integrate(const PersonRows& person);

  // The lower triangle of the posterior mean of v v', where v is 1 and then
  // the score given the effects, in the person's columns and the scalars.
  const Matrix& score_moments() const { return moments_; }
  // A column for each row, for RowCurvature to read.
  const Matrix& curvatures() const { return curvatures_; }

 private:
  // The log integrand, which is concave in the effects.
  struct Shape {
    Eigen::Vector2d at;
    double value;
    Eigen::Vector2d slope;
    double ff, fg, gg;  // Minus the second derivatives.
  };

  // The inputs of Heckman's kernel: z, m, tau and theta.
  static constexpr int kInputs = 4;
  struct KernelLines {
    simd::Line z, m, response;
    simd::Line results[simd::result_lines(kInputs)];

    const double* value() const { return results[simd::kValueLine].values; }
    const double* first(int k) const {
      return results[simd::first_line(k)].values;
    }
    const double* second(int k, int l) const {
      return results[simd::second_line(k, l)].values;
    }
  };

  void run_kernel(bool selected, const double* response, int size,
                  KernelLines& lines) const;
  Shape shape_at(const Eigen::Vector2d& effects);
  Shape find_mode();
  void run_rows(Index first, Index count, int size);
  void add_scores(Index first, Index count, int size);
  void add_curvatures(Index first, Index count, int size);
  void add_nodes(const NodeTile& nodes, const Shape& mode);

  const std::vector<NodeTile>& nodes_;
  const double* scalars_;
  const simd::Routines& simd_;
  const simd::Kernel &probit_, &heckman_;
  const PersonRows* person_ = nullptr;

  // From here on, a line holds a value for each node.
  Index batch_;  // How many rows have their kernels kept at once.
  std::unique_ptr<KernelLines[]> rows_;
  simd::Line zeros_{}, ones_, f_, g_, z_shift_, m_shift_;
  simd::Line posterior_[6];  // Its weights, times 1, f, g, ff, fg and gg.
  std::unique_ptr<simd::Line[]> scores_;
  std::vector<const double*> score_columns_;
  Matrix moments_;
  Matrix curvatures_;
};

}  // namespace selfselect
