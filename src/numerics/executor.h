// Where the work runs: the threads, the instruction set, and the check for a
// user's interrupt. Threads live only within run(), so forking is safe.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "numerics/failure.h"
#include "numerics/linalg.h"
#include "simd/routines.h"

namespace selfselect {

struct Executor {
  // A task gets its number, and an executor for any work nested in it.
  using Task = std::function<void(Index, const Executor&)>;

  const simd::Routines& simd;
  int threads = 1;
  // Throws to abandon the work. Only the thread that owns the executor calls
  // it, so it may call R.
  std::function<void()> poll;

  // Runs tasks 0 to count - 1, and rethrows what any of them throws.
  void run(Index count, const Task& task) const;
  Executor serial() const { return {simd, 1, poll}; }
};

// The sum of task(k, executor) for k from 0 to count - 1. It is taken in that
// order, so the thread count cannot change it.
template <class Task>
auto sum_tasks(Index count, const Executor& executor, const Task& task) {
  require(count > 0, "A sum needs a task.");
  std::vector<decltype(task(count, executor))> partial(count);
  executor.run(count, [&](Index k, const Executor& nested) {
    partial[k] = task(k, nested);
  });
  for (Index k = 1; k < count; ++k) partial[0] += partial[k];
  return std::move(partial[0]);
}

}  // namespace selfselect
