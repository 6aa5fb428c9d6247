#include "inference/reach.h"

#include <algorithm>
#include <cmath>

#include "numerics/failure.h"

namespace selfselect {
namespace {

constexpr double kSpacing = 0.04;
constexpr Index kRoots = 151;
constexpr int kAngles = 24;
// A path ends on the boundary if its last step adds less than this to the root.
constexpr double kLevelling = 0.15;
constexpr double kFarRoot = 100;

double read(const Vector& table, double root) {
  const Index k = std::min(static_cast<Index>(root / kSpacing), kRoots - 2);
  return table[k] +
         (root / kSpacing - static_cast<double>(k)) * (table[k + 1] - table[k]);
}

// Raises the table to the moves on one stretch of a path.
void cover(double root_a, double move_a, double root_b, double move_b,
           Vector& table) {
  if (root_a > root_b) return cover(root_b, move_b, root_a, move_a, table);
  for (auto k = static_cast<Index>(std::ceil(root_a / kSpacing)); k < kRoots;
       ++k) {
    const double root = static_cast<double>(k) * kSpacing;
    const double share =
        root >= root_b ? 1 : (root - root_a) / (root_b - root_a);
    table[k] = std::max({table[k], move_a, move_a + share * (move_b - move_a)});
    if (root >= root_b) break;
  }
}

Vector envelope(const Vector& roots, const Vector& moves) {
  Vector table = Vector::Zero(kRoots);
  const Index last = roots.size() - 1;
  for (Index k = 0; k < last; ++k)
    cover(roots[k], moves[k], roots[k + 1], moves[k + 1], table);
  for (const auto& [end, inner] :
       {std::pair<Index, Index>{0, 1}, {last, last - 1}}) {
    const double rise = last > 0 ? roots[end] - roots[inner] : 0;
    if (rise < kLevelling) continue;
    cover(roots[end], moves[end], roots[end] + kFarRoot,
          moves[end] + kFarRoot * (moves[end] - moves[inner]) / rise, table);
  }
  for (Index k = 1; k < kRoots; ++k)
    table[k] = std::max(table[k], table[k - 1]);
  return table;
}

}  // namespace

Reach::Reach(double variance)
    : table_(Vector::LinSpaced(
          kRoots, 0, (kRoots - 1) * kSpacing * std::sqrt(variance))) {}

void Reach::add(const Vector& roots, const Vector& moves) {
  require(roots.size() == moves.size(), "Each root needs a move.");
  const Vector own = envelope(roots, moves);
  const Vector before = table_;
  for (int a = 0; a <= kAngles; ++a) {
    const double angle = std::acos(0.0) * a / kAngles;
    const double along = kSpacing * std::sin(angle),
                 across = kSpacing * std::abs(std::cos(angle));
    for (Index k = 0; k < kRoots; ++k) {
      const auto steps = static_cast<double>(k);
      table_[k] = std::max(
          table_[k], read(own, steps * along) + read(before, steps * across));
    }
  }
}

double Reach::at(double root) const { return read(table_, root); }

double Reach::root_for(double distance) const {
  if (distance <= table_[0]) return 0;
  const double* const first = table_.data();
  const Index k =
      std::lower_bound(first + 1, first + kRoots - 1, distance) - first;
  return kSpacing * (static_cast<double>(k) +
                     (distance - table_[k]) / (table_[k] - table_[k - 1]));
}

}  // namespace selfselect
