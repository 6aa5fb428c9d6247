// The estimator solves three stacked sets of moments: the probit's scores,
// w e (w: the regressors and the control h; e: the residual), and
// m = e^2 + lambda^2 delta - sigma^2. Their Jacobian is block triangular.
// With a = z'gamma, dh/da = -delta and ddelta/da = h - delta (2 h + a).
// After a Tobit, a is minus the standardised residual: h = -a and delta = 1.
// With instruments, their prediction of w takes its place.
#include "models/two_step.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "design/passes.h"
#include "models/control.h"
#include "numerics/failure.h"

namespace selfselect {
namespace {

// Weighted sums over one outcome's rows.
struct Moments {
  Matrix delta_ww;
  Matrix delta_wz;
  Vector delta_ez;
  Vector slope_z;  // dm/da z
  Vector emw;
  double mm;
};

// A table's last three columns are h, a and e.
struct RowMoments {
  simd::Line delta, weighted_delta, delta_e, m, slope, em;

  RowMoments(const ChoiceFit& choice, const SecondStep& step,
             const Tile& tile) {
    const Index end = length(tile.columns);
    const auto h = tile.column(end - 3);
    const auto a = tile.column(end - 2);
    const auto e = tile.column(end - 1);
    const double lambda = step.lambda();
    auto d = tile.array(delta.values);
    auto d_delta = tile.array(slope.values);
    if (is_tobit(choice)) {
      d = 1;
      d_delta = 0;
    } else {
      d = control_delta(h, a);
      d_delta = delta_slope(h, a);
    }
    tile.array(weighted_delta.values) = d * tile.array(tile.weight);
    tile.array(delta_e.values) = d * e;
    tile.array(m.values) = e.square() + lambda * lambda * d -
                           step.untruncated_sigma * step.untruncated_sigma;
    tile.array(slope.values) = lambda * (2 * e * d + lambda * d_delta);
    tile.array(em.values) = e * tile.array(m.values);
  }
};

// Writes m into the full column `moment`, unless that is null.
Moments sum_moments(const ChoiceFit& choice, const SecondStep& step,
                    const Sample& sample, const Executor& executor,
                    double* moment = nullptr) {
  const Index k = step.basis.size();
  const Index p = choice.size();
  Variables columns = step.predicted;
  append(columns, first_step_columns(choice));
  append(columns, {step.control, choice.fitted_index(), step.error});
  const Table table(sample.rows_in(step.regimes), columns, Table::kFactors);
  const Design w = table.design(0, k);
  const Design z = table.design(k, p);
  Workload work{1, 0};  // The first sum is of m^2.
  const Product ww(w, w, work, Product::kSymmetric);
  const Product wz(w, z, work);
  const Product by_z(Design::plain(2), z, work);
  const Product by_w(Design::plain(1), w, work);
  const Vector sums = sum_tiles(
      {&table}, work, executor, [&](Index, const Tile& tile, double* to) {
        const RowMoments row(choice, step, tile);
        const double* const lines[] = {row.delta_e.values, row.slope.values,
                                       row.em.values};
        ww.add(tile, row.weighted_delta.values, to);
        wz.add(tile, row.weighted_delta.values, to);
        by_z.add(tile, tile.weight, to, lines);
        by_w.add(tile, tile.weight, to, lines + 2);
        *to +=
            (tile.array(tile.weight) * tile.array(row.m.values).square()).sum();
        if (moment != nullptr) tile.scatter(row.m.values, moment);
      });
  const Matrix with_z = by_z.matrix(sums);
  return {ww.matrix(sums), wz.matrix(sums),          with_z.row(0),
          with_z.row(1),   by_w.matrix(sums).row(0), sums[0]};
}

// Heckman's covariance of w e.
Matrix heckman_meat(const SecondStep& step, const Moments& sums) {
  return step.sigma() * step.sigma() * step.predicted_gram -
         step.lambda() * step.lambda() * sums.delta_ww;
}

// The moment for sigma takes its covariances from the sample, since the
// two-step does not assume a normal outcome error.
Matrix model_meat(const SecondStep& step, const Moments& sums) {
  const Index k = step.basis.size();
  const Matrix heckman = heckman_meat(step, sums);
  const double explained = sums.emw.dot(Cholesky(heckman).solve(sums.emw));
  Matrix meat(k + 1, k + 1);
  meat << heckman, sums.emw, sums.emw.transpose(), std::max(sums.mm, explained);
  return meat;
}

// The derivative of an outcome's moments in gamma. Heckman's formula leaves out
// one term, which has mean zero.
Matrix moment_slopes(const SecondStep& step, const Moments& sums, bool exact) {
  const Index k = step.basis.size();
  Matrix slopes(k + 1, sums.delta_wz.cols());
  slopes << step.lambda() * sums.delta_wz, sums.slope_z.transpose();
  if (exact) {
    slopes.topRows(k) -=
        product(Matrix(step.control_slopes), Matrix(sums.delta_ez.transpose()));
  }
  return slopes;
}

// How an outcome's coefficients, sigma and rho respond to its own moments.
Matrix own_bread(const SecondStep& step) {
  const Index k = step.basis.size();
  Matrix working(k, k + 1);
  working << Cholesky(step.predicted_gram).inverse(), Vector::Zero(k);

  const Vector d_lambda = working.row(k - 1);
  // W'e, which is 0 without instruments.
  const Vector we = product(Matrix(step.basis.root.transpose()),
                            Vector(step.residual_coordinates.head(k)));
  Vector d_sigma = 2 * step.lambda() * step.total_delta * d_lambda -
                   2 * product(Matrix(working.transpose()), we);
  d_sigma[k] += 1;
  d_sigma /= 2 * step.sigma() * step.total_weight;
  Vector d_rho = (d_lambda - step.rho() * d_sigma) / step.sigma();
  if (step.is_truncated()) {
    d_sigma = step.rho() * d_lambda;
    d_rho.setZero();
  }
  Matrix bread(step.basis.raw_size() + 2, k + 1);
  bread << product(step.basis.to_raw(), working), d_sigma.transpose(),
      d_rho.transpose();
  return bread;
}

// What the estimate's covariance and influence values are computed from.
struct Steps {
  ChoiceFit choice;
  std::vector<SecondStep> second;
  Sample sample;

