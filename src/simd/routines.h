// The vectorised routines, as a table with one copy for each instruction set.
// They work on tiles: runs of rows short enough to stay in the fastest cache.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

// MinGW misaligns AVX spills, so Windows takes the 128-bit path, as ARM does.
#if defined(__x86_64__) && !defined(_WIN32)
#define SELFSELECT_HAS_AVX_PATHS
#endif

namespace selfselect::simd {

constexpr int kTileRows = 256;
// Every size given to a routine is a multiple of this.
constexpr int kRowMultiple = 8;

// One column of a tile. The padding spreads columns over the cache's sets.
struct alignas(64) Line {
  double values[kTileRows + kRowMultiple];
};

struct Columns {
  const double* const* first;
  std::ptrdiff_t count;
};

// Columns whose rows from `first` to `end` will soon be read. Arithmetic takes
// a tile's length of them at a time, and fetches it from memory as it goes.
struct Upcoming {
  Columns columns = {};
  std::ptrdiff_t first = 0, end = 0;
  std::ptrdiff_t next_column = 0;
};

// sums[i + j * stride] += sum over rows of weight * left[i] * right[j].
struct CrossProduct {
  Columns left;
  Columns right;
  const double* weight;  // Null for none.
  double* sums;
  std::ptrdiff_t stride;
  bool lower_only = false;  // Entries with i < j may be left incomplete.
  Upcoming* upcoming = nullptr;
};

enum class Function {
  kExp,
  kNormalCdf,
  kLogisticCdf,
  kLogNormalCdf,
  kLogLogisticCdf,
  kMillsRatio  // phi(x) / Phi(x)
};

// A row kernel is a function of a few inputs, and of data, that gives its first
// and second derivatives too. simd/registry.h lists them all.
enum class Part {
  kChoice,   // The log probability of a choice.
  kDensity,  // A margin's log density.
  kScore,    // A margin's normal score.
  kCopula,   // The log probability of a choice, given that score.
  kStage,    // An index for another kernel.
  kTuned     // A whole log likelihood, differentiated by hand.
};

// The scale on which a parameter is a linear index; see numerics/link.h.
enum class LinkName { kIdentity, kAtanh, kLog, kLogAboveOne, kInverseSquare };

// Where a kernel writes: each row's value, unweighted; the weighted derivative
// in input k; and minus the weighted second derivative, for k >= l.
constexpr int kValueLine = 0;
constexpr int first_line(int k) { return (k + 1) * (k + 2) / 2; }
constexpr int second_line(int k, int l) { return first_line(k) + l + 1; }
constexpr int result_lines(int inputs) { return first_line(inputs); }

constexpr int kMostInputs = 24;

struct KernelTile {
  const double* const* inputs;  // And then the data.
  const double* weight;
  Line* results;
  double signs[3] = {1, 1, 1};  // Each kernel says what they turn.
  int count = 0;  // Of the inputs, for a kernel that takes any number.
};

struct Kernel {
  Part part;
  const char* name;  // Null for a place in the list that is free.
  int inputs;
  // The first inputs; of the others, only one value is read. If this exceeds
  // `inputs`, the kernel takes any number up to it.
  int indexes;
  int data;
  int cost;       // In multiplications, for each row.
  LinkName link;  // Of a copula's parameter.
  // Returns the weighted sum of the values.
  double (*evaluate)(const KernelTile&, int size);
};

struct Routines {
  const char* name;
  // Copies rows, which may be a run of neighbours, and starts to fetch the
  // upcoming ones from memory.
  void (*gather)(const double* source, const int* rows, const int* upcoming,
                 int size, bool is_run, double* out);
  // out = columns * coefficients
  void (*combine)(Columns, const double* coefficients, int size, double* out);
  // out = a * b + addend, or a * b if that is null
  void (*multiply)(const double* a, const double* b, const double* addend,
                   int size, double* out);
  void (*cross)(const CrossProduct&, int size);
  // Writes the function's values and derivatives. `value` may be `x`.
  void (*apply)(Function, const double* x, int size, double* value,
                double* slope);
  const Kernel* kernels;
  std::size_t kernel_count;

  // Throws if there is none.
  const Kernel& kernel(Part part, const std::string& called) const;
};

// The tables that this processor can run, fastest first.
std::vector<const Routines*> available_routines();

}  // namespace selfselect::simd
