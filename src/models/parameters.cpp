#include "models/parameters.h"

namespace selfselect {
namespace {

Link usual_link(Role role) {
  if (role == Role::kScale || role == Role::kEffectScale) {
    return Link(Link::Name::kLog);
  }
  const bool is_correlation =
      role == Role::kDependence || role == Role::kEffectDependence;
  return Link(is_correlation ? Link::Name::kAtanh : Link::Name::kIdentity);
}

}  // namespace

void ParameterTable::add_column(const Equation& owner, const std::string& index,
                                Index column, Role role, Link link) {
  rows.push_back({owner.name, role, index, column, "", link, owner.regimes});
}

void ParameterTable::add_equation(const Equation& equation) {
  for (Index j = 0; j < length(equation.design); ++j) {
    add_column(equation, equation.name, j);
  }
}

Parameter& ParameterTable::add_term(const Equation& owner,
                                    const std::string& term, Role role) {
  rows.push_back(
      {owner.name, role, "", -1, term, usual_link(role), owner.regimes});
  return rows.back();
}

void ParameterTable::add_margin(const Equation& equation) {
  add_equation(equation);
  if (!is_binary(equation.family)) add_term(equation, "sigma", Role::kScale);
}

void ParameterTable::add_error(const Equation& owner, const ErrorTerm& error,
                               const std::string& term, Role role, Link link) {
  for (Index j = 0; j < length(error.design); ++j) {
    add_column(owner, error.name, j, role, link);
    rows.back().term = term;
  }
  if (error.varies()) return;
  Parameter& added = add_term(owner, term, role);
  added.link = link;
  if (error.fixed) added.standing = Standing::kFixed;
}

}  // namespace selfselect
