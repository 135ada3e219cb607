#include "cuda/grid/reduce.cuh"
#include "cuda/reduce/kernels.cuh"

namespace cudev4j::cuda {

ReduceKernel kernelForWiderDepths(const ReduceTask& task) {
  return withElement(task.a.depth, [&](auto type) {
    using T = std::conditional_t<sizeof(type) == 1, uint16_t, decltype(type)>;
    return withReducer<T>(task.choice(), [](auto source, auto reducer) {
      return reduceKernelOf<decltype(source), decltype(reducer)>();
    });
  });
}

}  // namespace cudev4j::cuda
