#include "likelihood/likelihood.h"

#include <algorithm>
#include <utility>

#include "design/passes.h"
#include "design/products.h"

namespace selfselect {
namespace {

constexpr Index kKernelCost = 200;

}  // namespace

Likelihood::Likelihood(std::vector<Input> inputs, std::vector<Block> blocks,
                       const simd::Routines& simd)
    : inputs_(std::move(inputs)),
      blocks_(std::move(blocks)),
      first_parameters_{0} {
  for (Index k = 0; k < length(inputs_); ++k) {
    first_parameters_.push_back(first_parameters_.back() + width(k));
  }
  for (const Block& block : blocks_) {
    layouts_.push_back(lay_out(block));
    layouts_.back().table.cache_if_small(simd);
    widths_.push_back(0);
    for (const Index input : block.inputs) widths_.back() += width(input);
    if (block.rows.size() == 0) continue;
    unit_ = std::max(unit_, block.scale * block.rows.total_weight() /
                                block.rows.effective_size());
  }
}

Likelihood::Layout Likelihood::lay_out(const Block& block) const {
  Variables variables;
  std::vector<Index> first_columns{0};
  for (const Index k : block.inputs) {
    append(variables, inputs_[k].design);
    if (!inputs_[k].offset.is_zero()) variables.push_back(inputs_[k].offset);
    first_columns.push_back(length(variables));
  }
  append(variables, block.data);
  return {Table(block.rows, variables, Table::kFactors), first_columns};
}

std::vector<Index> Likelihood::correlations() const {
  std::vector<Index> found;
  for (Index k = 0; k < length(inputs_); ++k) {
    if (inputs_[k].kind == Input::kCorrelation) {
      found.push_back(first_parameters_[k]);
    }
  }
  return found;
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

double Likelihood::run_kernel(Index block, const Vector& parameters,
                              const Tile& tile, const double* weight,
                              const simd::Routines& simd,
                              simd::KernelTile& kernel) const {
  const Block& source = blocks_[block];
  const std::vector<Index>& first_columns = layouts_[block].first_columns;
  double* next_scalar = kernel.scalar;
  for (Index k = 0; k < length(source.inputs); ++k) {
    const Index input = source.inputs[k];
    const double* const values = parameters.data() + first_parameters_[input];
    if (inputs_[input].kind != Input::kIndex) {
      *next_scalar++ = *values;
      continue;
    }
    double* const index = kernel.index[k].values;
    write_index(tile.design(first_columns[k], width(input)), values, tile, simd,
                index);
    if (!inputs_[input].offset.is_zero()) {
      tile.array(index) += tile.column(first_columns[k + 1] - 1);
    }
  }
  std::copy(tile.columns.begin() + first_columns.back(), tile.columns.end(),
            kernel.data);
  kernel.sign = source.regime == kUnselected ? -1 : 1;
  kernel.weight = weight;
  return simd.evaluate(source.kernel, kernel, tile.size);
}

// A block's sums are the lower triangle of its information, with the gradient
// as one more row and the value in the corner. A scalar's design is a column
// of ones, so its weights serve as columns, and join the gradient's.
void Likelihood::accumulate(Index block, const Tile& tile,
                            const simd::KernelTile& kernel,
                            const simd::Routines& simd, double* sums) const {
  const std::vector<Index>& inputs = blocks_[block].inputs;
  const std::vector<Index>& first_columns = layouts_[block].first_columns;
  const Index stride = widths_[block] + 1;
  double* diagonal = sums;
  for (Index l = 0; l < length(inputs); ++l) {
    const TileDesign right = tile.design(first_columns[l], width(inputs[l]));
    const double* unweighted[simd::kMaxInputs + 1];
    Index count = 0;
    double* corner = diagonal;
    for (Index k = l; k < length(inputs); ++k) {
      const double* const weight = kernel.second[k][l].values;
      if (inputs_[inputs[k]].kind != Input::kIndex) {
        unweighted[count++] = weight;
        continue;
      }
      const TileDesign left = tile.design(first_columns[k], width(inputs[k]));
      add_product({left, right, weight, corner, stride, k == l}, tile, simd);
      corner += width(inputs[k]);
    }
    unweighted[count++] = kernel.first[l].values;
    add_product({{{unweighted, count}}, right, nullptr, corner, stride}, tile,
                simd);
    diagonal += width(inputs[l]) * (stride + 1);
  }
}

void Likelihood::add_block_sums(Index block, const double* sums,
                                Evaluation& total) const {
  std::vector<Index> places;
  places.reserve(widths_[block]);
  for (const Index input : blocks_[block].inputs) {
    for (Index j = 0; j < width(input); ++j) {
      places.push_back(first_parameters_[input] + j);
    }
  }
  const Index last = widths_[block];
  const auto lower =
      blocks_[block].scale * Matrix::Map(sums, last + 1, last + 1);
  total.value += lower(last, last);
  for (Index j = 0; j < last; ++j) {
    total.gradient[places[j]] += lower(last, j);
    for (Index i = j; i < last; ++i) {
      if (lower(i, j) == 0) continue;  // As most are, with a large factor.
      total.information(places[j], places[i]) =
          total.information(places[i], places[j]) += lower(i, j);
    }
  }
}

Evaluation Likelihood::evaluate(const Vector& parameters,
                                const Executor& executor) const {
  std::vector<const Table*> tables;
  std::vector<Index> starts{0};
  for (Index b = 0; b < length(blocks_); ++b) {
    tables.push_back(&layouts_[b].table);
    starts.push_back(starts.back() + (widths_[b] + 1) * (widths_[b] + 1));
  }
  const Vector sums =
      sum_tiles(tables, starts.back(), kKernelCost + starts.back() / 2,
                executor, [&](Index b, const Tile& tile, double* all) {
                  simd::KernelTile kernel;
                  all[starts[b + 1] - 1] += run_kernel(
                      b, parameters, tile, tile.weight, executor.simd, kernel);
                  accumulate(b, tile, kernel, executor.simd, all + starts[b]);
                });
  Evaluation total{0, Vector::Zero(size()), Matrix::Zero(size(), size())};
  for (Index b = 0; b < length(blocks_); ++b) {
    add_block_sums(b, sums.data() + starts[b], total);
  }
  return total;
}

void Likelihood::for_each_unweighted(
    const Vector& parameters, const Executor& executor,
    const std::function<void(const Block&, const Tile&,
                             const simd::KernelTile&)>& visit) const {
  std::vector<const Table*> tables;
  for (const Layout& layout : layouts_) tables.push_back(&layout.table);
  sum_tiles(tables, 0, kKernelCost, executor,
            [&](Index b, const Tile& tile, double*) {
              simd::KernelTile kernel;
              run_kernel(b, parameters, tile, tile.ones, executor.simd, kernel);
              visit(blocks_[b], tile, kernel);
            });
}

Vector Likelihood::curvatures(const Vector& parameters, Index column_size,
                              const Executor& executor) const {
  Vector values(column_size);
  for_each_unweighted(
      parameters, executor,
      [&](const Block&, const Tile& tile, const simd::KernelTile& kernel) {
        tile.scatter(kernel.second[0][0].values, values.data());
      });
  return values;
}

std::vector<ScoreTerm> Likelihood::scores(const Vector& parameters,
                                          Index column_size,
                                          const Executor& executor) const {
  std::vector<Vector> slopes(inputs_.size());
  for (Vector& slope : slopes) slope.resize(column_size);
  for_each_unweighted(parameters, executor,
                      [&](const Block& block, const Tile& tile,
                          const simd::KernelTile& kernel) {
                        const simd::Line* first = kernel.first;
                        for (const Index input : block.inputs) {
                          tile.scatter((first++)->values, slopes[input].data());
                        }
                      });
  std::vector<ScoreTerm> terms;
  for (Index k = 0; k < length(inputs_); ++k) {
    std::vector<Regime> regimes;
    for (const Block& block : blocks_) {
      if (std::count(block.inputs.begin(), block.inputs.end(), k) > 0) {
        regimes.push_back(block.regime);
      }
    }
    terms.push_back({inputs_[k].design, Variable(std::move(slopes[k])),
                     regimes.size() == 1 ? regimes[0] : kBothRegimes});
  }
  return terms;
}

}  // namespace selfselect
