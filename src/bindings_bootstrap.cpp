// Runs any estimator on bootstrap replicates.
#include <string>

#include "bindings.h"
#include "inference/bootstrap.h"

namespace selfselect::r {

bool wants(const Rcpp::List& request, const std::string& what) {
  return Rcpp::as<std::string>(request["wanted"]) == what;
}

Rcpp::List bootstrap(const Sample& sample, const Rcpp::List& request,
                     const Executor& executor, const Estimator& estimator) {
  SEXP clusters = request["clusters"];
  const Resampler resampler(
      sample,
      Rf_isNull(clusters) == TRUE ? Groups{nullptr, 0} : as_groups(clusters),
      Rcpp::as<bool>(request["frequency_weights"]));
  const auto seed = static_cast<std::uint32_t>(Rcpp::as<int>(request["seed"]));
  const auto numbers = Rcpp::as<std::vector<int>>(request["replicates"]);
  const auto separated = Rcpp::as<Index>(request["separated"]);
  std::vector<Vector> estimates(numbers.size());
  std::vector<const char*> outcomes(numbers.size());
  executor.run(length(numbers), [&](Index k, const Executor& nested) {
    try {
      Estimate estimate = estimator(resampler.draw(seed, numbers[k]), nested);
      estimates[k] = std::move(estimate.coefficients);
      outcomes[k] = length(estimate.separated) > separated
                        ? "separation"
                        : status_name(estimate.status);
    } catch (const Failure& failure) {
      outcomes[k] = failure.kind;
    }
  });
  Index size = 0;
  for (const Vector& estimate : estimates)
    size = std::max(size, estimate.size());
  Matrix replicates = Matrix::Constant(length(numbers), size, NAN);
  for (Index k = 0; k < replicates.rows(); ++k) {
    if (estimates[k].size() == size) replicates.row(k) = estimates[k];
  }
  return Rcpp::List::create(Rcpp::Named("replicates") = wrap(replicates),
                            Rcpp::Named("outcomes") = Rcpp::CharacterVector(
                                outcomes.begin(), outcomes.end()));
}

}  // namespace selfselect::r
