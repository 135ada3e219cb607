// The operations of the CPU back end. Each has finished when it returns.
#pragma once

#include "backend.hpp"

namespace cudev4j::cpu {

void transform(const TransformTask& task);
void reduce(const Stream& stream, const ReduceTask& task);
void match(const Stream& stream, const MatchTask& task);
void matchPairs(const Stream& stream, const PairsTask& task);
void normalize(const View& source, const View& target);

}  // namespace cudev4j::cpu
