// The likelihood engine. A model is a list of inputs, which own the parameters,
// and of blocks, which feed some inputs to a chain of kernels on some rows.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "design/products.h"
#include "design/table.h"
#include "inference/influence.h"
#include "likelihood/chain.h"
#include "numerics/executor.h"
#include "numerics/newton.h"

namespace selfselect {

// What a parameter does in its model.
enum class Role {
  kLocation,    // In the index of a choice or an outcome.
  kScale,       // Of an error.
  kShape,       // Of an error's distribution.
  kDependence,  // Of an outcome's error on the choice's.
  kControl,     // The coefficient on a first step's residual.
  kCurve,
  kScore,        // In a correction of the propensity score.
  kEffectScale,  // These two are of a panel's person effects.
  kEffectDependence,
  kCovariance,  // Of two outcomes' errors.
  kRestated     // Another parameter in other terms.
};

// A linear index, with a parameter for each column. A scalar is an intercept
// alone, and a fixed value an offset alone.
struct Input {
  Role role;
  Variables design = {Variable::one()};
  Variable offset = {};
  Link link = Link();

  bool is_scalar() const {
    return role != Role::kLocation && design.size() == 1 && offset.is_zero();
  }
};

struct Block {
  Chain chain;
  Regimes regimes;
  std::vector<Index> inputs;  // In the chain's order.
  Variables data;
  Rows rows;
  double scale = 1;  // Lets a subsample stand for all its block's rows.
  // A model may declare that a row's curvature across the first two inputs is
  // -r times that in the first, and that in the second r^2 times it, plus 1.
  // This gives r from the parameters; see Likelihood::Sharing.
  std::function<double(const Vector&)> coupling = nullptr;
};

class Likelihood {
 public:
  Likelihood(std::vector<Input> inputs, std::vector<Block> blocks,
             const simd::Routines& simd);

  Index size() const { return first_parameters_.back(); }
  // Every parameter of dependence. The likelihood may have several maxima in
  // these, and has bounds.
  const std::vector<Linked>& dependence() const { return dependence_; }
  // The first of those in each index, which sets its level.
  const std::vector<Linked>& levels() const { return levels_; }
  // Degrees of freedom, whose index is always level at 0.
  const std::vector<Index>& degrees() const { return degrees_; }
  // Shapes that reach a limiting model as they run off either way.
  const std::vector<Index>& skews() const { return skews_; }
  Index largest_block() const;
  // What one row counts for: the scale of the log likelihood's sampling noise.
  double unit() const { return unit_; }

  Evaluation evaluate(const Vector& parameters, const Executor& executor) const;
  std::vector<ScoreTerm> scores(const Vector& parameters, Index column_size,
                                const Executor& executor) const;
  // Minus each row's second derivatives in the first `inputs`, unweighted, as a
  // Curvature has them.
  Variables curvatures(const Vector& parameters, Index inputs,
                       Index column_size, const Executor& executor) const;

  // An estimate of this likelihood from at most `rows` rows of each block.
  Likelihood thinned(Index rows, const simd::Routines& simd) const;
  // The same, tilted to have this likelihood's value and gradient at a point.
  Likelihood thinned_at(Index rows, const Vector& point,
                        const Executor& executor) const;

 private:
  // The sums for the columns of two indexes, by their places in the block.
  struct IndexSums {
    Index left, right;
    Product product;
    bool is_gram;  // Whether the curvature is left out; see Sharing.
  };

  // The sums for one input's columns against its curvatures with some scalars,
  // and then against its slope.
  struct LineSums {
    Index right;
    std::vector<Index> scalars;
    Product product;
  };

  // Under a block's coupling, a column of both indexes needs no product across
  // them. If the first has all the columns, the second needs only its Gram
  // matrix, and that only once.
  struct Sharing {
    // For each column of the first, its place in the second; negative for none.
    std::vector<Index> copies;
    std::vector<Index> others;  // The second's columns that the first lacks.

    bool is_whole() const { return !copies.empty() && others.empty(); }
    bool reduces(Index left, Index right) const {
      return !copies.empty() && left == 1 && right == 0;
    }
    Sharing() = default;
    Sharing(const Variables& first, const Variables& second);
  };

  // A block's table holds each input's design and offset, the data, and then
  // any columns that are not shared.
  struct Layout {
    Table table;
    ChainRule rule;
    std::vector<Index> first_columns;
    Sharing sharing;
    std::vector<Design> designs = {};
    std::vector<IndexSums> index_sums = {};
    std::vector<LineSums> line_sums = {};
  };

  Layout lay_out(const Block& block);
  void plan_sums(const Block& block, Layout& layout);
  Index width(Index input) const { return length(inputs_[input].design); }
  std::vector<const Table*> tables() const;
  double run_chain(Index block, const Vector& parameters, const Tile& tile,
                   const double* weight) const;
  void for_each_unweighted(
      const Vector& parameters, const Executor& executor,
      const std::function<void(Index block, const Tile&)>& visit) const;
  void accumulate(Index block, const Tile& tile, bool wants_grams,
                  double* sums) const;
  void add_block_sums(Index block, const Vector& sums, const Vector& grams,
                      Evaluation& total) const;
  void add_shared_sums(Index block, const Vector& sums,
                       const Vector& parameters, Evaluation& total) const;

  std::vector<Input> inputs_;
  std::vector<Block> blocks_;
  std::vector<Index> first_parameters_;  // Of each input, then the total.
  std::vector<Linked> dependence_, levels_;
  std::vector<Index> degrees_, skews_;
  std::vector<Layout> layouts_;
  Workload work_;  // The first sums are the blocks' values.
  Index chain_cost_ = 0;
  double unit_ = 0;
  double shift_ = 0;  // Added to the value, with tilt_ times the parameters.
  Vector tilt_;
  // The first evaluation's sums, which hold the Gram matrices, for all threads.
  mutable std::shared_ptr<const Vector> grams_;
};

}  // namespace selfselect
