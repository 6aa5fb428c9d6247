#include "panel/integral.h"

#include <algorithm>
#include <cmath>

#include "numerics/hermite.h"

namespace selfselect {
namespace {

using simd::kTileRows;
using simd::Line;

constexpr Index kMaxBatch = 32;
constexpr int kMaxModeSteps = 100;
constexpr double kModeTolerance = 1e-10;

// Each of z, m and the scalars moves one kernel input, times 1, f or g.
constexpr int kKernelInput[] = {0, 1, 2, 3, 0, 1, 1};
constexpr int kFactor[] = {0, 0, 0, 0, 1, 1, 2};
constexpr int kFactorProduct[3][3] = {{0, 1, 2}, {1, 3, 4}, {2, 4, 5}};
constexpr int kSecondDerivatives = 10;

Eigen::Map<Eigen::ArrayXd, Eigen::Aligned16> view(Line& line, int size) {
  return {line.values, size};
}

Eigen::Map<const Eigen::ArrayXd, Eigen::Aligned16> view(const Line& line,
                                                        int size) {
  return {line.values, size};
}

}  // namespace

std::vector<NodeTile> product_rule(const Points& points) {
  const std::vector<HermiteNode> inner = hermite_rule(points[1]);
  std::vector<NodeTile> tiles;
  int count = 0;
  for (const HermiteNode& f : hermite_rule(points[0])) {
    for (const HermiteNode& g : inner) {
      const int r = count++ % kTileRows;
      if (r == 0) tiles.push_back({});
      NodeTile& tile = tiles.back();
      tile.size = padded(r + 1);
      tile.place[0].values[r] = f.place;
      tile.place[1].values[r] = g.place;
      tile.weight.values[r] = f.weight * g.weight;
    }
  }
  return tiles;
}

double RowCurvature::operator()(Index a, Index b) const {
  const auto [low, high] = std::minmax(kKernelInput[a], kKernelInput[b]);
  return sums_[high * (high + 1) / 2 + low +
               kSecondDerivatives * kFactorProduct[kFactor[a]][kFactor[b]]];
}

PersonIntegral::PersonIntegral(const People& people,
                               const std::vector<NodeTile>& nodes,
                               const double* scalars,
                               const simd::Routines& simd)
    : nodes_(nodes),
      scalars_(scalars),
      simd_(simd),
      probit_(simd.kernel(simd::Part::kChoice, "probit")),
      heckman_(simd.kernel(simd::Part::kTuned, "heckman")),
      batch_(std::min(kMaxBatch, people.longest())),
      rows_(new KernelLines[batch_]),
      scores_(new Line[people.width() + kPanelScalars]),
      score_columns_{ones_.values},
      curvatures_(RowCurvature::kSize, people.longest()) {
  view(ones_, kTileRows) = 1;
  for (Index j = 0; j < people.width() + kPanelScalars; ++j) {
    score_columns_.push_back(scores_[j].values);
  }
  require(heckman_.inputs == kInputs, "The panel needs Heckman's four inputs.");
}

void PersonIntegral::run_kernel(bool selected, const double* response, int size,
                                KernelLines& lines) const {
  const double* const seen[] = {lines.z.values, lines.m.values, scalars_ + kTau,
                                scalars_ + kTheta, response};
  const double* const unseen[] = {lines.z.values, zeros_.values};
  (selected ? heckman_ : probit_)
      .evaluate({selected ? seen : unseen, ones_.values, lines.results}, size);
}

PersonIntegral::Shape PersonIntegral::shape_at(const Eigen::Vector2d& effects) {
  const double a = scalars_[kA];
  const double b = scalars_[kB];
  const double c = scalars_[kC];
  KernelLines& kernel = rows_[0];
  double value = 0, z = 0, m = 0, zz = 0, mz = 0, mm = 0;
  for (Index first = 0; first < person_->rows;) {
    const bool selected = first < person_->selected;
    const Index count = std::min<Index>(
        kTileRows, (selected ? person_->selected : person_->rows) - first);
    const int size = padded(count);
    for (int r = 0; r < size; ++r) {
      kernel.z.values[r] = person_->z[first + r] + a * effects[0];
      kernel.m.values[r] =
          person_->m[first + r] + b * effects[0] + c * effects[1];
    }
    run_kernel(selected, person_->response + first, size, kernel);
    for (int r = 0; r < count; ++r) {
      value += kernel.value()[r];
      z += kernel.first(0)[r];
      zz += kernel.second(0, 0)[r];
      if (!selected) continue;
      m += kernel.first(1)[r];
      mz += kernel.second(1, 0)[r];
      mm += kernel.second(1, 1)[r];
    }
    first += count;
  }
  return {effects,
          value - effects.squaredNorm() / 2,
          Eigen::Vector2d(a * z + b * m, c * m) - effects,
          1 + a * a * zz + 2 * a * b * mz + b * b * mm,
          c * (a * mz + b * mm),
          1 + c * c * mm};
}

// Newton's method written out, since it runs for each person in each pass.
PersonIntegral::Shape PersonIntegral::find_mode() {
  Shape best = shape_at({0, 0});
  double fraction = 1;
  for (int k = 0; k < kMaxModeSteps; ++k) {
    const Eigen::Vector2d step =
        Eigen::Vector2d(best.gg * best.slope[0] - best.fg * best.slope[1],
                        best.ff * best.slope[1] - best.fg * best.slope[0]) /
        (best.ff * best.gg - best.fg * best.fg);
    if (!(step.dot(best.slope) > kModeTolerance)) {
      best.at += step;
      break;
    }
    const Shape trial = shape_at(best.at + fraction * step);
    const bool rises = trial.value > best.value - kModeTolerance;
    if (rises) best = trial;
    fraction = rises ? 1 : fraction / 2;
  }
  return best;
}

void PersonIntegral::run_rows(Index first, Index count, int size) {
  for (Index t = 0; t < count; ++t) {
    KernelLines& kernel = rows_[t];
    const bool selected = first + t < person_->selected;
    view(kernel.z, size) = person_->z[first + t] + view(z_shift_, size);
    if (selected) {
      view(kernel.m, size) = person_->m[first + t] + view(m_shift_, size);
      view(kernel.response, size) = person_->response[first + t];
    }
    run_kernel(selected, kernel.response.values, size, kernel);
  }
}

// The scalars' scores still lack their factors f and g.
void PersonIntegral::add_scores(Index first, Index count, int size) {
  const Index selected = std::clamp<Index>(person_->selected - first, 0, count);
  const double* slopes[kInputs][kMaxBatch];
  for (int input = 0; input < kInputs; ++input) {
    for (Index t = 0; t < count; ++t) slopes[input][t] = rows_[t].first(input);
  }
  const Index width = length(person_->columns);
  Line more;
  for (Index j = 0; j < width + kPanelScalars; ++j) {
    const int input =
        kKernelInput[j < width
                         ? static_cast<Index>(j >= person_->choice_columns)
                         : j - width + 2];
    simd_.combine({slopes[input], input == 0 ? count : selected},
                  j < width ? person_->columns[j] + first : ones_.values, size,
                  first == 0 ? scores_[j].values : more.values);
    if (first > 0) view(scores_[j], size) += view(more, size);
  }
}

void PersonIntegral::add_curvatures(Index first, Index count, int size) {
  const double* weights[6];
  for (int k = 0; k < 6; ++k) weights[k] = posterior_[k].values;
  for (Index t = 0; t < count; ++t) {
    const double* second[kSecondDerivatives];
    for (int k = 0, next = 0; k < kInputs; ++k) {
      for (int l = 0; l <= k; ++l) second[next++] = rows_[t].second(k, l);
    }
    // Only the three derivatives in z and m can have two factors.
    const bool selected = first + t < person_->selected;
    double* const sums = &curvatures_(0, first + t);
    simd_.cross({{second, selected ? 3 : 1},
                 {weights, 6},
                 nullptr,
                 sums,
                 kSecondDerivatives},
                size);
    if (!selected) continue;
    simd_.cross(
        {{second + 3, 7}, {weights, 3}, nullptr, sums + 3, kSecondDerivatives},
        size);
  }
}

// The nodes are centred on the mode and scaled by its curvature: f by its
// marginal spread, and g by its spread given f.
void PersonIntegral::add_nodes(const NodeTile& nodes, const Shape& mode) {
  const int size = nodes.size;
  const double tilt = mode.fg / mode.gg;
  auto f = view(f_, size);
  auto g = view(g_, size);
  f = mode.at[0] +
      view(nodes.place[0], size) * (1 / std::sqrt(mode.ff - tilt * mode.fg));
  g = mode.at[1] + view(nodes.place[1], size) * (1 / std::sqrt(mode.gg)) -
      tilt * (f - mode.at[0]);
  view(z_shift_, size) = scalars_[kA] * f;
  view(m_shift_, size) = scalars_[kB] * f + scalars_[kC] * g;
  auto posterior = view(posterior_[0], size);
  posterior = -mode.value - 0.5 * (f.square() + g.square());
  for (Index first = 0; first < person_->rows; first += batch_) {
    const Index count = std::min(batch_, person_->rows - first);
    run_rows(first, count, size);
    for (Index t = 0; t < count; ++t)
      posterior += view(rows_[t].results[simd::kValueLine], size);
    add_scores(first, count, size);
  }
  posterior = view(nodes.weight, size) * posterior.exp();
  view(posterior_[1], size) = posterior * f;
  view(posterior_[2], size) = posterior * g;
  view(posterior_[3], size) = view(posterior_[1], size) * f;
  view(posterior_[4], size) = view(posterior_[1], size) * g;
  view(posterior_[5], size) = view(posterior_[2], size) * g;
  for (Index first = 0; first < person_->rows; first += batch_) {
    const Index count = std::min(batch_, person_->rows - first);
    if (person_->rows > batch_) run_rows(first, count, size);
    add_curvatures(first, count, size);
  }
  for (const Index k : {kA, kB, kC})
    view(scores_[length(person_->columns) + k], size) *= k == kC ? g : f;
  const simd::Columns all{score_columns_.data(), moments_.rows()};
  simd_.cross(
      {all, all, posterior_[0].values, moments_.data(), all.count, true}, size);
}

double PersonIntegral::integrate(const PersonRows& person) {
  person_ = &person;
  const Index size = 1 + length(person.columns) + kPanelScalars;
  moments_.setZero(size, size);
  curvatures_.leftCols(person.rows).setZero();
  const Shape mode = find_mode();
  for (const NodeTile& nodes : nodes_) add_nodes(nodes, mode);
  const double mass = moments_(0, 0);
  moments_ *= 1 / mass;
  curvatures_.leftCols(person.rows) *= 1 / mass;
  return mode.value +
         std::log(mass / std::sqrt(mode.ff * mode.gg - mode.fg * mode.fg));
}

}  // namespace selfselect
