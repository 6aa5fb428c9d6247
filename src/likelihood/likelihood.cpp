#include "likelihood/likelihood.h"

#include <algorithm>
#include <utility>

#include "design/passes.h"

namespace selfselect {

Likelihood::Likelihood(std::vector<Input> inputs, std::vector<Block> blocks,
                       const simd::Routines& simd)
    : inputs_(std::move(inputs)),
      blocks_(std::move(blocks)),
      first_parameters_{0},
      work_{length(blocks_)} {
  for (const Input& input : inputs_) {
    const Index first = first_parameters_.back();
    first_parameters_.push_back(first + length(input.design));
    if (input.link.is_inverse_square()) degrees_.push_back(first);
    if (input.role == Role::kShape &&
        input.link.name() == Link::Name::kIdentity)
      skews_.push_back(first);
    if (input.role != Role::kDependence) continue;
    for (Index j = first; j < first_parameters_.back(); ++j) {
      dependence_.push_back({j, input.link, input.is_scalar()});
      if (j == first) levels_.push_back(dependence_.back());
    }
  }
  tilt_.setZero(size());
  for (const Block& block : blocks_) {
    layouts_.push_back(lay_out(block));
    layouts_.back().table.cache_if_small(simd);
    work_.lines = std::max(work_.lines, layouts_.back().rule.line_count());
    chain_cost_ = std::max(chain_cost_, block.chain.cost());
    if (block.rows.size() == 0) continue;
    unit_ = std::max(unit_, block.scale * block.rows.total_weight() /
                                block.rows.effective_size());
  }
  work_.row_cost += chain_cost_;
}

std::vector<const Table*> Likelihood::tables() const {
  std::vector<const Table*> all;
  all.reserve(layouts_.size());
  for (const Layout& layout : layouts_) all.push_back(&layout.table);
  return all;
}

Index Likelihood::largest_block() const {
  Index most = 0;
  for (const Block& block : blocks_) most = std::max(most, block.rows.size());
  return most;
}

Likelihood Likelihood::thinned(Index rows, const simd::Routines& simd) const {
  std::vector<Block> blocks = blocks_;
  for (Block& block : blocks) {
    if (block.rows.size() <= rows) continue;
    const double total = block.rows.total_weight();
    block.rows = block.rows.thinned(rows);
    block.scale *= total / block.rows.total_weight();
  }
  return {inputs_, std::move(blocks), simd};
}

Likelihood Likelihood::thinned_at(Index rows, const Vector& point,
                                  const Executor& executor) const {
  Likelihood subsample = thinned(rows, executor.simd);
  const Evaluation whole = evaluate(point, executor);
  const Evaluation part = subsample.evaluate(point, executor);
  subsample.tilt_ = whole.gradient - part.gradient;
  subsample.shift_ = whole.value - part.value - subsample.tilt_.dot(point);
  return subsample;
}

double Likelihood::run_chain(Index block, const Vector& parameters,
                             const Tile& tile, const double* weight) const {
  const std::vector<Index>& inputs = blocks_[block].inputs;
  const Layout& layout = layouts_[block];
  for (Index k = 0; k < length(inputs); ++k) {
    const Input& input = inputs_[inputs[k]];
    const double* const values =
        parameters.data() + first_parameters_[inputs[k]];
    double* const index = tile.scratch[k].values;
    if (input.is_scalar()) {
      std::fill_n(index, layout.rule.reads_rows(k) ? tile.size : 1, *values);
      continue;
    }
    layout.designs[k].write_index(tile, values, index);
    if (!input.offset.is_zero()) {
      tile.array(index) += tile.column(layout.first_columns[k + 1] - 1);
    }
  }
  return layout.rule.run(
      tile, tile.columns.data() + layout.first_columns.back(), weight);
}

Evaluation Likelihood::evaluate(const Vector& parameters,
                                const Executor& executor) const {
  require(parameters.size() == size(), "Each parameter needs one value.");
  const std::shared_ptr<const Vector> grams = std::atomic_load(&grams_);
  const Vector sums = sum_tiles(
      tables(), work_, executor, [&](Index b, const Tile& tile, double* to) {
        to[b] += run_chain(b, parameters, tile, tile.weight);
        accumulate(b, tile, grams == nullptr, to);
      });
  if (!grams) std::atomic_store(&grams_, std::make_shared<const Vector>(sums));
  Evaluation total{shift_ + tilt_.dot(parameters), tilt_, {size(), {}}};
  total.information.entries.reserve(2 * work_.sums);
  for (Index b = 0; b < length(blocks_); ++b) {
    add_block_sums(b, sums, grams ? *grams : sums, total);
    add_shared_sums(b, sums, parameters, total);
  }
  return total;
}

void Likelihood::for_each_unweighted(
    const Vector& parameters, const Executor& executor,
    const std::function<void(Index, const Tile&)>& visit) const {
  sum_tiles(tables(), {0, chain_cost_, work_.lines}, executor,
            [&](Index b, const Tile& tile, double*) {
              run_chain(b, parameters, tile, tile.ones);
              visit(b, tile);
            });
}

Variables Likelihood::curvatures(const Vector& parameters, Index inputs,
                                 Index column_size,
                                 const Executor& executor) const {
  struct Entry {
    Index line, pair;
  };
  std::vector<Vector> pairs(inputs * (inputs + 1) / 2);
  std::vector<std::vector<Entry>> entries(blocks_.size());
  for (Index b = 0; b < length(blocks_); ++b) {
    const std::vector<Index>& own = blocks_[b].inputs;
    for (Index k = 0; k < length(own); ++k) {
      for (Index l = 0; l <= k; ++l) {
        const auto [low, high] = std::minmax(own[k], own[l]);
        const Entry entry{layouts_[b].rule.second(k, l),
                          high * (high + 1) / 2 + low};
        if (high >= inputs || entry.line == ChainRule::kZero) continue;
        entries[b].push_back(entry);
        if (pairs[entry.pair].size() == 0)
          pairs[entry.pair] = zero_column(column_size);
      }
    }
  }
  for_each_unweighted(parameters, executor, [&](Index b, const Tile& tile) {
    for (const auto [line, pair] : entries[b]) {
      tile.scatter(tile.scratch[line].values, pairs[pair].data());
    }
  });
  Variables columns;
  for (Vector& pair : pairs) {
    columns.push_back(pair.size() == 0 ? Variable::constant(0)
                                       : Variable(std::move(pair)));
  }
  return columns;
}

std::vector<ScoreTerm> Likelihood::scores(const Vector& parameters,
                                          Index column_size,
                                          const Executor& executor) const {
  std::vector<Vector> slopes(inputs_.size());
  for (Vector& slope : slopes) slope = full_column(column_size);
  for_each_unweighted(parameters, executor, [&](Index b, const Tile& tile) {
    for (Index k = 0; k < length(blocks_[b].inputs); ++k) {
      tile.scatter(tile.scratch[layouts_[b].rule.first(k)].values,
                   slopes[blocks_[b].inputs[k]].data());
    }
  });
  std::vector<ScoreTerm> terms;
  for (Index k = 0; k < length(inputs_); ++k) {
    Regimes regimes{kAllRegimes.last, 0};
    for (const Block& block : blocks_) {
      if (!contains(block.inputs, k)) continue;
      regimes = {std::min(regimes.first, block.regimes.first),
                 std::max(regimes.last, block.regimes.last)};
    }
    terms.push_back(
        {inputs_[k].design, Variable(std::move(slopes[k])), regimes});
  }
  return terms;
}

}  // namespace selfselect
