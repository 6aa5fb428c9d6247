// A row's log likelihood as a chain of kernels, joined at run time. Each kernel
// differentiates itself, and the chain rule does the rest. So the time to
// compile grows with the number of parts, and not with their combinations.
#pragma once

#include <array>
#include <vector>

#include "design/tile.h"

namespace selfselect {

struct Chain {
  // An argument of a kernel.
  struct Node {
    enum Source { kInput, kDatum, kStage };
    Source source;
    Index place;
  };
  using Nodes = std::vector<Node>;
  using Signs = std::array<double, 3>;

  struct Stage {
    const simd::Kernel* kernel;
    Nodes arguments;  // Its inputs, then its data.
    Signs signs;
    bool is_term;  // The log likelihood is the sum of the terms.
  };

  std::vector<Stage> stages;

  static Node input(Index place) { return {Node::kInput, place}; }
  static Node datum(Index place) { return {Node::kDatum, place}; }
  // One kernel, on all the inputs and data in their order.
  static Chain of(const simd::Kernel& kernel, double sign = 1);

  // Returns the node by which later stages take its value.
  Node add_stage(const simd::Kernel& kernel, Nodes arguments);
  void add_term(const simd::Kernel& kernel, Nodes arguments,
                const Signs& signs = {1, 1, 1});
  Index cost() const;
};

// A chain's derivatives, worked out once as a list of products of a tile's
// scratch lines. Input k is read from line k. A lone kernel needs no products.
class ChainRule {
 public:
  static constexpr Index kZero = -1;  // In place of a line that would be 0.

  ChainRule(Chain chain, Index inputs);

  Index line_count() const { return line_count_; }
  // Whether a kernel reads more of this input than its first value.
  bool reads_rows(Index input) const;
  // The lines of the weighted derivatives in the inputs; the second negated.
  Index first(Index k) const { return first_[k]; }
  Index second(Index k, Index l) const {
    return second_[std::max(k, l)][std::min(k, l)];
  }

  // Returns the weighted sum of the rows' values.
  double run(const Tile& tile, const double* const* data,
             const double* weight) const;

 private:
  static constexpr Index kOne = -2;
  using Lines = std::vector<Index>;
  using Factors = std::vector<std::array<Index, 2>>;
  struct Product {
    Index a, b, addend, out;
  };

  Index sum_of(const Factors& products);
  Index slope_line(Index stage, Index k) const;
  Index curvature_line(Index stage, Index k, Index l) const;
  Index gradient_of(const Chain::Node& node, Index input) const;
  Factors gradient_terms(Index stage, Index input) const;
  Lines shares();
  void add_curvature(Index stage, Index share,
                     std::vector<std::vector<Factors>>& sums);

  Chain chain_;
  Index inputs_;
  Index line_count_;
  Lines first_results_;           // Of each stage.
  std::vector<Lines> gradients_;  // Of each stage that is not a term.
  std::vector<Product> products_;
  Lines first_;
  std::vector<Lines> second_;
};

}  // namespace selfselect
