#include "panel/panel_likelihood.h"

#include <algorithm>
#include <utility>

namespace selfselect {
namespace {

// Tasks depend only on the data, so the thread count cannot change a sum.
constexpr Index kMaxTasks = 32;
constexpr Index kMaxPartialSums = Index{1} << 24;

// The columns of a cohort's weighted curvatures: three between the indexes,
// then each index with the scalars.
enum {
  kZz,
  kMz,
  kMm,
  kZScalars,
  kMScalars = kZScalars + int{kPanelScalars},
  kRowCurvatures = kMScalars + int{kPanelScalars}
};

// One task's share of the sums. The information is a lower triangle.
class CohortSums {
 public:
  CohortSums(const People& people, const std::vector<NodeTile>& nodes,
             const Vector& parameters, const simd::Routines& simd)
      : people_(people),
        parameters_(parameters),
        simd_(simd),
        integral_(people, nodes, &parameters[people.width()], simd),
        total_{0, Vector::Zero(parameters.size()),
               Matrix::Zero(parameters.size(), parameters.size())} {}

  void add(const Cohort& cohort, const Executor& executor, Matrix* scores) {
    find_indexes(cohort);
    curvatures_.setZero(cohort.size, kRowCurvatures);
    for (const Person& person : cohort.people) {
      if (person.rows > simd::kTileRows) executor.poll();
      const Index first = person.first - cohort.first;
      total_.value +=
          person.weight *
          integral_.integrate(person, &indexes_(first, 0), &indexes_(first, 1));
      add_score(person, scores);
      add_curvatures(person, first);
    }
    spread_curvatures(cohort.size);
  }

  Evaluation take() { return std::move(total_); }

 private:
  simd::Columns z() const { return {design_.data(), people_.choice_width()}; }
  simd::Columns x() const {
    return {design_.data() + people_.choice_width(), people_.outcome_width()};
  }

  void find_indexes(const Cohort& cohort) {
    design_.resize(people_.width());
    for (Index j = 0; j < length(design_); ++j)
      design_[j] = people_.column(j) + cohort.first;
    indexes_.setZero(cohort.size + simd::kRowMultiple, 2);
    simd_.combine(z(), parameters_.data(), cohort.size, &indexes_(0, 0));
    simd_.combine(x(), &parameters_[z().count], cohort.size, &indexes_(0, 1));
    indexes_.col(0).head(cohort.size) +=
        Vector::Map(people_.offset() + cohort.first, cohort.size);
  }

  void add_score(const Person& person, Matrix* scores) {
    const Matrix& moments = integral_.score_moments();
    const Index size = parameters_.size();
    const auto score = moments.col(0).tail(size);
    total_.gradient += person.weight * score;
    if (scores != nullptr) scores->row(person.number) = score;
    for (Index j = 0; j < size; ++j) {
      total_.information.col(j).tail(size - j) -=
          person.weight *
          (moments.col(j + 1).tail(size - j) - score[j] * score.tail(size - j));
    }
  }

  void add_curvatures(const Person& person, Index first) {
    const Index width = people_.width();
    for (Index t = 0; t < person.rows; ++t) {
      const RowCurvature curvature(&integral_.curvatures()(0, t));
      auto row = curvatures_.row(first + t);
      row[kZz] = person.weight * curvature(0, 0);
      row[kMz] = person.weight * curvature(1, 0);
      row[kMm] = person.weight * curvature(1, 1);
      for (Index k = 0; k < kPanelScalars; ++k) {
        row[kZScalars + k] = person.weight * curvature(0, k + 2);
        row[kMScalars + k] = person.weight * curvature(1, k + 2);
        for (Index l = 0; l <= k; ++l) {
          total_.information(width + k, width + l) +=
              person.weight * curvature(k + 2, l + 2);
        }
      }
    }
  }

  // From the indexes to their coefficients.
  void spread_curvatures(int size) {
    const double* column[kRowCurvatures];
    for (Index k = 0; k < kRowCurvatures; ++k) column[k] = &curvatures_(0, k);
    Matrix& sums = total_.information;
    const Index p = z().count;
    const Index width = people_.width();
    const Index stride = sums.rows();
    const simd::CrossProduct jobs[] = {
        {z(), z(), column[kZz], &sums(0, 0), stride, true},
        {x(), z(), column[kMz], &sums(p, 0), stride},
        {x(), x(), column[kMm], &sums(p, p), stride, true},
        {{column + kZScalars, kPanelScalars},
         z(),
         nullptr,
         &sums(width, 0),
         stride},
        {{column + kMScalars, kPanelScalars},
         x(),
         nullptr,
         &sums(width, p),
         stride}};
    for (const auto& job : jobs) simd_.cross(job, size);
  }

  const People& people_;
  const Vector& parameters_;
  const simd::Routines& simd_;
  PersonIntegral integral_;
  std::vector<const double*> design_;
  Matrix indexes_;
  Matrix curvatures_;
  Evaluation total_;
};

}  // namespace

Evaluation evaluate_panel(const People& people,
                          const std::vector<NodeTile>& nodes,
                          const Vector& parameters, const Executor& executor,
                          Matrix* scores) {
  const Index cohorts = length(people.cohorts());
  const Index affordable =
      kMaxPartialSums / (parameters.size() * parameters.size());
  const Index tasks =
      std::clamp<Index>(affordable, 1, std::min(cohorts, kMaxTasks));
  std::vector<Evaluation> partial(tasks);
  executor.run(tasks, [&](Index task, const Executor& nested) {
    CohortSums sums(people, nodes, parameters, nested.simd);
    for (Index k = task; k < cohorts; k += tasks) {
      if (k > task) nested.poll();
      sums.add(people.cohorts()[k], nested, scores);
    }
    partial[task] = sums.take();
  });
  Evaluation total = std::move(partial[0]);
  for (Index task = 1; task < tasks; ++task) {
    total.value += partial[task].value;
    total.gradient += partial[task].gradient;
    total.information += partial[task].information;
  }
  total.information = from_lower(total.information);
  return total;
}

}  // namespace selfselect
