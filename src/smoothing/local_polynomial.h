// Local polynomial regression on binned data, in one to three variables.
// Where the nearby data cannot determine a term, the fit drops it.
#pragma once

#include <functional>
#include <vector>

#include "design/bins.h"

namespace selfselect {

enum class Window { kGaussian, kEpanechnikov };

// A kernel's standard deviation, in bandwidths.
double window_spread(Window window);

struct Smoothing {
  // One for each axis: the Gaussian's standard deviation, or the half-width of
  // Epanechnikov's kernel.
  Vector bandwidth;
  int degree = 1;
  Window window = Window::kGaussian;
  // Whether a regression smooths its residuals a second time, and adds that.
  bool is_twiced = false;
};

// The fit at every node. A product kernel makes it a run of convolutions, one
// axis at a time.
class Smoother {
 public:
  Smoother(Grid grid, const Vector& mass, Smoothing smoothing,
           const Executor& executor);

  // The fitted values of each row of binned sums.
  Matrix fit(const Matrix& sums, const Executor& executor) const;
  // The trace of the hat matrix.
  double degrees_of_freedom() const { return degrees_of_freedom_; }
  // How far a unit of weight at each node moves the fit there.
  Vector leverages() const { return coefficients_.row(0); }
  // The mass around each node, under a kernel whose peak is 1.
  const Vector& density() const { return density_; }

 private:
  using MomentVisitor = std::function<void(int monomial, const Matrix&)>;

  void visit_moments(const Matrix& sums, int degree, const Executor& executor,
                     const MomentVisitor& visit, Index axis = 0,
                     int monomial = 0) const;

  Grid grid_;
  Smoothing smoothing_;
  std::vector<int> monomials_;
  Matrix coefficients_;  // What each local moment counts for, at each node.
  Vector density_;
  double degrees_of_freedom_ = 0;
};

// The weights, one for each node, that turn binned sums into the fit at a
// point, or into its derivative of some order along the first axis. The window
// widens until it holds `least_mass` and determines every term.
Vector equivalent_kernel(const Grid& grid, const Vector& mass,
                         const Smoothing& smoothing, const Point& point,
                         int derivative, double least_mass);

}  // namespace selfselect
