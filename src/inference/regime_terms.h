// An influence's terms, laid out for a pass over one regime's rows.
#pragma once

#include <deque>
#include <vector>

#include "inference/influence.h"

namespace selfselect {

// The table holds each term's design, multiplier and any coordinates.
struct RegimeTerms {
  struct Placed {
    const ScoreTerm& term;
    Index first_score;
    Index first_column;
    Design design = {};

    Index multiplier() const { return first_column + length(term.design); }
  };
  std::vector<Placed> terms;
  Table table;

  RegimeTerms(const Influence& influence, const Rows& rows, Regime regime)
      : table(rows, place(influence, regime), Table::kFactors) {
    for (Placed& placed : terms) {
      placed.design =
          table.design(placed.first_column, length(placed.term.design));
    }
  }

 private:
  Variables place(const Influence& influence, Regime regime) {
    Variables variables;
    Index first_score = 0;
    for (const ScoreTerm& term : influence.terms) {
      if (term.regimes.has(regime)) {
        terms.push_back({term, first_score, length(variables)});
        append(variables, term.design);
        variables.push_back(term.multiplier);
        if (term.smooths) append(variables, term.smooths->placing.coordinates);
      }
      first_score += term.width();
    }
    return variables;
  }
};

// The same for every regime, from the rows of each.
struct RegimeTables {
  std::deque<RegimeTerms> regimes;
  std::vector<const Table*> tables;

  RegimeTables(const Influence& influence, const std::vector<Rows>& rows) {
    for (Regime regime = 0; regime < length(rows); ++regime) {
      tables.push_back(
          &regimes.emplace_back(influence, rows[regime], regime).table);
    }
  }
};

}  // namespace selfselect
