#include "prediction/operations.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace selfselect::operations {

Operation weighted_sum(const Vector& weights) {
  return [weights](const Operands& o) {
    o.tile.simd->combine({o.inputs, weights.size()}, weights.data(),
                         o.tile.size, o.value);
    for (Index k = 0; k < weights.size(); ++k) o.slope(k) = weights[k];
  };
}

void product(const Operands& o) {
  o.tile.multiply(o.inputs[0], o.inputs[1], o.value);
  std::copy_n(o.inputs[1], o.tile.size, o.slopes[0].values);
  std::copy_n(o.inputs[0], o.tile.size, o.slopes[1].values);
}

void ratio(const Operands& o) {
  o.slope(0) = o.input(1).inverse();
  o.result() = o.input(0) * o.slope(0);
  o.slope(1) = -o.result() * o.slope(0);
}

void root(const Operands& o) {
  o.result() = o.input(0).sqrt();
  o.slope(0) = 0.5 / o.result();
}

Operation choose(Index count) {
  return [count](const Operands& o) {
    o.slope(0) = 0;
    for (Index k = 0; k < count; ++k) {
      o.slope(k + 1) = (o.input(0) == static_cast<double>(k)).cast<double>();
    }
    // By position, since a branch would be mispredicted. NaN picks itself.
    for (int r = 0; r < o.tile.size; ++r) {
      const double which = o.inputs[0][r];
      const bool is_known = which >= 0 && which < static_cast<double>(count);
      const double places[] = {0, which + 1};
      o.value[r] =
          o.inputs[static_cast<Index>(places[static_cast<int>(is_known)])][r];
    }
  };
}

Operation function(simd::Function which) {
  return [which](const Operands& o) {
    o.tile.simd->apply(which, o.inputs[0], o.tile.size, o.value,
                       o.slopes[0].values);
  };
}

void log_normal_mass(const Operands& o) {
  const simd::Kernel& kernel =
      o.tile.simd->kernel(simd::Part::kTuned, "interval");
  const double tau = 1 / o.inputs[1][0];
  simd::Line zeros{}, lower, upper, results[simd::result_lines(2)];
  o.tile.array(lower.values) = o.input(2) - o.input(0);
  o.tile.array(upper.values) = o.input(3) - o.input(0);
  const double* const arguments[] = {zeros.values, &tau, lower.values,
                                     upper.values};
  kernel.evaluate({arguments, o.tile.ones, results}, o.tile.size);
  o.result() = o.tile.array(results[simd::kValueLine].values);
  o.slope(0) = tau * o.tile.array(results[simd::first_line(0)].values);
  o.slope(1) = -tau * tau * o.tile.array(results[simd::first_line(1)].values);
  o.slope(2) = o.slope(3) = 0;
}

Operation log_joint_choice(double sign) {
  return [sign](const Operands& o) {
    const simd::Kernel& kernel =
        o.tile.simd->kernel(simd::Part::kTuned, "selected_binary");
    const double rho = o.inputs[2][0];
    const double index = std::atanh(rho);
    const double* const arguments[] = {o.inputs[0], o.inputs[1], &index,
                                       o.inputs[3]};
    simd::Line results[simd::result_lines(3)];
    kernel.evaluate({arguments, o.tile.ones, results, {sign, 1, 1}},
                    o.tile.size);
    o.result() = o.tile.array(results[simd::kValueLine].values);
    for (const int k : {0, 1, 2}) {
      o.slope(k) = o.tile.array(results[simd::first_line(k)].values);
    }
    o.slope(2) /= 1 - rho * rho;
    o.slope(3) = 0;
  };
}

namespace {

// The index of the degrees of freedom, and its derivative in them.
std::pair<double, double> degrees_index(const Operands& o) {
  const Link link(Link::Name::kInverseSquare);
  const double index = link.index(o.inputs[1][0]);
  return {index, link.is_infinite(index) ? 0 : 1 / link.slope(index)};
}

}  // namespace

