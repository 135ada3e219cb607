// A reducer that another library has compiled from the grid templates.
#pragma once

#include "cpu/grid/kernels.hpp"
#include "cuda/grid/plan.hpp"

namespace cudev4j {

// Raise this with any change to the structs that a CustomReducer holds or is given.
constexpr int kGridVersion = 1;

struct CustomReducer {
  int version;
  Depth depth;
  cpu::ReducerKernels cpu;
  cuda::ReduceKernel gpu;
};

}  // namespace cudev4j
