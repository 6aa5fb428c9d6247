#include "inference/influence.h"

#include <algorithm>
#include <utility>

#include "inference/regime_terms.h"
#include "numerics/outer.h"

namespace selfselect {
namespace {

using Placed = RegimeTerms::Placed;

struct TermProduct {
  const Placed& left;
  const Placed& right;
  Product product;
};

// The lower triangle of the meat, were there no smooths.
Matrix design_meat(const Influence& influence, const Sample& sample,
                   bool sampling_weights, const Executor& executor) {
  const RegimeTables tables(influence, sample.rows);
  const auto& regimes = tables.regimes;
  Workload work;
  std::vector<std::vector<TermProduct>> pairs(regimes.size());
  for (Index k = 0; k < length(pairs); ++k) {
    for (const Placed& left : regimes[k].terms) {
      for (const Placed& right : regimes[k].terms) {
        if (&right > &left) break;
        const auto shape =
            &left == &right ? Product::kSymmetric : Product::kGeneral;
        pairs[k].push_back(
            {left, right, {left.design, right.design, work, shape}});
      }
    }
  }
  const auto add_tile = [&](Index k, const Tile& tile, double* sums) {
    for (const auto& [left, right, product] : pairs[k]) {
      simd::Line weight;
      tile.array(weight.values) =
          tile.array(tile.weight) *
          tile.array(sampling_weights ? tile.weight : tile.ones) *
          tile.column(left.multiplier()) * tile.column(right.multiplier());
      product.add(tile, weight.values, sums);
    }
  };
  const Vector sums = sum_tiles(tables.tables, work, executor, add_tile);
  Matrix lower = Matrix::Zero(influence.bread.cols(), influence.bread.cols());
  for (const auto& regime : pairs) {
    for (const TermProduct& pair : regime) {
      pair.product.for_each_sum(sums, [&](Index i, Index j, double sum) {
        lower(pair.left.first_score + i, pair.right.first_score + j) += sum;
      });
    }
  }
  return lower;
}

// What the smooths F of `left` add to the cross products of two terms' scores:
// -F H'W (X - H G'/2), where `right` has the design X and any smooths G. Added
// to the same for the terms in the other order, that is the whole.
Matrix smooths_share(const ScoreTerm& left, const ScoreTerm& right,
                     const Sample& sample, bool sampling_weights,
                     const Executor& executor) {
  const Rows rows = sample.rows_in(overlap(left.regimes, right.regimes));
  Variables multipliers = {left.multiplier, right.multiplier};
  if (sampling_weights) multipliers.emplace_back(rows.weight());
  const Placing& placing = left.smooths->placing;
  const Bins bins = bin(placing, right.design, rows, executor, multipliers);
  Matrix sums = Matrix::Zero(right.width(), placing.grid.size());
  if (right.smooths) {
    sums = bins.of_interpolated(placing.grid, right.smooths->values) / 2;
  }
  sums.topRows(bins.sums.rows()) -= bins.sums;
  return outer(left.smooths->values, sums, executor);
}

}  // namespace

std::vector<Index> Influence::first_scores() const {
  std::vector<Index> firsts{0};
  for (const ScoreTerm& term : terms)
    firsts.push_back(firsts.back() + term.width());
  return firsts;
}

void Influence::add_step(const Influence& own, const Matrix& slopes,
                         const Matrix& earlier, const Executor& executor) {
  require(slopes.rows() == own.bread.cols() &&
              slopes.cols() == earlier.rows() && earlier.cols() <= bread.cols(),
          "A step's slopes must join its scores to the earlier estimates.");
  const Matrix carried =
      outer(own.bread, outer(earlier.transpose(), slopes, executor), executor);
  bread = block_diagonal(bread, own.bread);
  bread.bottomLeftCorner(carried.rows(), carried.cols()) = carried;
  append(terms, own.terms);
}

Matrix row_meat(const Influence& influence, const Sample& sample,
                bool sampling_weights, const Executor& executor) {
  Matrix meat =
      from_lower(design_meat(influence, sample, sampling_weights, executor));
  const std::vector<Index> first = influence.first_scores();
  for (Index i = 0; i < length(influence.terms); ++i) {
    if (!influence.terms[i].smooths) continue;
    for (Index j = 0; j < length(influence.terms); ++j) {
      const Matrix share = smooths_share(influence.terms[i], influence.terms[j],
                                         sample, sampling_weights, executor);
      meat.block(first[i], first[j], share.rows(), share.cols()) += share;
      meat.block(first[j], first[i], share.cols(), share.rows()) +=
          share.transpose();
    }
  }
  return meat;
}

Matrix cross_products(const ScoreTerm& left, const Variable& multiplier,
                      const Variables& right, const Sample& sample,
                      const Executor& executor) {
  const Rows& rows = sample.rows_in(left.regimes);
  Matrix own = cross_products(left.design, multiplier, right, rows, executor);
  if (!left.smooths) return own;
  const auto& [placing, values] = *left.smooths;
  Matrix sums = -outer(
      values, bin(placing, right, rows, executor, {multiplier}).sums, executor);
  sums.topRows(own.rows()) += own;
  return sums;
}

}  // namespace selfselect
