// The CPU back end's threads, which all callers share.
#pragma once

#include <cstdint>
#include <functional>

namespace cudev4j::cpu {

void setThreadCount(int threads);
int threadCount();

void runOnWorkers(int64_t items, int workers, const std::function<void(int64_t, int)>& work);

// Calls `work(item, worker)` for every item, on the calling thread and up to `workers - 1` others.
// Calls that run at the same time have different workers, counted from 0. `work` must not throw.
template <class Work>
void parallelFor(int64_t items, int workers, Work work) {
  if (items > 1 && workers > 1) return runOnWorkers(items, workers, std::ref(work));
  for (int64_t item = 0; item < items; ++item) work(item, 0);
}

}  // namespace cudev4j::cpu
