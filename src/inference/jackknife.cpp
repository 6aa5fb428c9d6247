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

// For each heavy unit, a column: its scores s, those that replace them, and any
// direction that it alone determines.
struct Deletions {
  Matrix scores, enlarged, lost;
  Matrix information;  // Of all the steps, if anything is lost.
};

Deletions delete_each(const std::vector<Heavy>& heavy,
                      const Influence& influence, const Variables& masks,
                      const Sample& sample, const Executor& executor) {
  std::vector<StepDeletion> steps;
  for (Index k = 0; k < length(influence.terms); k += steps.back().terms()) {
    steps.emplace_back(influence, k, masks, sample, executor);
  }
  const Matrix zeros = Matrix::Zero(influence.bread.cols(), length(heavy));
  Deletions all{zeros, zeros, zeros, {}};
  const Index tasks = std::min(length(heavy), kMaxTasks);
  executor.run(tasks, [&](Index task, const Executor& nested) {
    for (Index k = task; k < length(heavy); k += tasks) {
      const auto& [rows, copies, may_be_alone] = heavy[k];
      Vector scores = total_scores(influence, rows, nested) / copies;
      Vector lost = Vector::Zero(scores.size());
      all.scores.col(k) = std::sqrt(copies) * scores;
      for (const StepDeletion& step : steps) {
        step.enlarge(rows, 1 / copies, scores, may_be_alone ? &lost : nullptr,
                     nested);
      }
      all.enlarged.col(k) = std::sqrt(copies) * scores;
      all.lost.col(k) = lost;
    }
  });
  if (all.lost.isZero(0)) return all;
  for (const StepDeletion& step : steps) {
    all.information = block_diagonal(all.information, step.score_information());
  }
  return all;
}

// Sets a coefficient's moves along the lost directions beside its standard
// error were the scores' variance their information.
std::vector<Index> lost_coefficients(const Matrix& bread,
                                     const Deletions& all) {
  const Vector variances =
      product(bread, all.information).cwiseProduct(bread).rowwise().sum();
  const Vector moves = product(bread, all.lost).rowwise().squaredNorm();
  std::vector<Index> found;
  for (Index j = 0; j < moves.size(); ++j) {
    if (moves[j] > kLostShare * variances[j] && variances[j] > 0)
      found.push_back(j);
  }
  return found;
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
                   {}};
  if (heavy.empty()) return result;
  const Deletions all = delete_each(heavy, scaled, masks, sample, executor);
  result.meat += outer(all.enlarged, all.enlarged, executor, true) -
                 outer(all.scores, all.scores, executor, true);
  if (all.information.size() > 0)
    result.lost = lost_coefficients(influence.bread, all);
  return result;
}

}  // namespace selfselect
