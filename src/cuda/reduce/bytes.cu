#include "cuda/grid/reduce.cuh"
#include "cuda/reduce/kernels.cuh"

namespace cudev4j::cuda {

ReduceKernel kernelForBytes(const ReduceTask& task) {
  const auto kernel = [](auto source, auto reducer) {
    return reduceKernelOf<decltype(source), decltype(reducer)>();
  };
  return task.a.depth == Depth::kU8 ? withReducer<uint8_t>(task.choice(), kernel)
                                    : withReducer<int8_t>(task.choice(), kernel);
}

}  // namespace cudev4j::cuda
