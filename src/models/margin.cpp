#include "models/margin.h"

namespace selfselect {

void MarginFit::set_anchor(const Equation& equation, const Vector& raw) {
  anchor = raw;
  shift = equation.offset + combine(equation.design, without_aliased(raw));
  index = {Role::kLocation, basis.columns, has_scale() ? Variable() : shift};
  if (has_scale()) response = equation.response - shift;
}

std::vector<Input> MarginFit::inputs() const {
  if (has_scale()) return {index, {Role::kScale}};
  return {index};
}

Variables MarginFit::shifted(Variables data) const {
  if (!has_scale()) return data;
  for (Variable& variable : data) variable = variable - shift;
  return data;
}

Vector MarginFit::report(const Vector& at) const {
  const Vector step = product(basis.to_raw(), Vector(at.head(basis.size())));
  if (!has_scale()) return anchor + step;
  const double sigma = 1 / at[basis.size()];
  return concatenate(anchor + sigma * step, Vector::Constant(1, sigma));
}

Matrix MarginFit::jacobian(const Vector& at) const {
  Matrix to_raw = basis.to_raw();
  if (!has_scale()) return to_raw;
  const double sigma = 1 / at[basis.size()];
  Matrix slopes = block_diagonal(sigma * to_raw, Matrix::Ones(1, 1));
  slopes.col(basis.size()).head(anchor.size()) =
      product(to_raw, Vector(at.head(basis.size())));
  slopes.col(basis.size()) *= -sigma * sigma;
  return slopes;
}

Vector MarginFit::place(const Vector& reported) const {
  Vector b = basis.to_working(without_aliased(reported.head(anchor.size())) -
                              without_aliased(anchor));
  if (!has_scale()) return b;
  return concatenate(b, Vector::Ones(1)) / reported[anchor.size()];
}

MarginFit least_squares_margin(const Equation& equation, const Basis& joint,
                               const Rows& rows) {
  constexpr double kLogRoot2PiE = 1.4189385332046727;
  const LinearFit line(joint, length(equation.design), rows, equation.number);
  MarginFit fit;
  fit.family = equation.family;
  fit.basis = line.basis;
  fit.set_anchor(equation, line.report());
  const Index size = fit.basis.size();
  const double sigma =
      std::sqrt(line.residual_coordinates.squaredNorm() / rows.total_weight());
  fit.ascent.at = Vector::Unit(size + 1, size) / sigma;
  fit.ascent.top.value =
      -rows.total_weight() * (kLogRoot2PiE + std::log(sigma));
  return fit;
}

}  // namespace selfselect
