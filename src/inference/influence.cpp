#include "inference/influence.h"

#include <algorithm>

#include "design/passes.h"
#include "design/products.h"

namespace selfselect {
namespace {

// Where a term's columns lie among the scores, and in a table.
struct Placement {
  Index first_score;
  Index first_column;  // The multiplier follows the design.
  Index width;
};

struct RegimeTerms {
  Variables variables;
  std::vector<Placement> placements;
};

RegimeTerms terms_in(const Influence& influence, Regime regime) {
  RegimeTerms found;
  Index first_score = 0;
  for (const ScoreTerm& term : influence.terms) {
    const Index width = length(term.design);
    if (covers(term.regime, regime)) {
      found.placements.push_back({first_score, length(found.variables), width});
      append(found.variables, term.design);
      found.variables.push_back(term.multiplier);
    }
    first_score += width;
  }
  return found;
}

void add_score_products(const std::vector<Placement>& terms, const Tile& tile,
                        const double* row_weight, const simd::Routines& simd,
                        Index size, double* lower) {
  simd::Line weight;
  for (const Placement& left : terms) {
    for (const Placement& right : terms) {
      if (right.first_score > left.first_score) continue;
      tile.array(weight.values) = tile.array(row_weight) *
                                  tile.column(left.first_column + left.width) *
                                  tile.column(right.first_column + right.width);
      add_product({tile.design(left.first_column, left.width),
                   tile.design(right.first_column, right.width), weight.values,
                   lower + left.first_score + right.first_score * size, size,
                   &left == &right},
                  tile, simd);
    }
  }
}

// One thread sums a term, in row order.
Matrix sum_term(const ScoreTerm& term, const Sample& sample,
                const Groups& groups, const Executor& executor) {
  const Index width = length(term.design);
  Variables variables = term.design;
  variables.push_back(term.multiplier);
  Matrix sums = Matrix::Zero(width, groups.count);
  const Table table(sample.rows[term.regime], variables, Table::kFactors);
  for_each_tile(table, executor.serial(), [&](const Tile& tile) {
    const TileDesign design = tile.design(0, width);
    for (int r = 0; r < tile.count; ++r) {
      const double scale = tile.weight[r] * tile.columns[width][r];
      double* const sum =
          sums.data() + width * (groups.of_row[tile.rows[r]] - 1);
      for_each_entry(design, r,
                     [&](Index j, double x) { sum[j] += scale * x; });
    }
  });
  return sums;
}

}  // namespace

Matrix row_covariance(const Influence& influence, const Sample& sample,
                      bool sampling_weights, const Executor& executor) {
  const Index size = influence.bread.cols();
  const RegimeTerms terms[] = {terms_in(influence, kUnselected),
                               terms_in(influence, kSelected)};
  const Table unselected(sample.rows[kUnselected], terms[0].variables,
                         Table::kFactors);
  const Table selected(sample.rows[kSelected], terms[1].variables,
                       Table::kFactors);
  const Vector sums = sum_tiles(
      {&unselected, &selected}, size * size, size * size / 2, executor,
      [&](Index regime, const Tile& tile, double* lower) {
        simd::Line squared;
        tile.array(squared.values) = tile.array(tile.weight).square();
        add_score_products(terms[regime].placements, tile,
                           sampling_weights ? squared.values : tile.weight,
                           executor.simd, size, lower);
      });
  return sandwich(influence.bread,
                  from_lower(Matrix::Map(sums.data(), size, size)));
}

Matrix group_scores(const Influence& influence, const Sample& sample,
                    const Groups& groups, const Executor& executor) {
  std::vector<Index> first_scores{0};
  for (const ScoreTerm& term : influence.terms) {
    first_scores.push_back(first_scores.back() + length(term.design));
  }
  Matrix scores(first_scores.back(), groups.count);
  const bool is_small = sample.size * scores.rows() < 200000;
  (is_small ? executor.serial() : executor)
      .run(length(influence.terms), [&](Index k, const Executor& nested) {
        const Matrix sums =
            sum_term(influence.terms[k], sample, groups, nested);
        scores.middleRows(first_scores[k], sums.rows()) = sums;
      });
  return scores;
}

Matrix group_covariance(const Influence& influence, const Sample& sample,
                        const Groups& groups, const Executor& executor) {
  Matrix scores = group_scores(influence, sample, groups, executor);
  if (groups.repeat) {
    const Rows& rows = sample.rows[kBothRegimes];
    Vector copies = Vector::Ones(groups.count);
    for (const int row : rows)
      copies[groups.of_row[row] - 1] = rows.weight()[row];
    scores.array().rowwise() /= copies.array().sqrt().transpose();
  }
  return sandwich(influence.bread, outer(scores));
}

}  // namespace selfselect
