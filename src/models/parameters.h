// The table of an estimator's coefficients: their order, and what each means.
// Every estimator has one beside it, and R names and finds coefficients by it.
#pragma once

#include <string>
#include <vector>

#include "models/model.h"

namespace selfselect {

enum class Standing {
  kFree,
  kFixed,   // By the user.
  kImplied  // By other coefficients.
};

struct Parameter {
  std::string owner;  // The equation that it describes.
  Role role;
  // It is a column of an index, a term of its own, or a column of a term's
  // index.
  std::string index;
  Index column = -1;
  std::string term;
  Link link;  // Of its index, if it is a column.
  Regimes regimes = kAllRegimes;
  Standing standing = Standing::kFree;
};

struct ParameterTable {
  std::vector<Parameter> rows;

  // Columns of the owner's design, or those of its scale or dependence.
  void add_column(const Equation& owner, const std::string& index, Index column,
                  Role role = Role::kLocation, Link link = Link());
  void add_equation(const Equation& equation);
  // Returns the new row, which is free, and has the link of its role.
  Parameter& add_term(const Equation& owner, const std::string& term,
                      Role role);
  // An equation that is fitted alone, with any scale.
  void add_margin(const Equation& equation);
  // An outcome's scale or dependence, as LinkedIndex reports it.
  void add_error(const Equation& owner, const ErrorTerm& error,
                 const std::string& term, Role role, Link link);
};

}  // namespace selfselect
