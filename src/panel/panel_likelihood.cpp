#include "panel/panel_likelihood.h"

#include <algorithm>
#include <utility>

#include "design/products.h"

namespace selfselect {
namespace {

// Tasks depend only on the data, so the thread count cannot change a sum.
constexpr Index kMaxTasks = 32;
// Each task has its own sums, which must stay cheap beside its rows.
constexpr Index kSumsForEachRow = 16;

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

// Spreads the rows' curvatures from the indexes to their coefficients.
struct Spreading {
  Workload work;
  Product zz, xz, xx, z_scalars, x_scalars;

  Spreading(const Design& z, const Design& x)
      : zz(z, z, work, Product::kSymmetric),
        xz(x, z, work),
        xx(x, x, work, Product::kSymmetric),
        z_scalars(Design::plain(kPanelScalars), z, work),
        x_scalars(Design::plain(kPanelScalars), x, work) {}

  void add(const Tile& tile, const double* const* curvatures,
           double* sums) const {
    zz.add(tile, curvatures[kZz], sums);
    xz.add(tile, curvatures[kMz], sums);
    xx.add(tile, curvatures[kMm], sums);
    z_scalars.add(tile, nullptr, sums, curvatures + kZScalars);
    x_scalars.add(tile, nullptr, sums, curvatures + kMScalars);
  }

  void add_to_lower(const Vector& sums, Index first_x, Matrix& lower) const {
    const auto place = [&](const Product& product, Index top, Index left) {
      product.for_each_sum(sums, [&](Index i, Index j, double sum) {
        lower(top + i, left + j) += sum;
      });
    };
    place(zz, 0, 0);
    place(xz, first_x, 0);
    place(xx, first_x, first_x);
    place(z_scalars, lower.rows() - kPanelScalars, 0);
    place(x_scalars, lower.rows() - kPanelScalars, first_x);
  }
};

struct Sums {
  double value;
  Vector gradient;
  Matrix lower;  // Of the information, but for what is still to be spread.
  Vector spread;

  void operator+=(const Sums& more) {
    value += more.value;
    gradient += more.gradient;
    lower += more.lower;
    spread += more.spread;
  }
};

// One task's share of the sums.
class CohortSums {
 public:
  CohortSums(const People& people, const Spreading& spreading,
             const std::vector<NodeTile>& nodes, const Vector& parameters,
             const simd::Routines& simd)
      : people_(people),
        spreading_(spreading),
        parameters_(parameters),
        reader_(people, simd),
        integral_(people, nodes, &parameters[people.width()], simd),
        total_{0, Vector::Zero(parameters.size()),
               Matrix::Zero(parameters.size(), parameters.size()),
               Vector::Zero(spreading.work.sums)} {}

  void add(const Cohort& cohort, Matrix* scores) {
    reader_.read(cohort, parameters_);
    curvatures_.setZero(padded(cohort.rows), kRowCurvatures);
    for (Index k = cohort.first_person; k < cohort.end_person; ++k) {
      const Person& person = people_.people()[k];
      const PersonRows& rows = reader_.rows_of(person);
      total_.value += person.weight * integral_.integrate(rows);
      add_score(person, rows.parameters, scores);
      add_curvatures(person, person.first - cohort.first_row);
    }
    reader_.for_each_tile([&](const Tile& tile, Index first) {
      const double* lines[kRowCurvatures];
      for (Index k = 0; k < kRowCurvatures; ++k)
        lines[k] = &curvatures_(first, k);
      spreading_.add(tile, lines, total_.spread.data());
    });
  }

  Sums take() { return std::move(total_); }

 private:
  void add_score(const Person& person, const std::vector<Index>& columns,
                 Matrix* scores) {
    places_ = columns;
    for (Index k = 0; k < kPanelScalars; ++k)
      places_.push_back(people_.width() + k);
    const Matrix& moments = integral_.score_moments();
    const Index size = length(places_);
    const auto score = moments.col(0).tail(size);
    for (Index j = 0; j < size; ++j) {
      total_.gradient[places_[j]] += person.weight * score[j];
      if (scores != nullptr) (*scores)(person.number, places_[j]) = score[j];
      for (Index i = j; i < size; ++i) {
        const auto [low, high] = std::minmax(places_[i], places_[j]);
        total_.lower(high, low) -=
            person.weight * (moments(i + 1, j + 1) - score[i] * score[j]);
      }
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
          total_.lower(width + k, width + l) +=
              person.weight * curvature(k + 2, l + 2);
        }
      }
    }
  }

  const People& people_;
  const Spreading& spreading_;
  const Vector& parameters_;
  CohortReader reader_;
  PersonIntegral integral_;
  std::vector<Index> places_;
  Matrix curvatures_;
  Sums total_;
};

}  // namespace

Evaluation evaluate_panel(const People& people,
                          const std::vector<NodeTile>& nodes,
                          const Vector& parameters, const Executor& executor,
                          Index stride, Matrix* scores) {
  const Index cohorts = (length(people.cohorts()) + stride - 1) / stride;
  const Index affordable = cohorts * simd::kTileRows * kSumsForEachRow /
                           (parameters.size() * parameters.size());
  const Index tasks =
      std::min(std::clamp<Index>(affordable / 2 * 2, 2, kMaxTasks), cohorts);
  const Spreading spreading(people.choice(), people.outcome());
  Sums total =
      sum_tasks(tasks, executor, [&](Index task, const Executor& nested) {
        CohortSums sums(people, spreading, nodes, parameters, nested.simd);
        for (Index k = task * cohorts / tasks; k < (task + 1) * cohorts / tasks;
             ++k) {
          nested.poll();
          sums.add(people.cohorts()[k * stride], scores);
        }
        return sums.take();
      });
  spreading.add_to_lower(total.spread, people.choice().width, total.lower);
  return {total.value, total.gradient, SymmetricSum::of_lower(total.lower)};
}

}  // namespace selfselect