  Covariance covariance(const Executor& executor) const {
    const Matrix first = choice.ascent.factor.inverse();
    Influence stack{{}, product(choice.jacobian(choice.ascent.at), first)};
    Matrix meat = choice.ascent.top.information.dense();
    for (const SecondStep& step : second) {
      const Moments sums = sum_moments(choice, step, sample, executor);
      meat = block_diagonal(meat, model_meat(step, sums));
      stack.add_step({{}, own_bread(step)}, moment_slopes(step, sums, false),
                     first, executor);
    }
    return {std::move(stack.bread), std::move(meat)};
  }

  Influence influence(const Executor& executor) const {
    const Matrix first = choice.ascent.factor.inverse();
    Influence stack = is_tobit(choice)
                          ? choice.estimate.influence(executor)
                          : probit_influence(choice, second[0].control);
    for (const SecondStep& step : second) {
      Vector moment = full_column(sample.size);
      const Moments sums =
          sum_moments(choice, step, sample, executor, moment.data());
      const std::vector<ScoreTerm> terms{
          {step.predicted, step.error, step.regimes},
          {{Variable::one()}, Variable(std::move(moment)), step.regimes}};
      stack.add_step({terms, own_bread(step)}, moment_slopes(step, sums, true),
                     first, executor);
    }
    return stack;
  }
};

}  // namespace

ParameterTable two_step_parameters(const Equation& choice,
                                   const std::vector<Equation>& outcomes) {
  ParameterTable table;
  table.add_margin(choice);
  for (const Equation& outcome : outcomes) {
    table.add_equation(outcome);
    table.add_term(outcome, "lambda", Role::kControl);
    table.add_term(outcome, "sigma", Role::kScale);
    table.add_term(outcome, "rho", Role::kDependence).standing =
        Standing::kImplied;
  }
  return table;
}

Estimate two_step_coefficients(const ChoiceFit& choice,
                               const std::vector<SecondStep>& steps) {
  Estimate estimate = choice.estimate;
  estimate.log_likelihood = NAN;
  estimate.covariance = nullptr;
  estimate.influence = nullptr;
  for (Index k = 0; k < length(steps); ++k) {
    if (!steps[k].is_identified()) {
      throw Failure{"collinear_control", static_cast<int>(k) + 1};
    }
    estimate.coefficients =
        concatenate(concatenate(estimate.coefficients, steps[k].report()),
                    Eigen::Vector2d(steps[k].sigma(), steps[k].rho()));
  }
  return estimate;
}

bool are_identified(const std::vector<SecondStep>& steps) {
  return !steps.empty() && std::all_of(steps.begin(), steps.end(),
                                       std::mem_fn(&SecondStep::is_identified));
}

Estimate two_step_estimate(const ChoiceFit& choice,
                           const std::vector<SecondStep>& steps,
                           const Sample& sample) {
  Estimate estimate = two_step_coefficients(choice, steps);
  const auto both = std::make_shared<const Steps>(Steps{choice, steps, sample});
  estimate.covariance = [both](const Executor& executor) {
    return both->covariance(executor);
  };
  estimate.influence = [both](const Executor& executor) {
    return both->influence(executor);
  };
  return estimate;
}

Vector lambda_errors(const ChoiceFit& choice,
                     const std::vector<SecondStep>& steps, const Sample& sample,
                     const Executor& executor) {
  Vector errors(length(steps));
  for (Index s = 0; s < errors.size(); ++s) {
    const SecondStep& step = steps[s];
    const Moments sums = sum_moments(choice, step, sample, executor);
    const Index k = step.basis.size();
    const Vector own =
        Cholesky(step.predicted_gram).solve(Vector::Unit(k, k - 1));
    const Vector first =
        step.lambda() * product(Matrix(sums.delta_wz.transpose()), own);
    errors[s] = std::sqrt(own.dot(product(heckman_meat(step, sums), own)) +
                          first.dot(choice.ascent.factor.solve(first)));
  }
  return errors;
}

Estimate in_reported_terms(Estimate estimate, const ChoiceFit& choice,
                           const std::vector<SecondStep>& steps) {
  const Index lambda = choice.reported_size() + steps[0].control_column();
  if (steps[0].regimes.has(kSelected) && !is_tobit(choice)) return estimate;
  Vector coefficients = estimate.coefficients;
  Matrix jacobian = Matrix::Identity(coefficients.size(), coefficients.size());
  const Index scale = choice.reported_size() - 1;
  jacobian(lambda, lambda) = is_tobit(choice) ? 1 / coefficients[scale] : -1;
  coefficients[lambda] *= jacobian(lambda, lambda);
  if (is_tobit(choice)) {
    jacobian(lambda, scale) = -coefficients[lambda] / coefficients[scale];
  }
  return reexpress(std::move(estimate), coefficients, jacobian);
}

}  // namespace selfselect
