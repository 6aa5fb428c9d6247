// With g and h a stage's derivatives in its arguments, G an argument's gradient
// in the inputs, and A the log likelihood's derivative in the stage (its
// share):
//   gradient = the sum over terms of g'G,
//   Hessian = the sum over all stages of A G'hG.
// A term's kernel is given the rows' weights, so its share is 1.
#include "likelihood/chain.h"

#include <algorithm>
#include <utility>

#include "numerics/failure.h"

namespace selfselect {
namespace {

constexpr Index kMaxArguments = 16;

}  // namespace

Chain Chain::of(const simd::Kernel& kernel, double sign) {
  Nodes arguments;
  for (Index k = 0; k < kernel.inputs + kernel.data; ++k) {
    arguments.push_back(k < kernel.inputs ? input(k)
                                          : datum(k - kernel.inputs));
  }
  Chain chain;
  chain.add_term(kernel, std::move(arguments), {sign, 1, 1});
  return chain;
}

Chain::Node Chain::add_stage(const simd::Kernel& kernel, Nodes arguments) {
  add_term(kernel, std::move(arguments));
  stages.back().is_term = false;
  return {Node::kStage, length(stages) - 1};
}

void Chain::add_term(const simd::Kernel& kernel, Nodes arguments,
                     const Signs& signs) {
  require(length(arguments) == kernel.inputs + kernel.data &&
              length(arguments) <= kMaxArguments,
          "A kernel needs one argument for each input and datum.");
  stages.push_back({&kernel, std::move(arguments), signs, true});
}

Index Chain::cost() const {
  Index total = 0;
  for (const Stage& stage : stages) total += stage.kernel->cost;
  return total;
}

ChainRule::ChainRule(Chain chain, Index inputs)
    : chain_(std::move(chain)), inputs_(inputs), line_count_(inputs) {
  const Index count = length(chain_.stages);
  std::vector<Factors> first(inputs);
  gradients_.resize(count);
  for (Index s = 0; s < count; ++s) {
    first_results_.push_back(line_count_);
    line_count_ += simd::result_lines(chain_.stages[s].kernel->inputs);
    for (Index i = 0; i < inputs; ++i) {
      if (chain_.stages[s].is_term) {
        append(first[i], gradient_terms(s, i));
      } else {
        gradients_[s].push_back(sum_of(gradient_terms(s, i)));
      }
    }
  }
  std::vector<std::vector<Factors>> second(inputs);
  for (Index i = 0; i < inputs; ++i) second[i].resize(i + 1);
  const Lines share = shares();
  for (Index s = 0; s < count; ++s) add_curvature(s, share[s], second);
  for (Index i = 0; i < inputs; ++i) {
    first_.push_back(sum_of(first[i]));
    second_.emplace_back();
    for (const Factors& terms : second[i]) second_[i].push_back(sum_of(terms));
  }
}

// The line that holds a sum of products. One that is there already is reused.
Index ChainRule::sum_of(const Factors& products) {
  Index sum = kZero;
  Index out = kZero;
  for (const auto& [a, b] : products) {
    if (a == kZero || b == kZero) continue;
    if (sum == kZero && b == kOne) {
      sum = a;
      continue;
    }
    if (out == kZero) out = line_count_++;
    products_.push_back({a, b, sum, out});
    sum = out;
  }
  return sum;
}

Index ChainRule::slope_line(Index stage, Index k) const {
  return first_results_[stage] + simd::first_line(static_cast<int>(k));
}

Index ChainRule::curvature_line(Index stage, Index k, Index l) const {
  return first_results_[stage] +
         simd::second_line(static_cast<int>(std::max(k, l)),
                           static_cast<int>(std::min(k, l)));
}

Index ChainRule::gradient_of(const Chain::Node& node, Index input) const {
  if (node.source == Chain::Node::kStage) {
    return gradients_.at(node.place).at(input);
  }
  const bool is_it = node.source == Chain::Node::kInput && node.place == input;
  return is_it ? kOne : kZero;
}

ChainRule::Factors ChainRule::gradient_terms(Index stage, Index input) const {
  const Chain::Stage& own = chain_.stages[stage];
  Factors terms;
  for (Index k = 0; k < own.kernel->inputs; ++k) {
    terms.push_back(
        {slope_line(stage, k), gradient_of(own.arguments[k], input)});
  }
  return terms;
}

// Each stage hands its share back to the stages that it takes.
ChainRule::Lines ChainRule::shares() {
  const Index count = length(chain_.stages);
  std::vector<Factors> handed(count);
  Lines share(count);
  for (Index s = count - 1; s >= 0; --s) {
    const Chain::Stage& own = chain_.stages[s];
    share[s] = own.is_term ? kOne : sum_of(handed[s]);
    for (Index k = 0; k < own.kernel->inputs; ++k) {
      if (own.arguments[k].source != Chain::Node::kStage) continue;
      handed[own.arguments[k].place].push_back({slope_line(s, k), share[s]});
    }
  }
  return share;
}

void ChainRule::add_curvature(Index stage, Index share,
                              std::vector<std::vector<Factors>>& sums) {
  const Chain::Nodes& arguments = chain_.stages[stage].arguments;
  const Index count = chain_.stages[stage].kernel->inputs;
  for (Index i = 0; i < inputs_; ++i) {
    for (Index l = 0; l < count; ++l) {
      Factors row;  // Sums to (G'h)[i][l], and is found only if it is needed.
      for (Index k = 0; k < count; ++k) {
        row.push_back(
            {curvature_line(stage, k, l), gradient_of(arguments[k], i)});
      }
      for (Index j = 0; j <= i; ++j) {
        const Index right = gradient_of(arguments[l], j);
        if (right == kZero) continue;
        row = {{sum_of(row), kOne}};
        const Index left = row[0][0];
        sums[i][j].push_back(right == kOne
                                 ? std::array{left, share}
                                 : std::array{sum_of({{left, share}}), right});
      }
    }
  }
}

bool ChainRule::reads_rows(Index input) const {
  for (const Chain::Stage& stage : chain_.stages) {
    for (Index k = 0; k < stage.kernel->indexes; ++k) {
      const Chain::Node& node = stage.arguments[k];
      if (node.source == Chain::Node::kInput && node.place == input)
        return true;
    }
  }
  return false;
}

double ChainRule::run(const Tile& tile, const double* const* data,
                      const double* weight) const {
  const auto line = [&](Index k) -> const double* {
    if (k == kZero) return nullptr;
    return k == kOne ? tile.ones : tile.scratch[k].values;
  };
  double total = 0;
  for (Index s = 0; s < length(chain_.stages); ++s) {
    const auto& [kernel, nodes, signs, is_term] = chain_.stages[s];
    const double* arguments[kMaxArguments];
    for (Index k = 0; k < length(nodes); ++k) {
      const auto [source, place] = nodes[k];
      arguments[k] = source == Chain::Node::kDatum ? data[place]
                     : source == Chain::Node::kInput
                         ? line(place)
                         : line(first_results_[place] + simd::kValueLine);
    }
    const double sum = kernel->evaluate({arguments,
                                         is_term ? weight : tile.ones,
                                         tile.scratch + first_results_[s],
                                         {signs[0], signs[1], signs[2]}},
                                        tile.size);
    if (is_term) total += sum;
  }
  for (const auto& [a, b, addend, out] : products_) {
    tile.multiply(line(a), line(b), tile.scratch[out].values, line(addend));
  }
  return total;
}

}  // namespace selfselect
