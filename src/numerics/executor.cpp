#include "numerics/executor.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <vector>

namespace selfselect {
namespace {

// Unwinds a thread's task after another thread has failed.
struct Cancelled {};

class TaskQueue {
 public:
  TaskQueue(Index count, const Executor::Task& task)
      : count_(count), task_(task) {}

  void cancel() { cancelled_ = true; }

  // Takes tasks until none is left.
  void work(const simd::Routines& simd, const std::function<void()>& poll) {
    const Executor nested{simd, 1, [&] {
                            if (cancelled_) throw Cancelled{};
                            poll();
                          }};
    try {
      for (Index i = next_++; i < count_; i = next_++) {
        nested.poll();
        task_(i, nested);
      }
    } catch (const Cancelled&) {
      return;  // The thread that failed reports why.
    } catch (...) {
      cancel();
      throw;
    }
  }

 private:
  const Index count_;
  const Executor::Task& task_;
  std::atomic<Index> next_{0};
  std::atomic<bool> cancelled_{false};
};

void join(std::future<void>& helper, const std::function<void()>& poll) {
  const std::chrono::milliseconds patience(50);
  while (helper.wait_for(patience) != std::future_status::ready) poll();
  helper.get();
}

}  // namespace

void Executor::run(Index count, const Task& task) const {
  if (threads == 1 || count <= 1) {
    for (Index i = 0; i < count; ++i) {
      poll();
      task(i, *this);
    }
    return;
  }
  TaskQueue queue(count, task);
  std::vector<std::future<void>> helpers;  // Their destructors join.
  try {
    for (Index i = 1; i < std::min<Index>(threads, count); ++i) {
      helpers.push_back(
          std::async(std::launch::async, [&] { queue.work(simd, [] {}); }));
    }
    queue.work(simd, poll);
    for (auto& helper : helpers) join(helper, poll);
  } catch (...) {
    queue.cancel();
    throw;
  }
}

}  // namespace selfselect
