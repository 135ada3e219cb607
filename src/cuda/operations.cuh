// The operations of the CUDA back end. Each only queues work.
#pragma once

#include "cuda/runtime.cuh"

namespace cudev4j::cuda {

void transform(const Launcher& launcher, const TransformTask& task);
void reduce(const Launcher& launcher, const ReduceTask& task);
void select(const Launcher& launcher, const SelectTask& task, Match* outputs);
void normalize(const Launcher& launcher, const View& source, const View& target);
void matchPairs(const Launcher& launcher, const PairsTask& task);
int64_t preparedBytes(const Launcher& launcher, const View& train, Norm norm);
void prepare(const Launcher& launcher, const View& train, Norm norm, const Prepared& prepared,
             int firstRow);
void match(const Launcher& launcher, const MatchTask& task);

}  // namespace cudev4j::cuda
