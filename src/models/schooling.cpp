#include "models/schooling.h"

#include <memory>
#include <utility>

#include "design/passes.h"
#include "models/control.h"
#include "models/two_step.h"

namespace selfselect {
namespace {

// The first of each pair of earnings equations.
constexpr Index kInitial = 0;
constexpr Index kGrowth = 2;
constexpr Index kLater = 4;

// A structural probit has the three returns after any intercept.
Index first_return(const SchoolingModel& model) {
  const Variables& shifters = model.shifters.design;
  return !shifters.empty() && shifters[0].is_one() ? 1 : 0;
}

void add_structural_parameters(const SchoolingModel& model,
                               const std::string& index,
                               ParameterTable& table) {
  const Equation& shifters = model.shifters;
  for (Index j = 0; j < first_return(model); ++j) {
    table.add_column(shifters, index, j);
  }
  for (const char* term : {"gain", "growth1", "growth0"}) {
    table.add_term(shifters, term, Role::kLocation).index = index;
  }
  for (Index j = first_return(model); j < length(shifters.design); ++j) {
    table.add_column(shifters, index, j);
  }
}

// The first two stages.
struct Stages {
  SchoolingModel model;
  Sample sample;
  ChoiceFit choice;
  std::vector<SecondStep> steps;

  // Where an earnings equation's coefficients start.
  Index position(Index equation) const {
    Index first = choice.reported_size();
    for (Index k = 0; k < equation; ++k) first += steps[k].basis.raw_size() + 2;
    return first;
  }
  Variable prediction(Index k) const {
    return combine(model.earnings[k].design, steps[k].coefficients()) +
           model.earnings[k].offset;
  }
  Index gain_column() const { return first_return(model); }
};

// Cov(e1, e2 | choice) = covariance - lambda1 lambda2 delta. This holds the
// rows' values of e1 e2 + lambda1 lambda2 delta, and their slopes in the
// reduced form's index.
struct ErrorProducts {
  Variable value;
  Variable slope;
  double mean;

