// The ratio, distance and mutual tests.
#include "cuda/operations.cuh"

namespace cudev4j::cuda {
namespace {

constexpr int kThreads = 128;

struct SelectArguments {
  SelectTask task;
  Match* outputs;
};

__global__ void selectKernel(const SelectArguments arguments) {
  awaitPreviousKernel();
  const auto output = static_cast<int>(blockIdx.x * kThreads + threadIdx.x);
  if (output < arguments.task.outputs()) arguments.outputs[output] = arguments.task.select(output);
}

}  // namespace

void select(const Launcher& launcher, const SelectTask& task, Match* outputs) {
  launcher.launch(selectKernel, ceilDiv(task.outputs(), kThreads), kThreads,
                  SelectArguments{task, outputs});
}

}  // namespace cudev4j::cuda
