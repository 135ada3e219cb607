// The operations of the CUDA back end. Each only queues work.
#pragma once

#include "cuda/runtime.cuh"

namespace cudev4j::cuda {

void match(const Launcher& launcher, const MatchTask& task);

}  // namespace cudev4j::cuda
