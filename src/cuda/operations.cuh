// The operations of the CUDA back end. Each only queues work.
#pragma once

#include "cuda/runtime.cuh"

namespace cudev4j::cuda {

void transform(const Launcher& launcher, const TransformTask& task);
void reduce(const Launcher& launcher, const ReduceTask& task);
void select(const Launcher& launcher, const SelectTask& task);
void match(const Launcher& launcher, const MatchTask& task);

}  // namespace cudev4j::cuda