  ErrorProducts(const Stages& stages, Regime regime, const Executor& executor) {
    const SecondStep& one = stages.steps[kInitial + regime];
    const SecondStep& two = stages.steps[kGrowth + regime];
    const double both = one.lambda() * two.lambda();
    Vector values = full_column(stages.sample.size);
    Vector slopes = full_column(stages.sample.size);
    const Table table(
        stages.sample.rows[regime],
        {one.control, stages.choice.fitted_index(), one.error, two.error});
    mean = sum_tiles({&table}, {1, 20}, executor,
                     [&](Index, const Tile& tile, double* sum) {
                       const auto h = tile.column(0);
                       const auto a = tile.column(1);
                       const auto delta = control_delta(h, a);
                       simd::Line line;
                       auto result = tile.array(line.values);
                       result = delta * (one.lambda() * tile.column(3) +
                                         two.lambda() * tile.column(2)) +
                                both * delta_slope(h, a);
                       tile.scatter(line.values, slopes.data());
                       result = tile.column(2) * tile.column(3) + both * delta;
                       tile.scatter(line.values, values.data());
                       *sum += (tile.array(tile.weight) * result).sum();
                     })[0] /
           one.total_weight;
    value = Variable(std::move(values));
    slope = Variable(std::move(slopes));
  }
};

void add_covariance(const Stages& stages, Regime regime,
                    const Executor& executor, Influence& influence) {
  const ErrorProducts products(stages, regime, executor);
  const Rows& rows = stages.sample.rows[regime];
  const Variables one{Variable::one()};
  Matrix slopes = Matrix::Zero(1, influence.bread.rows());
  slopes.leftCols(stages.position(0)) = cross_products(
      one, products.slope, stages.model.reduced_form.design, rows, executor);
  for (const Index pair : {kInitial, kGrowth}) {
    const SecondStep& other = stages.steps[kGrowth - pair + regime];
    const Variables& design = stages.model.earnings[pair + regime].design;
    const Index first = stages.position(pair + regime);
    slopes.middleCols(first, length(design)) =
        -cross_products(one, other.error, design, rows, executor);
    slopes(0, first + length(design)) = other.lambda() * other.total_delta;
  }
  const Variable centred =
      combine({products.value, one[0]}, Eigen::Vector2d(1, -products.mean));
  influence.add_step({{{one, centred, regime}},
                      Matrix::Constant(1, 1, 1 / rows.total_weight())},
                     slopes, influence.bread, executor);
}

// The probit on the gain in the earnings `level`, and on the growth rates.
struct StructuralProbit {
  Index level;
  ChoiceFit fit;
};

StructuralProbit fit_structural(const Stages& stages, Index level,
                                const Controls& controls,
                                const Executor& executor) {
  Equation equation = stages.model.shifters;
  equation.design.insert(
      equation.design.begin() + stages.gain_column(),
      {stages.prediction(level + 1) - stages.prediction(level),
       stages.prediction(kGrowth + 1), stages.prediction(kGrowth)});
  return {level, fit_choice(equation, stages.sample, controls, executor)};
}

// The scores are q h, with the regressors q and the control h. An earnings
// equation's coefficients move one column of q, and with it the index.
void add_structural(const Stages& stages, const StructuralProbit& probit,
                    const Executor& executor, Influence& influence) {
  const ChoiceFit& fit = probit.fit;
  const Rows& rows = stages.sample.used;
  Vector h = full_column(stages.sample.size);
  Vector delta = full_column(stages.sample.size);
  write_control(fit, stages.sample, executor, h.data(), delta.data());
  const Variable control(std::move(h));
  const Matrix to_raw = fit.basis.to_raw();
  const Vector alpha = without_aliased(fit.estimate.coefficients);
  Matrix slopes = Matrix::Zero(fit.size(), influence.bread.rows());
  for (const Index pair : {probit.level, kGrowth}) {
    const Variables& x = stages.model.earnings[pair].design;
    const Matrix qx = cross_products(
        fit.index.design, Variable(Column{delta.data()}), x, rows, executor);
    const Matrix hx =
        cross_products({Variable::one()}, control, x, rows, executor);
    for (const Index schooling : {0, 1}) {
      const Index column =
          stages.gain_column() + (pair == kGrowth ? 2 - schooling : 0);
      const double sign = pair == kGrowth || schooling == 1 ? 1 : -1;
      slopes.middleCols(stages.position(pair + schooling), length(x)) =
          sign * (product(Matrix(to_raw.row(column).transpose()), hx) -
                  alpha[column] * qx);
    }
  }
  influence.add_step(probit_influence(fit, control), slopes, influence.bread,
                     executor);
}

}  // namespace

ParameterTable schooling_parameters(const SchoolingModel& model) {
  ParameterTable table =
      two_step_parameters(model.reduced_form, model.earnings);
  for (const Regime regime : {kUnselected, kSelected}) {
    table.add_term(model.earnings.at(kInitial + regime), "covariance",
                   Role::kCovariance);
  }
  add_structural_parameters(model, "structural", table);
  if (length(model.earnings) > kLater) {
    add_structural_parameters(model, "structural_later", table);
  }
  return table;
}

Estimate fit_schooling(const SchoolingModel& model, const Sample& sample,
                       const Controls& controls, const Executor& executor) {
  const ChoiceFit choice =
      fit_choice(model.reduced_form, sample, controls, executor);
  const auto stages = std::make_shared<const Stages>(
      Stages{model, sample, choice,
             fit_second_steps(choice, model.earnings, sample, executor)});
  Estimate estimate = two_step_coefficients(choice, stages->steps);
  for (const Regime regime : {kUnselected, kSelected}) {
    const double covariance = ErrorProducts(*stages, regime, executor).mean;
    estimate.coefficients =
        concatenate(estimate.coefficients, Vector::Constant(1, covariance));
  }
  Controls from_zero = controls;
  from_zero.start = Vector();
  std::vector<StructuralProbit> probits;
  for (Index level = kInitial; level < length(model.earnings);
       level += kLater) {
    probits.push_back(fit_structural(*stages, level, from_zero, executor));
    add_coefficients(probits.back().fit.estimate, estimate);
  }
  estimate.influence = [stages, probits](const Executor& workers) {
    Influence influence =
        two_step_estimate(stages->choice, stages->steps, stages->sample)
            .influence(workers);
    for (const Regime regime : {kUnselected, kSelected})
      add_covariance(*stages, regime, workers, influence);
    for (const StructuralProbit& probit : probits)
      add_structural(*stages, probit, workers, influence);
    return influence;
  };
  return estimate;
}

Matrix excluded_coordinates(const SchoolingModel& model, const Sample& sample,
                            const Executor& executor) {
  const Index shifters = length(model.shifters.design);
  Variables columns = model.shifters.design;
  append(columns, model.reduced_form.design);
  const Index spanning = length(columns);
  append(columns, model.earnings[kInitial].design);
  append(columns, model.earnings[kGrowth].design);
  columns.push_back(model.earnings[kGrowth].offset);
  const Basis basis = make_basis(columns, sample.used, executor);
  const Index first = basis.head(shifters).size();
  return basis.coordinates.block(first, shifters,
                                 basis.head(spanning).size() - first,
                                 length(columns) - shifters);
}

}  // namespace selfselect
