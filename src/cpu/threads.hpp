// The CPU back end's threads, which all callers share.
#pragma once

#include <cstdint>
#include <functional>

namespace cudev4j::cpu {

void setThreadCount(int threads);
int threadCount();

// Calls `work(item, worker)` for every item, on the calling thread and up to `workers - 1` others.
// Calls that run at the same time have different workers, counted from 0. `work` must not throw.
void parallelFor(int64_t items, int workers, const std::function<void(int64_t, int)>& work);

}  // namespace cudev4j::cpu
