// Entry points by which the tests reach each row kernel.
#include <memory>

#include "bindings.h"

using namespace selfselect;
using Rcpp::Named;

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_kernels(const Rcpp::List& machine) {
  // In the order of the enumeration.
  constexpr const char* kParts[] = {"choice", "density", "score",
                                    "copula", "stage",   "tuned"};
  const simd::Routines& simd = r::as_executor(machine).simd;
  Rcpp::List kernels;
  for (int k = 0; k < static_cast<int>(simd.kernel_count); ++k) {
    const simd::Kernel& own = simd.kernels[k];
    if (own.name == nullptr) continue;
    kernels.push_back(Rcpp::List::create(
        Named("number") = k, Named("part") = kParts[static_cast<int>(own.part)],
        Named("name") = own.name, Named("inputs") = own.inputs,
        Named("data") = own.data));
  }
  return kernels;
}

// At one point, which is the inputs and then the data: the kernel's value, its
// gradient and its Hessian.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_run_kernel(int number, const Rcpp::NumericVector& point,
                          const Rcpp::NumericVector& signs,
                          const Rcpp::List& machine) {
  const simd::Routines& simd = r::as_executor(machine).simd;
  require(number >= 0 && number < static_cast<int>(simd.kernel_count),
          "There is no such kernel.");
  const simd::Kernel& kernel = simd.kernels[number];
  require(point.size() == kernel.inputs + kernel.data,
          "The point has the wrong size.");
  std::vector<simd::Line> lines(point.size() + 1),
      results(simd::result_lines(kernel.inputs));
  std::vector<const double*> inputs;
  for (Index k = 0; k < length(lines); ++k) {
    std::fill_n(lines[k].values, simd::kRowMultiple,
                k < point.size() ? point[k] : 1);
    inputs.push_back(lines[k].values);
  }
  kernel.evaluate({inputs.data(),
                   inputs.back(),
                   results.data(),
                   {signs.at(0), signs.at(1), signs.at(2)},
                   kernel.inputs},
                  simd::kRowMultiple);
  Vector gradient(kernel.inputs);
  Matrix hessian(kernel.inputs, kernel.inputs);
  for (int k = 0; k < kernel.inputs; ++k) {
    gradient[k] = results[simd::first_line(k)].values[0];
    for (int l = 0; l <= k; ++l) {
      hessian(k, l) = hessian(l, k) =
          -results[simd::second_line(k, l)].values[0];
    }
  }
  return Rcpp::List::create(
      Named("value") = results[simd::kValueLine].values[0],
      Named("gradient") = r::wrap(gradient),
      Named("hessian") = r::wrap(hessian));
}
