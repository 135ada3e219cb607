// The built-in reduction kernels, in two files so that they compile side by side.
#pragma once

#include "cuda/grid/plan.hpp"

namespace cudev4j::cuda {

ReduceKernel kernelForBytes(const ReduceTask& task);
ReduceKernel kernelForWiderDepths(const ReduceTask& task);

}  // namespace cudev4j::cuda
