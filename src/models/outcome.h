// One outcome's part in a joint likelihood: its margin, and the copula that
// joins it to the choice.
#pragma once

#include <memory>
#include <vector>

#include "models/parameters.h"
#include "models/second_step.h"

namespace selfselect {

// Whether a tuned kernel serves: normal errors, with an estimated constant
// scale and a constant dependence. Given that, the likelihood is concave.
bool is_classical(const Equation& outcome);

// As OutcomeModel reports them.
void add_outcome_parameters(const Equation& outcome, const simd::Routines& simd,
                            ParameterTable& table);

// The degrees of freedom of a bivariate t belong to the whole model.
void add_shapes(const Equation& owner, const Distribution& distribution,
                ParameterTable& table);

// Where an outcome's part lies in the whole likelihood.
struct Places {
  Index first_input, first_parameter;
  Index degrees;  // The input of any that are shared.
};

class OutcomeModel {
 public:
  using Components = std::vector<std::shared_ptr<const Component>>;

  // `step` is null for a discrete outcome.
  OutcomeModel(const Equation& equation, const SecondStep* step,
               const Sample& sample, const Executor& executor);

  // The margin's, and last the dependence.
  const Components& components() const { return components_; }
  const Equation& equation() const { return equation_; }
  const std::vector<Index>& separated() const {
    return alone_->estimate.separated;
  }

  // The likelihood of the outcome and of the choice, in one regime. The
  // choice's index is input 0.
  Block block(Regime regime, const Rows& rows, const Places& places,
              const simd::Routines& simd) const;

  Index size() const;
  // rho sigma in a typical row, from its parameters.
  double lambda(const Vector& at) const;

  // Its parameters at the maximum under independence, and the value there. Any
  // shared degrees of freedom come last.
  Ascent independent(const Sample& sample, const Executor& executor) const;
  // Its parameters, as near to the two-step estimate as they can be.
  Vector from_two_step(const SecondStep& step) const;

 private:
  Chain general_chain(Regime regime, const simd::Routines& simd) const;
  Chain student_chain(const simd::Routines& simd) const;
  Chain::Nodes margin_nodes(Index location) const;
  Ascent margin_top(Vector start, const Sample& sample,
                    const Executor& executor) const;
  Vector general_margin(const Vector& coefficients, double sigma) const;

  Equation equation_;
  std::shared_ptr<const MarginFit> alone_;    // With a constant scale.
  std::shared_ptr<const LinkedIndex> scale_;  // Null if it is in `alone_`.
  std::vector<std::shared_ptr<const LinkedIndex>> shapes_;
  std::shared_ptr<const LinkedIndex> dependence_;
  Link link_;
  Components components_;
};

}  // namespace selfselect
