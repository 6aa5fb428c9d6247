#include "inference/jackknife.h"

#include <algorithm>
#include <utility>

#include "inference/clusters.h"
#include "inference/deletion.h"
#include "numerics/outer.h"

namespace selfselect {
namespace {

// A group with more leverage than this, in any term, is solved for exactly.
constexpr double kHighLeverage = 0.1;
// A group needs a leverage of 1 to determine something alone.
constexpr double kFullLeverage = 0.9;
// A coefficient is lost if this share of its variance rests on single groups.
constexpr double kLostShare = 0.1;
constexpr Index kMaxTasks = 8;

// The groups, or else the rows.
struct Units {
  const Sample& sample;
  Groups groups;
  bool sampling_weights;

  Index count() const {
    return groups.of_row == nullptr ? sample.size : groups.count;
  }
  Index of(int row) const {
    return groups.of_row == nullptr ? row : groups.of_row[row] - 1;
  }
  // The weight of a row in one copy of its unit.
  double weight(int row) const {
    return groups.repeat ? 1 : sample.used.weight()[row];
  }
};

// One term's multipliers, and the leverage of its rows.
struct TermLeverage {
  Rows rows;  // Those with a score.
  Vector multipliers;
  Vector traces;   // For each unit, the sum of its rows' leverages.
  Vector factors;  // 1 / (1 - their mean eigenvalue)

  TermLeverage(const ScoreTerm& term, const Units& units,
               const Executor& executor)
      : rows(units.sample.rows_in(term.regimes)),
        multipliers(full_column(units.sample.size)),
        traces(Vector::Zero(units.count())),
        factors(Vector::Zero(units.count())) {
    write_values(term.multiplier, rows, executor, multipliers.data());
    drop_silent_rows();
    const Variables design = leverage_design(term);
    const bool is_scalar = design.size() == 1 && design[0].is_one();
    const Vector own =
        is_scalar ? Vector() : row_leverages(design, units.sample, executor);
    for (const int row : rows) {
      const double weight = units.weight(row);
      traces[units.of(row)] +=
          weight * (is_scalar ? 1 / rows.total_weight() : own[row]);
      factors[units.of(row)] += units.sampling_weights ? 1 : weight;
    }
    const auto ranks =
        factors.array().min(static_cast<double>(design.size())).max(1);
    factors = 1 / (1 - traces.array().min(kHighLeverage) / ranks);
  }

  // A period's probit, or a curve on its support, has no score in other rows.
  void drop_silent_rows() {
    const auto speaks = [&](int row) { return multipliers[row] != 0; };
    if (std::all_of(rows.begin(), rows.end(), speaks)) return;
    std::vector<int> numbers;
    std::copy_if(rows.begin(), rows.end(), std::back_inserter(numbers), speaks);
    rows = Rows(std::move(numbers), rows.weight());
  }

  Vector row_leverages(const Variables& design, const Sample& sample,
                       const Executor& executor) const {
    Vector values = full_column(sample.size);
    const Matrix inverse = inverse_information(
        SymmetricSum::of_lower(gram_matrix(design, rows, executor)));
    write_quadratic(design, inverse, rows, executor, values.data());
    return values;
  }

