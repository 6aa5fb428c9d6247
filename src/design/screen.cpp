#include "design/screen.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <random>

#include "design/passes.h"
#include "numerics/failure.h"

namespace selfselect {
namespace {

constexpr Index kChunkRows = 32768;
constexpr Index kMarkedRows = 1024;

double value_at(const Column& column, Index row) {
  if (column.real != nullptr) return column.real[row];
  return Column::as_real(column.integer[row]);
}

// From 0.5 to 1 in size, with either sign. Saved fits hold fingerprints, so
// these must never change.
const Vector& row_marks() {
  static const Vector kMarks = [] {
    std::minstd_rand random;
    Vector marks(kMarkedRows);
    for (Index k = 0; k < kMarkedRows; ++k) {
      const double centred = static_cast<double>(random()) * 0x1p-31 - 0.5;
      marks[k] = centred + std::copysign(0.5, centred);
    }
    return marks;
  }();
  return kMarks;
}

// Skips the terms that are not finite. It masks their bits, since a branch
// would be mispredicted on an outcome that is missing at random.
double finite_dot(const double* values, const double* marks, Index size) {
  constexpr std::uint64_t kExponent = 0x7ffULL << 52U;
  double sum = 0;
  for (Index k = 0; k < size; ++k) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, values + k, sizeof bits);
    bits *= static_cast<std::uint64_t>((bits & kExponent) != kExponent);
    double value = 0;
    std::memcpy(&value, &bits, sizeof value);
    sum += value * marks[k];
  }
  return sum;
}

struct ChunkSummary {
  double fingerprint = 0;
  bool is_clean = true;
};

ChunkSummary summarise(const Column& column, Index first, Index count) {
  ChunkSummary summary;
  for (Index start = first; start < first + count; start += kMarkedRows) {
    const Index size = std::min(kMarkedRows, first + count - start);
    const auto marks = row_marks().head(size);
    double sum = 0;
    if (column.real == nullptr) {
      const auto values = Eigen::VectorXi::Map(column.integer + start, size);
      if (values.minCoeff() == kMissingInteger) {
        summary.is_clean = false;
        const auto is_known = (values.array() != kMissingInteger).cast<int>();
        sum = (values.array() * is_known).matrix().cast<double>().dot(marks);
      } else {
        sum = values.cast<double>().dot(marks);
      }
    } else {
      const auto values = Vector::Map(column.real + start, size);
      sum = values.dot(marks);
      if (!std::isfinite(sum)) {
        summary.is_clean = false;
        sum = finite_dot(values.data(), marks.data(), size);
      }
    }
    const Index block = start / kMarkedRows;
    summary.fingerprint += sum * row_marks()[block % (kMarkedRows - 1)];
  }
  return summary;
}

bool drop_in_chunk(const Requirement& required, Index first, Index count,
                   int* regimes) {
  bool infinite = false;
  for (Index row = first; row < first + count; ++row) {
    const double value = value_at(required.column, row);
    // The product branches once, where && would mispredict on the regime.
    if (static_cast<int>(required.regimes.has(regimes[row])) *
            static_cast<int>(!std::isfinite(value)) ==
        0) {
      continue;
    }
    if (std::isnan(value)) {
      regimes[row] = kMissingInteger;
    } else {
      infinite = true;
    }
  }
  return infinite;
}

}  // namespace

void code_regimes(const Column& indicator, double selected, Index size,
                  int* regimes) {
  if (indicator.is_one()) {
    std::fill_n(regimes, size, kSelected);
    return;
  }
  for (Index row = 0; row < size; ++row) {
    const double value = value_at(indicator, row);
    regimes[row] = std::isnan(value) ? kMissingInteger
                                     : static_cast<int>(value == selected);
  }
}

Screening screen(const std::vector<Requirement>& requirements, Index size,
                 const Executor& executor, int* regimes) {
  std::atomic<bool> infinite{false};
  const Index chunks = (size + kChunkRows - 1) / kChunkRows;
  Matrix fingerprints(length(requirements), chunks);
  executor.run(chunks, [&](Index chunk, const Executor&) {
    const Index first = chunk * kChunkRows;
    const Index count = std::min(kChunkRows, size - first);
    for (Index j = 0; j < length(requirements); ++j) {
      const ChunkSummary summary =
          summarise(requirements[j].column, first, count);
      fingerprints(j, chunk) = summary.fingerprint;
      if (summary.is_clean || regimes == nullptr) continue;
      if (drop_in_chunk(requirements[j], first, count, regimes))
        infinite = true;
    }
  });
  return {infinite, fingerprints.rowwise().sum()};
}

void code_between(const Variables& value_and_limits, Index size,
                  const Executor& executor, int* codes) {
  for_each_tile(Table(Rows::all(size), value_and_limits), executor,
                [&](const Tile& tile) {
                  for (int r = 0; r < tile.count; ++r) {
                    const double y = tile.columns[0][r];
                    const double lower = tile.columns[1][r];
                    const double upper = tile.columns[2][r];
                    const bool is_missing =
                        std::isnan(y) || std::isnan(lower) || std::isnan(upper);
                    codes[tile.rows[r]] = is_missing
                                              ? kMissingInteger
                                              : static_cast<int>(y > lower) *
                                                    static_cast<int>(y < upper);
                  }
                });
}

WeightSums sum_weights(const double* weights, const int* regimes, int count,
                       Index size) {
  WeightSums sums{HUGE_VAL, Vector::Zero(count), Vector::Zero(count)};
  for (Index row = 0; row < size; ++row) {
    if (regimes[row] < 0) continue;
    require(regimes[row] < count, "A row's regime is beyond the last.");
    sums.least = std::min(sums.least, weights[row]);
    sums.totals[regimes[row]] += weights[row];
    sums.counts[regimes[row]] += weights[row] > 0 ? 1 : 0;
  }
  return sums;
}

std::vector<double> distinct_values(const Requirement& where,
                                    const int* regimes, Index size,
                                    Index most) {
  std::vector<double> values;
  double known[] = {NAN, NAN};  // Spares an indicator the search.
  for (Index row = 0; row < size; ++row) {
    const double value = value_at(where.column, row);
    const double gap =
        std::min(std::abs(value - known[0]), std::abs(value - known[1]));
    if (gap == 0) continue;
    if (regimes != nullptr && !where.regimes.has(regimes[row])) continue;
    if (std::isnan(value) ||
        std::find(values.begin(), values.end(), value) != values.end()) {
      continue;
    }
    values.push_back(value);
    if (length(values) == most) break;
    known[0] = values.front();
    known[1] = values.back();
  }
  std::sort(values.begin(), values.end());
  return values;
}

}  // namespace selfselect
