#include "design/products.h"

#include "simd/prelude.h"

namespace selfselect {
namespace {

using Piece = TileDesign::Piece;

simd::Columns columns_of(const TileDesign& design, const Piece& piece) {
  return {design.columns.first + piece.first, piece.end - piece.first};
}

// The rows of a tile that have one of a factor's columns: where each one's
// sums lie, and its weighted value.
struct Hits {
  int count = 0;
  int row[simd::kTileRows];
  Index place[simd::kTileRows];
  double scale[simd::kTileRows];

  Hits(const Piece& factor, const double* weight, Index step, int rows) {
    for (int r = 0; r < rows; ++r) {
      const Index column = factor.column_of(r);
      row[count] = r;
      place[count] = column * step;
      scale[count] =
          factor.factor->value[r] * (weight == nullptr ? 1 : weight[r]);
      count += static_cast<int>(column >= 0);
    }
  }
};

// Several columns go together, since neighbouring rows often share a level and
// would otherwise wait for each other.
template <int Width>
void scatter_columns(const Hits& hits, const double* const* columns, Index step,
                     double* sums) {
  const double* own[Width];
  std::copy_n(columns, Width, own);
  for (int k = 0; k < hits.count; ++k) {
    double* const to = sums + hits.place[k];
    const double scale = hits.scale[k];
    const int row = hits.row[k];
    SELFSELECT_UNROLL
    for (int j = 0; j < Width; ++j) to[j * step] += scale * own[j][row];
  }
}

// A factor's hits against any piece, along whose columns `sums` steps.
void scatter(const Hits& hits, const TileDesign& design, const Piece& piece,
             Index step, double* sums) {
  if (piece.factor != nullptr) {
    for (int k = 0; k < hits.count; ++k) {
      const Index j = piece.column_of(hits.row[k]);
      if (j < 0) continue;
      sums[hits.place[k] + j * step] +=
          hits.scale[k] * piece.factor->value[hits.row[k]];
    }
    return;
  }
  Index j = piece.first;
  for (; j + 4 <= piece.end; j += 4) {
    scatter_columns<4>(hits, design.columns.first + j, step, sums + j * step);
  }
  for (; j < piece.end; ++j) {
    scatter_columns<1>(hits, design.columns.first + j, step, sums + j * step);
  }
}

}  // namespace

void add_product(const DesignProduct& job, const Tile& tile,
                 const simd::Routines& simd) {
  job.left.for_each_piece([&](const Piece& left) {
    job.right.for_each_piece([&](const Piece& right) {
      if (job.lower_only && right.first > left.first) return;
      if (left.factor != nullptr) {
        scatter({left, job.weight, 1, tile.count}, job.right, right, job.stride,
                job.sums);
      } else if (right.factor != nullptr) {
        scatter({right, job.weight, job.stride, tile.count}, job.left, left, 1,
                job.sums);
      } else {
        simd.cross(
            {columns_of(job.left, left), columns_of(job.right, right),
             job.weight, job.sums + left.first + right.first * job.stride,
             job.stride, job.lower_only && left.first == right.first},
            tile.size);
      }
    });
  });
}

void write_index(const TileDesign& design, const double* coefficients,
                 const Tile& tile, const simd::Routines& simd, double* out) {
  if (design.first_factor == design.end_factor) {
    simd.combine(design.columns, coefficients, tile.size, out);
    return;
  }
  tile.array(out) = 0;
  design.for_each_piece([&](const Piece& piece) {
    if (piece.factor == nullptr) {
      simd::Line part;
      simd.combine(columns_of(design, piece), coefficients + piece.first,
                   tile.size, part.values);
      tile.array(out) += tile.array(part.values);
      return;
    }
    for (int r = 0; r < tile.size; ++r) {
      const Index j = piece.column_of(r);
      if (j >= 0) out[r] += coefficients[j] * piece.factor->value[r];
    }
  });
}

}  // namespace selfselect