  Variable mask(const ScoreTerm& term, const Sample& sample) const {
    if (rows.size() == sample.rows_in(term.regimes).size())
      return Variable::one();
    Vector values = zero_column(sample.size);
    for (const int row : rows) values[row] = 1;
    return Variable(std::move(values));
  }
};

// A unit of high leverage.
struct Heavy {
  std::vector<Rows> rows;  // By regime.
  double copies = 1;
  bool may_be_alone;
};

std::vector<Heavy> heavy_units(const Units& units, const Vector& traces) {
  std::vector<int> place(traces.size(), -1);
  std::vector<Heavy> heavy;
  for (Index unit = 0; unit < traces.size(); ++unit) {
    if (!(traces[unit] > kHighLeverage)) continue;
    place[unit] = static_cast<int>(heavy.size());
    heavy.push_back({{}, 1, traces[unit] > kFullLeverage});
  }
  if (heavy.empty()) return heavy;
  for (const Rows& rows : units.sample.rows) {
    std::vector<std::vector<int>> numbers(heavy.size());
    for (const int row : rows) {
      const int k = place[units.of(row)];
      if (k < 0) continue;
      numbers[k].push_back(row);
      if (units.groups.repeat) heavy[k].copies = rows.weight()[row];
    }
    for (Index k = 0; k < length(heavy); ++k) {
      heavy[k].rows.emplace_back(std::move(numbers[k]), rows.weight());
    }
  }
  return heavy;
}

std::vector<StepDeletion> steps_of(const Influence& influence,
                                   const Variables& masks, const Sample& sample,
                                   const Executor& executor) {
  std::vector<StepDeletion> steps;
  for (Index k = 0; k < length(influence.terms); k += steps.back().terms()) {
    steps.emplace_back(influence, k, masks, sample, executor);
  }
  return steps;
}

// A curvature that is not concave can leave the other rows with almost no
// information, and enlarge a score without limit. Each of its terms takes the
// leverage of least squares instead.
Influence with_concave_steps(Influence influence) {
  for (ScoreTerm& term : influence.terms) {
    if (term.curvature && !term.curvature->is_concave) term.curvature = nullptr;
  }
  return influence;
}

// Calls visit(k, executor) for each heavy unit.
template <class Visit>
void for_each_unit(Index count, const Executor& executor, const Visit& visit) {
  const Index tasks = std::min(count, kMaxTasks);
  executor.run(tasks, [&](Index task, const Executor& nested) {
    for (Index k = task; k < count; k += tasks) visit(k, nested);
  });
}

// The change in the meat as each heavy unit's scores are enlarged.
Matrix meat_change(const std::vector<Heavy>& heavy, const Influence& given,
                   const Variables& masks, const Sample& sample,
                   const Executor& executor) {
  const Influence influence = with_concave_steps(given);
  const std::vector<StepDeletion> steps =
      steps_of(influence, masks, sample, executor);
  Matrix plain(influence.bread.cols(), length(heavy)),
      enlarged(plain.rows(), plain.cols());
  for_each_unit(length(heavy), executor, [&](Index k, const Executor& nested) {
    const auto& [rows, copies, may_be_alone] = heavy[k];
    Vector scores = total_scores(influence, rows, nested) / copies;
    plain.col(k) = std::sqrt(copies) * scores;
    for (const StepDeletion& step : steps)
      step.enlarge(rows, 1 / copies, scores, nested);
    enlarged.col(k) = std::sqrt(copies) * scores;
  });
  return outer(enlarged, enlarged, executor, true) -
         outer(plain, plain, executor, true);
}

// Finds any direction that a heavy unit alone determines. A coefficient's moves
// along those are set beside its standard error were the scores' variance their
// information.
void add_lost(std::vector<Heavy> heavy, const Influence& influence,
              const Variables& masks, const Sample& sample,
              const Executor& executor, Jackknife& result) {
  heavy.erase(
      std::remove_if(heavy.begin(), heavy.end(),
                     [](const Heavy& unit) { return !unit.may_be_alone; }),
      heavy.end());
  if (heavy.empty()) return;
  const std::vector<StepDeletion> steps =
      steps_of(influence, masks, sample, executor);
  Matrix directions(influence.bread.cols(), length(heavy)), information;
  for_each_unit(length(heavy), executor, [&](Index k, const Executor& nested) {
    Vector lost = Vector::Zero(directions.rows());
    for (const StepDeletion& step : steps)
      step.find_lost(heavy[k].rows, 1 / heavy[k].copies, lost, nested);
    directions.col(k) = lost;
  });
  if (directions.isZero(0)) return;
  for (const StepDeletion& step : steps)
    information = block_diagonal(information, step.score_information());
  result.reference = sandwich(influence.bread, information, executor);
  result.lost_moves = product(influence.bread, directions);
  for (Index j = 0; j < result.reference.rows(); ++j) {
    const double variance = result.reference(j, j);
    if (result.lost_moves.row(j).squaredNorm() > kLostShare * variance &&
        variance > 0)
      result.lost.push_back(j);
  }
}

}  // namespace

Jackknife jackknife(const Influence& influence, const Sample& sample,
                    const Groups& groups, bool sampling_weights,
                    const Executor& executor) {
  const Units units{sample, groups, sampling_weights};
  std::vector<TermLeverage> leverages;
  Vector traces = Vector::Zero(units.count());
  for (const ScoreTerm& term : influence.terms) {
    traces =
        traces.cwiseMax(leverages.emplace_back(term, units, executor).traces);
  }
  const std::vector<Heavy> heavy = heavy_units(units, traces);

  Influence scaled = influence;
  Variables masks;
  for (Index k = 0; k < length(leverages); ++k) {
    TermLeverage& own = leverages[k];
    if (!heavy.empty()) masks.push_back(own.mask(influence.terms[k], sample));
    for (const int row : own.rows) {
      const Index unit = units.of(row);
      own.multipliers[row] *=
          traces[unit] > kHighLeverage ? 1 : own.factors[unit];
    }
    scaled.terms[k].multiplier = Variable(std::move(own.multipliers));
  }
  Jackknife result{groups.of_row == nullptr
                       ? row_meat(scaled, sample, sampling_weights, executor)
                       : group_meat(scaled, sample, groups, executor),
                   {},
                   {},
                   {}};
  if (heavy.empty()) return result;
  result.meat += meat_change(heavy, scaled, masks, sample, executor);
  add_lost(heavy, scaled, masks, sample, executor, result);
  return result;
}

}  // namespace selfselect
