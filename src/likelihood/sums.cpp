// From a chain's derivatives in its inputs to those in the parameters.
#include <algorithm>
#include <cmath>

#include "likelihood/likelihood.h"

namespace selfselect {
namespace {

constexpr Index kMaxInputs = 16;  // Of one block.

}  // namespace

Likelihood::Sharing::Sharing(const Variables& first, const Variables& second)
    : copies(first.size(), -1) {
  for (Index j = 0; j < length(second); ++j) {
    const auto same = std::find(first.begin(), first.end(), second[j]);
    if (same == first.end()) {
      others.push_back(j);
    } else {
      copies[same - first.begin()] = j;
    }
  }
}

Likelihood::Layout Likelihood::lay_out(const Block& block) {
  require(length(block.inputs) <= kMaxInputs, "A block has too many inputs.");
  Variables variables;
  std::vector<Index> first_columns{0};
  for (const Index k : block.inputs) {
    append(variables, inputs_.at(k).design);
    if (!inputs_[k].offset.is_zero()) variables.push_back(inputs_[k].offset);
    first_columns.push_back(length(variables));
  }
  append(variables, block.data);
  Sharing sharing;
  if (block.coupling) {
    const Variables& second = inputs_[block.inputs.at(1)].design;
    sharing = {inputs_[block.inputs[0]].design, second};
    for (const Index j : sharing.others) variables.push_back(second[j]);
  }
  Layout layout{Table(block.rows, variables, Table::kFactors),
                ChainRule(block.chain, length(block.inputs)), first_columns,
                sharing};
  for (Index k = 0; k < length(block.inputs); ++k) {
    require(layout.rule.second(k, k) != ChainRule::kZero,
            "An input is unused.");
    layout.designs.push_back(
        layout.table.design(first_columns[k], width(block.inputs[k])));
  }
  plan_sums(block, layout);
  return layout;
}

// A scalar's design is a column of ones, so its curvatures serve as columns,
// and join the slope's.
void Likelihood::plan_sums(const Block& block, Layout& layout) {
  const auto is_scalar = [&](Index k) {
    return inputs_[block.inputs[k]].is_scalar();
  };
  const Sharing& sharing = layout.sharing;
  const Index first_other = layout.first_columns.back() + length(block.data);
  for (Index l = 0; l < length(block.inputs); ++l) {
    const Design& right = layout.designs[l];
    std::vector<Index> scalars;
    for (Index k = 0; k < length(block.inputs); ++k) {
      if (layout.rule.second(k, l) == ChainRule::kZero) continue;
      if (is_scalar(k) && (k >= l || !is_scalar(l))) scalars.push_back(k);
      if (is_scalar(k) || is_scalar(l) || k < l) continue;
      const Design left =
          sharing.reduces(k, l)
              ? layout.table.design(first_other, length(sharing.others))
              : layout.designs[k];
      const auto shape = k == l ? Product::kSymmetric : Product::kGeneral;
      layout.index_sums.push_back({k,
                                   l,
                                   {left, right, work_, shape},
                                   k == 1 && l == 1 && sharing.is_whole()});
    }
    layout.line_sums.push_back(
        {l, scalars, {Design::plain(length(scalars) + 1), right, work_}});
  }
}

void Likelihood::accumulate(Index block, const Tile& tile, bool wants_grams,
                            double* sums) const {
  const Layout& layout = layouts_[block];
  for (const auto& [left, right, product, is_gram] : layout.index_sums) {
    if (is_gram && !wants_grams) continue;
    const simd::Line& curvature = tile.scratch[layout.rule.second(left, right)];
    product.add(tile, is_gram ? tile.weight : curvature.values, sums);
  }
  for (const auto& [right, scalars, product] : layout.line_sums) {
    const double* lines[kMaxInputs + 1];
    for (Index i = 0; i < length(scalars); ++i) {
      lines[i] = tile.scratch[layout.rule.second(scalars[i], right)].values;
    }
    lines[scalars.size()] = tile.scratch[layout.rule.first(right)].values;
    product.add(tile, nullptr, sums, lines);
  }
}

void Likelihood::add_block_sums(Index block, const Vector& sums,
                                const Vector& grams, Evaluation& total) const {
  const Layout& layout = layouts_[block];
  const double scale = blocks_[block].scale;
  const auto first = [&](Index k) {
    return first_parameters_[blocks_[block].inputs[k]];
  };
  total.value += scale * sums[block];
  for (const IndexSums& own : layout.index_sums) {
    const bool is_reduced = layout.sharing.reduces(own.left, own.right);
    own.product.for_each_sum(
        own.is_gram ? grams : sums, [&](Index i, Index j, double sum) {
          const Index row = is_reduced ? layout.sharing.others[i] : i;
          total.information.add(first(own.left) + row, first(own.right) + j,
                                scale * sum);
        });
  }
  for (const LineSums& own : layout.line_sums) {
    own.product.for_each_sum(sums, [&](Index i, Index j, double sum) {
      const Index column = first(own.right) + j;
      if (i < length(own.scalars)) {
        total.information.add(first(own.scalars[i]), column, scale * sum);
      } else {
        total.gradient[column] += scale * sum;
      }
    });
  }
}

void Likelihood::add_shared_sums(Index block, const Vector& sums,
                                 const Vector& parameters,
                                 Evaluation& total) const {
  const Sharing& sharing = layouts_[block].sharing;
  const std::vector<Index>& copies = sharing.copies;
  if (copies.empty()) return;
  const std::vector<Index>& inputs = blocks_[block].inputs;
  const Index z = first_parameters_[inputs[0]];
  const Index x = first_parameters_[inputs[1]];
  const double ratio = blocks_[block].coupling(parameters);
  SymmetricSum& information = total.information;
  layouts_[block].index_sums[0].product.for_each_sum(
      sums, [&](Index i, Index j, double sum) {
        const double across = -ratio * blocks_[block].scale * sum;
        if (copies[i] >= 0) information.add(x + copies[i], z + j, across);
        if (copies[j] >= 0 && i != j)
          information.add(x + copies[j], z + i, across);
        if (copies[i] >= 0 && copies[j] >= 0 && sharing.is_whole()) {
          information.add(x + copies[i], x + copies[j], -ratio * across);
        }
      });
}

}  // namespace selfselect
