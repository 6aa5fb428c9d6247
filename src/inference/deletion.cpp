#include "inference/deletion.h"

#include <algorithm>
#include <deque>

#include "inference/clusters.h"

namespace selfselect {
namespace {

constexpr Index kLineSize = 2;
constexpr double kRidge = 1e-11;
constexpr double kTolerance = 1e-12;  // On the squared residual, relatively.
// Less than this share of the information is none.
constexpr double kUndetermined = 1e-6;
constexpr Index kMostUndetermined = 20;

// One group's M and A^-1, in the columns that its rows have.
struct Local {
  std::vector<Index> places;
  Matrix own, inverse;

  Local(const SymmetricSum& information, const Matrix& whole, double share) {
    std::vector<Index> local(information.size, -1);
    for (const auto& entry : information.entries) {
      for (const int j : {entry.low, entry.high}) {
        if (local[j] >= 0) continue;
        local[j] = length(places);
        places.push_back(j);
      }
    }
    own.setZero(length(places), length(places));
    inverse.resizeLike(own);
    for (const auto& [low, high, amount] : information.entries) {
      own(local[low], local[high]) += share * amount;
      if (low != high) own(local[high], local[low]) += share * amount;
    }
    for (Index j = 0; j < own.cols(); ++j) {
      for (Index i = 0; i < own.rows(); ++i) {
        inverse(i, j) = whole(places[i], places[j]);
      }
    }
  }
};

struct Solution {
  Vector enlarged;
  Vector undetermined;  // Empty if the search met no such direction.
};

// Solves (I - M A^-1) u = s by conjugate gradients, in the metric A^-1. It
// stops at a direction in which the other rows have no information, or less.
Solution solve(const Local& local, const Vector& scores) {
  Solution found{Vector::Zero(scores.size()), {}};
  Vector residual = scores, direction = scores;
  double size = residual.dot(product(local.inverse, residual));
  const double enough = kTolerance * size;
  for (Index k = 0; k <= 2 * scores.size() && size > enough; ++k) {
    const Vector move = product(local.inverse, direction);
    const Vector image = direction - product(local.own, move);
    const double norm = move.dot(direction);
    const double left = move.dot(image) / norm;
    if (!(left > kUndetermined)) {
      if (left > -kUndetermined)
        found.undetermined = direction / std::sqrt(norm);
      found.enlarged += residual;
      break;
    }
    const double step = size / (left * norm);
    found.enlarged += step * direction;
    residual -= step * image;
    const double before = size;
    size = residual.dot(product(local.inverse, residual));
    direction = residual + size / before * direction;
  }
  return found;
}

// The larger scores. Their part in any undetermined direction stays as it is:
// a smoothed term's scores can have one, which would grow without limit.
Vector enlarged(const Local& local, const Vector& scores) {
  Vector rest = scores;
  for (Index k = 0; k < kMostUndetermined; ++k) {
    const auto [solved, direction] = solve(local, rest);
    if (direction.size() == 0) return solved + scores - rest;
    rest -= direction * direction.dot(product(local.inverse, rest));
  }
  return scores;
}

// Scores with a part in every direction.
Vector probe(const Local& local) {
  const Index size = local.own.rows();
  const Eigen::ArrayXd angles =
      Eigen::ArrayXd::LinSpaced(size, 1, static_cast<double>(size)).square();
  return (2 + angles.sin()) * local.own.diagonal().array().abs().sqrt();
}

}  // namespace

Variables leverage_design(const ScoreTerm& term) {
  Variables design;
  if (term.smooths) {
    const Placing& placing = term.smooths->placing;
    design = {Variable::one(),
              placing.coordinates[0] -
                  Variable::constant(placing.grid.axes[0].origin)};
  }
  append(design, term.design);
  return design;
}

Matrix inverse_information(const SymmetricSum& information) {
  SymmetricSum padded = information;
  const Vector diagonal = information.diagonal();
  for (Index j = 0; j < diagonal.size(); ++j) {
    padded.add(j, j, diagonal[j] == 0 ? 1 : kRidge * diagonal[j]);
  }
  return Cholesky(padded).inverse();
}

StepDeletion::StepDeletion(const Influence& influence, Index first_term,
                           const Variables& masks, const Sample& sample,
                           const Executor& executor)
    : first_score_(influence.first_scores().at(first_term)) {
  const auto& curvature = influence.terms[first_term].curvature;
  for (Index k = 0; k < (curvature ? curvature->terms : 1); ++k) {
    terms_.push_back(&influence.terms.at(first_term + k));
    designs_.push_back(leverage_design(*terms_.back()));
    size_ += length(designs_.back());
  }
  curvatures_ = curvature ? curvature->pairs(sample, executor)
                          : Variables{masks.at(first_term)};
  if (curvature) held_ = curvature->held;
  whole_ = information(sample.rows, executor);
  inverse_ = inverse_information(whole_);
  if (!terms_[0]->smooths) return;
  const Matrix line = whole_.dense().topRows(kLineSize);
  total_weight_ = line(0, 0);
  on_line_ = product(
      Matrix(line.transpose()),
      inverse_information(SymmetricSum::of_lower(line.leftCols(kLineSize))));
}

Matrix StepDeletion::score_information() const {
  Matrix dense = whole_.dense();
  if (!terms_[0]->smooths) return dense;
  dense -= product(on_line_, Matrix(dense.topRows(kLineSize)));
  const Index slopes = size_ - kLineSize;
  const Index curve = terms_[0]->width() - slopes;
  return block_diagonal(dense.bottomRightCorner(slopes, slopes),
                        Matrix::Zero(curve, curve));
}

SymmetricSum StepDeletion::information(const std::vector<Rows>& rows,
                                       const Executor& executor) const {
  struct Pair {
    Index top, left, column;
    Product product;
  };
  std::deque<Table> tables;
  std::vector<const Table*> all;
  std::vector<std::vector<Pair>> pairs;
  Workload work;
  for (Regime regime = 0; regime < length(rows); ++regime) {
    if (rows[regime].size() == 0) continue;
    Variables variables;
    std::vector<std::array<Index, 3>>
        seen;  // A term, its score and its column.
    for (Index k = 0, score = 0; k < terms(); score += length(designs_[k++])) {
      if (!terms_[k]->regimes.has(regime)) continue;
      seen.push_back({k, score, length(variables)});
      append(variables, designs_[k]);
    }
    Index column = length(variables);
    for (Index i = 0; i < length(seen); ++i) {
      for (Index j = 0; j <= i; ++j) {
        variables.push_back(
            curvatures_.at(seen[i][0] * (seen[i][0] + 1) / 2 + seen[j][0]));
      }
    }
    if (seen.empty()) continue;
    all.push_back(
        &tables.emplace_back(rows[regime], variables, Table::kFactors));
    const auto design = [&](Index i) {
      return tables.back().design(seen[i][2], length(designs_[seen[i][0]]));
    };
    pairs.emplace_back();
    for (Index i = 0; i < length(seen); ++i) {
      for (Index j = 0; j <= i; ++j) {
        const auto shape = i == j ? Product::kSymmetric : Product::kGeneral;
        pairs.back().push_back({seen[i][1],
                                seen[j][1],
                                column++,
                                {design(i), design(j), work, shape}});
      }
    }
  }
  const Vector sums = sum_tiles(
      all, work, executor, [&](Index t, const Tile& tile, double* to) {
        for (const Pair& pair : pairs[t]) {
          simd::Line weight;
          tile.multiply(tile.weight, tile.columns[pair.column], weight.values);
          pair.product.add(tile, weight.values, to);
        }
      });
  SymmetricSum total{size_, {}};
  for (const auto& regime : pairs) {
    for (const Pair& pair : regime) {
      pair.product.for_each_sum(sums, [&](Index i, Index j, double sum) {
        if (contains(held_, pair.top + i) || contains(held_, pair.left + j))
          return;
        total.add(pair.top + i, pair.left + j, sum);
      });
    }
  }
  return total;
}

// A smoothed term's scores are of residual regressors, and lack the line's.
Vector StepDeletion::with_line(const Vector& scores, const Vector& line) const {
  return concatenate(Vector::Zero(kLineSize), scores.head(size_ - kLineSize)) +
         product(on_line_, line);
}

Vector StepDeletion::without_line(const Vector& own) const {
  return (own - product(on_line_, Vector(own.head(kLineSize))))
      .tail(size_ - kLineSize);
}

void StepDeletion::enlarge(const std::vector<Rows>& rows, double share,
                           Vector& scores, const Executor& executor) const {
  if (!inverse_.allFinite()) return;
  const ScoreTerm& term = *terms_[0];
  const SymmetricSum own = information(rows, executor);
  const Local local(own, inverse_, share);
  auto part = scores.segment(first_score_, term.smooths ? term.width() : size_);
  Vector whole = part;
  if (term.smooths) {
    const Influence line{
        {{{designs_[0][0], designs_[0][1]}, term.multiplier, term.regimes}},
        Matrix::Identity(kLineSize, kLineSize)};
    whole = with_line(part, share * total_scores(line, rows, executor));
    // The curve's own scores grow as a mean's would.
    part /=
        std::max(1 - share * own.diagonal()[0] / total_weight_, kUndetermined);
  }
  Vector gathered(length(local.places));
  for (Index j = 0; j < gathered.size(); ++j)
    gathered[j] = whole[local.places[j]];
  write(whole, local.places, enlarged(local, gathered), scores);
}

void StepDeletion::find_lost(const std::vector<Rows>& rows, double share,
                             Vector& lost, const Executor& executor) const {
  if (!inverse_.allFinite()) return;
  const Local local(information(rows, executor), inverse_, share);
  write(Vector::Zero(size_), local.places,
        solve(local, probe(local)).undetermined, lost);
}

// Puts the values in their places among `all`, and those among all steps'
// scores.
void StepDeletion::write(Vector all, const std::vector<Index>& places,
                         const Vector& values, Vector& to) const {
  for (Index j = 0; j < values.size(); ++j) all[places[j]] = values[j];
  if (terms_[0]->smooths) all = without_line(all);
  to.segment(first_score_, all.size()) = all;
}

}  // namespace selfselect
