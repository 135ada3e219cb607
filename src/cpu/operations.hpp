// The operations of the CPU back end. Each has finished when it returns.
#pragma once

#include "backend.hpp"

namespace cudev4j::cpu {

void transform(const TransformTask& task);
void reduce(const Stream& stream, const ReduceTask& task);
void match(const Stream& stream, const MatchTask& task);

}  // namespace cudev4j::cpu
