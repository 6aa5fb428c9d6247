// Runs any estimator, and answers R's request: for a covariance, for influence
// values, or for bootstrap replicates.
#include <string>
#include <system_error>
#include <utility>

#include "bindings.h"
#include "inference/bootstrap.h"
#include "inference/clusters.h"
#include "inference/jackknife.h"
#include "numerics/outer.h"

namespace selfselect::r {
namespace {

using Rcpp::Named;

Rcpp::IntegerVector wrap_positions(const std::vector<Index>& positions) {
  Rcpp::IntegerVector wrapped(positions.begin(), positions.end());
  for (int& position : wrapped) ++position;
  return wrapped;
}

// A meat for each way of grouping the rows. They are added, each times its
// `factor`, which may be negative.
Covariance robust_covariance(Influence influence, const Sample& sample,
                             const Rcpp::List& request,
                             const Executor& executor, Rcpp::List& result) {
  const bool is_sampled =
      Rf_asLogical(r::optional(request, "sampling_weights")) == TRUE;
  const bool is_jackknife =
      Rf_asLogical(optional(request, "jackknife")) == TRUE;
  const bool is_by_row = wants(request, "robust");
  Matrix total = Matrix::Zero(influence.bread.cols(), influence.bread.cols());
  std::vector<Index> lost;
  Rcpp::List meats;
  for (const Rcpp::List way : is_by_row ? Rcpp::List::create(request)
                                        : Rcpp::List(request["groups"])) {
    const Groups groups = is_by_row ? Groups{nullptr, 0} : as_groups(way);
    Jackknife own;
    if (is_jackknife) {
      own = jackknife(influence, sample, groups, is_sampled, executor);
    } else {
      own.meat = is_by_row ? row_meat(influence, sample, is_sampled, executor)
                           : group_meat(influence, sample, groups, executor);
    }
    own.meat *= Rcpp::as<double>(way["factor"]);
    total += own.meat;
    if (lost.empty() && !own.lost.empty()) {
      result["alone"] =
          Rcpp::List::create(Named("moves") = wrap(own.lost_moves),
                             Named("reference") = wrap(own.reference));
    }
    append(lost, own.lost);
    if (Rf_length(optional(request, "groups")) > 1 && meats.size() < 2)
      meats.push_back(wrap(own.meat));
  }
  result["lost"] = wrap_positions(lost);
  if (meats.size() > 0) result["ways"] = meats;
  return {std::move(influence.bread), std::move(total)};
}

// The inverse of the scores' outer product stands in for that of the Hessian.
Covariance outer_product_covariance(const Estimate& estimate,
                                    const Sample& sample,
                                    const Executor& executor) {
  const Matrix meat =
      row_meat(estimate.influence(executor), sample, false, executor);
  const Cholesky factor(SymmetricSum::of_lower(meat).holding(estimate.held));
  if (!factor.is_positive_definite()) throw Failure{"singular_scores"};
  return {estimate.covariance(executor).bread, factor.inverse()};
}

Covariance wanted_covariance(const Estimate& estimate, const Sample& sample,
                             const Rcpp::List& request,
                             const Executor& executor, Rcpp::List& result) {
  if (wants(request, "model")) return estimate.covariance(executor);
  if (wants(request, "bhhh")) {
    return outer_product_covariance(estimate, sample, executor);
  }
  return robust_covariance(estimate.influence(executor), sample, request,
                           executor, result);
}

void add_inference(const Estimate& estimate, const Sample& sample,
                   const Rcpp::List& request, const Executor& executor,
                   Rcpp::List& result) {
  const bool is_model = wants(request, "model");
  if (estimate.status != Status::kConverged ||
      (is_model && !estimate.covariance)) {
    const Index size = estimate.coefficients.size();
    result["vcov"] = wrap(Matrix(Matrix::Constant(size, size, NAN)));
    return;
  }
  if (wants(request, "rows")) {
    const Influence influence = estimate.influence(executor);
    const Groups groups = as_groups(request["groups"]);
    result["row_scores"] =
        wrap(group_scores(influence, sample, groups, executor));
    result["bread"] = wrap(influence.bread);
    return;
  }
  const auto [bread, meat] =
      wanted_covariance(estimate, sample, request, executor, result);
  result["vcov"] = wrap(sandwich(bread, meat, executor));
  result["sandwich"] = Rcpp::List::create(Named("bread") = wrap(bread),
                                          Named("meat") = wrap(meat));
}

Means as_means(const Rcpp::List& given) {
  Means means{as_vector(given["values"]),
              as_vector(given["totals"]),
              as_matrix(given["slopes"]),
              {}};
  for (const Rcpp::List term : Rcpp::List(given["terms"])) {
    means.terms.push_back({as_design(term["columns"]),
                           as_variable(term["factor"]),
                           as_regimes(term["regime"])});
  }
  return means;
}

struct PlainFit {
  Estimate estimate;
};

}  // namespace

Rcpp::List wrap(const Failure& failure) {
  return Rcpp::List::create(Named("failure") = failure.kind,
                            Named("equation") = failure.equation);
}

Rcpp::List wrap(const Estimate& fitted, const Sample& sample,
                const Rcpp::List& request, const Executor& executor) {
  const Rcpp::List means = optional(request, "means");
  const Estimate estimate =
      means.size() == 0 ? fitted : with_means(fitted, as_means(means));
  Rcpp::List result = Rcpp::List::create(
      Named("coefficients") = wrap(estimate.coefficients),
      Named("status") = status_name(estimate.status),
      Named("iterations") = estimate.iterations,
      Named("log_likelihood") = estimate.log_likelihood,
      Named("separated") = wrap_positions(estimate.separated),
      Named("floored") = wrap_positions(estimate.floored));
  add_inference(estimate, sample, request, executor, result);
  return result;
}

Rcpp::List run(
    const Rcpp::List& sample, const Rcpp::List& machine,
    const std::function<Rcpp::List(const Sample&, const Executor&)>& job) {
  try {
    return job(as_sample(sample), as_executor(machine));
  } catch (const Failure& failure) {
    return wrap(failure);
  } catch (const std::bad_alloc&) {
    return wrap(Failure{"memory"});
  } catch (const std::system_error&) {  // A thread could not get its stack.
    return wrap(Failure{"memory"});
  }
}

Rcpp::List answer(const Rcpp::List& sample, const Rcpp::List& request,
                  const Rcpp::List& machine, const Estimator& estimator) {
  const auto fitter = [&](const Sample& rows, const Executor& executor) {
    return PlainFit{estimator(rows, executor)};
  };
  return answer(sample, request, machine, fitter, [](const auto&...) {});
}

Rcpp::List bootstrap(const Sample& sample, const Rcpp::List& request,
                     const Executor& executor, const Estimator& estimator) {
  SEXP clusters = request["clusters"];
  const Resampler resampler(
      sample,
      Rf_isNull(clusters) == TRUE ? Groups{nullptr, 0} : as_groups(clusters),
      Rcpp::as<bool>(request["frequency_weights"]),
      Rcpp::as<bool>(request["reweights"]) ? Resampler::kReweight
                                           : Resampler::kResample);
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