void student_score(const Operands& o) {
  const auto [index, pace] = degrees_index(o);
  simd::Line zeros{}, results[simd::result_lines(3)];
  const double* const arguments[] = {zeros.values, zeros.values, &index,
                                     o.inputs[0]};
  o.tile.simd->kernel(simd::Part::kScore, "t")
      .evaluate({arguments, o.tile.ones, results}, o.tile.size);
  o.result() = o.tile.array(results[simd::kValueLine].values);
  o.slope(0) = -o.tile.array(results[simd::first_line(0)].values);
  o.slope(1) = pace * o.tile.array(results[simd::first_line(2)].values);
}

void student_mills_ratio(const Operands& o) {
  const auto [index, pace] = degrees_index(o);
  simd::Line results[simd::result_lines(2)];
  const double* const arguments[] = {o.inputs[0], &index, o.tile.ones};
  o.tile.simd->kernel(simd::Part::kChoice, "t")
      .evaluate({arguments, o.tile.ones, results}, o.tile.size);
  o.result() = o.tile.array(results[simd::first_line(0)].values);
  o.slope(0) = -o.tile.array(results[simd::second_line(0, 0)].values);
  o.slope(1) = -pace * o.tile.array(results[simd::second_line(1, 0)].values);
}

Operation link_value(Link link) {
  return [link](const Operands& o) {
    for (int r = 0; r < o.tile.size; ++r) {
      o.value[r] = link.value(o.inputs[0][r]);
      o.slopes[0].values[r] = link.slope(o.inputs[0][r]);
    }
  };
}

Operation cubic(CubicTable table) {
  table.slopes *= table.axis.step;
  return [table = std::move(table)](const Operands& o) {
    const Axis& axis = table.axis;
    for (int r = 0; r < o.tile.size; ++r) {
      const double x = o.inputs[0][r];
      const double place = axis.place(x);
      const Index k = std::min(static_cast<Index>(place), axis.count - 2);
      const double t = place - static_cast<double>(k);
      const double blend = t * t * (3 - 2 * t);
      const auto at = [&](Index j) {
        return (1 - blend) * table.heights(j, k) +
               blend * table.heights(j, k + 1) +
               t * (1 - t) *
                   ((1 - t) * table.slopes(j, k) - t * table.slopes(j, k + 1));
      };
      o.value[r] = x >= table.lower && x <= table.upper ? at(0) : NAN;
      const double rise = table.heights(0, k + 1) - table.heights(0, k);
      o.slopes[0].values[r] =
          (6 * t * (1 - t) * rise + (1 - t) * (1 - 3 * t) * table.slopes(0, k) +
           t * (3 * t - 2) * table.slopes(0, k + 1)) /
          axis.step;
      if (o.gradient == nullptr) continue;
      for (Index j = 1; j < table.heights.rows(); ++j)
        o.gradient[j - 1].values[r] = at(j);
    }
  };
}

Operation surface(Grid grid, Vector values) {
  return [grid = std::move(grid),
          values = std::move(values)](const Operands& o) {
    const TileCorners corners(grid, o.tile, o.inputs);
    corners.interpolate(values.data(), o.value);
    for (Index a = 0; a < grid.dimension(); ++a) {
      const Axis& axis = grid.axes[a];
      const double low = axis.origin - axis.step, high = axis.end() + axis.step;
      o.slope(a) = 0;
      for (int r = 0; r < o.tile.size; ++r) {
        const double x = o.inputs[a][r];
        if (!(x > low && x < high)) o.value[r] = NAN;
      }
    }
    for (int r = 0; r < o.tile.size; ++r) {
      o.slopes[0].values[r] =
          values[corners.nodes[1][r]] - values[corners.nodes[0][r]];
    }
    o.slope(0) *= 1 / grid.axes[0].step;
  };
}

}  // namespace selfselect::operations
