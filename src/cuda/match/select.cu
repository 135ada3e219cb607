// The ratio, distance and mutual tests.
#include "cuda/operations.cuh"

namespace cudev4j::cuda {
namespace {

constexpr int kThreads = 128;

__global__ void selectKernel(const SelectTask task) {
  awaitPreviousKernel();
  const int64_t output = int64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (output < task.outputs) task.kept[output] = task.select(output);
}

}  // namespace

void select(const Launcher& launcher, const SelectTask& task) {
  launcher.launch(selectKernel, static_cast<unsigned>(ceilDiv(task.outputs, kThreads)), kThreads,
                  task);
}

}  // namespace cudev4j::cuda
